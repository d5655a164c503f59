//! `disjunctive`: tasks that do not overlap.

use std::fmt;

use super::Definition;
use crate::model::constraint::display::{flag, list};
use crate::model::constraint::holds::{all_pairs, are_apart};
use crate::model::constraint::visit::impl_views;
use crate::model::{Constraint, Context, Native, NativeCall, Span, View};
use crate::parameter::{FLAG, INTS};

/// No length has a negative value in its domain. Unless `strict`, empty tasks are free.
#[derive(Clone, Debug)]
pub struct Disjunctive {
    pub tasks: Vec<Span>,
    pub strict: bool,
}

impl_views!(Disjunctive: tasks);

impl Definition for Disjunctive {
    const NATIVES: &[Native] = &[Native {
        name: "pharos_disjunctive",
        parameters: &[INTS, INTS, FLAG],
        parallel_arrays: true,
        lower,
    }];
    const ADDS_ARGUMENTS: bool = true;

    fn holds(&self, solution: &[i64]) -> bool {
        all_pairs(&self.tasks, |&first, &second| {
            are_apart([first], [second], self.strict, solution)
        })
    }

    fn simplify(self, context: &mut Context) -> Option<Constraint> {
        let Self { mut tasks, strict } = self;
        tasks.retain(|task| strict || task.length != View::ZERO);
        let strict = strict || tasks.iter().all(|task| context.interval(task.length).low > 0);
        (tasks.len() > 1).then(|| Self { tasks, strict }.into())
    }
}

fn lower(call: NativeCall, context: &mut Context) -> Vec<Constraint> {
    let [starts, lengths, strict] = call.into_operands();
    let tasks: Vec<_> = starts.spans(lengths).collect();
    tasks.iter().for_each(|task| context.restrict_to_non_negative(task.length));
    vec![Disjunctive { tasks, strict: strict.flag() }.into()]
}

impl fmt::Display for Disjunctive {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "disjunctive({}{})", list(&self.tasks), flag(self.strict, ", strict"))
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::*;
    use super::*;
    use crate::model::VALUE_LIMIT;
    use crate::tests::harness::pick;
    use crate::tests::harness::witness::{crowded, permutation, sizes};

    impl Specimen for Disjunctive {
        const FAMILIES: &[Family] = &[|draft| {
            let tasks = draft.several(5, |draft| draft.span(12));
            Disjunctive { tasks, strict: draft.random.bool() }.into()
        }];

        fn witness(sketch: &mut Sketch, _: &str, length: usize) -> Vec<Argument> {
            let durations = sizes(sketch, length);
            let mut starts = crowded(sketch, length, 0);
            let mut elapsed = 0;
            for task in permutation(sketch, length) {
                starts[task] += elapsed;
                elapsed += durations[task] + pick(&mut sketch.random, &[0, 0, 0, 1]);
            }
            vec![ints(starts), ints(durations), sketch.constant(Type::Bool)]
        }

        fn is_normal(&self, model: &Model) -> bool {
            self.tasks.len() > 1
                && self.tasks.iter().all(|task| is_within(model, task.length, 0, VALUE_LIMIT))
        }

        fn meets_claim(&self, node: &Node) -> bool {
            let boxes: Vec<_> = self.tasks.iter().map(std::slice::from_ref).collect();
            node.are_apart(&boxes, self.strict)
                && [false, true].into_iter().all(|mirrored| has_edges(node, &self.tasks, mirrored))
        }
    }

    /// Overload checking, edge finding and detectable precedences, over every set of tasks.
    fn has_edges(node: &Node, tasks: &[Span], mirrored: bool) -> bool {
        #[derive(Clone, Copy)]
        struct Job {
            release: i64,
            length: i64,
            deadline: i64,
        }
        let jobs = tasks.iter().map(|task| {
            let length = node.low(task.length);
            let start = if mirrored { -(task.start + length) } else { task.start };
            Job { release: node.low(start), length, deadline: node.high(start) + length }
        });
        let jobs: Vec<_> = jobs.filter(|job| job.length > 0).collect();
        let members = |set: u32| (0..).zip(&jobs).filter(move |job| set >> job.0 & 1 == 1);
        let earliest_end = |set: u32| {
            let release = members(set).map(|(_, job)| job.release).min().unwrap();
            release + members(set).map(|(_, job)| job.length).sum::<i64>()
        };
        (1..1 << jobs.len()).all(|set| {
            let deadline = members(set).map(|(_, job)| job.deadline).max().unwrap();
            let latest_start = members(set).map(|(_, job)| job.deadline - job.length).max();
            earliest_end(set) <= deadline
                && members(!set).all(|(position, job)| {
                    let is_last = earliest_end(set | 1 << position) > deadline
                        || latest_start < Some(job.release + job.length);
                    !is_last || job.release >= earliest_end(set)
                })
        })
    }
}
