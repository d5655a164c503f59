//! The rules that bring one constraint into normal form.
//!
//! A rule changes no domain. It returns what is left of the constraint, and states [`Fact`]s that
//! are equivalent to the rest. What is left has no variable that the constraint did not have.

mod functions;
mod globals;
mod linear;
mod logic;

pub use self::logic::{Comparison, compare};
use crate::int_set::IntSet;
use crate::model::{Constraint, Interval, SharedArrays, View};

#[derive(Clone, Debug)]
pub enum Fact {
    Within(View, IntSet),
    Same(View, View),
}

/// A coefficient or a constant does not fit in 64 bits.
#[derive(Debug)]
pub struct Overflow;

/// What is left of a constraint.
type Rest = Option<Constraint>;

pub struct Rewriter<'a> {
    /// Those of the constraint's variables, none of which is fixed.
    pub domains: &'a [IntSet],
    pub facts: &'a mut Vec<Fact>,
    pub arrays: &'a mut SharedArrays,
}

impl Rewriter<'_> {
    pub fn rewrite(&mut self, constraint: Constraint) -> Result<Rest, Overflow> {
        use Constraint::*;

        let rest = match constraint {
            Clause(literals) => self.clause(literals),
            Linear(linear) => self.linear(linear)?,
            Equal { when, unless, left, right } => self.equal(when, unless, left, right),
            Member { guard, item, set } => self.member(guard, item, &set)?,
            Product { left, right, result } => self.product(left, right, result)?,
            Power { base, exponent, result } => self.power(base, exponent, result)?,
            Maximum { items, result } => self.maximum(items, result),
            Lookup { index, values, result } => self.lookup(index, values, result),
            Element { index, items, result } => self.element(index, items, result),
            AllDifferent { items, except, hall } => self.all_different(items, &except, hall),
            Cumulative { tasks, capacity } => self.cumulative(tasks, capacity),
            Disjunctive { tasks, strict } => self.disjunctive(tasks, strict),
            Diffn { boxes, strict } => globals::diffn(boxes, strict),
            Count { items, shift, values, count } => self.count(items, shift, values, count),
            Inverse { .. } | Circuit { .. } => Some(constraint),
        };
        Ok(match rest {
            Some(rest) if rest.is_ground() => self.require(View::constant(rest.holds(&[0]).into())),
            rest => rest,
        })
    }

    fn interval(&self, view: View) -> Interval {
        Interval::of(view, self.domains)
    }

    fn domain(&self, view: View) -> IntSet {
        self.domains[view.variable.index()].transformed(view.negated, view.offset)
    }

    fn within(&mut self, view: View, values: IntSet) -> Rest {
        self.facts.push(Fact::Within(view, values));
        None
    }

    fn same(&mut self, left: View, right: View) -> Rest {
        self.facts.push(Fact::Same(left, right));
        None
    }

    /// States that a Boolean is true.
    fn require(&mut self, literal: View) -> Rest {
        if literal == View::TRUE { None } else { self.same(literal, View::TRUE) }
    }
}
