//! Infers bounds for variables that are too wide for the engine to be asked.
//!
//! Each rule is sound with missing bounds. None tries to be complete: narrow variables are left to
//! the engine's propagators.

use super::store::WIDE;
use crate::int_set::IntSet;
use crate::model::{Constraint, Fact, Interval, Linear, Relation, View};

/// The constraints worth a look.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Those with a wide variable.
    Wide,
    All,
}

/// States bounds that a constraint in normal form implies.
pub fn infer_bounds(
    constraint: &Constraint,
    scope: Scope,
    domains: &[IntSet],
    facts: &mut Vec<Fact>,
) {
    let is_conditional = match constraint {
        Constraint::Linear(linear) => linear.guard != View::TRUE,
        other => matches!(other, Constraint::Clause(_) | Constraint::Equal { .. }),
    };
    if is_conditional {
        return;
    }
    let mut inference = Inference { scope, domains, facts };
    let mut needed = scope == Scope::All;
    constraint.for_each_view(|view| needed |= inference.is_wide(view));
    if needed {
        inference.infer(constraint);
    }
}

struct Inference<'a> {
    scope: Scope,
    domains: &'a [IntSet],
    facts: &'a mut Vec<Fact>,
}

impl Inference<'_> {
    fn infer(&mut self, constraint: &Constraint) {
        match *constraint {
            Constraint::Linear(ref linear) => self.linear(linear),
            Constraint::Product { left, right, result } => self.product(left, right, result),
            Constraint::Power { base, exponent, result } => self.power(base, exponent, result),
            Constraint::Maximum { ref items, result } => {
                let greater =
                    |a: Interval, b: Interval| Interval::new(a.low.max(b.low), a.high.max(b.high));
                if let Some(greatest) = items.iter().map(|&item| self.of(item)).reduce(greater) {
                    self.bound(result, greatest);
                }
                for &item in items {
                    self.bound(item, Interval::at_most(self.of(result).high));
                }
            }
            Constraint::Lookup { index, ref values, result } => {
                self.choice(index, result, |_, position| Interval::point(values[position]));
            }
            Constraint::Element { index, ref items, result } => {
                self.choice(index, result, |inference, position| inference.of(items[position]));
            }
            _ => {}
        }
    }

    fn linear(&mut self, linear: &Linear) {
        let total = match linear.relation {
            Relation::AtMost => Interval::at_most(linear.constant.into()),
            Relation::Equal => Interval::point(linear.constant),
            Relation::NotEqual => return,
        };
        // An infinite bound cannot be taken out of a sum again, so sum from both ends.
        let mut later = vec![Interval::point(0)];
        for term in linear.terms[1..].iter().rev() {
            later.push(later[later.len() - 1] + term.interval(self.domains));
        }
        let mut remaining = total;
        for (term, &later) in linear.terms.iter().zip(later.iter().rev()) {
            self.bound(term.view, (remaining - later).divided(term.coefficient.into()));
            remaining = remaining - term.interval(self.domains);
        }
    }

    fn product(&mut self, left: View, right: View, result: View) {
        let size = self.of(result).magnitude();
        self.bound(result, self.of(left) * self.of(right));
        if left == right {
            self.bound(result, Interval::at_least(0));
            if size <= i64::MAX.into() {
                self.bound(left, Interval::within(size.isqrt()));
            }
        }
        for (factor, other) in [(left, right), (right, left)] {
            if self.excludes_zero(other) || self.excludes_zero(result) {
                let least = self.of(other).low.max(-self.of(other).high).max(1);
                self.bound(factor, Interval::within(size).divided(least));
            }
            // Around a cycle this can pass the limit, and refuse a model that the engine refutes.
            let (least, others) = (self.of(result).low, self.of(other));
            if self.scope == Scope::All && least > 0 && others.low >= 0 {
                self.bound(factor, Interval::at_least(least).divided(others.high.max(1)));
            }
        }
    }

    fn power(&mut self, base: View, exponent: View, result: View) {
        let (bases, exponents, size) =
            (self.of(base), self.of(exponent), self.of(result).magnitude());
        let highest = exponents.high.clamp(0, i128::BITS.into()) as u32;
        self.bound(result, Interval::within(bases.magnitude().max(1).saturating_pow(highest)));
        if bases.low >= 0 {
            self.bound(result, Interval::at_least(0));
        }
        if exponents.low >= 1 {
            self.bound(base, Interval::within(size));
        }
        if (bases.low >= 2 || bases.high <= -2) && size <= i64::MAX.into() {
            self.bound(exponent, Interval::at_most(size.max(1).ilog2().into()));
        }
    }

    /// The result is one of the items at the index's values.
    fn choice(&mut self, index: View, result: View, item: impl Fn(&Self, usize) -> Interval) {
        let positions =
            self.domains[index.variable.index()].values().map(|value| index.apply(value));
        if let Some(hull) =
            positions.map(|position| item(self, position as usize)).reduce(Interval::hull)
        {
            self.bound(result, hull);
        }
    }

    fn of(&self, view: View) -> Interval {
        Interval::of(view, self.domains)
    }

    fn is_wide(&self, view: View) -> bool {
        let (low, high) = self.domains[view.variable.index()].bounds();
        low < -WIDE || high > WIDE
    }

    fn excludes_zero(&self, view: View) -> bool {
        !self.domains[view.variable.index()].contains(view.invert(0))
    }

    fn bound(&mut self, view: View, values: Interval) {
        let known = self.of(view);
        if values.low > known.low || values.high < known.high {
            self.facts.push(Fact::Within(view, values.to_set()));
        }
    }
}
