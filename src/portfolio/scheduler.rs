//! When a thread may visit the exchange, and what time it is then.
//!
//! Free-running threads visit whenever a turn ends, and go by the wall clock. Threads in rounds
//! visit one after another in a fixed order, and their clock counts work. Every inbox is then the
//! same on every run, however long a turn takes, and a run that is stopped has only done less.

use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::exchange::{Exchange, Verdict};
use super::hub::Hub;
use super::roster::{Roster, Turn};
use crate::memory;

/// The work of a turn on the host, and about how long that takes.
pub const TURN_WORK: u64 = 300_000;
const TURN_TIME: Duration = Duration::from_millis(3);
/// An idle thread is woken when work appears; this only bounds the wait.
const IDLE_WAIT: Duration = Duration::from_millis(20);
/// While a model's own kernel leads, the general workers rest this many times as long as they work.
/// They never quite stop, in case their stronger reasoning has all but finished.
const REST_FACTOR: u32 = 50;

pub enum Scheduler {
    Free,
    /// A baton goes round the threads. Should one of them end, the others find the ring broken.
    Rounds {
        baton: Receiver<()>,
        next: Sender<()>,
        round: u32,
    },
}

impl Scheduler {
    /// One for each of so many threads.
    pub fn ring(threads: usize) -> Vec<Self> {
        let (mut senders, receivers): (Vec<_>, Vec<_>) =
            (0..threads).map(|_| mpsc::channel()).unzip();
        senders[0].send(()).expect("the receiver is at hand");
        senders.rotate_left(1);
        let link = |(baton, next)| Self::Rounds { baton, next, round: 0 };
        receivers.into_iter().zip(senders).map(link).collect()
    }

    /// Gives the roster's workers turns, until there is a verdict or one of them fails.
    pub fn run(mut self, hub: &Hub, mut roster: Roster) -> Result<()> {
        let outcome = self.take_turns(hub, &mut roster);
        hub.update(|exchange| {
            // Turns go unposted when the ring breaks, so no verdict after that would be safe.
            if matches!(self, Self::Rounds { .. }) {
                let cause = outcome.as_ref().err();
                let reason = cause
                    .map_or("a thread could not start".to_owned(), |error| format!("{error:#}"));
                exchange.end(Verdict::Failed(reason));
            }
            roster.leave(exchange);
        });
        outcome
    }

    fn take_turns(&mut self, hub: &Hub, roster: &mut Roster) -> Result<()> {
        let (mut turn, mut last_visit): (Option<Turn>, _) = (None, Instant::now());
        while self.await_baton() {
            let lasted = turn.as_ref().map_or(Duration::ZERO, |turn| turn.lasted);
            if let Some(turn) = turn.take() {
                let since = std::mem::replace(&mut last_visit, Instant::now()).elapsed();
                let (present, cost) = (since - turn.hiring.unwrap_or_default(), self.cost(&turn));
                hub.update(|exchange| {
                    *exchange.statistics.presence.entry(roster.device.clone()).or_default() +=
                        present;
                    roster.end_turn(exchange, turn, cost, self.time(hub));
                });
            }
            self.rest(hub, roster, lasted);
            // The leftmost solution, where that must head a list, is the general engine's to find.
            let is_held_up = |exchange: &Exchange| {
                (exchange.output.is_backlogged() && !self.is_awaited(exchange, roster))
                    || (roster.races() && exchange.work_pool.ordered)
            };
            let mut exchange = hub.wait_while(Duration::MAX, is_held_up);
            if exchange.verdict.is_some() || (roster.races() && exchange.race.has_withdrawn) {
                break;
            }
            let may_hurry = matches!(self, Self::Free);
            let inbox = roster.begin_turn(&mut exchange, TURN_WORK, self.time(hub), may_hurry);
            drop(exchange);
            self.pass_baton();
            turn = inbox.map(|inbox| memory::expendable(|| roster.work(inbox))).transpose()?;
        }
        Ok(())
    }

    /// Whether a census needs this thread to go on.
    fn is_awaited(&self, exchange: &Exchange, roster: &Roster) -> bool {
        match self {
            Self::Free => roster.is_awaited(exchange),
            Self::Rounds { .. } => !exchange.census.is_complete(),
        }
    }

    /// Returns false if it will never come.
    fn await_baton(&self) -> bool {
        match self {
            Self::Free => true,
            Self::Rounds { baton, .. } => baton.recv().is_ok(),
        }
    }

    fn pass_baton(&mut self) {
        if let Self::Rounds { next, round, .. } = self {
            *round += 1;
            // If the next thread is gone, this one finds out when it waits.
            _ = next.send(());
        }
    }

    /// A free-running thread makes way for a kernel that leads, and sleeps while it has no work.
    fn rest(&self, hub: &Hub, roster: &Roster, last_turn: Duration) {
        if matches!(self, Self::Free) && !roster.races() {
            drop(hub.wait_while(REST_FACTOR * last_turn, Exchange::makes_way));
            drop(hub.wait_while(IDLE_WAIT, |exchange| !roster.is_ready(exchange)));
        }
    }

    fn time(&self, hub: &Hub) -> Duration {
        match self {
            Self::Free => hub.started.elapsed(),
            Self::Rounds { round, .. } => TURN_TIME * *round,
        }
    }

    fn cost(&self, turn: &Turn) -> Duration {
        match self {
            Self::Free => turn.lasted + turn.hiring.unwrap_or_default(),
            Self::Rounds { .. } => {
                TURN_TIME.mul_f64((1 + turn.outbox.counts.work) as f64 / TURN_WORK as f64)
            }
        }
    }
}
