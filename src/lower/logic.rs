//! The constraints that can be reified: clauses, equalities, sums and membership.

use std::ops::Not;

use anyhow::{Context, Result};

use super::builder::{Builder, fits};
use crate::int_set::IntSet;
use crate::model::{Constraint, Linear, Relation, Term, View};

/// `when` implies that a condition holds, and `unless` that it does not. `!` negates the condition.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Guards {
    pub when: View,
    pub unless: View,
}

impl Guards {
    pub const ALWAYS: Self = Self::half(View::TRUE);

    pub const fn half(when: View) -> Self {
        Self { when, unless: View::FALSE }
    }

    pub fn full(when: View) -> Self {
        Self { when, unless: !when }
    }
}

impl Not for Guards {
    type Output = Self;

    fn not(self) -> Self {
        Self { when: self.unless, unless: self.when }
    }
}

impl Builder<'_> {
    /// A new Boolean that is true exactly when the condition that `post` posts holds.
    pub fn reify(&mut self, post: impl FnOnce(&mut Self, Guards)) -> View {
        let truth = self.model.add_boolean();
        post(self, Guards::full(truth));
        truth
    }

    pub fn any(&mut self, guards: Guards, mut literals: Vec<View>) {
        if guards.unless != View::FALSE {
            for &literal in &literals {
                self.post(Constraint::Clause(vec![!guards.unless, !literal]));
            }
        }
        if guards.when != View::FALSE {
            if guards.when != View::TRUE {
                literals.reserve_exact(1);
                literals.push(!guards.when);
            }
            self.post(Constraint::Clause(literals));
        }
    }

    pub fn all(&mut self, guards: Guards, literals: Vec<View>) {
        self.any(!guards, literals.into_iter().map(Not::not).collect());
    }

    /// An odd number of the literals are true.
    pub fn odd(&mut self, guards: Guards, literals: &[View]) {
        let (&last, others) = literals.split_last().unwrap_or((&View::FALSE, &[]));
        let parity = others.iter().copied().reduce(|parity, literal| {
            self.reify(|builder, odd| builder.equal(!odd, parity, literal))
        });
        self.equal(guards, parity.unwrap_or(View::FALSE), !last);
    }

    pub fn equal(&mut self, guards: Guards, left: View, right: View) {
        self.post(Constraint::Equal { when: guards.when, unless: guards.unless, left, right });
    }

    pub fn member(&mut self, guards: Guards, item: View, set: &IntSet) {
        if guards.when != View::FALSE {
            self.post(Constraint::Member { guard: guards.when, item, set: set.clone() });
        }
        if guards.unless != View::FALSE {
            self.post(Constraint::Member { guard: guards.unless, item, set: set.complement() });
        }
    }

    pub fn linear(&mut self, guard: View, terms: Vec<Term>, relation: Relation, constant: i64) {
        if guard != View::FALSE {
            self.post(Constraint::Linear(Linear { guard, terms, relation, constant }));
        }
    }

    pub fn sum_at_most(&mut self, guards: Guards, terms: Vec<Term>, constant: i64) -> Result<()> {
        if guards.unless != View::FALSE {
            let mut negated = terms.clone();
            for Term { coefficient, .. } in &mut negated {
                *coefficient = coefficient.checked_neg().context("a coefficient is too large")?;
            }
            // The complement is `-constant - 1`, and cannot overflow.
            self.linear(guards.unless, negated, Relation::AtMost, !constant);
        }
        self.linear(guards.when, terms, Relation::AtMost, constant);
        Ok(())
    }

    pub fn sum_equals(&mut self, guards: Guards, terms: Vec<Term>, constant: i64) {
        let unit = |term: &Term| match term.coefficient {
            1 if fits(term.view.offset) && fits(constant) => Some(term.view),
            -1 if fits(term.view.offset) && fits(constant) => Some(-term.view),
            _ => None,
        };
        if let [first, second] = &terms[..]
            && let (Some(first), Some(second)) = (unit(first), unit(second))
        {
            return self.equal(guards, first, -second + constant);
        }
        if guards.unless != View::FALSE {
            self.linear(guards.unless, terms.clone(), Relation::NotEqual, constant);
        }
        self.linear(guards.when, terms, Relation::Equal, constant);
    }
}
