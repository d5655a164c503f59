//! The solutions that are still to be printed.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::kernel::teams::Rank;
use crate::workers::Solution;

/// Workers wait while this many words of a list are unprinted, or this many improvements.
const BACKLOG_WORDS: usize = 1 << 20;
const BACKLOG_IMPROVEMENTS: usize = 16;

#[derive(Debug)]
pub struct Unprinted {
    pub solution: Arc<Solution>,
    /// To be named, should the solution fail its check.
    pub device: Arc<str>,
}

#[derive(Debug)]
pub struct Output {
    pub queue: VecDeque<Unprinted>,
    /// Whether an improvement is printed even if it is beaten before its turn.
    pub keeps_improvements: bool,
    /// Solutions that wait until the leftmost is known.
    held: Vec<(Rank, Unprinted)>,
}

impl Output {
    pub fn new(keeps_improvements: bool) -> Self {
        Self { queue: VecDeque::new(), keeps_improvements, held: Vec::new() }
    }

    pub fn add_improvement(&mut self, improvement: Unprinted) {
        if !self.keeps_improvements {
            self.queue.clear();
        }
        self.queue.push_back(improvement);
    }

    pub fn hold(&mut self, rank: Rank, solution: Unprinted) {
        self.held.push((rank, solution));
    }

    /// From left to right.
    pub fn take_held(&mut self) -> impl Iterator<Item = Unprinted> + use<> {
        // The sort is stable, and one subproblem reports its solutions from left to right.
        self.held.sort_by(|left, right| left.0.cmp(&right.0));
        std::mem::take(&mut self.held).into_iter().map(|(_, solution)| solution)
    }

    /// A copy of those that wait for their turn or for the leftmost.
    pub fn finds(&self) -> impl Iterator<Item = (Rank, Arc<Solution>)> {
        let queued = self.queue.iter().map(|found| (Rank::new(), found.solution.clone()));
        queued.chain(self.held.iter().map(|(rank, found)| (rank.clone(), found.solution.clone())))
    }

    pub fn is_empty(&self) -> bool {
        self.queue.is_empty() && self.held.is_empty()
    }

    /// Leaves them all to another exchange.
    pub fn take_finds(&mut self) -> Vec<(Rank, Arc<Solution>)> {
        let finds = self.finds().collect();
        self.queue.clear();
        self.held.clear();
        finds
    }

    pub fn is_backlogged(&self) -> bool {
        let length = self.queue.len();
        (length > 1 && length * self.queue[0].solution.values.len() > BACKLOG_WORDS)
            || (self.keeps_improvements && length > BACKLOG_IMPROVEMENTS)
    }
}
