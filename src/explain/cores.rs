//! Asks the learning solver which parts its refutation rests on, assuming a Boolean for each.

use rustc_hash::FxHashSet;

use super::subset::Subsets;
use crate::cdcl::propagators::add_strong;
use crate::cdcl::{Branching, Grain, Halt, Literal, Lp, Solver};
use crate::model::Restart;
use crate::options::Options;
use crate::solve;
use crate::workers::Task;

/// About a second, in the kernels' units.
const MOST_WORK: u64 = 100_000_000;
const RESTART: Restart = Restart::Luby(100);

/// Open parts that are likely to conflict, given the other kept ones; `None` if it finds none soon.
pub fn suggest(
    subsets: &Subsets,
    kept: &[bool],
    open: &[usize],
    seed: u64,
) -> Option<FxHashSet<usize>> {
    let (optional, fixed): (Vec<_>, Vec<_>) =
        open.iter().partition(|&&part| subsets.can_guard(part));
    // A list must have every solution, so presolve leaves the guards their meaning.
    let options = Options { all_solutions: true, devices: "host".into(), ..Options::default() };
    let core = match solve::prepare(&subsets.program(kept, &optional), &options).ok()?.job {
        Some(job) => core_of(&job.task, optional.len(), seed)?,
        None => Vec::new(),
    };
    Some(core.into_iter().map(|position| optional[position]).chain(fixed).collect())
}

/// Positions among the first `guards` variables of the task's program.
fn core_of(task: &Task, guards: usize, seed: u64) -> Option<Vec<usize>> {
    let Some(image) = task.suits_learning.then(|| task.learning_image().ok())?? else {
        return Some(Vec::new());
    };
    let mut solver = Solver::new(image, Grain::Atoms, seed);
    add_strong(&mut solver, &task.model);
    if let Some(lp) = Lp::new(&task.model, solver.trail(), true, seed) {
        solver.add_propagator(lp);
    }
    solver.branch_by(Branching::Activity);
    solver.assume(
        task.model.sources[..guards]
            .iter()
            .map(|&guard| Literal::view_at_least(guard, 1))
            .collect(),
    );
    for run in 0.. {
        solver.failures_left = RESTART.cutoff(run);
        match solver.search(MOST_WORK) {
            Halt::Contradicted => return Some(solver.core()),
            Halt::Refuted => return Some(Vec::new()),
            Halt::OutOfFailures => solver.branch_by(Branching::Activity),
            _ => break,
        }
    }
    None
}
