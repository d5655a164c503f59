//! Rounds bounds to what an equation allows modulo its coefficients.
//!
//! On `1000003x = 999983y`, propagation gains one value at a time until it meets a solution.

use num_integer::Integer;

use super::cycles::Progress;
use crate::model::{Constraint, Linear, Model, Relation, Term, View};

/// The coefficients of more open terms than this hardly ever have a common factor.
const MOST_OPEN_TERMS: usize = 4;

/// Lower bounds of views `x` and `-x`, for a model in normal form. They may cross the upper ones.
pub fn rounded_bounds(model: &Model, progress: &[Progress]) -> Vec<(View, i128)> {
    let bounds = |view: View| view.bounds_for(progress[view.variable.index()].bounds);
    let mut rounded = Vec::new();
    for constraint in &model.constraints {
        let Constraint::Linear(Linear { guard, terms, relation: Relation::Equal, constant }) =
            constraint
        else {
            continue;
        };
        let (fixed, open): (Vec<Term>, Vec<Term>) =
            terms.iter().partition(|term| bounds(term.view).0 == bounds(term.view).1);
        if bounds(*guard).0 != 1 || !(2..=MOST_OPEN_TERMS).contains(&open.len()) {
            continue;
        }
        let value = |term: &Term| i128::from(term.coefficient) * i128::from(bounds(term.view).0);
        let total = i128::from(*constant) - fixed.iter().map(value).sum::<i128>();
        for term in &open {
            let others = open.iter().filter(|&other| other != term);
            let modulus = others.fold(0, |factor, other| other.coefficient.gcd(&factor));
            let solutions = solve_congruence(term.coefficient.into(), total, modulus.into());
            for (sign, view) in [(1, term.view), (-1, -term.view)] {
                let (low, high) = bounds(view);
                let least = solutions.map_or(i128::from(high) + 1, |(residue, step)| {
                    i128::from(low) + (sign * residue - i128::from(low)).rem_euclid(step)
                });
                rounded.push((view, least));
            }
        }
    }
    rounded
}

/// The `x` with `factor * x = total` modulo `modulus`, as one of them and the step between them.
fn solve_congruence(factor: i128, total: i128, modulus: i128) -> Option<(i128, i128)> {
    let bezout = factor.extended_gcd(&modulus);
    let step = modulus / bezout.gcd;
    (total % bezout.gcd == 0).then(|| (total / bezout.gcd % step * bezout.x, step))
}
