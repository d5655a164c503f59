//! Clause learning on the whole problem. It can prove optimality or infeasibility by itself.

use anyhow::Result;

use super::messages::{Find, Inbox, Outbox, Solution, Worker};
use super::peer::Peer;
use super::shaving::Shaving;
use super::task::{Order, Task};
use crate::cdcl::propagators::add_strong;
use crate::cdcl::{Branching, Grain, Halt, Literal, Solver, VIVIFYING_BATCH};
use crate::kernel::image::Image;
use crate::kernel::layout::Goal;
use crate::kernel::teams::Subproblem;
use crate::model::Restart;

/// How one learner differs from the others.
#[derive(Debug, PartialEq)]
pub struct Strategy {
    pub grain: Grain,
    pub restart: Restart,
    /// The branching of successive runs, over and over.
    pub cycle: &'static [Branching],
    /// Whether it aims at the objective's bound, rather than just beyond the best solution.
    pub optimistic: bool,
    /// Whether it has the linear relaxation.
    pub relaxes: bool,
}

pub struct Learner<'a> {
    task: &'a Task,
    strategy: &'a Strategy,
    solver: Solver<'a>,
    peer: Peer<'a>,
    runs: u64,
    solutions: u64,
    /// By how much the next solution is asked to improve.
    stride: i64,
    /// With strong propagators, once there is a solution. The relaxation would make trials dear.
    shaving: Option<Shaving>,
}

impl<'a> Learner<'a> {
    /// `None` if it is to relax a model that has no relaxation.
    pub fn new(
        task: &'a Task,
        image: &'a Image,
        strategy: &'a Strategy,
        seed: u64,
    ) -> Option<Self> {
        let mut solver = task.solver(image, strategy.grain, seed);
        let is_strong = add_strong(&mut solver, &task.model);
        let shaving = (is_strong && !strategy.relaxes).then(Shaving::default);
        task.relax(&mut solver, strategy.relaxes, true, seed)?;
        Some(Self {
            task,
            strategy,
            solver,
            peer: Peer::new(task),
            runs: 0,
            solutions: 0,
            stride: 1,
            shaving,
        })
    }

    /// Whether its first solution has the leftmost values of the annotated variables.
    fn seeks_leftmost(&self) -> bool {
        self.task.order == Order::Leftmost && self.task.has_static_order()
    }

    /// Among floats, its first solution is only a rounded point. The others' small improvements of
    /// that must not keep it from the dive that finds a good one.
    fn is_on_first_dive(&self) -> bool {
        self.strategy.relaxes && self.task.completes() && self.runs <= 1 && self.solutions <= 1
    }

    /// Goes back to the root, with what the others have found.
    fn restart(&mut self) -> Result<(), Halt> {
        self.peer.catch_up(&mut self.solver)?;
        // A relaxation takes no part in the trials, and floats may be completed at any of them.
        if !self.strategy.relaxes && !self.task.completes() {
            self.solver.vivify(VIVIFYING_BATCH)?;
        }
        if self.task.order != Order::Followed && self.task.goal == Goal::Optimise {
            if let (Some(shaving), Some(_)) = (&mut self.shaving, self.peer.cutoff()) {
                shaving.advance(&mut self.solver)?;
            }
            self.solver.decide_next(self.leap());
        }
        Ok(())
    }

    /// A first decision that asks for more than the least improvement.
    fn leap(&self) -> Option<Literal> {
        let (least, greatest) = self.solver.objective_bounds();
        let room = greatest - least;
        let step = if self.strategy.optimistic {
            room - (room >> (1 + self.runs % 8))
        } else {
            (self.stride - 1).min(room / 2)
        };
        (self.peer.cutoff().is_some() && step > 0)
            .then(|| self.solver.objective_at_least(least + step))
    }

    fn begin_run(&mut self) {
        let is_followed = self.task.order == Order::Followed;
        let restart =
            if is_followed { self.task.model.search.restart } else { Some(self.strategy.restart) };
        let cycle = match is_followed || self.seeks_leftmost() {
            true => &[Branching::Annotation],
            false => self.strategy.cycle,
        };
        self.solver.branch_by(cycle[self.runs as usize % cycle.len()]);
        self.solver.failures_left =
            restart.map_or(u64::MAX, |restart| restart.cutoff(self.runs / cycle.len() as u64));
        self.runs += 1;
        self.stride = (self.stride / 4).max(1);
    }

    fn search(&mut self, budget: u64) -> Result<(), Halt> {
        let limit = self.solver.work() + budget;
        if self.peer.is_behind() && !self.is_on_first_dive() {
            self.restart()?;
        }
        loop {
            match self.solver.search(limit) {
                Halt::OutOfWork if self.strategy.relaxes => return self.solver.settle_if_at_root(),
                Halt::OutOfWork => return Ok(()),
                Halt::OutOfFailures => self.begin_run(),
                Halt::Solved => {
                    self.peer.keep_solution(&mut self.solver)?;
                    self.solutions += 1;
                    self.stride = self.stride.saturating_mul(2);
                }
                halt => return Err(halt),
            }
            self.restart()?;
        }
    }

    /// For the shared tree to complete, which it does as every other worker would have.
    fn leftmost(&self, solution: &Solution) -> Subproblem {
        let items = self.task.model.search.phases.iter().flat_map(|phase| &phase.items);
        let variables = items.map(|item| item.variable.index());
        Subproblem::leftmost(variables.map(|variable| (variable, solution.values[variable])))
    }
}

impl Worker for Learner<'_> {
    fn turn(&mut self, inbox: Inbox) -> Result<Outbox> {
        let (runs, budget) = (self.runs.max(1), inbox.budget);
        self.peer.receive(inbox);
        let halt = self.search(budget).err();
        let mut outbox = self.peer.report(&mut self.solver, halt, "Learning");
        outbox.counts.restarts = self.runs.saturating_sub(runs);
        if let Some(Find { solution, .. }) = outbox.finds.first().filter(|_| self.seeks_leftmost())
        {
            outbox.subproblems.push(self.leftmost(solution));
        }
        Ok(outbox)
    }
}
