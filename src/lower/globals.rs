//! Global constraints: the domains that their propagators assume, and what they imply.

use anyhow::Result;

use super::builder::Builder;
use crate::flatzinc::Argument;
use crate::int_set::IntSet;
use crate::model::{Constraint, Interval, Span, View};

/// A redundant constraint is not worth a capacity that needs 64-bit kernels.
const REDUNDANT_CAPACITY_LIMIT: i128 = 1 << 30;

impl Builder<'_> {
    pub fn spans(&self, starts: &Argument, lengths: &Argument) -> Result<Vec<Span>> {
        let pairs = self.views(starts)?.into_iter().zip(self.views(lengths)?);
        Ok(pairs.map(|(start, length)| Span { start, length }).collect())
    }

    pub fn inverse(&mut self, forward: Vec<View>, backward: Vec<View>) {
        if forward.len() != backward.len() {
            return self.fail();
        }
        for &item in forward.iter().chain(&backward) {
            self.restrict_to_positions(item, forward.len());
        }
        self.post(Constraint::Inverse { forward, backward });
    }

    pub fn circuit(&mut self, successors: Vec<View>, partial: bool) {
        for (node, &successor) in (0..).zip(&successors) {
            self.restrict_to_positions(successor, successors.len());
            if !partial {
                self.restrict(successor, &IntSet::range(node, node).complement());
            }
        }
        let items = successors.clone();
        self.post(Constraint::AllDifferent { items, except: IntSet::default(), hall: false });
        self.post(Constraint::Circuit { successors, partial });
    }

    pub fn cumulative(&mut self, tasks: Vec<(Span, View)>, capacity: View) {
        self.restrict_to_non_negative(capacity);
        for &(span, demand) in &tasks {
            self.restrict_to_non_negative(span.length);
            self.restrict_to_non_negative(demand);
        }
        self.post(Constraint::Cumulative { tasks, capacity });
    }

    pub fn disjunctive(&mut self, tasks: Vec<Span>, strict: bool) {
        for task in &tasks {
            self.restrict_to_non_negative(task.length);
        }
        self.post(Constraint::Disjunctive { tasks, strict });
    }

    pub fn diffn(&mut self, boxes: Vec<[Span; 2]>, strict: bool) {
        if boxes.iter().flatten().all(|side| self.interval(side.length).low >= 0) {
            self.project(&boxes, 0, 1);
            self.project(&boxes, 1, 0);
        }
        self.post(Constraint::Diffn { boxes, strict });
    }

    /// The boxes that any line across `along` meets must fit side by side on `across`.
    fn project(&mut self, boxes: &[[Span; 2]], along: usize, across: usize) {
        let reach = boxes.iter().map(|sides| {
            let start = self.interval(sides[across].start);
            start.hull(start + self.interval(sides[across].length))
        });
        if let Some(Interval { low, high }) = reach.reduce(Interval::hull)
            && (0..=REDUNDANT_CAPACITY_LIMIT).contains(&(high - low))
        {
            let tasks = boxes.iter().map(|sides| (sides[along], sides[across].length)).collect();
            self.post(Constraint::Cumulative {
                tasks,
                capacity: View::constant((high - low) as i64),
            });
        }
    }

    pub fn count(&mut self, items: Vec<View>, shift: View, values: IntSet, count: View) {
        self.restrict(count, &IntSet::range(0, items.len() as i64));
        self.post(Constraint::Count { items, shift, values, count });
    }
}
