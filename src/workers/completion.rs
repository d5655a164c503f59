//! Finds a solution again from the values of some of its variables.

use anyhow::Result;

use super::messages::{Inbox, Solution, Status};
use super::table::TREE;
use super::task::Task;
use crate::cdcl::{Grain, Halt, Literal};
use crate::kernel::teams::Subproblem;

const BUDGET: u64 = 1 << 16;

impl Task {
    /// A solution in which some variables have these values; `None` if there is none. They must
    /// decide the objective, unless that is a float's grade: then it is at least `least_grade`.
    pub fn solution_with(
        &self,
        values: &[(usize, i64)],
        least_grade: Option<i64>,
    ) -> Result<Option<Solution>> {
        if self.completes() {
            return self.complete_floats(values, least_grade);
        }
        let mut worker = TREE.hire(self, 0)?;
        let mut subproblems = vec![Subproblem::fixing(values.iter().copied())];
        loop {
            let subproblems = std::mem::take(&mut subproblems);
            let outbox = worker.turn(Inbox { budget: BUDGET, subproblems, ..Inbox::default() })?;
            if !outbox.finds.is_empty() || outbox.status == Status::Idle {
                return Ok(outbox.finds.into_iter().next().map(|find| find.solution));
            }
        }
    }

    fn complete_floats(
        &self,
        values: &[(usize, i64)],
        least_grade: Option<i64>,
    ) -> Result<Option<Solution>> {
        let Some(image) = self.learning_image()? else { return Ok(None) };
        let mut solver = self.solver(image, Grain::Atoms, 0);
        self.relax(&mut solver, false, false, 0);
        for &(variable, value) in values {
            solver.require(Literal::at_least(2 * variable, value));
            solver.require(Literal::at_most(2 * variable, value));
        }
        if let Some(grade) = least_grade {
            solver.require(solver.objective_at_least(grade));
        }
        solver.failures_left = u64::MAX;
        let is_solved = solver.settle().is_ok() && solver.search(u64::MAX) == Halt::Solved;
        Ok(is_solved.then(|| self.take_solution(&mut solver)))
    }
}
