//! The variables that a checkpoint may speak of: the FlatZinc's own, as views of the model's.
//!
//! A list or a count is split by its printed variables alone. Another variable may equal one of
//! those after this presolve, and yet be hidden after the next.

use anyhow::{Context, Result};
use rustc_hash::FxHashMap;

use super::state::{Condition, Relation, Variable};
use crate::cdcl::Literal;
use crate::flatzinc::Program;
use crate::kernel::layout::Test;
use crate::lower::{self, Subject};
use crate::model::{Model, View};
use crate::workers::Task;

pub fn entries<'a>(program: &'a Program, task: &'a Task) -> impl Iterator<Item = (Subject, View)> {
    let mut is_allowed = vec![!task.goal.enumerates(); program.variables.len()];
    program.printed().for_each(|id| is_allowed[id.0 as usize] = true);
    let entries = lower::subjects(program).zip(task.model.sources.iter().copied());
    entries.filter(move |(subject, _)| is_allowed[subject.declaration.0 as usize])
}

pub fn name(program: &Program, subject: Subject) -> Variable {
    let name = program.variables[subject.declaration.0 as usize].name.to_string();
    match subject.element {
        None => Variable::Whole(name),
        Some(element) => Variable::Member(name, element),
    }
}

/// The view of each wanted variable.
pub fn look_up<'a>(
    program: &Program,
    entries: impl Iterator<Item = (Subject, View)>,
    wanted: impl Iterator<Item = &'a Variable> + Clone,
) -> Result<Vec<View>> {
    let mut views: FxHashMap<_, _> = wanted.clone().map(|each| (each.clone(), None)).collect();
    if !views.is_empty() {
        for (subject, view) in entries {
            views.entry(name(program, subject)).and_modify(|found| *found = Some(view));
        }
    }
    wanted.map(|each| views[each].with_context(|| format!("{each:?} has no place in it"))).collect()
}

/// What a literal says about a view of its variable, which has this position in the state.
pub fn condition(literal: Literal, view: View, position: u32) -> Condition {
    let (relation, value) = match (literal.test(), view.negated) {
        (Test::AtLeast, false) => (Relation::AtLeast, literal.value),
        (Test::AtLeast, true) => (Relation::AtMost, literal.value),
        (Test::NegatedAtLeast, false) => (Relation::AtMost, -literal.value),
        (Test::NegatedAtLeast, true) => (Relation::AtLeast, -literal.value),
        (Test::Equal, _) => (Relation::Equal, literal.value),
        (Test::NotEqual, _) => (Relation::NotEqual, literal.value),
    };
    Condition(position, relation, view.apply(value))
}

/// The reverse. It is [`Literal::FALSE`] or its negation if the view's bounds decide it, and a
/// bound wherever one will do.
pub fn literal(model: &Model, view: View, relation: Relation, value: i64) -> Literal {
    let (low, high) = model.bounds(view);
    let of = |relation, value| literal(model, view, relation, value);
    match relation {
        Relation::AtLeast if value <= low => !Literal::FALSE,
        Relation::AtLeast if value > high => Literal::FALSE,
        Relation::AtLeast => Literal::view_at_least(view, value),
        Relation::AtMost => !of(Relation::AtLeast, value.saturating_add(1)),
        Relation::Equal if value <= low => of(Relation::AtMost, value),
        Relation::Equal if value >= high => of(Relation::AtLeast, value),
        Relation::Equal => Literal::new(view.variable.index(), Test::Equal, view.invert(value)),
        Relation::NotEqual => !of(Relation::Equal, value),
    }
}
