//! The constraints that everything is lowered to. Each has propagators in `kernels/propagators/`.
//!
//! The *primitives* are those that presolve rewrites into one another. Each *global* stands alone,
//! in a file of `globals/`.
//!
//! A *guard* is a Boolean that implies its constraint; it is [`View::TRUE`] for a plain one.
//! Positions count from 0. Any argument may be a constant, and a variable may repeat, except
//! among the terms of a presolved sum.

mod constraints;
mod context;
mod display;
mod globals;
mod holds;
mod native;
mod visit;

use std::ops::Neg;
use std::sync::Arc;

use rustc_hash::FxHashSet;

pub use self::constraints::Constraints;
pub use self::context::{Context, Fact};
pub(super) use self::display::{list, sum};
pub use self::globals::*;
pub use self::native::{Native, NativeCall, Operand};
use super::interval::Interval;
use super::view::View;
use crate::int_set::IntSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    AtMost,
    Equal,
    NotEqual,
}

/// After presolve the coefficient is positive, and the view is `x` or `-x` of an unfixed variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Term {
    pub coefficient: i64,
    pub view: View,
}

impl Term {
    pub fn new(coefficient: i64, view: View) -> Self {
        Self { coefficient, view }
    }

    /// What its variable is multiplied by.
    pub fn weight(self) -> i128 {
        if self.view.negated { -i128::from(self.coefficient) } else { self.coefficient.into() }
    }

    pub fn interval(self, domains: &[IntSet]) -> Interval {
        let values = Interval::of(self.view, domains);
        if self.coefficient == 1 { values } else { values * Interval::point(self.coefficient) }
    }
}

impl Neg for Term {
    type Output = Self;

    fn neg(self) -> Self {
        Self { view: -self.view, ..self }
    }
}

/// `guard -> sum of terms (relation) constant`.
#[derive(Clone, Debug)]
pub struct Linear {
    pub guard: View,
    pub terms: Vec<Term>,
    pub relation: Relation,
    pub constant: i64,
}

impl Linear {
    /// Encloses the sum of the terms.
    pub fn interval(&self, domains: &[IntSet]) -> Interval {
        self.terms.iter().fold(Interval::point(0), |sum, term| sum + term.interval(domains))
    }
}

/// The stretch from `start` up to, but not including, `start + length`.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub start: View,
    pub length: View,
}

#[derive(Clone, Debug)]
pub enum Constraint {
    /// At least one of the Booleans is true.
    Clause(Vec<View>),
    Linear(Linear),
    /// `when -> left = right` and `unless -> left != right`. An unused side is [`View::FALSE`].
    Equal {
        when: View,
        unless: View,
        left: View,
        right: View,
    },
    /// `guard -> item in set`.
    Member {
        guard: View,
        item: View,
        set: IntSet,
    },
    Product {
        left: View,
        right: View,
        result: View,
    },
    /// With FlatZinc's meaning for a negative exponent.
    Power {
        base: View,
        exponent: View,
        result: View,
    },
    /// `items` is not empty.
    Maximum {
        items: Vec<View>,
        result: View,
    },
    /// `values[index] = result`, the index's domain lying within the array. A table is a hidden
    /// row variable with one of these for each column. Equal arrays should share one allocation.
    Lookup {
        index: View,
        values: Arc<[i64]>,
        result: View,
    },
    /// `items[index] = result`, the index's domain lying within the array.
    Element {
        index: View,
        items: Vec<View>,
        result: View,
    },
    Global(Global),
}

/// FlatZinc's `int_pow`; `None` where it is undefined or does not fit.
pub fn power(base: i64, exponent: i64) -> Option<i64> {
    match base {
        0 => (exponent >= 0).then_some(i64::from(exponent == 0)),
        1 | -1 => Some(if exponent % 2 == 0 { 1 } else { base }),
        _ if exponent < 0 => Some(0),
        _ => base.checked_pow(exponent.try_into().ok()?),
    }
}

/// Hands out one allocation for all equal arrays of [`Constraint::Lookup`].
#[derive(Clone, Debug, Default)]
pub struct SharedArrays(FxHashSet<Arc<[i64]>>);

impl SharedArrays {
    pub fn share(&mut self, values: &[i64]) -> Arc<[i64]> {
        self.0.get(values).cloned().unwrap_or_else(|| {
            let array = Arc::<[i64]>::from(values);
            self.0.insert(array.clone());
            array
        })
    }
}
