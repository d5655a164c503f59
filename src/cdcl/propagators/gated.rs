//! Holds a costly propagator back until some literals are all true, such as a solver's assumptions.

use crate::cdcl::literal::Literal;
use crate::cdcl::propagator::{Context, Event, Failure, Past, Propagator};

pub struct Gated<Inner> {
    /// The last is looked at first.
    pub gate: Vec<Literal>,
    /// It must be woken by [`Event::Fixpoint`], as it misses any other while the gate is shut.
    pub inner: Inner,
}

impl<Inner: Propagator> Propagator for Gated<Inner> {
    fn events(&self) -> Vec<Event> {
        self.inner.events()
    }

    fn propagate(&mut self, context: &mut Context) -> Result<(), Failure> {
        let held = self.gate.iter().rev().take_while(|&&literal| context.is_true(literal)).count();
        context.work += held as u64;
        if held == self.gate.len() { self.inner.propagate(context) } else { Ok(()) }
    }

    fn explain(&mut self, past: &Past, tag: u32, needed: Literal, reason: &mut Vec<Literal>) {
        self.inner.explain(past, tag, needed, reason);
    }

    fn backtrack(&mut self, level: usize) {
        self.inner.backtrack(level);
    }
}
