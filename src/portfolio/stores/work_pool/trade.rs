//! Trade with the pools of other MPI ranks, each of which has an account here.
//!
//! Such an account has no speed, so it never outpaces anyone. A rank is no faster at a subproblem
//! that cannot be split, and would only pass it on again.

use ordered_float::OrderedFloat;

use super::{AccountId, WorkPool};
use crate::kernel::teams::Subproblem;
use crate::workers::Account;

/// The most subproblems that go to another rank at once.
const LARGEST_SHIPMENT: usize = 1024;

impl WorkPool {
    fn others(&self, id: AccountId) -> impl Iterator<Item = &Account> {
        let accounts = self.accounts.iter().enumerate();
        accounts.filter(move |&(index, _)| index != id.0).map(|(_, account)| account)
    }

    fn hungry_without(&self, id: AccountId) -> usize {
        self.others(id).filter(|account| account.hungry).count()
    }

    /// For a hungry child: an even share with the others who are hungry, and with those who may be.
    pub fn export_down(&mut self, child: AccountId) -> Vec<Subproblem> {
        self.export(child, |pool, available| available.div_ceil(pool.accounts.len()))
    }

    /// For a hungry parent: half of what nobody here is waiting for. Thus a subproblem never goes
    /// back before it has been worked on.
    pub fn export_up(&mut self, parent: AccountId) -> Vec<Subproblem> {
        self.export(parent, |pool, available| {
            available.saturating_sub(pool.hungry_without(parent)).div_ceil(2)
        })
    }

    /// A journey takes long, so the largest go, unless the leftmost are wanted first.
    fn export(&mut self, to: AccountId, share: impl Fn(&Self, usize) -> usize) -> Vec<Subproblem> {
        if !self.accounts[to.0].hungry {
            return Vec::new();
        }
        let mut keys: Vec<_> = self.available().collect();
        let count = share(self, keys.len()).min(LARGEST_SHIPMENT);
        if !self.ordered {
            keys.sort_by_cached_key(|&key| -OrderedFloat(self.waiting[key].share_left()));
        }
        let mut keys: Vec<_> = keys.into_iter().take(count).cloned().collect();
        keys.sort();
        self.hand_over(to, keys)
    }

    /// Whether half of those who search the tree here lack work, by number or by speed. Fewer are
    /// fed by the rest.
    pub fn is_starving_without(&self, parent: AccountId) -> bool {
        let tally = |is_counted: fn(&&Account) -> bool| {
            let accounts = self.others(parent).filter(is_counted);
            accounts.fold((0, 0.0), |(count, speed), account| (count + 1, speed + account.speed))
        };
        let (hungry, their_speed) = tally(|account| account.hungry);
        let (fed, speed) = tally(|account| !account.hungry && account.leftmost.is_some());
        (hungry >= fed || (speed > 0.0 && their_speed > speed))
            && self.available().take(hungry).count() < hungry
    }

    /// An estimate of how much of the tree is left in the pool and with all the others.
    pub fn share_left_without(&self, id: AccountId) -> f64 {
        self.waiting_share + self.others(id).map(|account| account.share_left).sum::<f64>()
    }

    /// The pool and all who draw on it, as one account with the parent.
    pub fn account_without(&self, parent: AccountId) -> Account {
        let held = self.others(parent).filter_map(|account| account.leftmost.as_ref());
        Account {
            leftmost: held.chain(self.waiting.keys().next().map(|key| &key.0)).min().cloned(),
            share_left: self.share_left_without(parent),
            hungry: self.is_starving_without(parent),
            unsettled: self.unsettled(),
            ..Account::default()
        }
    }
}
