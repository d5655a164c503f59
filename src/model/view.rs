//! Views `±x + c`, the only kind of argument that a constraint has.

use std::fmt::{self, Display, Formatter};
use std::ops::{Add, Neg, Not};

/// A variable's position in the model and in the domain store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VariableId(u32);

impl VariableId {
    /// Fixed to 0 in every model, so that a constant is a view too.
    pub const ZERO: Self = Self(0);

    pub fn at(index: usize) -> Self {
        Self(index as u32)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// `offset - variable` if `negated`, else `offset + variable`.
///
/// A Boolean is a view whose values lie in 0..1, and `!` is its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct View {
    pub variable: VariableId,
    pub negated: bool,
    pub offset: i64,
}

impl View {
    pub const ZERO: Self = Self::constant(0);
    pub const FALSE: Self = Self::constant(0);
    pub const TRUE: Self = Self::constant(1);

    pub const fn of(variable: VariableId) -> Self {
        Self { variable, negated: false, offset: 0 }
    }

    pub const fn constant(value: i64) -> Self {
        Self { variable: VariableId::ZERO, negated: false, offset: value }
    }

    pub fn as_constant(self) -> Option<i64> {
        (self.variable == VariableId::ZERO).then_some(self.offset)
    }

    /// The view's value when its variable is `value`.
    pub fn apply(self, value: i64) -> i64 {
        if self.negated { self.offset - value } else { self.offset + value }
    }

    /// The view's least and greatest value when those are its variable's.
    pub fn bounds_for(self, (low, high): (i64, i64)) -> (i64, i64) {
        let (low, high) = (self.apply(low), self.apply(high));
        if self.negated { (high, low) } else { (low, high) }
    }

    /// The variable's value when the view is `value`.
    pub fn invert(self, value: i64) -> i64 {
        if self.negated { self.offset - value } else { value - self.offset }
    }

    /// The view that results when its variable is replaced by `variable`.
    pub fn substitute(self, variable: Self) -> Self {
        (if self.negated { -variable } else { variable }) + self.offset
    }

    /// What the variable equals when the view equals `other`.
    pub fn solve_for(self, other: Self) -> Self {
        if self.negated { -other + self.offset } else { other + -self.offset }
    }

    /// The view's value in a solution, which has a value for each variable.
    pub fn value_in(self, solution: &[i64]) -> i64 {
        self.apply(solution[self.variable.index()])
    }
}

impl Neg for View {
    type Output = Self;

    fn neg(self) -> Self {
        // A constant has one spelling, so that views can be compared.
        let negated = !self.negated && self.variable != VariableId::ZERO;
        Self { variable: self.variable, negated, offset: -self.offset }
    }
}

impl Add<i64> for View {
    type Output = Self;

    fn add(self, amount: i64) -> Self {
        Self { offset: self.offset + amount, ..self }
    }
}

impl Not for View {
    type Output = Self;

    fn not(self) -> Self {
        -self + 1
    }
}

impl Display for View {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let sign = if self.negated { "-" } else { "" };
        match (self.variable.index(), self.offset) {
            (0, value) => write!(out, "{value}"),
            (index, 0) => write!(out, "{sign}x{index}"),
            (index, offset) => write!(out, "{sign}x{index}{offset:+}"),
        }
    }
}
