//! A parent's end of a link.

use std::sync::Arc;
use std::time::Duration;

use super::PAUSE;
use super::gossip::Gossip;
use super::letters::{Dispatch, Report};
use crate::place::Member;
use crate::portfolio::exchange::{Address, Exchange};
use crate::workers::table::REMOTE;
use crate::workers::{Find, Outbox};

/// The statistics credit a child's improvements to this.
const FINDER: &str = "OtherRanks";

pub struct Downlink {
    address: Address,
    gossip: Gossip,
    /// When the next dispatch is due if there is no work to send. `None` while it is the child's turn.
    due: Option<Duration>,
    /// The best objective that the child knows of.
    known: Option<i64>,
}

impl Downlink {
    pub fn new(exchange: &mut Exchange, child: Member) -> Self {
        let address = exchange.register(child.label().into(), REMOTE);
        Self { address, gossip: Gossip::default(), due: Some(Duration::ZERO), known: None }
    }

    pub fn read(&mut self, exchange: &mut Exchange, report: Report, time: Duration) {
        let Report { facts, solutions, counted, subproblems, account, effort, stock } = report;
        // One that is hungry asks again at once, so it is kept waiting for work.
        self.due = Some(if account.hungry { time + PAUSE } else { time });
        self.known = self.known.max(solutions.iter().map(|(_, each)| each.objective).max());
        let find = |(rank, solution)| Find {
            solution: Arc::unwrap_or_clone(solution),
            rank,
            finder: FINDER.into(),
        };
        let finds = solutions.into_iter().map(find).collect();
        let counts = effort.counts;
        let outbox = Outbox { counts, finds, counted, subproblems, account, stock, ..facts.into() };
        *exchange.statistics.presence.entry(self.address.device.clone()).or_default() +=
            effort.present;
        exchange.post(&self.address, outbox, effort.in_turns, time);
    }

    pub fn write(&mut self, exchange: &mut Exchange, time: Duration) -> Option<Dispatch> {
        let (due, account) = (self.due?, self.address.account);
        let census = exchange.unseen_census(&mut self.address);
        let subproblems = match census {
            Some(_) => Vec::new(),
            // The child's own list then fills up, and its workers wait as those here do.
            None if exchange.output.is_backlogged() => return None,
            None => exchange.work_pool.export_down(account),
        };
        let best = exchange
            .solutions
            .pool
            .first()
            .filter(|best| Some(best.objective) > self.known)
            .cloned();
        if time < due && subproblems.is_empty() && best.is_none() && census.is_none() {
            return None;
        }
        self.due = None;
        self.known = self.known.max(exchange.solutions.best_objective());
        let pool = &exchange.work_pool;
        Some(Dispatch {
            facts: self.gossip.facts(exchange, &mut self.address, time),
            best,
            is_feasible: exchange.is_feasible,
            is_hungry: subproblems.is_empty() && pool.demand_on(account).hungry > 0,
            subproblems,
            share_elsewhere: pool.share_left_without(account),
            ordered: pool.ordered,
            cutoff: pool.cutoff.clone(),
            census,
        })
    }
}
