//! Clauses, equalities and membership.

use super::{Overflow, Rest, Rewriter};
use crate::int_set::IntSet;
use crate::model::{Constraint, Interval, Linear, Relation, Term, View};

/// Whether two views are equal.
pub enum Comparison {
    /// Exactly when this Boolean, perhaps a constant, is true.
    Literal(View),
    /// Exactly when these are: a plain variable, and a constant or a view of a later variable.
    Open(View, View),
}

pub fn compare(left: View, right: View, domains: &[IntSet]) -> Comparison {
    let in_order = right.as_constant().is_some()
        || (left.as_constant().is_none() && left.variable < right.variable);
    let (left, right) = if in_order { (left, right) } else { (right, left) };
    let (left, mut right) = (View::of(left.variable), left.solve_for(right));
    if left == right {
        return Comparison::Literal(View::TRUE);
    }
    if left.variable == right.variable {
        if !right.negated || right.offset % 2 != 0 {
            return Comparison::Literal(View::FALSE);
        }
        right = View::constant(right.offset / 2);
    }
    let domain = &domains[left.variable.index()];
    match right.as_constant() {
        Some(value) if !domain.contains(value) => Comparison::Literal(View::FALSE),
        Some(value) if domain.bounds() == (0, 1) => {
            Comparison::Literal(if value == 1 { left } else { !left })
        }
        None if !(Interval::of(left, domains) - Interval::of(right, domains)).contains(0) => {
            Comparison::Literal(View::FALSE)
        }
        _ => Comparison::Open(left, right),
    }
}

impl Rewriter<'_> {
    pub(super) fn clause(&mut self, mut literals: Vec<View>) -> Rest {
        literals.retain(|&literal| literal != View::FALSE);
        literals.sort_unstable();
        literals.dedup();
        let has_opposites = literals.windows(2).any(|pair| pair[0].variable == pair[1].variable);
        match literals[..] {
            _ if has_opposites => None,
            [View::TRUE, ..] => None,
            [] => self.require(View::FALSE),
            [literal] => self.require(literal),
            _ => Some(Constraint::Clause(literals)),
        }
    }

    pub(super) fn equal(&mut self, when: View, unless: View, left: View, right: View) -> Rest {
        let (left, right) = match compare(left, right, self.context.domains) {
            Comparison::Open(left, right) => (left, right),
            Comparison::Literal(holds) if when == !unless => return self.same(when, holds),
            Comparison::Literal(holds) if unless == View::FALSE || holds == View::FALSE => {
                return self.clause(vec![!when, holds]);
            }
            Comparison::Literal(holds) if when == View::FALSE || holds == View::TRUE => {
                return self.clause(vec![!unless, !holds]);
            }
            Comparison::Literal(holds) => (View::of(holds.variable), holds.solve_for(View::TRUE)),
        };
        match (when, unless) {
            (View::FALSE, View::FALSE) => None,
            (View::TRUE, _) => {
                self.require(!unless);
                self.same(left, right)
            }
            (_, View::TRUE) => {
                self.require(!when);
                self.differ(left, right)
            }
            _ => Some(Constraint::Equal { when, unless, left, right }),
        }
    }

    fn differ(&mut self, left: View, right: View) -> Rest {
        let boolean = Interval::new(0, 1);
        if let Some(value) = right.as_constant() {
            self.within(left, IntSet::range(value, value).complement())
        } else if self.context.interval(left) == boolean && self.context.interval(right) == boolean
        {
            self.same(left, !right)
        } else {
            Some(Constraint::Equal { when: View::FALSE, unless: View::TRUE, left, right })
        }
    }

    pub(super) fn member(
        &mut self,
        guard: View,
        item: View,
        set: &IntSet,
    ) -> Result<Rest, Overflow> {
        match guard {
            View::FALSE => return Ok(None),
            View::TRUE => return Ok(self.within(item, set.clone())),
            _ => {}
        }
        let domain = self.context.domain(item);
        let (inside, outside) = (domain.intersection(set), domain.intersection(&set.complement()));
        let (coefficient, relation, constant) = match (inside.bounds(), outside.bounds()) {
            _ if outside.is_empty() => return Ok(None),
            _ if inside.is_empty() => return Ok(self.require(!guard)),
            ((low, high), _) if low == high => (1, Relation::Equal, low),
            (_, (low, high)) if low == high => (1, Relation::NotEqual, low),
            ((_, high), (above, _)) if high < above => (1, Relation::AtMost, high),
            ((low, _), (_, below)) if below < low => (-1, Relation::AtMost, -low),
            _ => {
                let set = set.intersection(&self.context.interval(item).to_set());
                return Ok(Some(Constraint::Member { guard, item, set }));
            }
        };
        self.linear(Linear { guard, terms: vec![Term::new(coefficient, item)], relation, constant })
    }
}
