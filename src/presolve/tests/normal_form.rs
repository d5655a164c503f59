//! Everything that the engine may assume of a model, as assertions.

use std::collections::BTreeSet;

use crate::int_set::IntSet;
use crate::model::{Constraint, Linear, Model, Relation, SUM_LIMIT, VALUE_LIMIT, View};

pub fn assert_normal_form(model: &Model) {
    assert_eq!(model.domains[0], IntSet::range(0, 0));
    for domain in &model.domains[1..] {
        let (low, high) = domain.bounds();
        assert!(-VALUE_LIMIT <= low && high <= VALUE_LIMIT, "{domain}");
        assert!(high - low > 1 || (low, high) == (0, 1), "{domain}");
    }
    let fits = |view: View| {
        let (low, high) = model.bounds(view);
        [low, high, view.offset].iter().all(|value| value.abs() <= VALUE_LIMIT)
    };
    assert!(model.sources.iter().chain(&model.objective).copied().all(fits));
    for constraint in &model.constraints {
        let mut views = Vec::new();
        constraint.for_each_view(|view| views.push(view));
        assert!(views.iter().copied().all(fits), "{constraint}");
        assert!(views.iter().any(|view| view.as_constant().is_none()), "{constraint}");
        assert!(is_normal(model, constraint), "{constraint} in\n{model}");
    }

    let search = &model.search;
    assert!(search.phases.iter().all(|phase| !phase.items.is_empty()));
    assert!(are_distinct(search.phases.iter().flat_map(|phase| &phase.items)));
    assert!(are_distinct(search.warm_start.iter().map(|(view, _)| view)));
    assert!(are_distinct(
        search.reconstruction.iter().flat_map(|reconstruction| &reconstruction.items)
    ));
    assert!([&model.outputs, &model.decisions, &model.clamped].into_iter().all(are_distinct));
}

fn is_normal(model: &Model, constraint: &Constraint) -> bool {
    let within = |view: &View, low: i64, high: i64| {
        low <= model.bounds(*view).0 && model.bounds(*view).1 <= high
    };
    let is_boolean = |view: &View| within(view, 0, 1);
    let is_guard = |view: &View| is_boolean(view) && *view != View::FALSE;
    let is_position = |view: &View, length: usize| within(view, 0, length as i64 - 1);
    match constraint {
        Constraint::Clause(literals) => {
            literals.len() > 1 && are_distinct(literals) && literals.iter().all(is_boolean)
        }
        Constraint::Linear(linear) => is_guard(&linear.guard) && is_normal_sum(model, linear),
        Constraint::Equal { when, unless, left, right } => {
            is_boolean(when)
                && is_boolean(unless)
                && (is_guard(when) || is_guard(unless))
                && left.as_constant().is_none()
                && *left == View::of(left.variable)
                && left.variable != right.variable
        }
        Constraint::Member { guard, item, set } => {
            let (low, high) = set.bounds();
            is_guard(guard)
                && item.as_constant().is_none()
                && -VALUE_LIMIT <= low
                && low <= high
                && high <= VALUE_LIMIT
        }
        Constraint::Product { .. } | Constraint::Power { .. } => true,
        Constraint::Maximum { items, .. } => items.len() > 1,
        Constraint::Lookup { index, values, .. } => {
            is_position(index, values.len())
                && values.iter().all(|value| value.abs() <= VALUE_LIMIT)
        }
        Constraint::Element { index, items, .. } => is_position(index, items.len()),
        Constraint::Global(global) => global.is_normal(model),
    }
}

fn is_normal_sum(model: &Model, linear: &Linear) -> bool {
    let Linear { guard, terms, relation, constant } = linear;
    let sizes = terms.iter().map(|term| term.interval(&model.domains).magnitude());
    let common_factor = terms.iter().fold(0, |factor, term| gcd(factor, term.coefficient));
    let is_short = match relation {
        Relation::AtMost => terms.len() == 1 && *guard == View::TRUE,
        Relation::Equal | Relation::NotEqual => {
            terms.len() <= 2 && terms.iter().all(|term| term.coefficient == 1)
        }
    };
    are_distinct(terms.iter().map(|term| &term.view))
        && terms.iter().all(|term| term.coefficient > 0 && term.view.offset == 0)
        && common_factor == 1
        && !is_short
        && sizes.sum::<i128>() + i128::from(*constant).abs() <= SUM_LIMIT.into()
}

/// No constant, and no variable twice.
fn are_distinct<'a>(views: impl IntoIterator<Item = &'a View>) -> bool {
    let mut seen = BTreeSet::new();
    views.into_iter().all(|view| view.as_constant().is_none() && seen.insert(view.variable))
}

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
