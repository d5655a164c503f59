//! A subset in which a learning solver can turn each open part on and off.

use super::subset::Subsets;
use crate::cdcl::propagators::add_strong;
use crate::cdcl::{Grain, Solver};
use crate::flatzinc::Program;
use crate::options::Options;
use crate::solve;
use crate::workers::Task;

pub struct Guarded {
    /// Its first variables are the guards.
    pub program: Program,
    /// By guard, and ascending.
    pub parts: Vec<usize>,
    /// `None` if the other kept parts conflict by themselves.
    pub task: Option<Task>,
}

impl Guarded {
    /// With a guard for each open part that can have one. `None` if the solver refuses that.
    pub fn new(subsets: &Subsets, kept: &[bool], open: &[usize]) -> Option<Self> {
        let parts: Vec<_> = open.iter().copied().filter(|&part| subsets.can_guard(part)).collect();
        let program = subsets.program(kept, &parts);
        // A list must have every solution, so presolve leaves the guards their meaning.
        let options = Options { all_solutions: true, devices: "host".into(), ..Options::default() };
        let task = solve::prepare(&program, &options).ok()?.job.map(|job| job.task);
        Some(Self { program, parts, task })
    }

    pub fn solver(&self) -> Option<Solver<'_>> {
        let task = self.task.as_ref().filter(|task| task.suits_learning)?;
        let mut solver = task.solver(task.learning_image().ok()??, Grain::Atoms, 0);
        add_strong(&mut solver, &task.model);
        Some(solver)
    }
}
