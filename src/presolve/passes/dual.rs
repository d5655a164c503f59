//! Dual fixing and dual bound strengthening, which keep some best solution and drop others.
//!
//! If raising a variable to some value breaks no constraint and costs nothing, whatever the
//! others are, then no lower value is needed.
//!
//! An equation holds its terms both ways, unless one of them is a *slack*: it can rise as far as
//! the others can push it, and nothing else minds. Then the others may fall. The objective is
//! usually the slack of its own sum, and the sums within that are found in turn.

use super::side::{BySide, Side};
use crate::int_set::IntSet;
use crate::model::{Constraint, Interval, Linear, Relation, Term, VariableId, View};
use crate::presolve::budget::Budget;
use crate::presolve::simplifier::Simplifier;
use crate::presolve::store::Stop;

/// How many levels of sums within sums are searched for slacks.
const DEPTH: usize = 4;

/// What keeps each side from rising.
struct Locks<'a> {
    domains: &'a [IntSet],
    /// Up to here only unguarded equations can mind.
    ceilings: BySide<i128>,
    /// How many of those do.
    equations: BySide<u32>,
}

pub fn narrow(
    simplifier: &mut Simplifier,
    objective: Option<View>,
    mut budget: Budget,
) -> Result<usize, Stop> {
    let store = &simplifier.store;
    let mut locks = Locks::new(store.domains());
    if let Some(objective) = objective {
        locks.forbid_rise(-store.resolve(objective));
    }
    if !simplifier.remaining().all(|constraint| budget.spend(locks.add(constraint))) {
        return Ok(0);
    }
    let mut equations: Vec<_> = simplifier.equations().map(|(_, equation)| equation).collect();
    for _ in 0..DEPTH {
        equations.retain(|equation| !locks.release_by_slack(equation));
    }

    let variables = (1..store.domains().len()).map(|index| View::of(VariableId::at(index)));
    let roots = variables.filter(|&variable| store.resolve(variable) == variable);
    let narrowed: Vec<_> =
        roots.filter_map(|root| Some((root, locks.needed_values(root.variable)?))).collect();
    narrowed.iter().try_for_each(|(root, values)| simplifier.store.restrict(*root, values))?;
    if !narrowed.is_empty() {
        // A narrowing alone wakes no constraint, and these often entail some.
        simplifier.settle()?;
    }
    Ok(narrowed.len())
}

impl<'a> Locks<'a> {
    fn new(domains: &'a [IntSet]) -> Self {
        let variables = domains.len();
        Self {
            domains,
            ceilings: BySide::new(variables, i128::MAX),
            equations: BySide::new(variables, 0),
        }
    }

    fn forbid_rise(&mut self, view: View) {
        self.ceilings[Side::of(view)] = i128::MIN;
    }

    fn forbid_change(&mut self, view: View) {
        self.forbid_rise(view);
        self.forbid_rise(-view);
    }

    /// Returns how many arguments the constraint has.
    fn add(&mut self, constraint: &Constraint) -> usize {
        match *constraint {
            Constraint::Clause(ref literals) => {
                literals.iter().for_each(|&literal| self.forbid_rise(!literal));
            }
            Constraint::Linear(ref sum) => self.add_sum(sum),
            Constraint::Equal { when, unless, left, right } => {
                [when, unless].into_iter().for_each(|guard| self.forbid_rise(guard));
                [left, right].into_iter().for_each(|view| self.forbid_change(view));
            }
            Constraint::Member { guard, item, .. } => {
                self.forbid_rise(guard);
                self.forbid_change(item);
            }
            _ => constraint.for_each_view(|view| self.forbid_change(view)),
        }
        let mut arguments = 0;
        constraint.for_each_view(|_| arguments += 1);
        arguments
    }

    fn add_sum(&mut self, sum: &Linear) {
        self.forbid_rise(sum.guard);
        let excess = sum.interval(self.domains).high - i128::from(sum.constant);
        for &Term { coefficient, view } in &sum.terms {
            let side = Side::of(view);
            match sum.relation {
                Relation::AtMost => {
                    // Up to here the sum meets its limit whatever the other terms are.
                    let safe = Interval::of(view, self.domains).high
                        + (-excess).div_euclid(coefficient.into());
                    self.ceilings[side] = self.ceilings[side].min(safe);
                }
                Relation::Equal if sum.guard == View::TRUE => {
                    self.equations[side] += 1;
                    self.equations[-side] += 1;
                }
                _ => self.forbid_change(view),
            }
        }
    }

    /// If the equation has a slack, lets its other terms move the way that raises that one.
    fn release_by_slack(&mut self, equation: &Linear) -> bool {
        let excess = equation.interval(self.domains) - Interval::point(equation.constant);
        for (is_turned, shortfall) in [(false, -excess.low), (true, excess.high)] {
            let mut terms = equation.terms.iter().map(|&term| if is_turned { -term } else { term });
            let others = terms.clone();
            if let Some(slack) = terms.find(|&term| self.is_slack(term, shortfall)) {
                let others = others.filter(|&term| term != slack);
                others.for_each(|term| self.equations[-Side::of(term.view)] -= 1);
                return true;
            }
        }
        false
    }

    /// `shortfall` is by how much the equation misses its total when every term is least.
    fn is_slack(&self, Term { coefficient, view }: Term, shortfall: i128) -> bool {
        let (side, values) = (Side::of(view), Interval::of(view, self.domains));
        coefficient == 1
            && self.equations[side] == 1
            && self.ceilings[side] >= values.high
            && shortfall <= values.high - values.low
            && !self.domains[view.variable.index()].has_holes()
    }

    /// `None` if all of a root's values are. A variable that is free both ways takes its least.
    fn needed_values(&self, root: VariableId) -> Option<IntSet> {
        let domain = &self.domains[root.index()];
        let (low, high) = domain.bounds();
        let ceiling = |view: View| match self.equations[Side::of(view)] {
            0 => self.ceilings[Side::of(view)].clamp(-i128::from(i64::MAX), i64::MAX.into()) as i64,
            _ => -i64::MAX,
        };
        // It can fall freely to `floor`, and rise freely to `roof`, but only to values that it has.
        let (floor, roof) = (-ceiling(-View::of(root)), ceiling(View::of(root)));
        let greatest = domain.intersection(&IntSet::range(floor.min(high), high)).bounds().0;
        let least = domain.intersection(&IntSet::range(low, roof.clamp(low, greatest))).bounds().1;
        ((least, greatest) != (low, high)).then(|| IntSet::range(least, greatest))
    }
}
