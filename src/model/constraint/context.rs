//! What a constraint may read and state while it is lowered or simplified.

use crate::int_set::IntSet;
use crate::model::{Interval, View};

#[derive(Clone, Debug)]
pub enum Fact {
    Within(View, IntSet),
    Same(View, View),
}

/// The domains do not change while it lasts: its owner applies the facts afterwards.
pub struct Context<'a> {
    pub domains: &'a [IntSet],
    pub facts: &'a mut Vec<Fact>,
}

impl Context<'_> {
    pub fn interval(&self, view: View) -> Interval {
        Interval::of(view, self.domains)
    }

    /// `None` if there are no items.
    pub fn hull(&self, items: &[View]) -> Option<Interval> {
        items.iter().map(|&item| self.interval(item)).reduce(Interval::hull)
    }

    pub fn domain(&self, view: View) -> IntSet {
        self.domains[view.variable.index()].transformed(view.negated, view.offset)
    }

    pub fn restrict(&mut self, view: View, values: IntSet) {
        self.facts.push(Fact::Within(view, values));
    }

    /// Confines a view to the positions of an array.
    pub fn restrict_to_positions(&mut self, view: View, length: usize) {
        self.restrict(view, IntSet::range(0, length as i64 - 1));
    }

    pub fn restrict_to_non_negative(&mut self, view: View) {
        self.restrict(view, IntSet::range(0, i64::MAX));
    }

    pub fn equate(&mut self, left: View, right: View) {
        self.facts.push(Fact::Same(left, right));
    }

    pub fn fail(&mut self) {
        self.restrict(View::ZERO, IntSet::default());
    }
}
