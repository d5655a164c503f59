//! What a summed objective is made of.

use std::cmp::Reverse;

use crate::model::{Constraint, Linear, Model, Relation, Term, View};

/// How many levels of sums within sums are opened.
const DEPTH: usize = 3;

/// The views that the objective grows with, those that can move it most first. Empty if it is no sum.
pub fn terms(model: &Model) -> Vec<View> {
    let reach = |term: &Term| {
        let (low, high) = model.bounds(term.view);
        i128::from(term.coefficient) * i128::from(high - low)
    };
    // A sum defines the term that can move furthest, since that one balances all the others.
    let mut definitions: Vec<Option<(&Linear, Term)>> = vec![None; model.domains.len()];
    for constraint in &model.constraints {
        if let Constraint::Linear(
            sum @ Linear { guard: View::TRUE, relation: Relation::Equal, .. },
        ) = constraint
        {
            let is_objective = |term: &Term| {
                model.objective.is_some_and(|objective| objective.variable == term.view.variable)
            };
            let defined = *sum
                .terms
                .iter()
                .max_by_key(|term| (is_objective(term), reach(term)))
                .expect("a sum has terms");
            let known = &mut definitions[defined.view.variable.index()];
            *known = known
                .filter(|(other, _)| other.terms.len() >= sum.terms.len())
                .or(Some((sum, defined)));
        }
    }
    let mut parts: Vec<(View, f64)> =
        model.objective.into_iter().map(|objective| (objective, 1.0)).collect();
    for _ in 0..DEPTH {
        let open = |(view, weight): (View, f64)| match definitions[view.variable.index()].take() {
            None => vec![(view, weight)],
            Some((sum, defined)) => {
                let others = sum.terms.iter().filter(|term| term.view.variable != view.variable);
                let part = |term: &Term| {
                    let wanted =
                        if defined.view.negated == view.negated { -term.view } else { term.view };
                    (wanted, weight * term.coefficient as f64 / defined.coefficient as f64)
                };
                others.map(part).collect()
            }
        };
        parts = parts.into_iter().flat_map(open).collect();
    }
    parts.sort_by_key(|&(view, weight)| {
        Reverse((weight * reach(&Term { coefficient: 1, view }) as f64) as i128)
    });
    parts.into_iter().map(|(view, _)| view).filter(|&view| Some(view) != model.objective).collect()
}
