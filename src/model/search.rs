//! What the model's annotations say about searching it.

use super::View;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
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
pub struct Relaxation {
    pub items: Vec<View>,
    pub keep_percent: i64,
}

#[derive(Clone, Debug, Default)]
pub struct Search {
    /// Empty if the model has no search annotation.
    pub phases: Vec<Phase>,
    /// Values to try first, in this order.
    pub warm_start: Vec<(View, i64)>,
    pub restart: Option<Restart>,
    pub relaxation: Option<Relaxation>,
}
