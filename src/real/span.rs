//! Intervals of floats, rounded outward. An end may be infinite.

use std::ops::{Add, Mul, Neg, Sub};

use dashu_base::Approximation;

use super::Rational;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub low: f64,
    pub high: f64,
}

impl Span {
    pub const ALL: Self = Self::new(f64::NEG_INFINITY, f64::INFINITY);

    pub const fn new(low: f64, high: f64) -> Self {
        Self { low, high }
    }

    pub const fn point(value: f64) -> Self {
        Self::new(value, value)
    }

    pub fn around(value: &Rational) -> Self {
        match value.to_f64() {
            Approximation::Exact(value) => Self::point(value),
            Approximation::Inexact(value, _) => Self::new(value.next_down(), value.next_up()),
        }
    }

    /// The extreme integers stand for missing bounds.
    pub fn of_integers((low, high): (i64, i64)) -> Self {
        Self::new(
            if low == i64::MIN { Self::ALL.low } else { Self::around(&low.into()).low },
            if high == i64::MAX { Self::ALL.high } else { Self::around(&high.into()).high },
        )
    }

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub fn contains(self, value: f64) -> bool {
        self.low <= value && value <= self.high
    }

    pub fn magnitude(self) -> f64 {
        self.high.max(-self.low)
    }

    pub fn hull(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub fn intersection(self, other: Self) -> Self {
        Self::new(self.low.max(other.low), self.high.min(other.high))
    }

    pub fn widened(self, amount: f64) -> Self {
        self + Self::new(-amount, amount)
    }

    /// Of its values but 0.
    pub fn reciprocal(self) -> Self {
        let low = if self.high == 0.0 { Self::ALL.low } else { (1.0 / self.high).next_down() };
        let high = if self.low == 0.0 { Self::ALL.high } else { (1.0 / self.low).next_up() };
        if self.low < 0.0 && self.high > 0.0 { Self::ALL } else { Self::new(low, high) }
    }
}

impl Neg for Span {
    type Output = Self;

    fn neg(self) -> Self {
        Self::new(-self.high, -self.low)
    }
}

impl Add for Span {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let up = |a: f64, b: f64| if a == 0.0 || b == 0.0 { a + b } else { (a + b).next_up() };
        Self::new(-up(-self.low, -other.low), up(self.high, other.high))
    }
}

impl Sub for Span {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Span {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let corner = |a: f64, b: f64| match a == 0.0 || b == 0.0 {
            true => Self::point(0.0),
            false => Self::new((a * b).next_down(), (a * b).next_up()),
        };
        let edge = |end: f64| corner(end, other.low).hull(corner(end, other.high));
        edge(self.low).hull(edge(self.high))
    }
}
