//! Cube and conquer (Heule, Kullmann, Wieringa and Biere, HVC 2011): learners that divide one proof.
//!
//! Each assumes the literals of a cube. One that it cannot soon refute, it splits for the others.

use anyhow::Result;

use super::messages::{Assignment, Cube, CubeReport, Inbox, Nogood, Outbox, Worker};
use super::peer::Peer;
use super::task::Task;
use crate::cdcl::propagators::add_strong;
use crate::cdcl::{Branching, Grain, Halt, Solver};
use crate::kernel::image::Image;
use crate::model::Restart;

/// Puts the nogood of a refuted cube among the last to be dropped, and the first to be passed on.
const CORE_LBD: u32 = 1;

#[derive(Debug, PartialEq)]
pub struct Conquest {
    pub restart: Restart,
    /// A cube is only split once it has taken so many failures, which show where.
    pub failures_before_split: u64,
    pub vivifying_batch: u64,
}

pub struct Cubes<'a> {
    conquest: &'a Conquest,
    solver: Solver<'a>,
    peer: Peer<'a>,
    cube: Cube,
    /// In this cube.
    runs: u64,
    failures: u64,
    /// In this turn.
    restarts: u64,
}

impl<'a> Cubes<'a> {
    pub fn new(task: &'a Task, image: &'a Image, conquest: &'a Conquest, seed: u64) -> Self {
        let mut solver = task.solver(image, Grain::Atoms, seed);
        add_strong(&mut solver, &task.model);
        solver.branch_by(Branching::Activity);
        solver.failures_left = conquest.restart.cutoff(0);
        let peer = Peer::new(task);
        Self { conquest, solver, peer, cube: Cube::default(), runs: 0, failures: 0, restarts: 0 }
    }

    fn restart(&mut self) -> Result<(), Halt> {
        self.peer.catch_up(&mut self.solver)?;
        self.solver.failures_left = self.conquest.restart.cutoff(self.runs);
        self.solver.vivify(self.conquest.vivifying_batch)
    }

    fn search(&mut self, assignment: Assignment, budget: u64) -> Result<Option<CubeReport>, Halt> {
        let limit = self.solver.work() + budget;
        if assignment.cube != self.cube {
            (self.cube, self.runs, self.failures) = (assignment.cube, 0, 0);
            self.solver.assume(self.cube.to_vec());
            self.restart()?;
        } else if self.peer.is_behind() {
            self.restart()?;
        }
        loop {
            let is_hard = self.failures >= self.conquest.failures_before_split;
            let halt = if is_hard && assignment.may_split {
                self.failures = 0;
                match self.solver.halving_literal() {
                    Ok(half) => return Ok(half.map(|on| CubeReport::Split(self.cube.clone(), on))),
                    Err(halt) => halt,
                }
            } else {
                self.solver.search(limit)
            };
            match halt {
                Halt::OutOfWork => return Ok(None),
                Halt::OutOfFailures => {
                    self.failures += self.conquest.restart.cutoff(self.runs);
                    self.runs += 1;
                    self.restarts += 1;
                }
                Halt::Solved => self.peer.keep_solution(&mut self.solver)?,
                Halt::Contradicted => {
                    let core = Cube::from_iter(self.solver.core().iter().map(|&at| self.cube[at]));
                    self.solver.add_nogood(&core, CORE_LBD);
                    return Ok(Some(CubeReport::Refuted(core)));
                }
                halt => return Err(halt),
            }
            self.restart()?;
        }
    }
}

impl Worker for Cubes<'_> {
    fn turn(&mut self, mut inbox: Inbox) -> Result<Outbox> {
        let (assignment, budget) = (std::mem::take(&mut inbox.assignment), inbox.budget);
        self.peer.receive(inbox);
        let outcome = self.search(assignment, budget);
        let halt = outcome.as_ref().err().copied();
        let mut outbox = self.peer.report(&mut self.solver, halt, "Learning");
        outbox.counts.restarts = std::mem::take(&mut self.restarts);
        outbox.cube = outcome.ok().flatten();
        if let Some(CubeReport::Refuted(core)) = &outbox.cube {
            let (cutoff, literals) = (self.peer.cutoff(), core.clone());
            outbox.nogoods.push(Nogood { cutoff, literals, lbd: CORE_LBD });
        }
        Ok(outbox)
    }
}
