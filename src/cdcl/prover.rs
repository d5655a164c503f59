//! A learning worker on the whole problem. It can prove optimality or infeasibility by itself.
//!
//! Its root includes "better than the best solution known", and so does all that it shares. It
//! therefore shares only under the same lock as it hands in its own solutions.

use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;

use super::Literal;
use super::activity::Grain;
use super::solver::{Branching, Halt, Solver};
use crate::kernel::image::Image;
use crate::kernel::layout::Goal;
use crate::model::Restart;
use crate::portfolio::{
    Board, Counts, HOST, Solution, State, Subproblem, Task, Turn, Verdict, Worker,
};

/// The work of one turn: a few milliseconds.
pub const TURN_WORK: u64 = 300_000;
/// Sharing stops here, which bounds its memory.
const SHARED_LIMIT: usize = 1 << 20;

/// How one prover differs from the others.
struct Way {
    grain: Grain,
    restart: Restart,
    /// The branching of successive runs, over and over.
    cycle: &'static [Branching],
    /// Whether it aims at the objective's bound, rather than just beyond the best solution.
    optimistic: bool,
}

const WAYS: [Way; 6] = {
    use Branching::*;
    [
        Way {
            grain: Grain::Atoms,
            restart: Restart::Luby(100),
            cycle: &[Annotation, Activity, Objective, Activity, Annotation, Activity, Activity],
            optimistic: false,
        },
        Way {
            grain: Grain::Variables,
            restart: Restart::Luby(50),
            cycle: &[Activity],
            optimistic: false,
        },
        Way {
            grain: Grain::Atoms,
            restart: Restart::Luby(100),
            cycle: &[Activity],
            optimistic: true,
        },
        Way {
            grain: Grain::Atoms,
            restart: Restart::Geometric(1.5, 1000),
            cycle: &[Annotation],
            optimistic: false,
        },
        Way {
            grain: Grain::Atoms,
            restart: Restart::Luby(25),
            cycle: &[Activity, Objective, Activity, GuidedAnnotation],
            optimistic: false,
        },
        Way {
            grain: Grain::Variables,
            restart: Restart::Luby(200),
            cycle: &[Annotation, Activity],
            optimistic: true,
        },
    ]
};

pub struct Prover<'a> {
    task: &'a Task,
    board: &'a Board,
    number: usize,
    way: &'static Way,
    solver: Solver<'a>,
    runs: u64,
    /// The objective that its root excludes, with all below.
    best: Option<i64>,
    /// By how much the next solution is asked to improve.
    stride: i64,
    /// How many of the board's nogoods it has taken.
    imported: usize,
    unreported: Option<Solution>,
}

impl<'a> Prover<'a> {
    pub fn new(
        task: &'a Task,
        board: &'a Board,
        image: &'a Image,
        number: usize,
        seed: u64,
    ) -> Self {
        let way = &WAYS[number % WAYS.len()];
        let solver = Solver::new(image, image.first_capacity().trail, way.grain, seed);
        Self {
            task,
            board,
            number,
            way,
            solver,
            runs: 0,
            best: None,
            stride: 1,
            imported: 0,
            unreported: None,
        }
    }

    /// Begins a run from the root, with what the others have found.
    fn restart(&mut self) -> Result<(), Halt> {
        self.solver.return_to(0);
        self.solver.settle()?;
        let (incumbent, nogoods) = {
            let state = self.board.lock();
            let others =
                state.nogoods[self.imported..].iter().filter(|(author, _)| *author != self.number);
            let nogoods: Vec<_> = others.map(|(_, literals)| literals.clone()).collect();
            self.imported = state.nogoods.len();
            (self.better_incumbent(&state), nogoods)
        };
        if let Some(incumbent) = incumbent {
            self.solver.prefer(&incumbent.values);
            self.best = Some(incumbent.objective);
        }
        if let Some(best) = self.best {
            self.solver.forbid(&[!self.solver.objective_at_least(best + 1)]);
        }
        for nogood in nogoods {
            self.solver.settle()?;
            self.solver.forbid(&nogood);
        }
        self.solver.settle()?;
        if !self.task.repeatable && self.task.goal == Goal::Optimise {
            self.solver.next_decision = self.probe();
        }
        Ok(())
    }

    fn better_incumbent(&self, state: &State) -> Option<Arc<Solution>> {
        state
            .findings
            .pool
            .first()
            .filter(|incumbent| Some(incumbent.objective) > self.best)
            .cloned()
    }

    /// A first decision that asks for more than the least improvement.
    fn probe(&self) -> Option<Literal> {
        let (least, greatest) = self.solver.objective_bounds();
        let room = greatest - least;
        let step = if self.way.optimistic {
            room - (room >> (1 + self.runs % 8))
        } else {
            (self.stride - 1).min(room / 2)
        };
        (self.best.is_some() && step > 0).then(|| self.solver.objective_at_least(least + step))
    }

    fn begin_run(&mut self) {
        let restart = if self.task.repeatable {
            self.task.model.search.restart
        } else {
            Some(self.way.restart)
        };
        let follows = self.task.repeatable || (self.task.ordered && self.task.has_static_order());
        let cycle = if follows { &[Branching::Annotation] } else { self.way.cycle };
        self.solver.branch_by(cycle[self.runs as usize % cycle.len()]);
        self.solver.failures_left =
            restart.map_or(u64::MAX, |restart| restart.cutoff(self.runs / cycle.len() as u64));
        self.runs += 1;
        self.stride = (self.stride / 4).max(1);
    }

    fn search(&mut self) -> Result<(), Halt> {
        let limit = self.solver.work() + TURN_WORK;
        if self.better_incumbent(&self.board.lock()).is_some() {
            self.restart()?;
        }
        loop {
            match self.solver.search(limit) {
                Halt::OutOfWork => return Ok(()),
                Halt::OutOfFailures => self.begin_run(),
                Halt::Solved => {
                    let values =
                        self.solver.take_solution()[..self.task.image.variable_count()].to_vec();
                    let objective = self.task.objective_of(&values);
                    self.unreported = Some(Solution { values, objective, device: HOST.into() });
                    if self.task.goal == Goal::First {
                        return Err(Halt::Solved);
                    }
                    self.best = Some(objective);
                    self.stride = self.stride.saturating_mul(2);
                }
                halt => return Err(halt),
            }
            self.restart()?;
        }
    }

    fn hand_in(&mut self, state: &mut State) -> bool {
        let Some(solution) = self.unreported.take() else { return false };
        if self.task.ordered && self.task.has_static_order() {
            // It has the leftmost values of the annotated variables. The shared tree completes them.
            let items = self.task.model.search.phases.iter().flat_map(|phase| &phase.items);
            let variables = items.map(|item| item.variable.index());
            state.ledger.put([Subproblem::leftmost(
                variables.map(|variable| (variable, solution.values[variable])),
            )]);
        }
        // Ranked last, it is only printed if the search for the leftmost is stopped.
        state.add_solution(solution, vec![u32::MAX], "Learning")
    }

    fn share(&mut self, state: &mut State) {
        let nogoods = std::mem::take(&mut self.solver.shareable);
        if self.task.threads > 1 && state.nogoods.len() < SHARED_LIMIT {
            state.nogoods.extend(nogoods.into_iter().map(|nogood| (self.number, nogood)));
        }
        if std::mem::take(&mut self.solver.root_changed) && !self.task.ordered {
            state
                .findings
                .add_facts(&self.solver.state.root[..2 * self.task.image.variable_count()]);
            state.findings.objective_bound =
                state.findings.objective_bound.min(self.solver.objective_bounds().1);
        }
    }
}

impl Worker for Prover<'_> {
    fn turn(&mut self) -> Result<Turn> {
        let (board, started, runs) = (self.board, Instant::now(), self.runs.max(1));
        let halt = self.search().err();
        let counts = Counts {
            restarts: self.runs.saturating_sub(runs),
            busy: started.elapsed(),
            ..self.solver.take_counts()
        };
        let improved = board.update(|state| {
            state.count_effort(&HOST.into(), &counts);
            let improved = self.hand_in(state);
            if halt == Some(Halt::Refuted) {
                state.end(Verdict::Exhausted);
            }
            self.share(state);
            improved
        });
        Ok(if halt.is_some() { Turn::Retired } else { Turn::Worked { improved } })
    }
}
