//! Sums.

use num_integer::Integer;

use super::{Overflow, Rest, Rewriter};
use crate::int_set::IntSet;
use crate::model::{Constraint, Interval, Linear, Relation, Term, VALUE_LIMIT, View};

impl Rewriter<'_> {
    pub(super) fn linear(&mut self, linear: Linear) -> Result<Rest, Overflow> {
        let Linear { guard, mut terms, relation, constant } = linear;
        if guard == View::FALSE {
            return Ok(None);
        }
        let mut constant = gather(&mut terms, constant).ok_or(Overflow)?;
        let factor = terms
            .iter()
            .fold(0, |factor, term| if factor == 1 { 1 } else { term.coefficient.gcd(&factor) });
        if factor > 1 {
            if relation != Relation::AtMost && constant % i128::from(factor) != 0 {
                return Ok(self.decided(guard, relation == Relation::NotEqual));
            }
            terms.iter_mut().for_each(|term| term.coefficient /= factor);
            constant = constant.div_euclid(factor.into());
        }

        let sum = terms
            .iter()
            .fold(Interval::point(0), |sum, term| sum + term.interval(self.context.domains));
        let excess = sum - Interval::new(constant, constant);
        let verdict = match relation {
            Relation::AtMost if excess.high <= 0 || excess.low > 0 => Some(excess.high <= 0),
            _ if !excess.contains(0) || terms.is_empty() => {
                Some(excess.contains(0) == (relation == Relation::Equal))
            }
            _ => None,
        };
        if let Some(holds) = verdict {
            return Ok(self.decided(guard, holds));
        }
        let constant = i64::try_from(constant).map_err(|_| Overflow)?;
        Ok(self.open_sum(Linear { guard, terms, relation, constant }, excess))
    }

    fn decided(&mut self, guard: View, holds: bool) -> Rest {
        if holds { None } else { self.require(!guard) }
    }

    /// Finds the simplest kind of constraint for a reduced sum that its bounds do not decide.
    /// `excess` encloses the sum less the constant.
    fn open_sum(&mut self, linear: Linear, excess: Interval) -> Rest {
        let Linear { guard, relation, constant, .. } = linear;
        let is_small = constant.unsigned_abs() <= VALUE_LIMIT as u64;
        let (left, right) = match (&linear.terms[..], relation) {
            (&[term], Relation::AtMost) if guard == View::TRUE => {
                return self.within(term.view, IntSet::range(i64::MIN, constant));
            }
            (&[term], Relation::Equal | Relation::NotEqual) if is_small => {
                (term.view, View::constant(constant))
            }
            (&[first, second], Relation::Equal | Relation::NotEqual)
                if is_small && first.coefficient == 1 && second.coefficient == 1 =>
            {
                (first.view, -second.view + constant)
            }
            _ => {
                return match self.as_clause(&linear, excess) {
                    Some(literals) => self.clause(literals),
                    None => Some(Constraint::Linear(linear)),
                };
            }
        };
        if relation == Relation::Equal {
            self.equal(guard, View::FALSE, left, right)
        } else {
            self.equal(View::FALSE, guard, left, right)
        }
    }

    /// A sum of Booleans is a clause if it only rules out that all terms are at one extreme.
    fn as_clause(&self, linear: &Linear, excess: Interval) -> Option<Vec<View>> {
        let terms = || linear.terms.iter();
        let rules_out_greatest = match linear.relation {
            Relation::AtMost if terms().all(|term| excess.high <= term.coefficient.into()) => true,
            Relation::NotEqual if excess.high == 0 || excess.low == 0 => excess.high == 0,
            _ => return None,
        };
        let is_boolean =
            |term: &Term| self.context.domains[term.view.variable.index()].bounds() == (0, 1);
        let escape = |term: &Term| {
            let boolean = View::of(term.view.variable);
            if term.view.negated == rules_out_greatest { boolean } else { !boolean }
        };
        terms().all(is_boolean).then(|| terms().map(escape).chain([!linear.guard]).collect())
    }
}

/// Leaves one term for each variable, with a positive coefficient and no offset. Returns the new
/// constant, or `None` on overflow.
fn gather(terms: &mut Vec<Term>, constant: i64) -> Option<i128> {
    let mut constant = i128::from(constant);
    terms.sort_unstable_by_key(|term| term.view.variable);
    let (mut kept, mut total) = (0, 0);
    for position in 0..terms.len() {
        let Term { coefficient, view } = terms[position];
        let coefficient = i128::from(coefficient);
        constant = constant.checked_sub(coefficient * i128::from(view.offset))?;
        total += if view.negated { -coefficient } else { coefficient };
        if terms.get(position + 1).is_some_and(|next| next.view.variable == view.variable) {
            continue;
        }
        if total != 0 && view.as_constant().is_none() {
            let view = View { negated: total < 0, ..View::of(view.variable) };
            terms[kept] = Term::new(total.abs().try_into().ok()?, view);
            kept += 1;
        }
        total = 0;
    }
    terms.truncate(kept);
    Some(constant)
}
