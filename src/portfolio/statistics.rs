//! Counts of what the search did.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use crate::kernel::layout::Effort;

#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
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
    /// Time with work to do and time in all, each averaged over a worker's teams.
    pub busy: Duration,
    pub present: Duration,
}

impl Counts {
    /// A node is a decision or its alternative, propagated.
    pub fn nodes(&self) -> u64 {
        self.decisions + self.backtracks
    }

    pub fn add(&mut self, other: &Self) {
        self.decisions += other.decisions;
        self.backtracks += other.backtracks;
        self.failures += other.failures;
        self.propagations += other.propagations;
        self.prunings += other.prunings;
        self.subproblems += other.subproblems;
        self.restarts += other.restarts;
        self.nogoods += other.nogoods;
        self.backjumps += other.backjumps;
        self.peak_depth = self.peak_depth.max(other.peak_depth);
        self.busy += other.busy;
        self.present += other.present;
    }
}

impl From<Effort> for Counts {
    fn from(effort: Effort) -> Self {
        Self {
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

#[derive(Clone, Debug, Default)]
pub struct Statistics {
    pub devices: BTreeMap<Arc<str>, Counts>,
    /// By the role or tactic that found them.
    pub improvements: BTreeMap<String, u64>,
}

impl Statistics {
    pub fn total(&self) -> Counts {
        let mut total = Counts::default();
        self.devices.values().for_each(|counts| total.add(counts));
        total
    }
}
