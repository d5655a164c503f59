//! Interval arithmetic that allows missing bounds and cannot overflow.

use std::ops::{Add, Mul, Neg, Sub};

use super::View;
use crate::int_set::IntSet;

/// A bound beyond this is weakened: to this if it points inwards, else to [`INFINITE`].
const FINITE: i128 = 1 << 96;
/// So far beyond [`FINITE`] that adding a finite bound does not bring it back.
const INFINITE: i128 = 1 << 100;

/// Encloses the values of an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    pub fn new(low: i128, high: i128) -> Self {
        Self {
            low: if low < -FINITE { -INFINITE } else { low.min(FINITE) },
            high: if high > FINITE { INFINITE } else { high.max(-FINITE) },
        }
    }

    pub fn point(value: i64) -> Self {
        Self { low: value.into(), high: value.into() }
    }

    pub fn at_least(low: i128) -> Self {
        Self::new(low, INFINITE)
    }

    pub fn at_most(high: i128) -> Self {
        Self::new(-INFINITE, high)
    }

    /// The values from `-magnitude` to `magnitude`.
    pub fn within(magnitude: i128) -> Self {
        Self::new(-magnitude, magnitude)
    }

    /// A range of an [`IntSet`], whose extreme ends stand for missing bounds.
    pub fn of_range((low, high): (i64, i64)) -> Self {
        Self {
            low: if low == i64::MIN { -INFINITE } else { low.into() },
            high: if high == i64::MAX { INFINITE } else { high.into() },
        }
    }

    pub fn of(view: View, domains: &[IntSet]) -> Self {
        Self::of_range(domains[view.variable.index()].bounds()).seen_through(view)
    }

    /// The values of a view whose variable lies in this.
    pub fn seen_through(self, view: View) -> Self {
        (if view.negated { -self } else { self }) + Self::point(view.offset)
    }

    /// The least range of an [`IntSet`] that encloses this.
    pub fn to_range(self) -> (i64, i64) {
        let saturate = |end: i128| end.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        (saturate(self.low), saturate(self.high))
    }

    pub fn to_set(self) -> IntSet {
        let (low, high) = self.to_range();
        IntSet::range(low, high)
    }

    /// The greatest absolute value.
    pub fn magnitude(self) -> i128 {
        self.high.max(-self.low)
    }

    pub fn contains(self, value: i128) -> bool {
        self.low <= value && value <= self.high
    }

    pub fn encloses(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    /// Its ends cross if the two are apart.
    pub fn intersection(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    pub fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// Encloses the integers that lie in this when multiplied by `divisor`, which is positive.
    pub fn divided(self, divisor: i128) -> Self {
        let floor = |end: i128| if end > FINITE { INFINITE } else { end.div_euclid(divisor) };
        Self { low: -floor(-self.low), high: floor(self.high) }
    }
}

impl Neg for Interval {
    type Output = Self;

    fn neg(self) -> Self {
        Self { low: -self.high, high: -self.low }
    }
}

impl Add for Interval {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.low + other.low, self.high + other.high)
    }
}

impl Sub for Interval {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Interval {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let [a, b] = [other.low, other.high].map(|end| self.low.saturating_mul(end));
        let [c, d] = [other.low, other.high].map(|end| self.high.saturating_mul(end));
        Self::new(a.min(b).min(c).min(d), a.max(b).max(c).max(d))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_bound_survives_arithmetic() {
        let huge = Interval::point(i64::MAX) * Interval::point(i64::MAX);
        let sum = Interval::at_most(0) + huge + huge;
        assert_eq!(sum.divided(i64::MAX.into()).to_range().0, i64::MIN);
        assert_eq!(Interval::at_least(1) * Interval::point(-2), Interval::at_most(-2));
        assert_eq!(Interval::at_least(1) * Interval::point(0), Interval::point(0));
    }

    #[test]
    fn division_rounds_inwards() {
        assert_eq!(Interval::new(-7, 7).divided(2), Interval::new(-3, 3));
        assert_eq!(Interval::new(-7, -3).divided(2), Interval::new(-3, -2));
    }
}
