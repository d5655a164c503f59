//! The kernel that is made for one model, as a worker on the shared tree.
//!
//! Its searches stay on the device, where they would be lost with it. So what it counts or lists
//! is only reported when it *settles*, by copying them to the host, and it does that seldom.

use std::time::Instant;

use anyhow::Result;

use super::messages::{
    Account, CensusId, Demand, Find, Inbox, Lap, Outbox, Solution, Status, Stock, Worker,
};
use crate::kernel::layout::Goal;
use crate::kernel::specialised::Kernel;
use crate::kernel::teams::{Rank, Subproblem};

/// It searches this many times as long as it takes to settle: usually, while solutions of a list
/// wait, and while a device of like speed waits for work.
const USUAL_STINT: u32 = 100;
const LISTING_STINT: u32 = 20;
const SHARING_STINT: u32 = 4;
/// A list is also reported once it has grown by this factor, or by this many solutions.
const LIST_GROWTH: usize = 8;
const MOST_UNREPORTED: usize = 1 << 13;
/// The share of its work that it gives at a time. It doubles while the others come back for more,
/// as they do if their stronger reasoning makes short work of it.
const LEAST_GIFT: f64 = 1.0 / 4096.0;
const LARGEST_GIFT: f64 = 0.5;
const GIFT_WORTH_SETTLING: f64 = 0.125;

pub struct Specialised<'a> {
    kernel: Kernel<'a>,
    /// Since it last settled: the solutions found, and those of them that are to be listed.
    found: u64,
    unreported: Vec<Vec<i64>>,
    reported: usize,
    settled_at: Instant,
    /// A census that it had to settle for, and the subproblems that came with it.
    census: Option<CensusId>,
    arrivals: Vec<Subproblem>,
    gift: f64,
}

fn find(values: Vec<i64>) -> Find {
    let solution = Solution { values, objective: 0, completion: None };
    Find { solution, rank: Rank::new(), finder: "Specialised".into() }
}

impl<'a> Specialised<'a> {
    pub fn new(kernel: Kernel<'a>) -> Self {
        Self {
            kernel,
            found: 0,
            unreported: Vec::new(),
            reported: 0,
            settled_at: Instant::now(),
            census: None,
            arrivals: Vec::new(),
            gift: LEAST_GIFT,
        }
    }

    fn account(&self) -> Account {
        let (kernel, arrivals) = (&self.kernel, self.arrivals.iter());
        Account {
            leftmost: (!kernel.is_empty() || !self.arrivals.is_empty()).then(Rank::new),
            share_left: kernel.share_left() + arrivals.map(Subproblem::share_left).sum::<f64>(),
            wanted: kernel.room(),
            hungry: kernel.is_starving(),
            speed: kernel.speed,
            solitary: false,
            unsettled: self.found,
        }
    }

    fn launch(&mut self) -> Result<Outbox> {
        let mut harvest = self.kernel.launch()?;
        self.found += harvest.found;
        if self.kernel.goal == Goal::List {
            self.unreported.append(&mut harvest.solutions);
        }
        let lap = Lap { found: harvest.found, lasted: harvest.lasted, share: harvest.share_done };
        let finds = harvest.solutions.into_iter().map(find).collect();
        Ok(Outbox { counts: harvest.counts, finds, lap: Some(lap), ..Outbox::default() })
    }

    fn settle(&mut self, outbox: &mut Outbox) -> Result<()> {
        self.kernel.settle()?;
        self.reported += self.unreported.len();
        outbox.counted = std::mem::take(&mut self.found);
        outbox.finds.extend(self.unreported.drain(..).map(find));
        self.settled_at = Instant::now();
        Ok(())
    }

    fn is_time_to_settle(&self, gift: f64) -> bool {
        let stint = match () {
            _ if self.unreported.len() > MOST_UNREPORTED.min(LIST_GROWTH * self.reported) => 0,
            _ if gift >= GIFT_WORTH_SETTLING && !self.kernel.can_give() => SHARING_STINT,
            _ if !self.unreported.is_empty() => LISTING_STINT,
            _ => USUAL_STINT,
        };
        // With no search under way, settling costs nothing, and a gift may take all that is left.
        self.kernel.begun() == 0 || self.settled_at.elapsed() >= stint * self.kernel.settling_time
    }

    /// The share of its work that the others should have.
    fn due(&self, demand: &Demand) -> f64 {
        let fair = demand.their_speed / (demand.their_speed + self.kernel.speed);
        let is_asked = demand.hungry > 0 && !self.kernel.is_starving();
        if is_asked { fair.clamp(self.gift, LARGEST_GIFT) } else { 0.0 }
    }
}

impl Worker for Specialised<'_> {
    fn turn(&mut self, inbox: Inbox) -> Result<Outbox> {
        if inbox.census.is_some() {
            self.kernel.take(std::mem::take(&mut self.arrivals));
            self.census = inbox.census;
        }
        self.arrivals.extend(inbox.subproblems);
        let mut outbox = Outbox::default();
        if self.census.is_some() && !self.kernel.is_settled() {
            self.settle(&mut outbox)?;
            return Ok(Outbox { account: self.account(), ..outbox });
        }
        let stock = self.census.take().map(|census| Stock {
            subproblems: self.kernel.settled_subproblems(),
            ..Stock::for_census(census)
        });
        self.kernel.take(std::mem::take(&mut self.arrivals));
        if self.kernel.is_empty() {
            self.settled_at = Instant::now();
            return Ok(Outbox { status: Status::Idle, stock, account: self.account(), ..outbox });
        }
        outbox = self.launch()?;
        let due = self.due(&inbox.demand);
        if self.is_time_to_settle(due) {
            self.settle(&mut outbox)?;
        }
        // Nothing may fail from here on, or what was settled would go unreported.
        if due == 0.0 {
            self.gift = (self.gift / 2.0).max(LEAST_GIFT);
        } else if self.kernel.can_give() {
            outbox.subproblems = self.kernel.give(due);
            self.gift = (self.gift * 2.0).min(LARGEST_GIFT);
        }
        Ok(Outbox { stock, account: self.account(), ..outbox })
    }

    fn leave(&mut self) -> Vec<Subproblem> {
        [self.kernel.settled_subproblems(), std::mem::take(&mut self.arrivals)].concat()
    }
}
