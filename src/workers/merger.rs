//! Carries improvements over from the solutions on which they were made to the best one.
//!
//! An improvement is a difference of values. Added to another solution it keeps every equation,
//! the objective's among them, so improvements to separate parts of a model add up. Only the
//! constraints that it touches are checked.

use std::cmp::Reverse;

use super::messages::{Find, Solution};
use super::task::Task;
use crate::kernel::teams::{Difference, Rank};
use crate::model::Constraint;

/// The arguments that one merge may look at.
const BUDGET: u64 = 400_000;

#[derive(Default)]
pub struct Merger {
    pub pending: Vec<Difference>,
}

impl Merger {
    /// Adds what fits of the pending differences to `best`, the most gainful first, and adds the
    /// cost to `work`.
    pub fn merge(&mut self, task: &Task, best: &Solution, work: &mut u64) -> Option<Find> {
        if self.pending.is_empty() {
            return None;
        }
        let (mut values, limit) = (best.values.clone(), *work + BUDGET);
        self.pending.sort_by_key(|difference| Reverse(difference.gain));
        // Many teams make the same improvement.
        self.pending.dedup();
        let mut has_gained = false;
        for difference in self.pending.drain(..) {
            has_gained |= *work < limit && add_if_solution(task, &mut values, &difference, work);
        }
        has_gained.then(|| Find {
            solution: task.solution(values),
            rank: Rank::new(),
            finder: "Merge".into(),
        })
    }
}

fn add_if_solution(
    task: &Task,
    values: &mut [i64],
    difference: &Difference,
    work: &mut u64,
) -> bool {
    let (model, changes) = (&task.model, &difference.changes);
    *work += changes.len() as u64;
    if !changes.iter().all(|&(variable, change)| {
        model.domains[variable.index()].contains(values[variable.index()] + change)
    }) {
        return false;
    }
    let lists = changes.iter().flat_map(|(variable, _)| task.constraints_of(*variable));
    let mut touched: Vec<_> = lists
        .map(|&position| (model.constraints[position as usize].argument_count(), position))
        .collect();
    *work += touched.len() as u64;
    // The short ones are the cheapest to find broken.
    touched.sort_unstable();
    touched.dedup();
    changes.iter().for_each(|&(variable, change)| values[variable.index()] += change);
    let holds = touched.into_iter().all(|(length, position)| {
        let constraint = &model.constraints[position as usize];
        // A global's plain meaning compares its arguments in pairs.
        let pairs = if matches!(constraint, Constraint::Global(_)) { length / 2 } else { 1 };
        *work += (length * pairs) as u64;
        constraint.holds(values)
    });
    if !holds {
        changes.iter().for_each(|&(variable, change)| values[variable.index()] -= change);
    }
    holds
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::options::Options;
    use crate::tests::harness::Case;

    /// Two separate knapsacks, of which each holds one item.
    const KNAPSACKS: &str = "
        var 0..1: a :: output_var; var 0..1: b :: output_var;
        var 0..1: c :: output_var; var 0..1: d :: output_var;
        var 0..99: worth :: output_var;
        constraint int_lin_le([1, 1], [a, b], 1);
        constraint int_lin_le([1, 1], [c, d], 1);
        constraint int_lin_eq([2, 3, 5, 9, -1], [a, b, c, d, worth], 0);
        solve :: int_search([a, b, c, d], input_order, indomain_min, complete) maximize worth;";

    #[test]
    fn separate_improvements_add_up_and_clashing_ones_do_not() {
        let options = Options { threads: 1, ..Options::default() };
        let task = Case::new(KNAPSACKS.to_owned()).prepare(&options).job.unwrap().task;
        let solution = |sources: [i64; 5]| {
            let mut values = vec![0; task.model.domains.len()];
            for (view, value) in task.model.sources.iter().zip(sources) {
                values[view.variable.index()] = view.invert(value);
            }
            assert!(task.model.holds(&values));
            task.solution(values)
        };
        let empty = solution([0; 5]);
        let better =
            [[0, 1, 0, 0, 3], [0, 0, 1, 0, 5], [0, 0, 0, 1, 9], [0, 0, 0, 1, 9]].map(solution);
        let pending = better
            .iter()
            .map(|each| Difference::between(&empty.values, &each.values, each.objective));
        let mut merger = Merger { pending: pending.collect() };
        let merged = merger.merge(&task, &solution([1, 0, 0, 0, 2]), &mut 0).unwrap();
        assert_eq!(merged.solution.values, solution([1, 0, 0, 1, 11]).values);
        assert!(merger.merge(&task, &empty, &mut 0).is_none());
    }
}
