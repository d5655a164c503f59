//! The model under construction, and the translation of arguments into its views.

use std::sync::Arc;

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;

use crate::flatzinc::{Argument, Declaration, DeclarationId, Type};
use crate::int_set::IntSet;
use crate::model::{
    Constraint, Constraints, Interval, Model, Origin, SharedArrays, VALUE_LIMIT, VariableId, View,
};

/// A constraint takes about as much memory as this many arguments.
const CONSTRAINT_SIZE: i64 = 6;

#[derive(Default)]
pub struct Builder<'program> {
    pub model: Model,
    pub arrays: SharedArrays,
    /// The program's constant arrays by address, so that a long one is read only once.
    pub constant_arrays: FxHashMap<*const [Argument], Arc<[i64]>>,
    pub declarations: &'program [Declaration],
    /// Where each declaration's part of [`Model::sources`] starts, and where the last one ends.
    starts: Vec<u32>,
    /// The floats that are integers once scaled, each with its place in [`Model::sources`].
    pub float_sources: FxHashMap<DeclarationId, usize>,
    /// Of the call being lowered.
    pub origin: Origin,
    /// Of the first call that was found to be impossible.
    failure: Option<Origin>,
    /// How much more may be posted, in arguments. Once it is negative, lowering fails.
    pub room: i64,
}

impl<'program> Builder<'program> {
    pub fn with_room(room: i64) -> Self {
        Self { room, ..Self::default() }
    }

    pub fn declare(&mut self, declarations: &'program [Declaration]) {
        self.declarations = declarations;
        let mut names = Vec::with_capacity(declarations.len());
        for Declaration { name, kind, domain, derived, .. } in declarations {
            let first = self.model.sources.len();
            if *kind == Type::Set {
                for element in domain.values() {
                    let member = self.model.add_boolean();
                    self.model.sources.push(member);
                    names.push(format!("({element} in {name})").into());
                }
            } else if *kind != Type::Float {
                self.fail_if(domain.is_empty());
                let variable = self.model.add_variable(domain.clone());
                self.model.sources.push(variable);
                names.push(name.clone());
            }
            if !derived {
                self.model.decisions.extend(&self.model.sources[first..]);
            }
            self.starts.push(first as u32);
        }
        self.starts.push(self.model.sources.len() as u32);
        self.model.names = names.into();
    }

    pub fn finish(mut self) -> Model {
        if let Some(origin) = self.failure {
            // Whatever could not be restricted may break the other constraints' assumptions.
            self.model.constraints = Constraints::default();
            self.model.constraints.add(Constraint::Clause(Vec::new()), origin);
        }
        self.keep_extreme_bounds_finite();
        self.model
    }

    /// A model takes the extreme values for missing bounds, so a declared one moves in by 1. That
    /// loses nothing: presolve only notes that there is a bound out there.
    fn keep_extreme_bounds_finite(&mut self) {
        let is_extreme = |(low, high)| low < high && (low == i64::MIN || high == i64::MAX);
        for (declaration, &start) in self.declarations.iter().zip(&self.starts) {
            if declaration.finite && is_extreme(declaration.domain.bounds()) {
                let variable = self.model.sources[start as usize].variable;
                let domain = &mut self.model.domains[variable.index()];
                let inwards = |end: i64| end.clamp(i64::MIN + 1, i64::MAX - 1);
                let ranges = domain.ranges().iter();
                *domain =
                    IntSet::from_ranges(ranges.map(|&(low, high)| (inwards(low), inwards(high))));
            }
        }
    }

    pub fn post(&mut self, constraint: Constraint) {
        let mut size = CONSTRAINT_SIZE;
        constraint.for_each_view(|_| size += 1);
        let set = match &constraint {
            Constraint::Member { set, .. } => Some(set),
            Constraint::Global(global) => global.constant_set(),
            _ => None,
        };
        size += set.map_or(0, |set| set.ranges().len() as i64);
        self.room -= size;
        if self.room >= 0 {
            self.model.constraints.add(constraint, self.origin);
        }
    }

    pub fn fail(&mut self) {
        self.failure.get_or_insert(self.origin);
    }

    pub fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    fn fail_if(&mut self, is_impossible: bool) {
        if is_impossible {
            self.fail();
        }
    }

    /// Confines a view to `values` at once, as the constraints' assumptions about domains need.
    pub fn restrict(&mut self, view: View, values: &IntSet) {
        if let Some(value) = view.as_constant() {
            return self.fail_if(!values.contains(value));
        }
        let domain = &mut self.model.domains[view.variable.index()];
        *domain = domain.intersection(&values.transformed(view.negated, view.invert(0)));
        let is_empty = domain.is_empty();
        self.fail_if(is_empty);
    }

    /// Confines a view to the positions of an array.
    pub fn restrict_to_positions(&mut self, view: View, length: usize) {
        self.restrict(view, &IntSet::range(0, length as i64 - 1));
    }

    pub fn restrict_to_non_negative(&mut self, view: View) {
        self.restrict(view, &IntSet::range(0, i64::MAX));
    }

    pub fn interval(&self, view: View) -> Interval {
        Interval::of(view, &self.model.domains)
    }

    pub fn add_variable(&mut self, values: Interval) -> View {
        self.model.add_variable(values.to_set())
    }

    /// The views that hold a variable's value; none for a constant, or a float that is not exact.
    pub fn sources_of(&self, argument: &Argument) -> &[View] {
        match argument {
            Argument::Variable(id) if self.declarations[id.0 as usize].kind == Type::Float => self
                .float_sources
                .get(id)
                .map_or(&[], |&source| &self.model.sources[source..=source]),
            Argument::Variable(id) => {
                let start = |index: u32| self.starts[index as usize] as usize;
                &self.model.sources[start(id.0)..start(id.0 + 1)]
            }
            _ => &[],
        }
    }

    /// An integer or a Boolean. A constant may be of any size, so this is only for sums' terms.
    pub fn operand(&self, argument: &Argument) -> View {
        match argument {
            // The sources are the variables that follow zero, which spares a look at them.
            Argument::Variable(id) => {
                View::of(VariableId::at(self.starts[id.0 as usize] as usize + 1))
            }
            _ => View::constant(integer(argument)),
        }
    }

    /// An integer or a Boolean that is safe to negate and shift.
    pub fn view(&self, argument: &Argument) -> Result<View> {
        let view = self.operand(argument);
        within_limit(view.offset).map(|_| view)
    }

    pub fn views(&self, argument: &Argument) -> Result<Vec<View>> {
        // Collecting results would lose the length, and leave spare room in every constraint.
        let views: Vec<_> = array(argument).iter().map(|item| self.operand(item)).collect();
        views.iter().try_for_each(|view| within_limit(view.offset).map(drop))?;
        Ok(views)
    }

    /// An argument that counts from the constant `base`, counting from 0 instead.
    pub fn position(&self, argument: &Argument, base: &Argument) -> Result<View> {
        Ok(self.view(argument)? + -within_limit(integer(base))?)
    }
}

pub fn fits(value: i64) -> bool {
    (-VALUE_LIMIT..=VALUE_LIMIT).contains(&value)
}

pub fn within_limit(value: i64) -> Result<i64> {
    ensure!(fits(value), "{value} is too large: values must lie within ±{VALUE_LIMIT}");
    Ok(value)
}

pub fn integer(argument: &Argument) -> i64 {
    let Argument::Int(value) = argument else { unreachable!("the parser checks types") };
    *value
}

pub fn array(argument: &Argument) -> &[Argument] {
    let Argument::Array(items) = argument else { unreachable!("the parser checks types") };
    items
}

pub fn constant_set(argument: &Argument) -> &IntSet {
    let Argument::Set(set) = argument else { unreachable!("the parser checks types") };
    set
}
