//! The small-model property of difference constraints.
//!
//! Call a variable *far* if it can leave `±gap`. Sort a solution's values beyond that range, and
//! shrink each step between neighbours to at most `gap`. A difference below `gap` is kept, and any
//! other stays at least that large, so a constraint that only compares differences cannot tell.
//! The new solution lies within `gap` times one more than the number of variables.

use crate::int_set::IntSet;
use crate::model::{Constraint, Interval, Term, View};

pub struct Gaps<'a> {
    pub domains: &'a [IntSet],
    /// At least 1, so that no Boolean is far.
    pub gap: i64,
}

impl Gaps<'_> {
    pub fn is_far(&self, view: View) -> bool {
        Interval::of(View::of(view.variable), self.domains).magnitude() > self.gap.into()
    }

    /// Whether a value that moves towards `±gap` from outside stays in the view's domain.
    pub fn spare_domain(&self, view: View) -> bool {
        let ranges = self.domains[view.variable.index()].ranges();
        ranges.iter().all(|&(low, high)| low <= self.gap && high >= -self.gap)
    }

    /// Whether shrinking keeps a constraint in normal form true.
    pub fn spare_constraint(&self, constraint: &Constraint) -> bool {
        let compares = |left: View, right: View| {
            self.is_difference(&[Term::new(1, left), Term::new(1, -right)], 0)
        };
        match *constraint {
            Constraint::Linear(ref linear) => self.is_difference(&linear.terms, linear.constant),
            Constraint::Equal { left, right, .. } if compares(left, right) => true,
            Constraint::Maximum { ref items, result }
                if items.iter().all(|&item| compares(item, result)) =>
            {
                true
            }
            _ => self.is_near(constraint),
        }
    }

    fn is_near(&self, constraint: &Constraint) -> bool {
        let mut is_near = true;
        constraint.for_each_view(|view| is_near &= !self.is_far(view));
        is_near
    }

    /// Whether the far terms are none, or one variable or a difference beside a small rest.
    fn is_difference(&self, terms: &[Term], constant: i64) -> bool {
        let (far, near): (Vec<Term>, Vec<Term>) =
            terms.iter().partition(|term| self.is_far(term.view));
        let offsets =
            far.iter().map(|term| Term { view: View::constant(term.view.offset), ..*term });
        let rest = near.into_iter().chain(offsets).map(|term| term.interval(self.domains));
        let rest = rest.fold(-Interval::point(constant), |sum, term| sum + term);
        let is_small = rest.magnitude() < self.gap.into();
        match far[..] {
            [] => true,
            [_] => is_small,
            [first, second] => {
                is_small
                    && first.coefficient == second.coefficient
                    && first.view.negated != second.view.negated
            }
            _ => false,
        }
    }
}
