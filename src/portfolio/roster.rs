//! The workers of one thread, and how they divide its time.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use ordered_float::OrderedFloat;

use super::exchange::{Address, Exchange};
use super::lineup::Lineup;
use super::share::{self, Share};
use crate::workers::table::{SPECIALISED, TREE};
use crate::workers::{Inbox, Outbox, Outlook, Settings, Status, Worker};

/// Makes a worker when it first gets a turn.
pub type Hire<'a> = dyn Fn(&'static Settings) -> Result<Box<dyn Worker + 'a>> + 'a;

struct Seat<'a> {
    settings: &'static Settings,
    share: Share,
    address: Address,
    worker: Option<Box<dyn Worker + 'a>>,
    /// Its time so far over its share. The least goes next.
    charge: f64,
    idle: bool,
}

/// A turn that is over, and not yet posted.
pub struct Turn {
    pub outbox: Outbox,
    pub lasted: Duration,
    /// What it took to make the worker, on its first turn.
    pub hiring: Option<Duration>,
}

pub struct Roster<'a> {
    pub device: Arc<str>,
    hire: &'a Hire<'a>,
    seats: Vec<Seat<'a>>,
    /// The seat whose turn it is or last was, and the outlook when that began.
    current: usize,
    outlook: Outlook,
    /// The charge of the latest turn's seat. One that was idle starts from there.
    level: f64,
    /// Those that are yet to be registered.
    newcomers: Lineup,
}

impl Seat<'_> {
    fn is_ready(&self, exchange: &Exchange) -> bool {
        !self.idle || exchange.would_wake(&self.address)
    }

    fn leave(&mut self, exchange: &mut Exchange) {
        // A GPU's subproblems take a while to list, and after the verdict nobody wants them.
        if exchange.verdict.is_none() {
            let subproblems = self.worker.as_mut().map_or_else(Vec::new, |worker| worker.leave());
            exchange.deregister(&self.address, subproblems);
        }
    }
}

impl<'a> Roster<'a> {
    pub fn new(device: Arc<str>, lineup: Lineup, hire: &'a Hire<'a>) -> Self {
        let outlook = Outlook::default();
        Self { device, hire, seats: Vec::new(), current: 0, outlook, level: 0.0, newcomers: lineup }
    }

    /// Whether it runs the model's own kernel, which races all the other workers.
    pub fn races(&self) -> bool {
        let seated = self.seats.iter().map(|seat| seat.settings);
        seated.chain(self.newcomers.iter().map(|each| each.0)).any(|each| each == SPECIALISED)
    }

    pub fn is_ready(&self, exchange: &Exchange) -> bool {
        !self.newcomers.is_empty() || self.seats.iter().any(|seat| seat.is_ready(exchange))
    }

    pub fn is_awaited(&self, exchange: &Exchange) -> bool {
        self.seats.iter().any(|seat| exchange.awaits(&seat.address))
    }

    /// Picks the next worker and fetches its inbox. `None` if all are idle. If it `may_hurry`, one
    /// that a census waits for goes first.
    pub fn begin_turn(
        &mut self,
        exchange: &mut Exchange,
        budget: u64,
        time: Duration,
        may_hurry: bool,
    ) -> Option<Inbox> {
        self.seats.extend(self.newcomers.drain(..).map(|(settings, share)| Seat {
            settings,
            share: Share::new(settings, share),
            address: exchange.register(self.device.clone(), settings),
            worker: None,
            charge: self.level + share::handicap(settings),
            idle: false,
        }));
        let useless = self.seats.extract_if(.., |seat| !exchange.has_use_for(seat.settings));
        Vec::from_iter(useless).iter_mut().for_each(|seat| seat.leave(exchange));
        let ready = self.seats.iter_mut().enumerate().filter(|(_, seat)| seat.is_ready(exchange));
        let is_urgent = |seat: &Seat| may_hurry && exchange.awaits(&seat.address);
        let (index, seat) =
            ready.min_by_key(|(_, seat)| (!is_urgent(seat), OrderedFloat(seat.charge)))?;
        seat.charge = seat.charge.max(self.level);
        self.level = if is_urgent(seat) { self.level } else { seat.charge };
        let inbox = exchange.inbox(&mut seat.address, budget, time);
        (self.current, self.outlook) = (index, inbox.outlook);
        Some(inbox)
    }

    /// The only step that takes time, and it needs nothing that is shared.
    pub fn work(&mut self, inbox: Inbox) -> Result<Turn> {
        let (seat, began) = (&mut self.seats[self.current], Instant::now());
        let (worker, hiring) = match &mut seat.worker {
            Some(worker) => (worker, None),
            vacant => (vacant.insert((self.hire)(seat.settings)?), Some(began.elapsed())),
        };
        let outbox = worker.turn(inbox)?;
        Ok(Turn { outbox, lasted: began.elapsed() - hiring.unwrap_or_default(), hiring })
    }

    /// Posts a turn, which `cost` so much on the scheduler's clock.
    pub fn end_turn(
        &mut self,
        exchange: &mut Exchange,
        turn: Turn,
        cost: Duration,
        time: Duration,
    ) {
        let (seat, status) = (&mut self.seats[self.current], turn.outbox.status);
        let limit = turn.outbox.limit;
        if !turn.outbox.finds.is_empty() {
            seat.share.note_find();
        }
        let gain = exchange.post(&seat.address, turn.outbox, turn.lasted, time);
        seat.share.note_turn(
            &gain,
            limit.is_some_and(|limit| exchange.bounds.is_met_by(limit)),
            cost,
            time,
        );
        seat.idle = status == Status::Idle;
        match status {
            Status::Idle => {}
            Status::Working => {
                seat.charge += cost.as_secs_f64() / seat.share.current(self.outlook, time);
            }
            Status::Retired => {
                seat.leave(exchange);
                self.seats.remove(self.current);
                // The thread is not lost: the shared tree can always use it.
                if self
                    .seats
                    .iter()
                    .all(|seat| seat.settings.probation().is_some() || !seat.settings.proves())
                {
                    self.newcomers.push((TREE, 1.0));
                }
            }
        }
    }

    /// What its workers had not finished goes to the others.
    pub fn leave(&mut self, exchange: &mut Exchange) {
        self.seats.iter_mut().for_each(|seat| seat.leave(exchange));
    }
}
