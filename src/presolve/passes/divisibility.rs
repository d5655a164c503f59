//! Finds the arithmetic progression in which the equations leave each variable.
//!
//! A term of an equation is determined modulo the common factor of the other terms' steps. What
//! several equations say of a variable combines as in the Chinese remainder theorem. That refutes
//! some models, and rounds bounds.
//!
//! Propagation crosses a step that no one coefficient shows a value at a time, at every node. So a
//! long one is stated: `x = first + step * k`, for a new variable `k`.

use std::collections::{BTreeMap, BTreeSet};

use num_integer::Integer;

use crate::int_set::IntSet;
use crate::model::{Constraint, Linear, Origin, Relation, SUM_LIMIT, Term, VariableId, View};
use crate::presolve::budget::Budget;
use crate::presolve::simplifier::{Position, Simplifier};
use crate::presolve::store::Stop;

/// How often the equations are read, each time with what the others have shown.
const ROUNDS: usize = 4;
/// Propagation that takes fewer moves than this to cross a step needs no help.
const LONG_CREEP: i128 = 64;

/// The values `first`, `first + step` and so on, up to `last`.
#[derive(Clone, Copy)]
struct Progression {
    first: i128,
    last: i128,
    /// 0 if there is one value.
    step: i128,
    /// The factor of the step that propagation has to find by trial.
    creep: i128,
}

/// Expects every value and sum to fit.
pub fn round(simplifier: &mut Simplifier, mut budget: Budget) -> Result<usize, Stop> {
    let equations: Vec<_> = simplifier.equations().collect();
    let mut known = Progressions { domains: simplifier.store.domains(), found: BTreeMap::new() };
    let mut premises = Vec::new();
    for _ in 0..ROUNDS {
        let before = premises.len();
        for &(position, sum) in equations.iter().take_while(|pair| budget.spend(pair.1.terms.len()))
        {
            if known.refine(sum)? {
                premises.push(position);
            }
        }
        if premises.len() == before {
            break;
        }
    }

    let found = known.found;
    let creeping = creeping(&found, simplifier, &premises);
    if !creeping.is_empty() {
        let origin = simplifier.joint_origin(premises);
        creeping.iter().for_each(|&variable| state(simplifier, variable, found[&variable], origin));
    }
    let mut changes = creeping.len();
    for (variable, Progression { first, last, .. }) in found {
        let (view, bounds) = (View::of(variable), (first as i64, last as i64));
        changes += usize::from(simplifier.store.domains()[variable.index()].bounds() != bounds);
        simplifier.store.restrict(view, &IntSet::range(bounds.0, bounds.1))?;
    }
    Ok(changes)
}

/// The variables whose steps are worth stating: of each equation, the one with the longest.
fn creeping(
    found: &BTreeMap<VariableId, Progression>,
    simplifier: &Simplifier,
    premises: &[Position],
) -> BTreeSet<VariableId> {
    let needs_help = |variable: &VariableId| {
        found.get(variable).is_some_and(|values| values.step > 0 && values.creep >= LONG_CREEP)
    };
    let longest = |&position: &Position| {
        let variables = simplifier.sum(position).terms.iter().map(|term| term.view.variable);
        variables.filter(needs_help).max_by_key(|variable| found[variable].step)
    };
    premises.iter().filter_map(longest).collect()
}

fn state(simplifier: &mut Simplifier, variable: VariableId, values: Progression, origin: Origin) {
    let Progression { first, last, step, .. } = values;
    let steps = simplifier.store.add_counter(((last - first) / step) as i64);
    let terms = vec![Term::new(1, View::of(variable)), Term::new(step as i64, -steps)];
    let equation =
        Linear { guard: View::TRUE, terms, relation: Relation::Equal, constant: first as i64 };
    simplifier.add(Constraint::Linear(equation), origin);
}

struct Progressions<'a> {
    domains: &'a [IntSet],
    /// Those whose step is not 1.
    found: BTreeMap<VariableId, Progression>,
}

impl Progressions<'_> {
    fn of(&self, variable: VariableId) -> Progression {
        self.found.get(&variable).copied().unwrap_or_else(|| {
            let (low, high) = self.domains[variable.index()].bounds();
            Progression { first: low.into(), last: high.into(), step: 1, creep: 1 }
        })
    }

    /// Whether the equation made any progression sparser.
    fn refine(&mut self, equation: &Linear) -> Result<bool, Stop> {
        let terms = &equation.terms;
        let stride = |term: &Term| term.weight() * self.of(term.view.variable).step;
        // Two unit strides make up for any remainder, and most equations have them.
        if terms.iter().filter(|term| stride(term).abs() == 1).nth(1).is_some() {
            return Ok(false);
        }
        // The equation becomes: the sum of `stride * steps taken` is `total`.
        let strides: Vec<i128> = terms.iter().map(stride).collect();
        let firsts = terms.iter().map(|term| term.weight() * self.of(term.view.variable).first);
        let total = i128::from(equation.constant) - firsts.sum::<i128>();
        let mut later_factors = vec![0; terms.len()];
        for index in (1..terms.len()).rev() {
            later_factors[index - 1] = strides[index].gcd(&later_factors[index]);
        }

        let (mut earlier_factor, mut is_sparser) = (0, false);
        for ((term, stride), later_factor) in terms.iter().zip(strides).zip(later_factors) {
            let modulus = later_factor.gcd(&earlier_factor);
            earlier_factor = stride.gcd(&earlier_factor);
            if stride == 0 || !(2..=SUM_LIMIT.into()).contains(&modulus) {
                continue;
            }
            let (skipped, period) = solve(stride, total, modulus).ok_or(Stop::Infeasible)?;
            if period > 1 {
                let values = self.of(term.view.variable);
                let creep = if stride.abs() == 1 { 1 } else { period };
                self.found.insert(term.view.variable, values.thinned(skipped, period, creep)?);
                is_sparser = true;
            }
        }
        Ok(is_sparser)
    }
}

impl Progression {
    /// Every `period`th value, after the first `skipped`.
    fn thinned(self, skipped: i128, period: i128, creep: i128) -> Result<Self, Stop> {
        let (first, step) = (self.first + skipped * self.step, period * self.step);
        if first > self.last {
            return Err(Stop::Infeasible);
        }
        let last = self.last - (self.last - first) % step;
        Ok(Self {
            first,
            last,
            step: if first < last { step } else { 0 },
            creep: self.creep * creep,
        })
    }
}

/// The least `k >= 0` with `factor * k = total` modulo `modulus`, and the period of the others.
fn solve(factor: i128, total: i128, modulus: i128) -> Option<(i128, i128)> {
    let bezout = factor.rem_euclid(modulus).extended_gcd(&modulus);
    let period = modulus / bezout.gcd;
    let least = (total / bezout.gcd % period * bezout.x).rem_euclid(period);
    (total % bezout.gcd == 0).then_some((least, period))
}
