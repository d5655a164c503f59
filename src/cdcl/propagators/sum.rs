//! A linear inequality that is found while the solver runs.
//!
//! Method       The slack is the limit minus the least possible sum. No term may exceed its least
//!              value by more.
//! Consistency  Bounds.
//! Cost         O(n).
//! Reason       The other terms' lower bounds, eased by as much as the slack allows.

use crate::cdcl::literal::Literal;
use crate::cdcl::propagator::{Context, Event, Failure, Past, Propagator};
use crate::cdcl::trail::Trail;

/// A positive coefficient times the variable, or negated variable, whose lower bound is in `slot`.
#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub coefficient: i64,
    pub slot: usize,
}

/// The terms add up to at most `limit`. No variable repeats, and every sum fits 127 bits.
#[derive(Clone, Debug)]
pub struct Sum {
    pub terms: Vec<Term>,
    pub limit: i128,
}

impl Term {
    pub fn times(self, value: i64) -> i128 {
        i128::from(self.coefficient) * i128::from(value)
    }
}

impl Sum {
    pub fn slack(&self, least: impl Fn(usize) -> i64) -> i128 {
        self.limit - self.terms.iter().map(|term| term.times(least(term.slot))).sum::<i128>()
    }

    /// The bounds that it narrows, or else [`Literal::FALSE`] if it cannot hold.
    pub fn consequences(&self, trail: &Trail) -> impl Iterator<Item = Literal> {
        let slack = self.slack(|slot| trail.least(slot));
        let narrowed = self.terms.iter().filter(move |_| slack >= 0).filter_map(move |term| {
            let least = trail.least(term.slot);
            (term.times(trail.greatest(term.slot) - least) > slack).then(|| {
                Literal::at_most(term.slot, least + (slack / i128::from(term.coefficient)) as i64)
            })
        });
        narrowed.chain((slack < 0).then_some(Literal::FALSE))
    }
}

impl Propagator for Sum {
    fn events(&self) -> Vec<Event> {
        self.terms.iter().map(|term| Event::Bound(term.slot)).collect()
    }

    fn propagate(&mut self, context: &mut Context) -> Result<(), Failure> {
        context.work += self.terms.len() as u64;
        let consequences: Vec<_> = self.consequences(context).collect();
        consequences.into_iter().try_for_each(|literal| context.impose(literal, 0))
    }

    fn explain(&mut self, past: &Past, _: u32, needed: Literal, reason: &mut Vec<Literal>) {
        // Were the needed bound broken, the sum would exceed its limit.
        let broken = !needed;
        let is_pruned = |slot: usize| needed != Literal::FALSE && slot == broken.slot();
        let least = |slot| if is_pruned(slot) { broken.value } else { past.least(slot) };
        let mut spare = -self.slack(least) - 1;
        for term in self.terms.iter().filter(|term| !is_pruned(term.slot)) {
            let essential = past.changes(term.slot).find(|change| {
                let gain = term.times(change.after - change.before);
                let is_essential = gain > spare;
                spare -= if is_essential { 0 } else { gain };
                is_essential
            });
            reason.extend(essential.map(|change| Literal::at_least(term.slot, change.after)));
        }
    }
}
