//! A child's end of a link. It takes the solutions that the root would print, and passes them up.

use std::time::Duration;

use super::PAUSE;
use super::gossip::Gossip;
use super::letters::{Dispatch, Effort, Report};
use crate::place::Member;
use crate::portfolio::exchange::{Address, Exchange};
use crate::portfolio::stores::Statistics;
use crate::workers::table::REMOTE;
use crate::workers::{Account, CensusId, Nogood, Outbox, Stock};

/// A census waits no longer than this for workers that have only nogoods to add.
const LEARNERS_WAIT: Duration = Duration::from_millis(30);
const MOST_NOGOODS_IN_STOCK: usize = 4096;

pub struct Uplink {
    address: Address,
    gossip: Gossip,
    /// When the next report is due if nothing is urgent. `None` while it is the parent's turn.
    due: Option<Duration>,
    /// The parent's census, which the next report answers. Until then no subproblem comes or goes.
    census: Option<CensusId>,
    /// What all the reports so far add up to.
    counted: u64,
    effort: Effort,
}

impl Uplink {
    pub fn new(exchange: &mut Exchange, parent: Member) -> Self {
        let address = exchange.register(parent.label().into(), REMOTE);
        Self {
            address,
            gossip: Gossip::default(),
            due: None,
            census: None,
            counted: 0,
            effort: Effort::default(),
        }
    }

    pub fn read(&mut self, exchange: &mut Exchange, dispatch: Dispatch, time: Duration) {
        self.due = Some(time + if dispatch.census.is_some() { LEARNERS_WAIT } else { PAUSE });
        exchange.is_feasible |= dispatch.is_feasible;
        if let Some(best) = &dispatch.best {
            exchange.hear_of(best, time);
        }
        let account = Account {
            share_left: dispatch.share_elsewhere,
            hungry: dispatch.is_hungry,
            ..Account::default()
        };
        let outbox = Outbox { subproblems: dispatch.subproblems, account, ..dispatch.facts.into() };
        exchange.post(&self.address, outbox, Duration::ZERO, time);
        self.census = dispatch.census;
        if self.census.is_some() {
            exchange.begin_census();
            exchange.census.excuse(self.address.account);
        }
        if dispatch.ordered {
            dispatch.cutoff.into_iter().for_each(|rank| exchange.work_pool.lower_cutoff(rank));
        } else if self.census.is_none() {
            // A stock's finds keep their ranks, as the parent's snapshot may still need them.
            exchange.release_held();
        }
    }

    pub fn write(&mut self, exchange: &mut Exchange, time: Duration) -> Option<Report> {
        let (due, own) = (self.due?, self.address.account);
        let stock = match self.census {
            Some(census) => Some(self.take_stock(exchange, census, time >= due)?),
            None => None,
        };
        let subproblems = exchange.work_pool.export_up(own);
        let is_urgent = stock.is_some()
            || !subproblems.is_empty()
            || !exchange.output.is_empty()
            || exchange.work_pool.is_starving_without(own);
        if time < due && !is_urgent {
            return None;
        }
        (self.due, self.census) = (None, None);
        let effort = effort_in(&exchange.statistics);
        Some(Report {
            solutions: exchange.output.take_finds(),
            facts: self.gossip.facts(exchange, &mut self.address, time),
            counted: exchange.counted - std::mem::replace(&mut self.counted, exchange.counted),
            subproblems,
            account: exchange.work_pool.account_without(own),
            effort: effort.since(&std::mem::replace(&mut self.effort, effort)),
            stock,
        })
    }

    /// `None` while the census here still waits for an answer.
    fn take_stock(&self, exchange: &mut Exchange, census: CensusId, is_due: bool) -> Option<Stock> {
        let own = &mut exchange.census;
        let is_ready = own.is_complete() && (is_due || own.has_all_nogoods());
        let snapshot = is_ready.then(|| own.end()).flatten()?;
        let mut nogoods = Nogood::best_of(snapshot.nogoods);
        nogoods.truncate(MOST_NOGOODS_IN_STOCK);
        Some(Stock {
            subproblems: snapshot.subproblems,
            counted: snapshot.counted - self.counted,
            finds: snapshot.finds,
            nogoods,
            ..Stock::for_census(census)
        })
    }
}

fn effort_in(statistics: &Statistics) -> Effort {
    Effort {
        counts: statistics.total(),
        in_turns: statistics.rows.values().map(|row| row.time).sum(),
        present: statistics.presence.values().sum(),
    }
}
