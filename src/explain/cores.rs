//! Asks the learning solver which parts its refutation rests on, assuming a Boolean for each.

use rustc_hash::FxHashSet;

use super::guarded::Guarded;
use super::subset::Subsets;
use crate::cdcl::propagators::Gated;
use crate::cdcl::{Branching, Halt, Literal, Lp};
use crate::model::Restart;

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
    let guarded = Guarded::new(subsets, kept, open)?;
    let core = core_of(&guarded, effort)?.into_iter().map(|guard| guarded.parts[guard]);
    let fixed = open.iter().copied().filter(|part| guarded.parts.binary_search(part).is_err());
    Some(core.chain(fixed).collect())
}

fn core_of(guarded: &Guarded, effort: Effort) -> Option<Vec<usize>> {
    let Some(task) = &guarded.task else { return Some(Vec::new()) };
    let mut solver = guarded.solver()?;
    let guards = task.model.sources[..guarded.parts.len()].iter();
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
