//! Where a task may lie, as the scheduling filters see it during one run.

use super::deduction::{Deduction, at_least, at_most};
use crate::cdcl::literal::Literal;
use crate::model::View;

/// The first `length` moments of a task. A task of variable length has at least these, so the
/// rules only ever meet fixed lengths.
#[derive(Clone, Copy)]
pub struct Window {
    start: View,
    pub length: i64,
    pub earliest_start: i64,
    pub latest_start: i64,
}

impl Window {
    pub fn new(deduction: &Deduction, start: View, length: i64) -> Self {
        let (earliest_start, latest_start) = (deduction.low(start), deduction.high(start));
        Self { start, length, earliest_start, latest_start }
    }

    /// With time running backwards, so that a rule for starts serves for ends.
    pub fn mirrored(self) -> Self {
        Self {
            start: -(self.start + self.length),
            length: self.length,
            earliest_start: -self.latest_end(),
            latest_start: -self.earliest_end(),
        }
    }

    pub fn earliest_end(self) -> i64 {
        self.earliest_start + self.length
    }

    pub fn latest_end(self) -> i64 {
        self.latest_start + self.length
    }

    pub fn starts_from(self, time: i64) -> Literal {
        at_least(self.start, time)
    }

    pub fn starts_by(self, time: i64) -> Literal {
        at_most(self.start, time)
    }

    pub fn ends_from(self, time: i64) -> Literal {
        self.starts_from(time - self.length)
    }

    pub fn ends_by(self, time: i64) -> Literal {
        self.starts_by(time - self.length)
    }
}
