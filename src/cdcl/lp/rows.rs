//! The columns and rows of a linear relaxation, in exact integers.

use std::ops::{Add, Mul, Sub};

use num_integer::Integer;

use crate::cdcl::literal::Literal;
use crate::cdcl::trail::Trail;
use crate::kernel::layout::Test;
use crate::model::View;
use crate::model::floats::{grade, threshold};

/// A row beyond either of these is left out. Within them, sums of rows have room in 128 bits.
const LARGEST_COEFFICIENT: i128 = 1 << 44;
const LARGEST_MAGNITUDE: f64 = (1u128 << 84) as f64;
/// Rows over floats are added up with more care, and may be larger.
const LARGEST_MIXED_MAGNITUDE: f64 = (1u128 << 104) as f64;
/// In the range of a column that is no integer, this and its negation stand for no bound.
pub const UNBOUNDED: i64 = 1 << 60;

pub type ColumnId = usize;
/// The least and greatest value of a column.
pub type Range = (i64, i64);

/// Every bound of a column is an integer and, unless the column is continuous, a literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Column {
    Variable(usize),
    /// 1 if a variable with a bitmap takes this value, and otherwise 0.
    Value(usize, i64),
    /// A continuous float, whose range never changes.
    Continuous(Range),
    /// A graded objective's form, times 2 to the `shift`. It is continuous, and is at least what
    /// the grade says. The upper end of its range bounds only the grade.
    Gain {
        grade: View,
        shift: i32,
    },
}

impl Column {
    pub fn is_integer(self) -> bool {
        matches!(self, Self::Variable(_) | Self::Value(..))
    }

    pub fn is_gain(self) -> bool {
        matches!(self, Self::Gain { .. })
    }

    #[inline]
    pub fn range(self, trail: &Trail) -> Range {
        match self {
            Self::Variable(variable) => trail.bounds(variable),
            Self::Value(..) => {
                let taken = self.at_least(1);
                (trail.is_true(taken).into(), (!trail.is_false(taken)).into())
            }
            Self::Continuous(range) => range,
            Self::Gain { grade, shift } => {
                let (low, high) = grade.bounds_for(trail.bounds(grade.variable.index()));
                let scaled = |grade| (threshold(grade) * 2f64.powi(shift)).floor() as i64;
                [low, high].map(|end| scaled(end).clamp(-UNBOUNDED, UNBOUNDED)).into()
            }
        }
    }

    /// For a value, `least` is 1.
    pub fn at_least(self, least: i64) -> Literal {
        match self {
            Self::Variable(variable) => Literal::at_least(2 * variable, least),
            Self::Value(variable, value) => Literal::new(variable, Test::Equal, value),
            Self::Continuous(_) => unreachable!("a continuous column has no literals"),
            Self::Gain { grade: view, shift } => {
                let near = least as f64;
                let gain =
                    if (near as i64) < least { near.next_up() } else { near } * 2f64.powi(-shift);
                Literal::view_at_least(view, grade(gain.next_down()) + 1)
            }
        }
    }

    pub fn at_most(self, greatest: i64) -> Literal {
        !self.at_least(greatest + 1)
    }

    /// In a solution, which has a value for each variable.
    pub fn value_in(self, solution: &[i64]) -> i64 {
        match self {
            Self::Variable(variable) => solution[variable],
            Self::Value(variable, value) => (solution[variable] == value).into(),
            Self::Continuous(_) | Self::Gain { .. } => unreachable!("it is not an integer"),
        }
    }
}

/// A weighted sum of columns, which may repeat, plus a constant.
#[derive(Clone, Debug, Default)]
pub struct Expression {
    pub terms: Vec<(ColumnId, i128)>,
    pub constant: i128,
}

impl Expression {
    pub fn of(column: ColumnId) -> Self {
        Self { terms: vec![(column, 1)], constant: 0 }
    }

    pub fn constant(constant: impl Into<i128>) -> Self {
        Self { terms: Vec::new(), constant: constant.into() }
    }

    pub fn greatest(&self, ranges: &[Range]) -> i128 {
        self.extreme(ranges, 1)
    }

    fn extreme(&self, ranges: &[Range], sign: i128) -> i128 {
        let at_end = |&(column, weight): &(ColumnId, i128)| {
            weight
                * i128::from(if weight.signum() == sign {
                    ranges[column].1
                } else {
                    ranges[column].0
                })
        };
        self.constant + self.terms.iter().map(at_end).sum::<i128>()
    }

    pub fn least(&self, ranges: &[Range]) -> i128 {
        self.extreme(ranges, -1)
    }

    pub fn value_at(&self, point: &[f64]) -> f64 {
        let terms = self.terms.iter().map(|&(column, weight)| weight as f64 * point[column]);
        self.constant as f64 + terms.sum::<f64>()
    }

    /// With each column once, in order.
    pub fn merged(mut self) -> Self {
        self.terms.sort_unstable_by_key(|term| term.0);
        self.terms.dedup_by(|later, earlier| {
            let is_same = later.0 == earlier.0;
            earlier.1 += if is_same { later.1 } else { 0 };
            is_same
        });
        self.terms.retain(|term| term.1 != 0);
        self
    }
}

impl Add for Expression {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        self.terms.extend(other.terms);
        Self { constant: self.constant + other.constant, ..self }
    }
}

impl Sub for Expression {
    type Output = Self;

    fn sub(mut self, other: Self) -> Self {
        self.terms.extend(other.terms.into_iter().map(|(column, weight)| (column, -weight)));
        Self { constant: self.constant - other.constant, ..self }
    }
}

impl<Factor: Into<i128>> Mul<Factor> for Expression {
    type Output = Self;

    fn mul(mut self, factor: Factor) -> Self {
        let factor = factor.into();
        self.terms.iter_mut().for_each(|term| term.1 *= factor);
        Self { constant: self.constant * factor, ..self }
    }
}

impl std::iter::Sum for Expression {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}

/// The terms add up to at most `limit`, or to exactly that.
#[derive(Clone, Debug)]
pub struct Row {
    /// By column.
    pub terms: Vec<(ColumnId, i64)>,
    pub limit: i128,
    pub is_equation: bool,
    /// Whether all its columns are integers, so that its slack is one too.
    pub is_integer: bool,
    /// Whether each of its columns has both ends of its range.
    pub is_closed: bool,
    /// No partial sum of the terms and the limit is larger, nor is any coefficient.
    pub magnitude: f64,
    /// Euclidean, of the coefficients.
    pub length: f64,
}

impl Row {
    /// `expression <= 0`, or `= 0`. `None` if that has no terms, is certain, or is too large.
    pub fn new(
        expression: Expression,
        is_equation: bool,
        columns: &[Column],
        ranges: &[Range],
    ) -> Option<Self> {
        let expression = expression.merged();
        let others = || {
            expression.terms.iter().map(|term| term.0).filter(|&each| !columns[each].is_integer())
        };
        let is_integer = others().next().is_none();
        let is_closed = others().all(|column| {
            !columns[column].is_gain()
                && -UNBOUNDED < ranges[column].0
                && ranges[column].1 < UNBOUNDED
        });
        let mut divisor = expression.terms.iter().fold(0, |divisor, term| term.1.gcd(&divisor));
        // Only a sum of integers may have its limit rounded.
        if is_equation || !is_integer {
            divisor = divisor.gcd(&expression.constant);
        }
        let reduced = |&(column, weight): &(ColumnId, i128)| {
            let weight = weight / divisor;
            (weight.abs() <= LARGEST_COEFFICIENT).then_some((column, weight as i64))
        };
        let terms: Vec<_> = expression.terms.iter().map(reduced).collect::<Option<_>>()?;
        let limit = Integer::div_floor(&-expression.constant, &divisor.max(1));
        let reach = |&(column, weight): &(ColumnId, i64)| {
            let (low, high) = ranges[column];
            let is_missing =
                |end: &i64| *end == UNBOUNDED && matches!(columns[column], Column::Continuous(_));
            let ends = [low.abs(), high.abs()].into_iter().filter(|end| !is_missing(end));
            weight.abs() as f64 * ends.fold(1, i64::max) as f64
        };
        let magnitude = limit.abs() as f64 + terms.iter().map(reach).sum::<f64>();
        let length = terms.iter().map(|term| (term.1 as f64).powi(2)).sum::<f64>().sqrt();
        let row = Self { terms, limit, is_equation, is_integer, is_closed, magnitude, length };
        let is_useful = || is_equation || !is_closed || -row.least(ranges, -1) > limit;
        let largest = if is_integer { LARGEST_MAGNITUDE } else { LARGEST_MIXED_MAGNITUDE };
        (!row.terms.is_empty() && magnitude <= largest && is_useful()).then_some(row)
    }

    /// Of the terms' sum, times `sign`.
    fn least(&self, ranges: &[Range], sign: i64) -> i128 {
        let at_least = |&(column, weight): &(ColumnId, i64)| {
            let (low, high) = ranges[column];
            i128::from(sign * weight) * i128::from(if sign * weight > 0 { low } else { high })
        };
        self.terms.iter().map(at_least).sum()
    }

    /// The most by which the sum can fall short of the limit.
    pub fn widest_slack(&self, ranges: &[Range]) -> i128 {
        self.limit - self.least(ranges, 1)
    }

    pub fn slack_at(&self, point: &[f64]) -> f64 {
        let terms = self.terms.iter().map(|&(column, weight)| weight as f64 * point[column]);
        self.limit as f64 - terms.sum::<f64>()
    }

    /// How far a point lies on the wrong side of an inequality.
    pub fn efficacy(&self, point: &[f64]) -> f64 {
        -self.slack_at(point) / self.length
    }
}
