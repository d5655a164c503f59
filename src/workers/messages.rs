//! What a worker is told before a turn, and what it says after one. All of it is plain data.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use compact_str::CompactString;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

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
    pub assignment: Assignment,
    /// Asks for a [`Stock`], once for each census.
    pub census: Option<CensusId>,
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
    pub cube: Option<CubeReport>,
    pub lap: Option<Lap>,
    pub stock: Option<Stock>,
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
    /// A cube has lately been refuted.
    pub conquering: bool,
    /// The distance from the best solution to the objective's bound, over the former's size.
    pub gap: Option<f64>,
}

/// A value for each of the model's variables. It is not yet verified.
#[derive(Clone, Debug, Serialize, Deserialize)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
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
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bounds {
    pub cutoff: Cutoff,
    pub least: Arc<[i64]>,
}

/// Literals that are not all true, over the variables of the task's learning image.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Nogood {
    pub cutoff: Cutoff,
    pub literals: Arc<[Literal]>,
    pub lbd: u32,
}

impl Nogood {
    /// As many as are worth keeping from one run to the next, without repeats.
    pub fn best_of(mut nogoods: Vec<Self>) -> Vec<Self> {
        const MOST_NOGOODS: usize = 1 << 15;
        const MOST_LITERALS: usize = 1 << 20;
        nogoods.sort_by_key(|nogood| (nogood.lbd, nogood.literals.len()));
        let (mut seen, mut literals) = (FxHashSet::default(), 0);
        nogoods.retain(|nogood| {
            let is_new = seen.len() < MOST_NOGOODS && literals <= MOST_LITERALS && {
                let mut key = nogood.literals.to_vec();
                key.sort_unstable();
                seen.insert(key)
            };
            literals += if is_new { nogood.literals.len() } else { 0 };
            is_new
        });
        nogoods
    }
}

/// The part of the problem in which some literals hold.
pub type Cube = Arc<[Literal]>;

/// Where a worker that shares a proof is to search.
#[derive(Debug, Default)]
pub struct Assignment {
    pub cube: Cube,
    /// Whether there are too few cubes.
    pub may_split: bool,
}

#[derive(Debug)]
pub enum CubeReport {
    Split(Cube, Literal),
    /// No cube with all these literals has a better solution.
    Refuted(Cube),
}

/// What a worker holds of the shared tree, and what it lacks.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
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
    /// Solutions that it has counted and will report later, unless it fails. They are only shown.
    pub unsettled: u64,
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

/// One launch of a model's own kernel, by which that is compared with the general engine.
#[derive(Clone, Copy, Debug)]
pub struct Lap {
    pub found: u64,
    pub lasted: Duration,
    /// An estimate of the share of the tree that it finished.
    pub share: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CensusId(pub u64);

/// A worker's answer to a census, in the turn that asks or in a later one. The outboxes before it
/// may tell only of the subproblems that came before the question. All else in the outbox that has
/// the answer is taken to happen after the census.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Stock {
    pub census: CensusId,
    /// A copy of what those outboxes have left of those subproblems.
    pub subproblems: Vec<Subproblem>,
    /// The best that it has learnt.
    pub nogoods: Vec<Nogood>,
    /// Of another rank: what those subproblems have yielded, beyond what those outboxes told.
    pub counted: u64,
    pub finds: Vec<(Rank, Arc<Solution>)>,
}

impl Stock {
    pub fn for_census(census: CensusId) -> Self {
        Self { census, ..Self::default() }
    }
}
