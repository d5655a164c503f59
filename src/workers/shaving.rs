//! Bisects for the best objective that propagation cannot refute.
//!
//! The strong propagators fail under a makespan that is too tight, but do not bound it themselves.

use crate::cdcl::{Halt, Solver};

/// The work that propagation gets, to refute one value.
const WORK_PER_TRIAL: u64 = 1 << 22;

#[derive(Default)]
pub struct Shaving {
    /// The best objective that was tried in vain.
    unrefuted: Option<i64>,
}

impl Shaving {
    /// Halves the range that is left, if any. The solver has no assumptions, and ends at its root.
    pub fn advance(&mut self, solver: &mut Solver) -> Result<(), Halt> {
        let (least, greatest) = solver.objective_bounds();
        let possible = self.unrefuted.map_or(least, |unrefuted| unrefuted.max(least));
        if possible >= greatest {
            return Ok(());
        }
        let target = greatest - (greatest - possible) / 2;
        let failures_left = std::mem::replace(&mut solver.failures_left, 1);
        solver.assume(vec![solver.objective_at_least(target)]);
        let halt = solver.search_assumptions(solver.work() + WORK_PER_TRIAL);
        if matches!(halt, Halt::Refuted | Halt::Overwhelmed) {
            return Err(halt);
        }
        solver.assume(Vec::new());
        solver.failures_left = failures_left;
        solver.settle()?;
        if solver.objective_bounds().1 >= target {
            self.unrefuted = Some(target);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cdcl::Grain;
    use crate::cdcl::propagators::add_strong;
    use crate::int_set::IntSet;
    use crate::kernel::image::{Image, Purpose};
    use crate::kernel::stepper;
    use crate::lower;
    use crate::model::{Constraint, Disjunctive, Model, Span, View};

    #[test]
    fn a_makespan_is_shaved_to_the_load_of_its_machine() {
        const HORIZON: i64 = 1 << 20;
        let (lengths, mut model) = ([31, 41, 59, 26, 53, 58, 97, 93], Model::default());
        let tasks = lengths.map(|length| Span {
            start: model.add_variable(IntSet::range(0, HORIZON)),
            length: View::constant(length),
        });
        let result = model.add_variable(IntSet::range(0, HORIZON));
        let items = tasks.map(|task| task.start + task.length.offset).into();
        model.constraints.push(Constraint::Maximum { items, result });
        model.constraints.push(Disjunctive { tasks: tasks.into(), strict: true }.into());
        model.objective = Some(-result);

        let purpose = Purpose { learning: true, ..Purpose::default() };
        let decomposed = lower::for_learning(&model);
        let mut image = Image::build(&decomposed, purpose).unwrap();
        assert!(stepper::settle(&decomposed, &mut image));
        let (mut solver, mut shaving) = (Solver::new(&image, Grain::Atoms, 0), Shaving::default());
        add_strong(&mut solver, &model);
        (0..=HORIZON.ilog2()).for_each(|_| shaving.advance(&mut solver).unwrap());
        assert_eq!(-solver.objective_bounds().1, lengths.iter().sum::<i64>());
    }
}
