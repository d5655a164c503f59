//! Walks over the views of a constraint.

use super::{Constraint, Linear, Span, Term, View};

/// Calls `$visit` on a reference to each view, shared or mutable as `$constraint` is.
macro_rules! visit_views {
    ($constraint:expr, $visit:ident) => {
        match $constraint {
            Constraint::Clause(items)
            | Constraint::AllDifferent { items, .. }
            | Constraint::Circuit { successors: items, .. } => items.into_iter().for_each($visit),
            Constraint::Linear(Linear { guard, terms, .. }) => {
                $visit(guard);
                terms.into_iter().for_each(|Term { view, .. }| $visit(view));
            }
            Constraint::Equal { when, unless, left, right } => {
                [when, unless, left, right].into_iter().for_each($visit);
            }
            Constraint::Member { guard, item, .. } => [guard, item].into_iter().for_each($visit),
            Constraint::Product { left, right, result }
            | Constraint::Power { base: left, exponent: right, result } => {
                [left, right, result].into_iter().for_each($visit);
            }
            Constraint::Maximum { items, result } => {
                items.into_iter().chain([result]).for_each($visit);
            }
            Constraint::Lookup { index, result, .. } => {
                [index, result].into_iter().for_each($visit);
            }
            Constraint::Element { index, items, result } => {
                [index].into_iter().chain(items).chain([result]).for_each($visit);
            }
            Constraint::Inverse { forward, backward } => {
                forward.into_iter().chain(backward).for_each($visit);
            }
            Constraint::Cumulative { tasks, capacity } => {
                for (Span { start, length }, demand) in tasks {
                    [start, length, demand].into_iter().for_each(&mut $visit);
                }
                $visit(capacity);
            }
            Constraint::Disjunctive { tasks, .. } => {
                tasks
                    .into_iter()
                    .flat_map(|Span { start, length }| [start, length])
                    .for_each($visit);
            }
            Constraint::Diffn { boxes, .. } => {
                let spans = boxes.into_iter().flatten();
                spans.flat_map(|Span { start, length }| [start, length]).for_each($visit);
            }
            Constraint::Count { items, shift, count, .. } => {
                items.into_iter().chain([shift, count]).for_each($visit);
            }
        }
    };
}

impl Constraint {
    /// Visits every argument in the order of the fields, constants and repeats included.
    pub fn for_each_view(&self, mut visit: impl FnMut(View)) {
        let mut visit = |view: &View| visit(*view);
        visit_views!(self, visit);
    }

    /// Whether every argument is a constant.
    pub fn is_ground(&self) -> bool {
        let mut ground = true;
        self.for_each_view(|view| ground &= view.as_constant().is_some());
        ground
    }

    /// As [`Self::for_each_view`], for rewriting the views in place.
    pub fn for_each_view_mut(&mut self, mut visit: impl FnMut(&mut View)) {
        visit_views!(self, visit);
    }
}
