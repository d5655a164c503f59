//! Walks over the views of a constraint.

use super::{Constraint, Linear, Span, Term};
use crate::model::View;

/// Something made of views, which it visits in the order of its fields.
pub trait Views {
    fn visit(&self, visit: &mut impl FnMut(View));
    fn visit_mut(&mut self, visit: &mut impl FnMut(&mut View));
}

/// Implements [`Views`] for a type, given all its fields that hold any.
macro_rules! impl_views {
    ($type:ty: $($field:tt),+) => {
        impl $crate::model::constraint::visit::Views for $type {
            fn visit(&self, visit: &mut impl FnMut($crate::model::View)) {
                $(self.$field.visit(visit);)+
            }

            fn visit_mut(&mut self, visit: &mut impl FnMut(&mut $crate::model::View)) {
                $(self.$field.visit_mut(visit);)+
            }
        }
    };
}
pub(super) use impl_views;

impl_views!(Span: start, length);
impl_views!((Span, View): 0, 1);

impl Views for View {
    fn visit(&self, visit: &mut impl FnMut(View)) {
        visit(*self);
    }

    fn visit_mut(&mut self, visit: &mut impl FnMut(&mut View)) {
        visit(self);
    }
}

impl<T: Views> Views for [T] {
    fn visit(&self, visit: &mut impl FnMut(View)) {
        self.iter().for_each(|item| item.visit(visit));
    }

    fn visit_mut(&mut self, visit: &mut impl FnMut(&mut View)) {
        self.iter_mut().for_each(|item| item.visit_mut(visit));
    }
}

impl<T: Views, const LENGTH: usize> Views for [T; LENGTH] {
    fn visit(&self, visit: &mut impl FnMut(View)) {
        self[..].visit(visit);
    }

    fn visit_mut(&mut self, visit: &mut impl FnMut(&mut View)) {
        self[..].visit_mut(visit);
    }
}

/// Calls `$visit` on a reference to each view, shared or mutable as `$constraint` is. A global is
/// left to `$on_global`.
macro_rules! visit_views {
    ($constraint:expr, $visit:ident, $global:ident => $on_global:expr) => {
        match $constraint {
            Constraint::Clause(items) => items.into_iter().for_each($visit),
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
            Constraint::Global($global) => $on_global,
        }
    };
}

impl Constraint {
    /// Visits every argument in the order of the fields, constants and repeats included.
    pub fn for_each_view(&self, mut visit: impl FnMut(View)) {
        let mut visit_reference = |view: &View| visit(*view);
        visit_views!(self, visit_reference, global => global.visit(&mut visit));
    }

    pub fn argument_count(&self) -> usize {
        let mut count = 0;
        self.for_each_view(|_| count += 1);
        count
    }

    /// Whether every argument is a constant.
    pub fn is_ground(&self) -> bool {
        let mut ground = true;
        self.for_each_view(|view| ground &= view.as_constant().is_some());
        ground
    }

    /// As [`Self::for_each_view`], for rewriting the views in place.
    pub fn for_each_view_mut(&mut self, mut visit: impl FnMut(&mut View)) {
        visit_views!(self, visit, global => global.visit_mut(&mut visit));
    }
}
