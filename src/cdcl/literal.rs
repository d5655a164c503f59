//! Atoms, packed so that more of a nogood fits a cache line.

use std::ops::Not;

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use crate::kernel::layout::{ATOM_TESTS, Atom, Test};
use crate::model::View;

/// `x >= v`, `-x >= v`, `x = v` or `x != v`. In a nogood, the last two need `x` to have a bitmap.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    bytemuck::Pod,
    bytemuck::Zeroable,
    Serialize,
    Deserialize,
)]
#[repr(C, packed(4))]
pub struct Literal {
    pub code: u32,
    pub value: i64,
}

impl Literal {
    /// The variable that is always 0 is at least 1.
    pub const FALSE: Self = Self { code: Test::AtLeast as u32, value: 1 };

    pub fn new(variable: usize, test: Test, value: i64) -> Self {
        Self { code: (variable * ATOM_TESTS as usize + test as usize) as u32, value }
    }

    /// The bound in `slot` is at least `value`.
    pub fn at_least(slot: usize, value: i64) -> Self {
        Self { code: (slot / 2 * ATOM_TESTS as usize + slot % 2) as u32, value }
    }

    /// What `slot` holds the lower bound of is at most `value`.
    pub fn at_most(slot: usize, value: i64) -> Self {
        Self::at_least(slot ^ 1, -value)
    }

    pub fn view_at_least(view: View, value: i64) -> Self {
        Self::at_least(2 * view.variable.index() + usize::from(view.negated), value - view.offset)
    }

    /// The two bounds by which a view has this value.
    pub fn view_equals(view: View, value: i64) -> [Self; 2] {
        [Self::view_at_least(view, value), Self::view_at_least(-view, -value)]
    }

    pub fn variable(self) -> usize {
        self.code as usize / ATOM_TESTS as usize
    }

    pub fn test(self) -> Test {
        Test::VARIANTS[self.code as usize % ATOM_TESTS as usize]
    }

    pub fn is_bound(self) -> bool {
        self.code & Test::Equal as u32 == 0
    }

    /// The slot that a bound is about.
    pub fn slot(self) -> usize {
        2 * self.variable() + self.code as usize % 2
    }

    /// Of a literal and its negation, the one that is `x >= v` or `x = v`.
    pub fn positive(self) -> Self {
        std::hint::select_unpredictable(self.code.is_multiple_of(2), self, !self)
    }

    pub fn holds_for(self, value: i64) -> bool {
        Atom::from(self).holds_for(value)
    }
}

impl Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        let value = if self.is_bound() { 1 - self.value } else { self.value };
        Self { code: self.code ^ 1, value }
    }
}

impl From<Atom> for Literal {
    fn from(atom: Atom) -> Self {
        Self { code: atom.code as u32, value: atom.value }
    }
}

impl From<Literal> for Atom {
    fn from(literal: Literal) -> Self {
        Self { code: literal.code.into(), value: literal.value }
    }
}
