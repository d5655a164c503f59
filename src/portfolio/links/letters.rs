//! What crosses a link.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::kernel::Counts;
use crate::kernel::teams::{Rank, Subproblem};
use crate::workers::{Account, Bounds, CensusId, Limit, Nogood, Outbox, Solution, Stock};

#[derive(Debug, Serialize, Deserialize)]
pub enum Letter {
    Dispatch(Box<Dispatch>),
    Report(Box<Report>),
}

/// From a parent to a child.
#[derive(Debug, Serialize, Deserialize)]
pub struct Dispatch {
    pub facts: Facts,
    /// Unless the child knows of one as good.
    pub best: Option<Arc<Solution>>,
    pub is_feasible: bool,
    /// The child's own from now on.
    pub subproblems: Vec<Subproblem>,
    /// Whether the child should give some of its own.
    pub is_hungry: bool,
    /// An estimate of how much of the tree the other members have left.
    pub share_elsewhere: f64,
    /// Whether the leftmost solution is still sought, and the rank of the leftmost so far.
    pub ordered: bool,
    pub cutoff: Option<Rank>,
    /// Asks for a stock in the next report. No subproblems come with it.
    pub census: Option<CensusId>,
}

/// From a child to its parent: all that it and those below it did since the last.
#[derive(Debug, Serialize, Deserialize)]
pub struct Report {
    pub facts: Facts,
    /// In the order in which they are to be taken up.
    pub solutions: Vec<(Rank, Arc<Solution>)>,
    pub counted: u64,
    /// Given to the parent.
    pub subproblems: Vec<Subproblem>,
    pub account: Account,
    pub effort: Effort,
    pub stock: Option<Stock>,
}

/// What has been proved. It is true wherever and whenever it arrives.
#[derive(Debug, Serialize, Deserialize)]
pub struct Facts {
    pub limit: Limit,
    pub bounds: Option<Bounds>,
    pub nogoods: Vec<Nogood>,
}

impl From<Facts> for Outbox {
    fn from(Facts { limit, bounds, nogoods }: Facts) -> Self {
        Self { limit: Some(limit), bounds, nogoods, ..Self::default() }
    }
}

/// For the statistics. Times are summed over the threads.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Effort {
    pub counts: Counts,
    pub in_turns: Duration,
    pub present: Duration,
}

impl Effort {
    pub fn since(&self, earlier: &Self) -> Self {
        Self {
            counts: self.counts.since(&earlier.counts),
            in_turns: self.in_turns - earlier.in_turns,
            present: self.present - earlier.present,
        }
    }
}
