//! The messages of a learning solver that works on the whole problem, in and out.
//!
//! Its root includes "better than the best solution known", so all that it shares has that cutoff.

use std::sync::Arc;

use super::messages::{
    Bounds, CensusId, Cutoff, Find, Inbox, Limit, Nogood, Outbox, Solution, Status, Stock,
};
use super::task::{Order, Task};
use crate::cdcl::{Halt, Solver};
use crate::kernel::layout::Goal;

/// A solver that seldom restarts does so for this many of the others' nogoods.
const MOST_UNREAD: usize = 4096;

pub struct Peer<'a> {
    task: &'a Task,
    cutoff: Cutoff,
    /// What has come since the solver was last at its root.
    incumbent: Option<Arc<Solution>>,
    unread: Vec<Nogood>,
    /// The solver's latest.
    unreported: Option<Solution>,
    census: Option<CensusId>,
}

impl<'a> Peer<'a> {
    pub fn new(task: &'a Task) -> Self {
        Self {
            task,
            cutoff: None,
            incumbent: None,
            unread: Vec::new(),
            unreported: None,
            census: None,
        }
    }

    pub fn cutoff(&self) -> Cutoff {
        self.cutoff
    }

    pub fn receive(&mut self, inbox: Inbox) {
        let best = inbox.solutions.and_then(|pool| pool.into_iter().next());
        if let Some(best) = best.filter(|best| Some(best.objective) > self.cutoff) {
            self.incumbent = Some(best);
        }
        self.unread.extend(inbox.nogoods);
        self.census = inbox.census;
    }

    /// Whether what has come is worth a restart.
    pub fn is_behind(&self) -> bool {
        self.incumbent.is_some() || self.unread.len() > MOST_UNREAD
    }

    /// Takes the solver to its root, and gives it what has come.
    pub fn catch_up(&mut self, solver: &mut Solver) -> Result<(), Halt> {
        if let Some(best) = self.incumbent.take().filter(|best| Some(best.objective) > self.cutoff)
        {
            solver.prefer(&best.values)?;
            self.cutoff = Some(best.objective);
        }
        if let Some(cutoff) = self.cutoff {
            solver.require(solver.objective_at_least(cutoff + 1));
        }
        for nogood in self.unread.drain(..).filter(|nogood| nogood.cutoff <= self.cutoff) {
            solver.settle()?;
            solver.add_nogood(&nogood.literals, nogood.lbd);
        }
        solver.settle()
    }

    /// After [`Halt::Solved`], which it passes on unless better solutions are wanted.
    pub fn keep_solution(&mut self, solver: &mut Solver) -> Result<(), Halt> {
        if self.task.goal.enumerates() {
            return Err(Halt::Solved);
        }
        let solution = self.unreported.insert(self.task.take_solution(solver));
        if self.task.goal == Goal::First {
            return Err(Halt::Solved);
        }
        self.cutoff = Some(solution.objective);
        Ok(())
    }

    /// `halt` is what has ended the solver's search for good, if anything.
    pub fn report(&mut self, solver: &mut Solver, halt: Option<Halt>, finder: &str) -> Outbox {
        let cutoff = self.cutoff;
        // Ranked last, it is only printed if a search for the leftmost is stopped.
        let find = |solution| Find { solution, rank: vec![u32::MAX], finder: finder.into() };
        let nogood = |(literals, lbd)| Nogood { cutoff, literals, lbd };
        // Narrower domains would change the order of a tree whose order matters.
        let has_bounds = solver.take_root_changed()
            && self.task.order != Order::Leftmost
            && !self.task.goal.enumerates();
        let least = &solver.root()[..2 * self.task.image.variable_count()];
        let bounds = has_bounds.then(|| Bounds { cutoff, least: least.into() });
        let beyond_cutoff = match halt {
            Some(Halt::Refuted) => Limit::NoSolution,
            _ => Limit::Objective(solver.objective_bounds().1),
        };
        Outbox {
            status: if halt.is_some() { Status::Retired } else { Status::Working },
            counts: solver.take_counts(),
            finds: self.unreported.take().map(find).into_iter().collect(),
            limit: Some(beyond_cutoff.max(Limit::at(cutoff))),
            bounds,
            nogoods: solver.take_shareable().into_iter().map(nogood).collect(),
            stock: self.census.take().map(|census| self.stock(solver, census)),
            ..Outbox::default()
        }
    }

    /// Its best nogoods over the model's own variables, and those that it has yet to read.
    fn stock(&self, solver: &Solver, census: CensusId) -> Stock {
        let (cutoff, variables) = (self.cutoff, self.task.image.variable_count());
        let nogood =
            |(literals, lbd): (Vec<_>, _)| Nogood { cutoff, literals: literals.into(), lbd };
        let known = solver.knowledge().map(nogood).chain(self.unread.iter().cloned());
        let nogoods =
            known.filter(|each| each.literals.iter().all(|each| each.variable() < variables));
        Stock { nogoods: Nogood::best_of(nogoods.collect()), ..Stock::for_census(census) }
    }
}
