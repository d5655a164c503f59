//! Merges the Booleans that say the same thing, which aliases often bring about.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use super::simplifier::Simplifier;
use super::store::Stop;
use crate::model::{Constraint, Linear, Relation, View};

/// Expects settled constraints.
pub fn merge_reifications(simplifier: &mut Simplifier) -> Result<(), Stop> {
    let mut twins = Vec::new();
    join_halves(simplifier);
    merge_equalities(&mut simplifier.constraints, &mut twins);
    merge_bounds(&mut simplifier.constraints, &mut twins);
    merge_binary_clauses(&mut simplifier.constraints, &mut twins);
    twins.iter().try_for_each(|&(first, second)| simplifier.store.unify(first, second))
}

/// Turns `b -> x = y` and `!b -> x != y` into one constraint, and drops repeats of either.
fn join_halves(Simplifier { constraints, origins, joints, .. }: &mut Simplifier) {
    let mut halves = FxHashMap::default();
    for position in 0..constraints.len() {
        let Some(Constraint::Equal { when, unless, left, right }) = constraints[position] else {
            continue;
        };
        let truth = match (when, unless) {
            (truth, View::FALSE) => truth,
            (View::FALSE, falsity) => !falsity,
            _ => continue,
        };
        let (first, first_when) = *halves.entry((truth, left, right)).or_insert((position, when));
        if first != position {
            constraints[position] = None;
        }
        if first_when != when {
            constraints[first] =
                Some(Constraint::Equal { when: truth, unless: !truth, left, right });
            origins[first] = joints.join([origins[first], origins[position]]);
        }
    }
}

/// `a <-> x = y` and `b <-> x = y`, where `y` may be a constant.
fn merge_equalities(constraints: &mut [Option<Constraint>], twins: &mut Vec<(View, View)>) {
    let mut truths = FxHashMap::default();
    for slot in constraints {
        if let Some(Constraint::Equal { when, unless, left, right }) = *slot
            && when == !unless
        {
            keep_first(truths.entry((left, right)), when, slot, twins);
        }
    }
}

/// `a <-> x <= c` and `b <-> x <= c`, each of which is two guarded sums.
fn merge_bounds(constraints: &mut [Option<Constraint>], twins: &mut Vec<(View, View)>) {
    let bound = |slot: &Option<Constraint>| match slot {
        Some(Constraint::Linear(Linear { guard, terms, relation: Relation::AtMost, constant }))
            if terms.len() == 1 =>
        {
            Some((*guard, terms[0].view, *constant))
        }
        _ => None,
    };
    let bounds: FxHashSet<_> = constraints.iter().filter_map(bound).collect();
    let mut truths = FxHashMap::default();
    for slot in constraints {
        // The complement of the constant is `-constant - 1`.
        if let Some((guard, view, constant)) = bound(slot)
            && bounds.contains(&(!guard, -view, !constant))
        {
            keep_first(truths.entry((view, constant)), guard, slot, twins);
        }
    }
}

/// `a -> b` and `b -> a`; and drops repeats.
fn merge_binary_clauses(constraints: &mut [Option<Constraint>], twins: &mut Vec<(View, View)>) {
    let key = |literal: View| (literal.variable, literal.negated);
    let mut seen = FxHashSet::default();
    for slot in constraints {
        if let Some(Constraint::Clause(literals)) = slot
            && let [first, second] = literals[..]
        {
            if !seen.insert((key(first), key(second))) {
                *slot = None;
            } else if seen.contains(&(key(!first), key(!second))) {
                twins.push((first, !second));
            }
        }
    }
}

/// Records the first Boolean for a condition; a later one becomes its twin and loses its constraint.
fn keep_first<Condition>(
    entry: Entry<Condition, View>,
    truth: View,
    slot: &mut Option<Constraint>,
    twins: &mut Vec<(View, View)>,
) {
    match entry {
        Entry::Occupied(first) => {
            twins.push((*first.get(), truth));
            *slot = None;
        }
        Entry::Vacant(vacant) => {
            vacant.insert(truth);
        }
    }
}
