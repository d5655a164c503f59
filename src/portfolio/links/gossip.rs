//! Which facts go over a link. Any may be left out, so their rate is bounded.

use std::time::Duration;

use super::letters::Facts;
use crate::portfolio::exchange::{Address, Exchange};
use crate::workers::Limit;

/// So many nogoods go each way, this often: those with the least LBD.
const MOST_NOGOODS: usize = 128;
const NOGOODS_INTERVAL: Duration = Duration::from_millis(50);
/// The bounds of all variables are large, and the tree takes them up no more often.
const BOUNDS_INTERVAL: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Gossip {
    nogoods_due: Duration,
    bounds_due: Duration,
}

impl Gossip {
    /// What the member at an address has not been told, as far as it is due.
    pub fn facts(&mut self, exchange: &Exchange, to: &mut Address, time: Duration) -> Facts {
        let bounds = (time >= self.bounds_due).then(|| exchange.unseen_bounds(to)).flatten();
        if bounds.is_some() {
            self.bounds_due = time + BOUNDS_INTERVAL;
        }
        let mut nogoods = Vec::new();
        if time >= self.nogoods_due {
            self.nogoods_due = time + NOGOODS_INTERVAL;
            nogoods = exchange.unseen_nogoods(to);
            nogoods.sort_by_key(|nogood| (nogood.lbd, nogood.literals.len()));
            nogoods.truncate(MOST_NOGOODS);
        }
        let limit = match exchange.bounds.is_refuted {
            true => Limit::NoSolution,
            false => Limit::Objective(exchange.bounds.objective),
        };
        Facts { limit, bounds, nogoods }
    }
}
