//! Lowers the floats, once the discrete calls are done.
//!
//! First it finds the floats that the integers decide, by following definitions outward from them.
//! The rest are continuous. Then it posts the calls that defined nothing.

mod comparisons;
mod continuous;
mod definitions;
mod functions;
mod scaling;
mod tables;

use std::collections::VecDeque;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use compact_str::{CompactString, format_compact};
use rustc_hash::FxHashMap;

pub use self::continuous::NotLinear;
use self::tables::Tables;
use super::builder::Builder;
use crate::flatzinc::{
    Argument, Call, DeclarationId, FloatPredicate, Goal, Predicate, Program, Reification, Type,
};
use crate::int_set::IntSet;
use crate::model::floats::{Float, Floats, Form, Objective, QuantityId, grade};
use crate::model::{CallId, Origin, View};
use crate::real::{Number, Span};

/// An image may stand in for the objective if it is off by no more than this, plus this share of
/// the objective's least size. The optimum is then off by at most twice as much.
const OBJECTIVE_ERROR: (f64, f64) = (5e-7, 5e-10);

struct Lowering<'a, 'program> {
    builder: &'a mut Builder<'program>,
    program: &'program Program,
    floats: Floats,
    known: FxHashMap<DeclarationId, Float>,
    /// The calls that state each variable's range.
    ranges: FxHashMap<DeclarationId, Vec<CallId>>,
    literals: FxHashMap<u64, Number>,
    tables: Tables,
    /// Of the sources that were added.
    names: Vec<CompactString>,
}

/// Sets the model's floats, and its objective if that is one.
pub fn lower<'program>(builder: &mut Builder<'program>, program: &'program Program) -> Result<()> {
    let variables = (0..program.variables.len() as u32).map(DeclarationId);
    let variables: Vec<_> =
        variables.filter(|id| program.variables[id.0 as usize].kind == Type::Float).collect();
    let objective = match &program.goal {
        Goal::Minimize(value) | Goal::Maximize(value) if program.is_float(value) => Some(value),
        _ => None,
    };
    let calls = program.constraints.iter().enumerate();
    let calls = calls.filter(|(_, call)| matches!(call.predicate, Predicate::Float(_)));
    let calls: Vec<_> = calls.map(|(index, _)| CallId::at(index)).collect();
    if variables.is_empty() && calls.is_empty() && objective.is_none() {
        return Ok(());
    }

    let mut lowering = Lowering {
        builder,
        program,
        floats: Floats::default(),
        known: FxHashMap::default(),
        ranges: FxHashMap::default(),
        literals: FxHashMap::default(),
        tables: Tables::default(),
        names: Vec::new(),
    };
    let calls = lowering.take_ranges(calls)?;
    let calls = lowering.decide(&variables, calls)?;
    lowering.add_columns(&variables);
    for call in calls {
        lowering.at(call, Lowering::post)?;
    }
    lowering.finish(&variables, objective)
}

/// The float variables among some arguments, each once.
fn float_variables(program: &Program, arguments: &[Argument]) -> Vec<DeclarationId> {
    let variables = arguments.iter().flat_map(Argument::variables);
    let is_float = |id: &DeclarationId| program.variables[id.0 as usize].kind == Type::Float;
    let mut variables: Vec<_> = variables.filter(is_float).collect();
    variables.sort_unstable_by_key(|id| id.0);
    variables.dedup();
    variables
}

fn predicate(call: &Call) -> FloatPredicate {
    let Predicate::Float(predicate) = call.predicate else { unreachable!("the call is on floats") };
    predicate
}

fn float(argument: &Argument) -> f64 {
    let Argument::Float(value) = argument else { unreachable!("the parser checks types") };
    *value
}

impl<'program> Lowering<'_, 'program> {
    /// Works on a call, unless the model has no solution: domains may then be empty.
    fn at<T: Default>(
        &mut self,
        id: CallId,
        work: impl FnOnce(&mut Self, &'program Call) -> Result<T>,
    ) -> Result<T> {
        if self.builder.has_failed() {
            return Ok(T::default());
        }
        self.builder.origin = id.into();
        let place = self.builder.model.places[id.index()];
        let outcome = work(self, &self.program.constraints[id.index()]).context(place)?;
        ensure!(self.builder.room >= 0, "{place}: the model is too large");
        Ok(outcome)
    }

    /// Files the calls that only state a variable's range, and returns the others.
    fn take_ranges(&mut self, calls: Vec<CallId>) -> Result<Vec<CallId>> {
        let mut others = Vec::new();
        for id in calls {
            let call = &self.program.constraints[id.index()];
            match (predicate(call), call.reification, &call.arguments[0]) {
                (FloatPredicate::Within, Reification::Plain, Argument::Variable(variable)) => {
                    self.ranges.entry(*variable).or_default().push(id);
                }
                _ => others.push(id),
            }
        }
        Ok(others)
    }

    fn declared_range(&self, variable: DeclarationId) -> Span {
        let calls = self.ranges.get(&variable).into_iter().flatten();
        let arguments = calls.map(|id| &self.program.constraints[id.index()].arguments);
        let ranges = arguments.map(|each| Span::new(float(&each[1]), float(&each[2])));
        ranges.fold(Span::ALL, Span::intersection)
    }

    /// Defines every float that the integers decide. Returns the calls that were not used for it.
    fn decide(&mut self, variables: &[DeclarationId], calls: Vec<CallId>) -> Result<Vec<CallId>> {
        for &variable in variables {
            let Span { low, high } = self.declared_range(variable);
            if low > high || low == f64::INFINITY || high == f64::NEG_INFINITY {
                self.builder.fail();
            } else if low == high {
                let value = Form::constant(self.number(low)?);
                let quantity = self.sum(value);
                self.known.insert(variable, Float::Decided(quantity));
            }
        }
        // By position among the calls. One can define a float when that is its last unknown.
        let (mut unknowns, mut is_used) = (vec![0; calls.len()], vec![false; calls.len()]);
        let mut uses = FxHashMap::<DeclarationId, Vec<usize>>::default();
        for (position, id) in calls.iter().enumerate() {
            let call = &self.program.constraints[id.index()];
            for variable in float_variables(self.program, &call.arguments) {
                if call.reification == Reification::Plain && !self.known.contains_key(&variable) {
                    uses.entry(variable).or_default().push(position);
                    unknowns[position] += 1;
                }
            }
        }
        let mut ready: VecDeque<_> = (0..calls.len()).filter(|&each| unknowns[each] == 1).collect();
        while let Some(position) = ready.pop_front() {
            let Some((variable, quantity)) = self.at(calls[position], Self::define)? else {
                continue;
            };
            is_used[position] = true;
            self.settle(variable, quantity)?;
            for &user in &uses[&variable] {
                unknowns[user] -= 1;
                ready.extend((unknowns[user] == 1).then_some(user));
            }
        }
        Ok(calls.into_iter().zip(is_used).filter(|each| !each.1).map(|each| each.0).collect())
    }

    /// Makes a variable a quantity, and holds that to the variable's range.
    fn settle(&mut self, variable: DeclarationId, quantity: QuantityId) -> Result<()> {
        self.known.insert(variable, Float::Decided(quantity));
        for id in self.ranges.remove(&variable).unwrap_or_default() {
            self.at(id, |lowering, call| {
                let [low, high] = [1, 2].map(|position| float(&call.arguments[position]));
                lowering.confine(quantity, Span::new(low, high));
                Ok(())
            })?;
        }
        Ok(())
    }

    fn number(&mut self, literal: f64) -> Result<Number> {
        ensure!(literal.is_finite(), "{literal} is too large: only a range may be infinite");
        let entry = self.literals.entry(literal.to_bits());
        Ok(entry.or_insert_with(|| Number::of_literal(literal)).clone())
    }

    /// Of a constant, or of a variable that is known.
    fn form(&mut self, argument: &Argument) -> Result<Form> {
        Ok(match argument {
            Argument::Variable(id) => self.known[id].into(),
            _ => Form::constant(self.number(float(argument))?),
        })
    }

    /// Makes a view one of the model's sources, so that it outlasts presolve.
    fn source(&mut self, view: View) -> usize {
        let sources = &mut self.builder.model.sources;
        self.names.push(format_compact!("(scaled float {})", self.names.len() + 1));
        sources.push(view);
        sources.len() - 1
    }

    fn finish(mut self, variables: &[DeclarationId], objective: Option<&Argument>) -> Result<()> {
        self.builder.origin = Origin::None;
        if self.builder.has_failed() {
            self.builder.model.objective = objective.map(|_| View::ZERO);
        } else {
            if let Some(objective) = objective {
                let objective = self.form(objective).context("the objective")?;
                self.optimise(objective);
            }
            self.publish(variables);
            self.builder.model.floats = Some(Arc::new(self.floats));
        }
        let model = &mut self.builder.model;
        model.names = model.names.iter().cloned().chain(self.names).collect();
        Ok(())
    }

    fn optimise(&mut self, objective: Form) {
        let minimises = matches!(self.program.goal, Goal::Minimize(_));
        let span = self.floats.span_of(&objective);
        let tolerated = OBJECTIVE_ERROR.0 + OBJECTIVE_ERROR.1 * span.low.max(-span.high).max(0.0);
        let quantity = objective.is_decided().then(|| self.sum(objective.clone()));
        let image = quantity.and_then(|id| self.floats.quantity(id).image.clone());
        let (view, objective) = match image.filter(|image| image.error <= tolerated) {
            Some(image) => {
                let view = self.builder.model.sources[image.source];
                (if minimises { -view } else { view }, Objective::Scaled(image))
            }
            None => {
                let (gain, span) = if minimises { (-&objective, -span) } else { (objective, span) };
                let grades = IntSet::range(grade(span.low), grade(span.high));
                let view = self.builder.model.add_variable(grades);
                (view, Objective::Graded { source: self.source(view), gain })
            }
        };
        self.builder.model.objective = Some(view);
        self.floats.objective = Some(objective);
    }

    /// An exact float is printed and searched as the integer that it is.
    fn publish(&mut self, variables: &[DeclarationId]) {
        for id in variables {
            let float = self.known[id];
            self.floats.variables.push(float);
            let image = float.decided().and_then(|id| self.floats.quantity(id).exact_image());
            self.builder.float_sources.extend(image.map(|image| (*id, image.source)));
        }
        // Where the modeller chooses only continuous floats, neighbourhoods need something to keep.
        let model = &mut self.builder.model;
        if model.decisions.is_empty() {
            model.decisions.extend(self.floats.rows.iter().map(|row| model.sources[row.guard]));
        }
        for item in self.program.outputs.iter().flat_map(|output| output.items.iter()) {
            if let Argument::Variable(id) = item
                && !self.builder.float_sources.contains_key(id)
            {
                self.floats.outputs.extend(self.known.get(id));
            }
        }
    }
}
