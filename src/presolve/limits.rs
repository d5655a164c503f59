//! Finds the values and sums that are too large, and the clamps that would make them fit.

use std::collections::BTreeMap;

use super::simplifier::Simplifier;
use super::store::{Stop, Store};
use crate::model::{
    Constraint, Interval, Linear, Origin, SUM_LIMIT, VALUE_LIMIT, VariableId, View,
};

/// A clamp uses only this part of the room, since later aliases move values into the constants.
const HEADROOM_DIVISOR: i128 = 2;
/// A global counts as having at least this many arguments, so that its decomposition fits too.
const LEAST_ADDENDS: i64 = 16;

/// `side <= limit`, where the side is a variable or its negation.
#[derive(Clone, Copy, Debug)]
pub struct Clamp {
    pub side: View,
    pub limit: i64,
}

impl Clamp {
    pub fn is_implied_by(self, store: &Store) -> bool {
        Interval::of(store.resolve(self.side), store.domains()).high <= self.limit.into()
    }
}

/// A value or a sum that is too large.
struct Excess {
    variables: Vec<VariableId>,
    /// It would fit if none of its open variables were larger than this.
    room: i128,
    origin: Origin,
}

/// Expects settled constraints. `None` if nothing is too large.
pub fn needed_clamps(simplifier: &Simplifier) -> Result<Option<Vec<Clamp>>, Stop> {
    let excesses = excesses(simplifier);
    let store = &simplifier.store;
    let mut limits = BTreeMap::new();
    for Excess { variables, room, origin } in &excesses {
        if *room < HEADROOM_DIVISOR || !variables.iter().any(|&variable| store.is_open(variable)) {
            return Err(Stop::TooLarge(variables.clone(), *origin));
        }
        for &variable in variables.iter().filter(|&&variable| store.is_open(variable)) {
            let limit = limits.entry(variable).or_insert(i128::MAX);
            *limit = (room / HEADROOM_DIVISOR).min(*limit);
        }
    }
    let sides = limits.into_iter().flat_map(|(variable, limit)| {
        [View::of(variable), -View::of(variable)].map(|side| Clamp { side, limit: limit as i64 })
    });
    let needed = sides.filter(|clamp| !clamp.is_implied_by(store));
    Ok((!excesses.is_empty()).then(|| needed.collect()))
}

/// Expects settled constraints.
pub fn check(simplifier: &Simplifier) -> Result<(), Stop> {
    excesses(simplifier)
        .pop()
        .map_or(Ok(()), |excess| Err(Stop::TooLarge(excess.variables, excess.origin)))
}

fn excesses(simplifier: &Simplifier) -> Vec<Excess> {
    let store = &simplifier.store;
    let mut excesses: Vec<_> = store
        .images()
        .filter_map(|view| view_excess(store, view, VALUE_LIMIT, Origin::default()))
        .collect();
    for (slot, &origin) in simplifier.constraints.iter().zip(&simplifier.origins) {
        match slot {
            None | Some(Constraint::Clause(_)) => {}
            Some(Constraint::Linear(linear)) => excesses.extend(sum_excess(store, linear, origin)),
            Some(constraint) => {
                let limit = view_limit(constraint);
                constraint
                    .for_each_view(|view| excesses.extend(view_excess(store, view, limit, origin)));
            }
        }
    }
    excesses
}

fn view_limit(constraint: &Constraint) -> i64 {
    if !matches!(constraint, Constraint::Global(global) if global.adds_arguments()) {
        return VALUE_LIMIT;
    }
    let mut addends = 0;
    constraint.for_each_view(|_| addends += 1);
    SUM_LIMIT / addends.max(LEAST_ADDENDS)
}

fn view_excess(store: &Store, view: View, limit: i64, origin: Origin) -> Option<Excess> {
    let (limit, offset) = (i128::from(limit), i128::from(view.offset).abs());
    let size = Interval::of(view, store.domains()).magnitude().max(offset);
    (size > limit).then(|| Excess { variables: vec![view.variable], room: limit - offset, origin })
}

fn sum_excess(store: &Store, linear: &Linear, origin: Origin) -> Option<Excess> {
    let mut room = i128::from(SUM_LIMIT) - i128::from(linear.constant).abs();
    let (mut open_size, mut open_weight) = (0, 0);
    for term in &linear.terms {
        // Capped, so that the totals cannot overflow.
        let size = term.interval(store.domains()).magnitude().min(i64::MAX.into());
        if store.is_open(term.view.variable) {
            open_size += size;
            open_weight += i128::from(term.coefficient);
        } else {
            room -= size;
        }
    }
    (open_size > room).then(|| Excess {
        variables: linear.terms.iter().map(|term| term.view.variable).collect(),
        room: room / open_weight.max(1),
        origin,
    })
}
