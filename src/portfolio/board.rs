//! All that the workers and the printer share, under one lock.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::findings::{Findings, Solution};
use super::ledger::Ledger;
use super::statistics::{Counts, Statistics};
use super::subproblem::Rank;
use super::task::Task;
use crate::cdcl::Literal;
use crate::kernel::layout::Goal;
use crate::kernel::specialised::Race;

/// Workers wait while this many words of solutions are unprinted.
const BACKLOG_WORDS: usize = 1 << 20;
/// While a model's own kernel leads, the general workers rest this many times as long as they work.
/// They never quite stop, in case their stronger reasoning has all but finished.
const REST_FACTOR: u32 = 50;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Nothing is left to search: every solution is listed or counted, or the best is optimal.
    Exhausted,
    /// The one solution that was asked for is found.
    Satisfied,
    Stopped,
    Failed(String),
}

#[derive(Debug)]
pub struct State {
    pub ledger: Ledger,
    pub findings: Findings,
    /// Short nogoods for all learning workers, each with the number of the one that found it.
    pub nogoods: Vec<(usize, Box<[Literal]>)>,
    pub statistics: Statistics,
    pub race: Race,
    pub verdict: Option<Verdict>,
    /// Threads that search, or may yet.
    pub threads: usize,
    /// The devices that have been warned about.
    pub dropped: Vec<Arc<str>>,
    /// Solutions that wait until the leftmost is known.
    held: Vec<(Rank, Solution)>,
    goal: Goal,
    keeps_all: bool,
    /// Turns an objective into the user's, for the log.
    sign: i64,
}

#[derive(Debug)]
pub struct Board {
    pub started: Instant,
    state: Mutex<State>,
    changed: Condvar,
}

impl Board {
    pub fn new(task: &Task) -> Self {
        let state = State {
            ledger: Ledger::new(task.ordered, task.options.subproblems),
            findings: Findings::new(task.image.objective_bounds().1),
            nogoods: Vec::new(),
            statistics: Statistics::default(),
            race: Race::new(task),
            verdict: None,
            threads: 0,
            dropped: Vec::new(),
            held: Vec::new(),
            goal: task.goal,
            sign: task.model.stated(1),
            keeps_all: task.repeatable && task.prints_improvements,
        };
        Self { started: Instant::now(), state: Mutex::new(state), changed: Condvar::new() }
    }

    /// A thread that panics ends the search, so what it left behind is only read to report that.
    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Applies a change, draws the verdict that follows, and wakes those who may care.
    pub fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.lock();
        let before = state.signature();
        let result = change(&mut state);
        state.conclude();
        if state.signature() != before {
            self.changed.notify_all();
        }
        result
    }

    /// Waits while a condition holds, up to a time limit.
    pub fn wait_while(
        &self,
        limit: Duration,
        condition: impl Fn(&State) -> bool,
    ) -> MutexGuard<'_, State> {
        let waited = self.changed.wait_timeout_while(self.lock(), limit, |state| {
            state.verdict.is_none() && condition(state)
        });
        waited.unwrap_or_else(PoisonError::into_inner).0
    }

    /// Takes the lock after a general worker's turn, first making way for a kernel that leads.
    pub fn lock_after_turn(&self, turn: Duration) -> MutexGuard<'_, State> {
        self.wait_while(REST_FACTOR * turn, |state| state.race.kernel_leads)
    }

    pub fn end(&self, verdict: Verdict) {
        self.update(|state| state.end(verdict));
    }
}

impl State {
    /// What waiting threads look at.
    fn signature(&self) -> (bool, bool, usize, u64) {
        (
            self.verdict.is_some(),
            self.race.kernel_leads,
            self.findings.unprinted.len(),
            self.ledger.pooled_so_far,
        )
    }

    /// The first verdict stands.
    pub fn end(&mut self, verdict: Verdict) {
        if self.verdict.is_none() {
            // A solution that may not be the leftmost is better than none.
            self.release_held();
            self.findings.count = self.count();
            self.verdict = Some(verdict);
        }
    }

    /// Each engine counts for itself, and the one that finishes has counted the most.
    pub fn count(&self) -> u64 {
        self.findings.count.max(self.race.count)
    }

    pub fn share_done(&self) -> f64 {
        if self.race.kernel_leads { self.race.share_done } else { 1.0 - self.ledger.share_left() }
    }

    pub fn is_backlogged(&self) -> bool {
        let unprinted = &self.findings.unprinted;
        unprinted.len() > 1 && unprinted.len() * unprinted[0].values.len() > BACKLOG_WORDS
    }

    pub fn count_effort(&mut self, device: &Arc<str>, counts: &Counts) {
        self.statistics.devices.entry(device.clone()).or_default().add(counts);
    }

    /// `rank` is that of the subproblem that held it. Returns whether it is a new best.
    pub fn add_solution(&mut self, solution: Solution, rank: Rank, finder: &str) -> bool {
        if self.verdict.is_some() {
            return false;
        }
        if self.goal == Goal::Optimise {
            let (objective, device) = (solution.objective, solution.device.clone());
            let improves = self.findings.offer(solution, self.keeps_all);
            if improves {
                log::debug!("{device}: {finder} reached {}", self.sign * objective);
                *self.statistics.improvements.entry(finder.to_owned()).or_default() += 1;
            }
            return improves;
        }
        if self.ledger.ordered {
            if self.ledger.cutoff.as_ref().is_none_or(|cutoff| rank < *cutoff) {
                self.ledger.cutoff = Some(rank.clone());
            }
            self.held.push((rank, solution));
        } else {
            self.accept(solution);
        }
        false
    }

    fn accept(&mut self, solution: Solution) {
        if self.goal == Goal::List {
            if self.race.admits(&solution.values) {
                self.findings.unprinted.push_back(Arc::new(solution));
            }
        } else if self.findings.pool.is_empty() {
            let solution = Arc::new(solution);
            self.findings.pool.push(solution.clone());
            self.findings.unprinted.push_back(solution);
        }
    }

    fn release_held(&mut self) {
        // The sort is stable, and one subproblem reports its solutions from left to right.
        self.held.sort_by(|left, right| left.0.cmp(&right.0));
        for (_, solution) in std::mem::take(&mut self.held) {
            self.accept(solution);
        }
        (self.ledger.ordered, self.ledger.cutoff) = (false, None);
    }

    fn conclude(&mut self) {
        if self.ledger.has_reached_cutoff() {
            self.release_held();
        }
        let best = self.findings.best_objective();
        let meets_bound = self.goal == Goal::Optimise
            && best.is_some_and(|best| best >= self.findings.objective_bound);
        if self.goal == Goal::First && best.is_some() {
            self.end(Verdict::Satisfied);
        } else if meets_bound || self.ledger.is_exhausted() {
            self.end(Verdict::Exhausted);
        }
    }
}
