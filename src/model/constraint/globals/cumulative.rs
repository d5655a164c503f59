//! `cumulative`: tasks that share a resource.

use std::fmt;

use super::Definition;
use super::disjunctive::Disjunctive;
use crate::model::constraint::display::list;
use crate::model::constraint::holds::value;
use crate::model::constraint::visit::impl_views;
use crate::model::{Constraint, Context, Interval, Native, NativeCall, Span, View};
use crate::parameter::{INT, INTS};

/// No length, demand or capacity has a negative value in its domain.
#[derive(Clone, Debug)]
pub struct Cumulative {
    /// Each with its demand.
    pub tasks: Vec<(Span, View)>,
    pub capacity: View,
}

impl_views!(Cumulative: tasks, capacity);

impl Definition for Cumulative {
    const NATIVES: &[Native] = &[Native {
        name: "pharos_cumulative",
        parameters: &[INTS, INTS, INTS, INT],
        parallel_arrays: true,
        lower,
    }];
    const ADDS_ARGUMENTS: bool = true;

    fn holds(&self, solution: &[i64]) -> bool {
        let value = |view: View| value(view, solution);
        self.tasks.iter().all(|(first, _)| {
            let runs = |span: Span| span.times_in(solution).contains(&value(first.start));
            let running = self.tasks.iter().filter(|&&(span, _)| runs(span));
            running.map(|&(_, demand)| value(demand)).sum::<i128>() <= value(self.capacity)
        })
    }

    fn simplify(self, context: &mut Context) -> Option<Constraint> {
        let Self { mut tasks, capacity } = self;
        tasks.retain(|&(span, demand)| span.length != View::ZERO && demand != View::ZERO);
        let room = context.interval(capacity);
        let mut demands: Vec<Interval> =
            tasks.iter().map(|&(_, demand)| context.interval(demand)).collect();
        if demands.iter().fold(Interval::point(0), |total, &demand| total + demand).high <= room.low
        {
            return None;
        }
        demands.sort_unstable_by_key(|demand| demand.low);
        if let [least, next, ..] = demands[..]
            && (least + next).low > room.high
            && demands.iter().all(|demand| demand.high <= room.low)
        {
            let tasks = tasks.into_iter().map(|(span, _)| span).collect();
            return Disjunctive { tasks, strict: false }.simplify(context);
        }
        Some(Self { tasks, capacity }.into())
    }
}

fn lower(call: NativeCall, context: &mut Context) -> Vec<Constraint> {
    let [starts, lengths, demands, capacity] = call.into_operands();
    let tasks: Vec<_> = starts.spans(lengths).zip(demands.views()).collect();
    context.restrict_to_non_negative(capacity.view());
    for &(span, demand) in &tasks {
        context.restrict_to_non_negative(span.length);
        context.restrict_to_non_negative(demand);
    }
    vec![Cumulative { tasks, capacity: capacity.view() }.into()]
}

impl fmt::Display for Cumulative {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tasks = self.tasks.iter().map(|(span, demand)| format!("{span} using {demand}"));
        write!(out, "cumulative({}) <= {}", list(tasks), self.capacity)
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::*;
    use super::*;
    use crate::model::VALUE_LIMIT;
    use crate::tests::harness::witness::{crowded, sizes};

    impl Specimen for Cumulative {
        const FAMILIES: &[Family] = &[|draft| {
            let tasks = draft.several(4, |draft| (draft.span(5), draft.size()));
            Cumulative { tasks, capacity: draft.within(1, 5) }.into()
        }];

        fn witness(sketch: &mut Sketch, _: &str, length: usize) -> Vec<Argument> {
            let starts = crowded(sketch, length, 4);
            let (durations, demands) = (sizes(sketch, length), sizes(sketch, length));
            let load = |time: &i64| {
                let runs =
                    |&task: &usize| (starts[task]..starts[task] + durations[task]).contains(time);
                (0..length).filter(runs).map(|task| demands[task]).sum()
            };
            let capacity = Argument::Int(starts.iter().map(load).max().unwrap_or(0));
            vec![ints(starts), ints(durations), ints(demands), capacity]
        }

        fn is_normal(&self, model: &Model) -> bool {
            let is_amount = |view: View| is_within(model, view, 0, VALUE_LIMIT);
            !self.tasks.is_empty()
                && is_amount(self.capacity)
                && self
                    .tasks
                    .iter()
                    .all(|&(span, demand)| is_amount(span.length) && is_amount(demand))
        }

        fn meets_claim(&self, node: &Node) -> bool {
            has_time_table(node, &self.tasks, self.capacity)
        }
    }

    fn has_time_table(node: &Node, tasks: &[(Span, View)], capacity: View) -> bool {
        let compulsory =
            |span: &Span| node.high(span.start)..node.low(span.start) + node.low(span.length);
        (0..tasks.len()).all(|own| {
            let others = |time: i64| -> i64 {
                let others = (0..tasks.len()).filter(|&other| other != own).map(|at| &tasks[at]);
                let running = others.filter(|(span, _)| compulsory(span).contains(&time));
                running.map(|&(_, demand)| node.low(demand)).sum()
            };
            let (span, demand) = tasks[own];
            let fits_at = |start: i64| {
                (start..start + node.low(span.length))
                    .all(|time| others(time) + node.low(demand) <= node.high(capacity))
            };
            fits_at(node.low(span.start))
                && fits_at(node.high(span.start))
                && compulsory(&span).all(|time| {
                    others(time) + node.low(demand) <= node.low(capacity)
                        && others(time) + node.high(demand) <= node.high(capacity)
                })
        })
    }
}
