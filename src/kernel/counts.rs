//! Counts of what the search did.

use std::ops::{Add, Sub};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::kernel::layout::Effort;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Counts {
    /// In units that are the same on every run, each about one item looked at.
    pub work: u64,
    pub decisions: u64,
    /// Alternatives taken, or facts asserted after a backjump.
    pub backtracks: u64,
    pub failures: u64,
    pub propagations: u64,
    pub prunings: u64,
    pub subproblems: u64,
    pub restarts: u64,
    pub nogoods: u64,
    pub backjumps: u64,
    pub peak_depth: u64,
    /// Time in which a device's teams had nothing to do, on average.
    pub idle: Duration,
}

impl Counts {
    /// A node is a decision or its alternative, propagated.
    pub fn nodes(&self) -> u64 {
        self.decisions + self.backtracks
    }

    /// What was added since these counts were `earlier`.
    pub fn since(&self, earlier: &Self) -> Self {
        Self {
            peak_depth: self.peak_depth,
            idle: self.idle - earlier.idle,
            ..self.zip(earlier, u64::sub)
        }
    }

    pub fn add(&mut self, other: &Self) {
        let peak_depth = self.peak_depth.max(other.peak_depth);
        *self = Self { peak_depth, idle: self.idle + other.idle, ..self.zip(other, u64::add) };
    }

    /// Combines the counts that add up.
    fn zip(&self, other: &Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        Self {
            work: combine(self.work, other.work),
            decisions: combine(self.decisions, other.decisions),
            backtracks: combine(self.backtracks, other.backtracks),
            failures: combine(self.failures, other.failures),
            propagations: combine(self.propagations, other.propagations),
            prunings: combine(self.prunings, other.prunings),
            subproblems: combine(self.subproblems, other.subproblems),
            restarts: combine(self.restarts, other.restarts),
            nogoods: combine(self.nogoods, other.nogoods),
            backjumps: combine(self.backjumps, other.backjumps),
            ..Self::default()
        }
    }
}

impl From<Effort> for Counts {
    fn from(effort: Effort) -> Self {
        Self {
            work: effort.work as u64,
            decisions: effort.decisions as u64,
            backtracks: effort.backtracks as u64,
            failures: effort.failures as u64,
            propagations: effort.propagations as u64,
            prunings: effort.prunings as u64,
            subproblems: effort.subproblems as u64,
            peak_depth: effort.peak_depth as u64,
            ..Self::default()
        }
    }
}
