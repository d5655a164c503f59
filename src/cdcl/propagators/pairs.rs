//! The globals that a model spells out pair by pair.

use std::collections::BTreeMap;

use super::cliques::cliques;
use crate::model::{Constraint, Linear, Model, Relation, Span, View};

/// Learning refutes a smaller clique in a few failures by itself.
const SMALLEST_CLIQUE: usize = 6;
/// Cliques are not sought among more pairs than this.
const MOST_PAIRS: usize = 200_000;

/// Sets of items of which any two differ.
pub fn different_items(model: &Model) -> Vec<Vec<View>> {
    let pair = |constraint: &Constraint| match *constraint {
        Constraint::Equal { unless: View::TRUE, left, right, .. } => Some((left, right)),
        _ => None,
    };
    let pairs: Vec<_> = model.constraints.iter().filter_map(pair).take(MOST_PAIRS).collect();
    cliques(&pairs, SMALLEST_CLIQUE)
}

/// `first + gap <= second`, for a positive gap.
#[derive(Clone, Copy)]
struct Precedence {
    first: View,
    second: View,
    gap: i64,
}

/// With its guard.
fn as_precedence(constraint: &Constraint) -> Option<(View, Precedence)> {
    let Constraint::Linear(Linear { guard, terms, relation: Relation::AtMost, constant }) =
        constraint
    else {
        return None;
    };
    let [one, other] = terms[..] else { return None };
    let (first, second) = if other.view.negated { (one, other) } else { (other, one) };
    let is_difference = first.coefficient == 1 && second.coefficient == 1;
    (is_difference && *constant < 0 && guard.as_constant().is_none())
        .then(|| (*guard, Precedence { first: first.view, second: -second.view, gap: -constant }))
}

/// Sets of tasks of which no two overlap. A task is as long as its least gap to another of its set.
pub fn disjoint_tasks(model: &Model) -> Vec<Vec<Span>> {
    let guarded: BTreeMap<_, _> =
        model.constraints.iter().filter_map(as_precedence).take(2 * MOST_PAIRS).collect();
    let clauses = model.constraints.iter().filter_map(|constraint| match constraint {
        Constraint::Clause(literals) => <[View; 2]>::try_from(&literals[..]).ok(),
        _ => None,
    });
    let mut gaps = BTreeMap::new();
    for [either, or] in clauses.chain(guarded.keys().map(|&guard| [guard, !guard])) {
        if let (Some(there), Some(back)) = (guarded.get(&either), guarded.get(&or))
            && (there.first, there.second) == (back.second, back.first)
        {
            gaps.extend([there, back].map(|order| ((order.first, order.second), order.gap)));
        }
    }
    let pairs: Vec<_> = gaps.keys().copied().filter(|(first, second)| first < second).collect();
    let spans = |starts: Vec<View>| {
        let span = |&start: &View| {
            let length = starts.iter().filter_map(|&other| gaps.get(&(start, other))).min();
            Span { start, length: View::constant(*length.expect("a clique has other tasks")) }
        };
        starts.iter().map(span).collect()
    };
    cliques(&pairs, SMALLEST_CLIQUE).into_iter().map(spans).collect()
}
