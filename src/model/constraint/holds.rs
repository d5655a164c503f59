//! The meaning of each primitive, written as plainly as possible.

use std::ops::Range;

use super::{Constraint, Relation, Span};
use crate::model::View;

impl Constraint {
    /// Whether the constraint is met when each variable takes its value in `solution`.
    pub fn holds(&self, solution: &[i64]) -> bool {
        let value = |view: &View| value(*view, solution);
        let is_true = |view: &View| value(view) == 1;
        let position = |view: &View| position(*view, solution);
        match self {
            Self::Clause(literals) => literals.iter().any(is_true),
            Self::Linear(linear) => {
                let terms = linear.terms.iter();
                let sum: i128 = terms.map(|t| i128::from(t.coefficient) * value(&t.view)).sum();
                let met = match linear.relation {
                    Relation::AtMost => sum <= linear.constant.into(),
                    Relation::Equal => sum == linear.constant.into(),
                    Relation::NotEqual => sum != linear.constant.into(),
                };
                met || !is_true(&linear.guard)
            }
            Self::Equal { when, unless, left, right } => {
                !is_true(if value(left) == value(right) { unless } else { when })
            }
            Self::Member { guard, item, set } => {
                !is_true(guard) || set.contains(item.value_in(solution))
            }
            Self::Product { left, right, result } => value(left) * value(right) == value(result),
            Self::Power { base, exponent, result } => {
                super::power(base.value_in(solution), exponent.value_in(solution))
                    == Some(result.value_in(solution))
            }
            Self::Maximum { items, result } => items.iter().map(value).max() == Some(value(result)),
            Self::Lookup { index, values, result } => {
                values.get(position(index)) == Some(&result.value_in(solution))
            }
            Self::Element { index, items, result } => {
                items.get(position(index)).map(value) == Some(value(result))
            }
            Self::Global(global) => global.holds(solution),
        }
    }
}

impl Span {
    pub(super) fn times_in(self, solution: &[i64]) -> Range<i128> {
        let start = value(self.start, solution);
        start..start + value(self.length, solution)
    }
}

/// Wide enough to add and multiply.
pub fn value(view: View, solution: &[i64]) -> i128 {
    view.value_in(solution).into()
}

/// A negative value lies past the end of every array.
pub fn position(view: View, solution: &[i64]) -> usize {
    usize::try_from(view.value_in(solution)).unwrap_or(usize::MAX)
}

/// Whether two shapes are apart on some axis. Unless `strict`, one with a side of 0 is free.
pub fn are_apart<const AXES: usize>(
    first: [Span; AXES],
    second: [Span; AXES],
    strict: bool,
    solution: &[i64],
) -> bool {
    first.into_iter().zip(second).any(|(first, second)| {
        let (first, second) = (first.times_in(solution), second.times_in(solution));
        let is_free = !strict && (first.start == first.end || second.start == second.end);
        is_free || first.end <= second.start || second.end <= first.start
    })
}

pub fn all_pairs<T>(items: &[T], test: impl Fn(&T, &T) -> bool) -> bool {
    items.iter().enumerate().all(|(position, a)| items[..position].iter().all(|b| test(a, b)))
}
