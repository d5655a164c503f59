//! The layouts shared with the kernels, generated from `kernels/layout/`, which documents them.
//!
//! Rust always holds words as `i64`; a device with 32-bit words narrows them on the way.

use std::ops::Not;

use strum::VariantArray;

#[allow(dead_code, non_camel_case_types, reason = "it has C's names, some only used there")]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/layout.rs"));
}
pub use generated::*;

use crate::model;

/// The length of a layout in words.
pub const fn words_in<T>() -> usize {
    size_of::<T>() / size_of::<i64>()
}

impl From<model::View> for View {
    fn from(view: model::View) -> Self {
        let bound = 2 * view.variable.index() as i64 + i64::from(view.negated);
        Self { bound, offset: view.offset }
    }
}

impl Not for Atom {
    type Output = Self;

    fn not(self) -> Self {
        let is_bound = self.code % ATOM_TESTS < Test::Equal as i64;
        Self { code: self.code ^ 1, value: if is_bound { 1 - self.value } else { self.value } }
    }
}

impl Atom {
    pub fn variable(self) -> usize {
        (self.code / ATOM_TESTS) as usize
    }

    pub fn test(self) -> Test {
        Test::VARIANTS[(self.code % ATOM_TESTS) as usize]
    }

    pub fn holds_for(self, value: i64) -> bool {
        match self.test() {
            Test::AtLeast => value >= self.value,
            Test::NegatedAtLeast => -value >= self.value,
            Test::Equal => value == self.value,
            Test::NotEqual => value != self.value,
        }
    }
}

impl From<Atom> for Step {
    /// It is closed.
    fn from(atom: Atom) -> Self {
        Self { code: atom.code * STEP_FLAGS, value: atom.value }
    }
}

impl Goal {
    /// Whether every solution is wanted.
    pub fn enumerates(self) -> bool {
        matches!(self, Self::List | Self::Count)
    }
}

impl Step {
    /// It is closed.
    pub fn new(variable: usize, test: Test, value: i64) -> Self {
        Atom { code: variable as i64 * ATOM_TESTS + test as i64, value }.into()
    }

    pub fn opened(self) -> Self {
        Self { code: self.code | STEP_OPEN, ..self }
    }

    pub fn is_hidden(self) -> bool {
        self.code & STEP_HIDDEN != 0
    }

    pub fn is_open(self) -> bool {
        self.code & STEP_OPEN != 0
    }

    /// Whether its alternative may become a subproblem of its own.
    pub fn is_splittable(self) -> bool {
        self.code & (STEP_OPEN | STEP_HIDDEN) == STEP_OPEN
    }

    pub fn closed(self) -> Self {
        Self { code: self.code & !STEP_OPEN, ..self }
    }

    pub fn atom(self) -> Atom {
        Atom { code: self.code / STEP_FLAGS, value: self.value }
    }

    /// It is closed, and as hidden as this one.
    pub fn alternative(self) -> Self {
        let atom = !self.atom();
        Self { code: atom.code * STEP_FLAGS + (self.code & STEP_HIDDEN), value: atom.value }
    }
}
