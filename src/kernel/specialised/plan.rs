//! Whether a model fits a work-item's registers, and where each of its variables goes.

use anyhow::{Result, bail, ensure};

use crate::model::{
    Constraint, Global, Linear, Model, Relation, Term, VariableId, VariableOrder, View,
};

/// The 32-bit registers that the domains may take. A GPU has about twice as many to a work-item.
const MOST_REGISTERS: usize = 128;
/// Arguments of all constraints together. The time that a build takes grows faster than this.
const MOST_ARGUMENTS: usize = 1500;
/// How far a sum may move from its value at the root, for 32-bit arithmetic to be safe.
const LARGEST_REACH: i128 = 1 << 28;

/// A variable that is a sum or difference of two others, and only serves one `all_different`.
/// Each sweep works it out anew, so it takes no room in the frames and is soon out of registers.
#[derive(Clone, Copy, Debug)]
pub struct Derived {
    /// `view + operands[0] + operands[1] = constant`.
    pub view: View,
    pub operands: [View; 2],
    pub constant: i64,
    /// The constraint that says so.
    pub definition: usize,
}

#[derive(Debug)]
pub struct Plan {
    /// The bits of a domain: 32 or 64.
    pub width: u32,
    /// The variables that are searched, each with its group. Earlier groups are branched on first.
    pub slots: Vec<(VariableId, usize)>,
    /// The first so many slots tell solutions apart.
    pub outputs: usize,
    pub derived: Vec<Derived>,
}

impl Plan {
    /// The model is in normal form. The error says why it does not fit.
    pub fn new(model: &Model, outputs_first: bool) -> Result<Self> {
        ensure!(model.objective.is_none(), "it is an optimisation problem");
        ensure!(model.domains.len() <= MOST_ARGUMENTS, "it has too many variables");
        let mut uses = vec![0; model.domains.len()];
        for constraint in &model.constraints {
            check(model, constraint)?;
            constraint.for_each_view(|view| uses[view.variable.index()] += 1);
        }
        ensure!(uses[1..].iter().sum::<usize>() <= MOST_ARGUMENTS, "it has too many constraints");
        let widest = model.domains.iter().map(|domain| span(domain.bounds())).max().unwrap_or(1);
        ensure!(widest <= u64::BITS.into(), "a domain spans {widest} values, more than 64");
        let width = if widest <= u32::BITS.into() { u32::BITS } else { u64::BITS };

        let derived = find_derived(model, &uses, width);
        let is_stored = |id: &VariableId| derived.iter().all(|known| known.view.variable != *id);
        let mut stored: Vec<_> =
            (1..model.domains.len()).map(VariableId::at).filter(is_stored).collect();
        let registers = stored.len() * (width / u32::BITS) as usize;
        ensure!(
            registers <= MOST_REGISTERS,
            "its domains need {registers} registers, more than {MOST_REGISTERS}"
        );
        if stored.is_empty() {
            // C has no empty arrays.
            stored.push(VariableId::ZERO);
        }

        let is_hidden = |id| outputs_first && position(&model.outputs, id).is_none();
        let rank = |id| (is_hidden(id), turn(model, id));
        stored.sort_by_key(|&id| (rank(id), model.domains[id.index()].size()));
        let groups = stored.chunk_by(|&left, &right| rank(left) == rank(right)).enumerate();
        let slots = groups.flat_map(|(group, ids)| ids.iter().map(move |&id| (id, group)));
        let outputs = stored.partition_point(|&id| !is_hidden(id));
        Ok(Self { width, slots: slots.collect(), outputs, derived })
    }

    /// The domains and two words about the decision, rounded up for vector loads.
    pub fn frame_words(&self) -> usize {
        (self.slots.len() + 2).next_multiple_of(4)
    }

    pub fn frame_bytes(&self) -> usize {
        self.frame_words() * self.width as usize / u8::BITS as usize
    }

    /// Each frame has more fixed variables than the one below it.
    pub fn stack_frames(&self) -> usize {
        self.slots.len() + 1
    }

    /// A value for each of the model's variables, from the position of the one bit in each slot.
    pub fn values(&self, model: &Model, positions: impl Iterator<Item = u32>) -> Vec<i64> {
        let mut values: Vec<_> = model.domains.iter().map(|domain| domain.bounds().0).collect();
        for ((id, _), position) in self.slots.iter().zip(positions) {
            values[id.index()] += i64::from(position);
        }
        for Derived { view, operands: [left, right], constant, .. } in &self.derived {
            let value = constant - left.value_in(&values) - right.value_in(&values);
            values[view.variable.index()] = view.invert(value);
        }
        values
    }
}

/// The views of a sum that is an equation of three terms without coefficients.
pub fn unit_triple(linear: &Linear) -> Option<[View; 3]> {
    let terms: [Term; 3] = linear.terms[..].try_into().ok()?;
    let is_unit = terms.iter().all(|term| term.coefficient == 1);
    (is_unit && linear.relation == Relation::Equal).then(|| terms.map(|term| term.view))
}

/// The most by which the terms together can differ from any one of their values.
pub fn reach(model: &Model, terms: &[Term]) -> i128 {
    let each = |term: &Term| i128::from(term.coefficient) * span(model.bounds(term.view));
    terms.iter().map(each).sum()
}

fn span((low, high): (i64, i64)) -> i128 {
    i128::from(high) - i128::from(low) + 1
}

fn check(model: &Model, constraint: &Constraint) -> Result<()> {
    match constraint {
        Constraint::Linear(linear) => {
            ensure!(reach(model, &linear.terms) <= LARGEST_REACH, "a sum's terms are too large");
        }
        Constraint::Maximum { items, .. }
            if items.iter().all(|item| item.variable == items[0].variable) => {}
        Constraint::Clause(_)
        | Constraint::Equal { .. }
        | Constraint::Member { .. }
        | Constraint::Global(Global::AllDifferent(_)) => {}
        _ => bail!("it has more than comparisons, sums, clauses, abs and all_different"),
    }
    Ok(())
}

fn find_derived(model: &Model, uses: &[usize], width: u32) -> Vec<Derived> {
    let is_item = |id| {
        model.constraints.globals().any(|global| {
            matches!(global, Global::AllDifferent(global) if position(&global.items, id).is_some())
        })
    };
    let is_auxiliary = |id: VariableId| {
        uses[id.index()] == 2
            && position(&model.outputs, id).is_none()
            && model.search.phases.iter().all(|phase| position(&phase.items, id).is_none())
            && is_item(id)
    };
    // Shifts wrap round, which is exact only if no two values that can arise share a bit.
    let is_exact = |derived: &Derived| {
        let [left, right] = derived.operands.map(|operand| model.bounds(operand));
        let (low, high) = model.bounds(derived.view);
        let least = low.min(derived.constant - left.1 - right.1);
        span((least, high.max(derived.constant - left.0 - right.0))) <= width.into()
    };
    let derive = |(definition, constraint): (usize, &Constraint)| {
        let Constraint::Linear(linear @ Linear { guard: View::TRUE, .. }) = constraint else {
            return None;
        };
        let ([a, b, c], constant) = (unit_triple(linear)?, linear.constant);
        [(c, [a, b]), (b, [a, c]), (a, [b, c])]
            .map(|(view, operands)| Derived { view, operands, constant, definition })
            .into_iter()
            .find(|derived| is_auxiliary(derived.view.variable) && is_exact(derived))
    };
    model.constraints.iter().enumerate().filter_map(derive).collect()
}

/// The annotation's phases come first, then the modeller's other variables, then the rest. Within
/// a phase, every order but the input order is taken as smallest domain first.
fn turn(model: &Model, id: VariableId) -> (usize, usize) {
    let phases = &model.search.phases;
    let annotated = phases.iter().enumerate().find_map(|(number, phase)| {
        let place = position(&phase.items, id)?;
        Some((number, if phase.variable_order == VariableOrder::InputOrder { place } else { 0 }))
    });
    annotated.unwrap_or((phases.len(), position(&model.decisions, id).is_none().into()))
}

fn position(views: &[View], id: VariableId) -> Option<usize> {
    views.iter().position(|view| view.variable == id)
}
