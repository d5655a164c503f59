//! What a model's floats ask of its workers.

use super::messages::Solution;
use super::task::Task;
use crate::cdcl::{Lp, Solver};
use crate::kernel::layout::Goal;
use crate::model::Model;

impl Task {
    /// Whether only a [solver](Self::solver) can tell which of the model's solutions are wanted.
    pub fn completes(&self) -> bool {
        Self::would_complete(&self.model, self.goal)
    }

    pub fn would_complete(model: &Model, goal: Goal) -> bool {
        if goal.enumerates() { model.lists_by_floats() } else { model.is_relaxation() }
    }

    /// Whether only the linear relaxation reasons about some floats before a leaf.
    pub fn needs_relaxation(&self) -> bool {
        let floats = self.model.floats.as_ref();
        floats.is_some_and(|floats| !floats.columns.is_empty() || floats.graded().is_some())
    }

    /// Gives a solver the linear relaxation, if its worker `relaxes` or the floats need it. `None`
    /// if the worker is of no use, as there is no relaxation and others can do without.
    pub fn relax(
        &self,
        solver: &mut Solver,
        relaxes: bool,
        makes_cuts: bool,
        seed: u64,
    ) -> Option<()> {
        if relaxes || self.needs_relaxation() {
            match Lp::new(&self.model, solver.trail(), makes_cuts, seed) {
                Some(lp) => solver.add_propagator(lp),
                None => return self.completes().then_some(()),
            }
        }
        Some(())
    }

    /// Once a solver has found one.
    pub fn take_solution(&self, solver: &mut Solver) -> Solution {
        let (solution, completion) = (self.solution(solver.take_solution()), solver.completion());
        let objective = completion.and_then(|each| each.grade).unwrap_or(solution.objective);
        Solution { objective, completion: completion.cloned(), ..solution }
    }
}
