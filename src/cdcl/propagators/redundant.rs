//! Runs a filter for as long as it earns its keep.
//!
//! The kernels enforce a filter's constraint anyway, so any run may be skipped. Each run is paid for
//! from a credit, which grows slowly with the kernels' work, and by one run whenever conflict
//! analysis asks for one of the filter's reasons.

use super::deduction::{Deduction, Reasons};
use crate::cdcl::literal::Literal;
use crate::cdcl::propagator::{Context, Event, Failure, Past, Propagator};

/// Filters that are of no use cost, all together, the kernels' work divided by this.
const IDLE_ODDS: i64 = 16;
/// Runs are free down to this level, as a bound on the objective is tried there.
const LAST_FREE_LEVEL: usize = 1;
/// The most credit that a filter can save up, in the kernels' units. It begins with this much.
const MOST_CREDIT: i64 = 200_000;

/// Stronger reasoning on a constraint that the kernels have too.
pub trait Filter {
    fn events(&self) -> Vec<Event>;

    fn filter(&mut self, deduction: &mut Deduction) -> Result<(), Failure>;
}

pub struct Redundant {
    filter: Box<dyn Filter>,
    reasons: Reasons,
    credit: i64,
    last_cost: i64,
    /// It gains a unit of credit for this much of the kernels' work.
    odds: i64,
    /// The kernels' work, as far as it has been credited.
    credited: i64,
}

impl Redundant {
    /// One of a solver's `count` filters.
    pub fn new(filter: Box<dyn Filter>, count: usize) -> Self {
        Self {
            filter,
            reasons: Reasons::default(),
            credit: MOST_CREDIT,
            last_cost: 0,
            odds: IDLE_ODDS * count as i64,
            credited: 0,
        }
    }

    fn earn(&mut self, credit: i64) {
        self.credit = (self.credit + credit).min(MOST_CREDIT);
    }
}

impl Propagator for Redundant {
    fn events(&self) -> Vec<Event> {
        self.filter.events()
    }

    fn propagate(&mut self, context: &mut Context) -> Result<(), Failure> {
        if self.credit <= 0 {
            let allowance = (context.stepper.registers().work - self.credited) / self.odds;
            self.credited += allowance * self.odds;
            self.earn(allowance);
        }
        let is_charged = context.level() > LAST_FREE_LEVEL;
        if is_charged && self.credit <= 0 {
            return Ok(());
        }
        let outcome = self.filter.filter(&mut Deduction::new(context, &mut self.reasons));
        self.last_cost = context.work as i64;
        if is_charged {
            self.credit -= self.last_cost;
        }
        outcome
    }

    fn explain(&mut self, _: &Past, tag: u32, needed: Literal, reason: &mut Vec<Literal>) {
        self.earn(self.last_cost);
        self.reasons.recall(tag, needed, reason);
    }

    fn backtrack(&mut self, level: usize) {
        self.reasons.return_to(level);
    }
}
