//! Copies a search as of one moment, and begins another from such a copy.

use std::sync::Arc;

use super::{Address, Exchange, Verdict};
use crate::kernel::layout::Goal;
use crate::portfolio::stores::{Attained, Snapshot, Unprinted};
use crate::workers::{Find, Limit, Outbox};

/// Stands for the device of a solution from an earlier run, and for the author of its nogoods.
const EARLIER_RUN: (&str, usize) = ("the checkpoint", 0);

impl Exchange {
    /// Asks the workers for a [`Snapshot`] of the search as it is now.
    pub fn begin_census(&mut self) {
        if self.verdict.is_none() {
            let subproblems = self.work_pool.waiting().cloned().collect();
            let snapshot = Snapshot { subproblems, ..self.books() };
            self.census.begin(snapshot, self.work_pool.holders(), self.learners.iter().copied());
        }
    }

    /// A snapshot without any subproblems.
    fn books(&self) -> Snapshot {
        let has_finds = self.goal == Goal::List || self.work_pool.ordered;
        let untaken = if self.goal == Goal::List { self.output.queue.len() } else { 0 };
        Snapshot {
            counted: self.counted - untaken as u64,
            finds: if has_finds { self.output.finds().collect() } else { Vec::new() },
            is_ordered: self.work_pool.ordered,
            ..Snapshot::default()
        }
    }

    pub(super) fn add_to_census(&mut self, from: &Address, outbox: &mut Outbox) {
        let Some(snapshot) = self.census.note(from.account, outbox) else { return };
        snapshot.subproblems.extend_from_slice(&outbox.subproblems);
        if self.goal == Goal::Count {
            snapshot.counted += outbox.counted;
        } else if self.goal == Goal::List || snapshot.is_ordered {
            let copy = |find: &Find| (find.rank.clone(), Arc::new(find.solution.clone()));
            snapshot.finds.extend(outbox.finds.iter().map(copy));
        }
    }

    /// `None` if work is left, and not every worker has said what it holds.
    pub fn end_census(&mut self) -> Option<Snapshot> {
        let snapshot = self.census.end();
        match (&self.verdict, self.goal) {
            (Some(Verdict::Exhausted), _) | (Some(Verdict::Satisfied), Goal::First) => {
                Some(self.books())
            }
            _ => snapshot,
        }
    }

    pub fn attained(&self) -> Attained {
        // After a stop, this may be one that is not the leftmost.
        let is_makeshift = self.goal == Goal::First && self.verdict != Some(Verdict::Satisfied);
        Attained {
            best: self.solutions.pool.first().filter(|_| !is_makeshift).cloned(),
            bound: (self.goal == Goal::Optimise).then(|| self.objective_bound()),
        }
    }

    /// Returns whether it has stopped. The rest of a list is then left to the run that resumes.
    pub fn stop_if_asked(&mut self) -> bool {
        let stops = self.is_stopping && self.verdict.is_none();
        if stops {
            self.end(Verdict::Stopped);
            if self.goal == Goal::List {
                self.output.queue.clear();
            }
        }
        stops
    }

    /// Puts what an earlier run has left in place of the whole tree.
    pub(super) fn resume(&mut self, snapshot: Snapshot, Attained { best, bound }: Attained) {
        let (device, author) = EARLIER_RUN;
        self.work_pool.ordered &= snapshot.counted == 0;
        self.work_pool.replace(snapshot.subproblems);
        self.counted = snapshot.counted;
        self.is_feasible = snapshot.counted > 0 || best.is_some();
        // The best come last, so that they are the last to be pushed out.
        snapshot.nogoods.into_iter().rev().for_each(|nogood| self.nogoods.add(author, nogood));
        if let Some(solution) = best.filter(|_| self.goal != Goal::List) {
            self.accept(Unprinted { solution, device: device.into() });
        }
        if let Some(bound) = bound {
            self.bounds.add_limit(Limit::Objective(bound));
        }
        self.conclude();
    }
}
