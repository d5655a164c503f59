//! The search that a model steers itself, through MiniZinc's `on_restart` library (Dekker, de la
//! Banda, Schutt, Stuckey and Tack, "Solver-independent large neighbourhood search", CP 2018).
//!
//! Each run assumes the [`Script`]'s settings, so what it learns holds in every later run. Runs prove
//! nothing about each other. So now and then one goes without settings: if even that finds nothing,
//! none ever will. What it does find is not the script's, and is dropped.

mod memory;

use anyhow::Result;

use self::memory::Memory;
use super::messages::{Find, Inbox, Limit, Outbox, Solution, Worker};
use super::task::Task;
use crate::cdcl::propagators::add_strong;
use crate::cdcl::{Branching, Grain, Halt, Literal, Solver};
use crate::kernel::image::Image;
use crate::kernel::layout::Goal;
use crate::model::{RunStatus, Script};

/// The runs without settings have about one part in so many of the work, and so many failures each.
const PROOF_PARTS: u64 = 8;
const PROOF_FAILURES: u64 = 100;
/// The failures allowed for telling whether a solution's marker could be false.
const MARKER_FAILURES: u64 = 1000;

#[derive(Clone, Copy)]
enum Run {
    Scripted {
        has_solution: bool,
    },
    /// Without settings, since the solver's work was so much.
    Proof {
        began: u64,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    /// The script says so, or nothing is left to find.
    Complete,
    /// The runs would go on for ever and find nothing.
    Stuck,
}

pub struct Scripted<'a> {
    task: &'a Task,
    script: &'a Script,
    solver: Solver<'a>,
    memory: Memory<'a>,
    run: Run,
    runs: u64,
    /// Of the latest scripted run.
    settings: Vec<Literal>,
    /// The runs in a row that had nothing, and the settings of one of them, by which a cycle is
    /// seen (Brent, BIT 1980).
    barren_runs: u64,
    landmark: Vec<Literal>,
    /// Whether a scripted run would repeat one that has nothing left.
    is_stuck: bool,
    /// Whether a run without settings has found a solution that is still wanted.
    is_proof_hopeless: bool,
    proof_work: u64,
    best: Option<i64>,
    unreported: Vec<Solution>,
}

impl<'a> Scripted<'a> {
    pub fn new(task: &'a Task, script: &'a Script, image: &'a Image, seed: u64) -> Self {
        let mut solver = task.solver(image, Grain::Atoms, seed);
        add_strong(&mut solver, &task.model);
        task.relax(&mut solver, false, false, seed);
        let mut scripted = Self {
            task,
            script,
            solver,
            memory: Memory::new(script, image, seed),
            run: Run::Scripted { has_solution: false },
            runs: 0,
            settings: Vec::new(),
            barren_runs: 0,
            landmark: Vec::new(),
            is_stuck: false,
            is_proof_hopeless: false,
            proof_work: 0,
            best: None,
            unreported: Vec::new(),
        };
        scripted.begin_scripted_run();
        scripted
    }

    fn search(&mut self, budget: u64) -> Result<(), End> {
        let limit = self.solver.work() + budget;
        while self.solver.work() <= limit {
            match (self.solver.search(limit), self.run) {
                (Halt::OutOfWork, _) => break,
                (Halt::Refuted, _) => return Err(End::Complete),
                (Halt::Overwhelmed, _) => return Err(End::Stuck),
                (halt, Run::Proof { began }) => {
                    self.proof_work += self.solver.work() - began;
                    self.is_proof_hopeless = halt == Halt::Solved;
                    self.restart()?;
                }
                (Halt::Solved, _) => self.keep_solution()?,
                (halt, Run::Scripted { has_solution }) => {
                    self.memory.status = match (halt == Halt::Contradicted, has_solution) {
                        (true, true) => RunStatus::Optimal,
                        (true, false) => RunStatus::Unsatisfiable,
                        (false, true) => RunStatus::Satisfied,
                        (false, false) => RunStatus::Unknown,
                    };
                    self.restart()?;
                }
            }
        }
        Ok(())
    }

    /// With an objective the run goes on, and otherwise it is over.
    fn keep_solution(&mut self) -> Result<(), End> {
        let solution = self.task.take_solution(&mut self.solver);
        let (is_marked, objective) = (self.must_be_marked(&solution.values), solution.objective);
        self.memory.note_solution(&solution.values);
        self.unreported.push(solution);
        if self.task.goal == Goal::Optimise {
            (self.best, self.run) = (Some(objective), Run::Scripted { has_solution: true });
            self.is_proof_hopeless = false;
            self.solver.require(self.solver.objective_at_least(objective + 1));
        }
        if is_marked {
            Err(End::Complete)
        } else if self.task.goal == Goal::Optimise {
            self.solver
                .settle()
                .map_err(|halt| if halt == Halt::Refuted { End::Complete } else { End::Stuck })
        } else {
            self.memory.status = RunStatus::Satisfied;
            self.restart()
        }
    }

    /// A marker is mostly only implied by its condition, so the search is free to make it true.
    fn must_be_marked(&mut self, values: &[i64]) -> bool {
        let (model, markers) = (&self.task.model, &self.script.markers);
        if markers.iter().all(|marker| marker.value_in(values) == 0) {
            return false;
        }
        let chosen = model.decisions.iter().chain(&model.outputs).chain(&model.objective);
        let mut unmarked = self.settings.clone();
        unmarked.extend(chosen.flat_map(|&view| Literal::view_equals(view, view.value_in(values))));
        unmarked.extend(markers.iter().flat_map(|&marker| Literal::view_equals(marker, 0)));
        self.solver.assume(unmarked);
        let failures_left = std::mem::replace(&mut self.solver.failures_left, MARKER_FAILURES);
        let halt = self.solver.search(u64::MAX);
        self.solver.failures_left = failures_left;
        self.solver.assume(self.settings.clone());
        halt == Halt::Contradicted
    }

    fn restart(&mut self) -> Result<(), End> {
        if self.memory.is_marked {
            return Err(End::Complete);
        }
        let is_due = self.memory.status == RunStatus::Unsatisfiable
            && self.proof_work * PROOF_PARTS < self.solver.work();
        if (is_due || self.is_stuck) && !self.is_proof_hopeless {
            self.run = Run::Proof { began: self.solver.work() };
            self.solver.assume(Vec::new());
            self.solver.branch_by(Branching::Activity);
            self.solver.failures_left = PROOF_FAILURES;
        } else if self.is_stuck {
            return Err(End::Stuck);
        } else {
            self.begin_scripted_run();
        }
        Ok(())
    }

    fn begin_scripted_run(&mut self) {
        let (search, work) = (&self.task.model.search, self.memory.work());
        let settings = self.memory.restart();
        self.solver.add_work(1 + self.memory.work() - work + settings.len() as u64);
        let was_barren = self.memory.status == RunStatus::Unsatisfiable;
        self.is_stuck = was_barren
            && settings == self.landmark
            && self.script.draws.iter().all(|draw| draw.low == draw.high);
        self.barren_runs = if was_barren { self.barren_runs + 1 } else { 0 };
        if !was_barren || self.barren_runs.is_power_of_two() {
            self.landmark.clone_from(&settings);
        }
        self.solver.assume(settings.clone());
        self.solver.branch_by(if search.phases.is_empty() {
            Branching::Activity
        } else {
            Branching::Annotation
        });
        self.solver.failures_left =
            search.restart.map_or(u64::MAX, |restart| restart.cutoff(self.runs));
        (self.settings, self.run) = (settings, Run::Scripted { has_solution: false });
        self.runs += 1;
    }
}

impl Worker for Scripted<'_> {
    fn turn(&mut self, inbox: Inbox) -> Result<Outbox> {
        let runs = self.runs;
        let end = self.search(inbox.budget).err();
        let find = |solution| Find { solution, rank: Vec::new(), finder: "Script".into() };
        let mut counts = self.solver.take_counts();
        counts.restarts = self.runs - runs;
        Ok(Outbox {
            is_final: end.is_some(),
            counts,
            finds: self.unreported.drain(..).map(find).collect(),
            limit: (end == Some(End::Complete)).then_some(Limit::at(self.best)),
            ..Outbox::default()
        })
    }
}
