//! Asks the learning solver which parts its refutation rests on, assuming a Boolean for each.

use rustc_hash::FxHashSet;

use super::subset::Subsets;
use crate::cdcl::propagators::{Gated, add_strong};
use crate::cdcl::{Branching, Grain, Halt, Literal, Lp};
use crate::model::Restart;
use crate::options::Options;
use crate::solve;
use crate::workers::Task;

const RESTART: Restart = Restart::Luby(100);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// For a conflict that propagation and a short search find.
    Glance,
    /// With the linear relaxation too, which sees that a total is out of reach.
    Study,
}

impl Effort {
    /// In the kernels' units: about a tenth of a second, or a few seconds.
    fn work(self) -> u64 {
        match self {
            Self::Glance => 10_000_000,
            Self::Study => 400_000_000,
        }
    }
}

/// Open parts that are likely to conflict, given the other kept ones; `None` if it finds none.
pub fn suggest(
    subsets: &Subsets,
    kept: &[bool],
    open: &[usize],
    effort: Effort,
) -> Option<FxHashSet<usize>> {
    let (optional, fixed): (Vec<_>, Vec<_>) =
        open.iter().partition(|&&part| subsets.can_guard(part));
    // A list must have every solution, so presolve leaves the guards their meaning.
    let options = Options { all_solutions: true, devices: "host".into(), ..Options::default() };
    let core = match solve::prepare(&subsets.program(kept, &optional), &options).ok()?.job {
        Some(job) => core_of(&job.task, optional.len(), effort)?,
        None => Vec::new(),
    };
    Some(core.into_iter().map(|position| optional[position]).chain(fixed).collect())
}

/// Positions among the first `guards` variables of the task's program.
fn core_of(task: &Task, guards: usize, effort: Effort) -> Option<Vec<usize>> {
    let Some(image) = task.suits_learning.then(|| task.learning_image().ok())?? else {
        return Some(Vec::new());
    };
    let mut solver = task.solver(image, Grain::Atoms, 0);
    add_strong(&mut solver, &task.model);
    let guards = task.model.sources[..guards].iter();
    let assumptions: Vec<_> = guards.map(|&guard| Literal::view_at_least(guard, 1)).collect();
    if effort == Effort::Study
        && let Some(lp) = Lp::new(&task.model, solver.trail(), false, 0)
    {
        solver.add_propagator(Gated { gate: assumptions.clone(), inner: lp });
    }
    solver.assume(assumptions);
    for run in 0.. {
        solver.branch_by(Branching::Activity);
        solver.failures_left = RESTART.cutoff(run);
        match solver.search(effort.work()) {
            Halt::Contradicted => return Some(solver.core()),
            Halt::Refuted => return Some(Vec::new()),
            Halt::OutOfFailures => {}
            _ => break,
        }
    }
    None
}
