//! What the model's annotations say about searching it.

use serde::{Deserialize, Serialize};

use super::View;
use super::script::Script;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[value(rename_all = "snake_case")]
pub enum VariableOrder {
    InputOrder,
    FirstFail,
    AntiFirstFail,
    Smallest,
    Largest,
    Occurrence,
    MostConstrained,
    MaxRegret,
    #[value(alias = "impact")]
    DomWDeg,
    #[value(name = "random_order")]
    Random,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[value(rename_all = "snake_case")]
pub enum ValueOrder {
    #[value(alias = "indomain")]
    IndomainMin,
    IndomainMax,
    IndomainMedian,
    IndomainMiddle,
    IndomainRandom,
    IndomainSplit,
    IndomainReverseSplit,
    IndomainSplitRandom,
    IndomainInterval,
    OutdomainMin,
    OutdomainMax,
    OutdomainMedian,
    OutdomainRandom,
}

/// Variables that are all fixed before the next phase begins.
#[derive(Clone, Debug)]
pub struct Phase {
    pub items: Vec<View>,
    pub variable_order: VariableOrder,
    pub value_order: ValueOrder,
}

/// How many failures each run of a restarting search may take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Restart {
    Constant(u64),
    Linear(u64),
    Luby(u64),
    Geometric(f64, u64),
}

/// `relax_and_reconstruct`: at each restart, each item keeps its best value with this chance.
#[derive(Clone, Debug)]
pub struct Reconstruction {
    pub items: Vec<View>,
    pub keep_percent: i64,
}

#[derive(Clone, Debug, Default)]
pub struct SearchAnnotations {
    /// Empty if the model has no search annotation.
    pub phases: Vec<Phase>,
    /// Values to try first, in this order.
    pub warm_start: Vec<(View, i64)>,
    pub restart: Option<Restart>,
    pub reconstruction: Option<Reconstruction>,
    pub script: Option<Script>,
}

impl Restart {
    /// The failures allowed in the run with this number, counted from 0.
    pub fn cutoff(self, run: u64) -> u64 {
        let cutoff = match self {
            Self::Constant(scale) => scale,
            Self::Linear(scale) => scale.saturating_mul(run + 1),
            Self::Luby(scale) => scale.saturating_mul(luby(run + 1)),
            Self::Geometric(base, scale) => (scale as f64 * base.powf(run as f64)) as u64,
        };
        cutoff.max(1)
    }
}

/// 1, 1, 2, 1, 1, 2, 4, … (Luby, Sinclair and Zuckerman, 1993), counted from 1.
fn luby(mut position: u64) -> u64 {
    while !(position + 1).is_power_of_two() {
        position -= (1 << position.ilog2()) - 1;
    }
    position.div_ceil(2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cutoffs_follow_their_sequences() {
        let first = |restart: Restart| (0..8).map(|run| restart.cutoff(run)).collect::<Vec<_>>();
        assert_eq!(first(Restart::Luby(10)), [10, 10, 20, 10, 10, 20, 40, 10]);
        assert_eq!(first(Restart::Linear(2)), [2, 4, 6, 8, 10, 12, 14, 16]);
        assert_eq!(first(Restart::Geometric(2.0, 1)), [1, 2, 4, 8, 16, 32, 64, 128]);
        assert_eq!(first(Restart::Constant(0)), [1; 8]);
    }
}
