//! What each worker has done on each device.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use compact_str::CompactString;

use crate::kernel::Counts;

#[derive(Clone, Copy, Debug, Default)]
pub struct Row {
    pub counts: Counts,
    /// In its turns.
    pub time: Duration,
    /// Found or counted; when optimising, only the improvements.
    pub solutions: u64,
    /// How often it tightened the objective's bound, or showed that there is no solution.
    pub bounds: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Statistics {
    /// By device and worker. The host's threads that run the same worker share a row.
    pub rows: BTreeMap<(Arc<str>, &'static str), Row>,
    /// Each device's time in the search, in turns or between them, summed over its threads.
    pub presence: BTreeMap<Arc<str>, Duration>,
    /// By the role or tactic that found them.
    pub improvements: BTreeMap<CompactString, u64>,
}

impl Row {
    pub fn add(&mut self, other: &Self) {
        self.counts.add(&other.counts);
        self.time += other.time;
        self.solutions += other.solutions;
        self.bounds += other.bounds;
    }
}

impl Statistics {
    pub fn of_device(&self, device: &str) -> Row {
        let mut total = Row::default();
        self.rows.iter().filter(|(key, _)| *key.0 == *device).for_each(|(_, row)| total.add(row));
        total
    }

    pub fn total(&self) -> Counts {
        let mut total = Counts::default();
        self.rows.values().for_each(|row| total.add(&row.counts));
        total
    }
}
