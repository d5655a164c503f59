//! Where the threads of one process meet: the exchange under a lock, and waiting on it.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::exchange::{Exchange, Verdict};

#[derive(Debug)]
pub struct Hub {
    pub started: Instant,
    exchange: Mutex<Exchange>,
    changed: Condvar,
}

/// What waiting threads look at.
fn signature(exchange: &Exchange) -> impl PartialEq + use<> {
    (
        (exchange.verdict.is_some(), exchange.is_stopping),
        exchange.makes_way(),
        (exchange.census.id(), exchange.census.is_complete(), exchange.census.has_all_nogoods()),
        exchange.output.queue.len(),
        exchange.solutions.version,
        exchange.bounds.objective,
        exchange.work_pool.pooled_so_far,
    )
}

impl Hub {
    pub fn new(exchange: Exchange) -> Self {
        Self { started: Instant::now(), exchange: Mutex::new(exchange), changed: Condvar::new() }
    }

    /// A thread that panics ends the search, so what it left behind is only read to report that.
    pub fn lock(&self) -> MutexGuard<'_, Exchange> {
        self.exchange.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Applies a change, and wakes those who may care.
    pub fn update<T>(&self, change: impl FnOnce(&mut Exchange) -> T) -> T {
        let mut exchange = self.lock();
        let before = signature(&exchange);
        let result = change(&mut exchange);
        if signature(&exchange) != before {
            self.changed.notify_all();
        }
        result
    }

    /// Waits while a condition holds and there is no verdict, up to a time limit.
    pub fn wait_while(
        &self,
        limit: Duration,
        condition: impl Fn(&Exchange) -> bool,
    ) -> MutexGuard<'_, Exchange> {
        let waited = self.changed.wait_timeout_while(self.lock(), limit, |exchange| {
            exchange.verdict.is_none() && condition(exchange)
        });
        waited.unwrap_or_else(PoisonError::into_inner).0
    }

    pub fn end(&self, verdict: Verdict) {
        self.update(|exchange| exchange.end(verdict));
    }
}
