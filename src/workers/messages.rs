//! What a worker is told before a turn, and what it says after one. All of it is plain data.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use compact_str::CompactString;

use crate::cdcl::Literal;
use crate::kernel::Counts;
use crate::kernel::teams::{Rank, Subproblem};
use crate::model::floats::Completion;

/// A search that runs for a few milliseconds at a time.
pub trait Worker {
    /// After an error, the only other call is to [`leave`](Self::leave).
    fn turn(&mut self, inbox: Inbox) -> Result<Outbox>;

    /// Gives back the subproblems that it has not finished, those of its last inbox included.
    fn leave(&mut self) -> Vec<Subproblem> {
        Vec::new()
    }
}

/// What is new since the worker's last turn.
#[derive(Debug, Default)]
pub struct Inbox {
    /// About how much [work](Counts::work) the turn should do. An OpenCL device paces itself.
    pub budget: u64,
    /// Since the search began, on the scheduler's clock.
    pub time: Duration,
    pub outlook: Outlook,
    /// The best solutions, best first, if they have changed.
    pub solutions: Option<Vec<Arc<Solution>>>,
    pub bounds: Option<Bounds>,
    pub nogoods: Vec<Nogood>,
    /// The worker's own from now on.
    pub subproblems: Vec<Subproblem>,
    pub demand: Demand,
}

/// All that one turn achieved. It takes effect as a whole.
#[derive(Debug, Default)]
pub struct Outbox {
    pub status: Status,
    /// Whether the whole search ends with this turn, even if it has proved nothing.
    pub is_final: bool,
    pub counts: Counts,
    pub finds: Vec<Find>,
    /// Solutions of the shared tree that were counted.
    pub counted: u64,
    pub limit: Option<Limit>,
    pub bounds: Option<Bounds>,
    pub nogoods: Vec<Nogood>,
    /// Given to the work pool.
    pub subproblems: Vec<Subproblem>,
    pub account: Account,
    pub lap: Option<Lap>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Status {
    #[default]
    Working,
    /// It has nothing to do until it is given a subproblem or a solution.
    Idle,
    /// It can be of no more use.
    Retired,
}

/// How the search as a whole is going.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outlook {
    /// The best solution has stood for a long time.
    pub stalled: bool,
    /// So much of the shared tree is done that the rest may soon be.
    pub closing: bool,
    /// The distance from the best solution to the objective's bound, over the former's size.
    pub gap: Option<f64>,
}

/// A value for each of the model's variables. It is not yet verified.
#[derive(Debug)]
pub struct Solution {
    pub values: Vec<i64>,
    /// As the model holds it, so larger is better; 0 without one.
    pub objective: i64,
    /// If the model is a relaxation.
    pub completion: Option<Completion>,
}

#[derive(Debug)]
pub struct Find {
    pub solution: Solution,
    /// Of the subproblem that held it.
    pub rank: Rank,
    /// What the statistics credit it to.
    pub finder: CompactString,
}

/// The solutions that a fact holds for: those with a greater objective than this or, without
/// one, all. So a fact is true whenever it arrives, and is of use once such a solution is known.
pub type Cutoff = Option<i64>;

/// What no solution can surpass. A stronger one is less.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Limit {
    NoSolution,
    Objective(i64),
}

impl Limit {
    /// Nothing lies beyond a cutoff.
    pub fn at(cutoff: Cutoff) -> Self {
        cutoff.map_or(Self::NoSolution, Self::Objective)
    }
}

/// The least value of each bound slot.
#[derive(Clone, Debug)]
pub struct Bounds {
    pub cutoff: Cutoff,
    pub least: Arc<[i64]>,
}

/// Literals that are not all true, over the variables of the task's learning image.
#[derive(Clone, Debug)]
pub struct Nogood {
    pub cutoff: Cutoff,
    pub literals: Arc<[Literal]>,
    pub lbd: u32,
}

/// What a worker holds of the shared tree, and what it lacks.
#[derive(Clone, Debug, Default)]
pub struct Account {
    /// The least rank that it holds, if it holds anything.
    pub leftmost: Option<Rank>,
    pub share_left: f64,
    /// The subproblems that it has room for.
    pub wanted: usize,
    /// Whether others should split their own to feed it.
    pub hungry: bool,
    /// Nodes a second.
    pub speed: f64,
    /// Whether it runs one fast team, not many slow ones.
    pub solitary: bool,
}

/// What the others need of a worker's subproblems.
#[derive(Clone, Debug, Default)]
pub struct Demand {
    /// The rank of the leftmost solution so far. Work from there on waits.
    pub cutoff: Option<Rank>,
    /// While the leftmost solution is sought: the least rank that nobody works on, and how many
    /// of the least are kept for solitary workers.
    pub leftmost_waiting: Option<Rank>,
    pub reserve: usize,
    /// Pieces still to be split off before the workers' own needs decide.
    pub first_split: usize,
    /// The workers that the pool cannot feed, and their total speed.
    pub hungry: usize,
    pub their_speed: f64,
    /// Whether one of those is much faster than this worker.
    pub outpaced: bool,
}

/// The progress of a worker that searches the whole tree by itself, with a count of its own.
#[derive(Clone, Copy, Debug)]
pub struct Lap {
    pub found: u64,
    pub lasted: Duration,
    /// An estimate, since its first turn.
    pub share_done: f64,
    pub exhausted: bool,
}
