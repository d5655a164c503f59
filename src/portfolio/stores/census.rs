//! A consistent copy of the open work, taken while every worker goes on.
//!
//! It begins as a copy of what the exchange has. Each account that holds subproblems then adds its
//! [`Stock`], and whatever it posts before that (after Chandy and Lamport, "Distributed snapshots",
//! 1985). So each solution is either accounted for or in one of the subproblems, and never both.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::work_pool::AccountId;
use crate::kernel::teams::{Rank, Subproblem};
use crate::workers::{CensusId, Nogood, Outbox, Solution};

/// A search as of one moment.
#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    pub subproblems: Vec<Subproblem>,
    /// Solutions that were counted, or taken from the output of a list.
    pub counted: u64,
    /// Those of a list that were not yet taken, and those that wait until the leftmost is known.
    pub finds: Vec<(Rank, Arc<Solution>)>,
    /// Whether the leftmost was still sought.
    pub is_ordered: bool,
    pub nogoods: Vec<Nogood>,
}

/// What a search has found and proved. That only ever grows, so it needs no census.
#[derive(Clone, Debug)]
pub struct Attained {
    pub best: Option<Arc<Solution>>,
    /// Of the objective, if there is one.
    pub bound: Option<i64>,
}

#[derive(Debug, Default)]
pub struct Census {
    latest: CensusId,
    /// `Some` while a census is open.
    snapshot: Option<Snapshot>,
    /// The accounts that have yet to answer: those that must, and those that have only nogoods.
    holders: BTreeSet<AccountId>,
    learners: BTreeSet<AccountId>,
    /// From each account's last answer, to whichever census. They stay true.
    nogoods: BTreeMap<AccountId, Vec<Nogood>>,
}

impl Census {
    /// Gives up any census that is open.
    pub fn begin(
        &mut self,
        snapshot: Snapshot,
        holders: impl Iterator<Item = AccountId>,
        learners: impl Iterator<Item = AccountId>,
    ) {
        (self.latest, self.snapshot) = (CensusId(self.latest.0 + 1), Some(snapshot));
        (self.holders, self.learners) = (holders.collect(), learners.collect());
    }

    /// The census that is open.
    pub fn id(&self) -> Option<CensusId> {
        self.snapshot.is_some().then_some(self.latest)
    }

    pub fn is_complete(&self) -> bool {
        self.holders.is_empty()
    }

    pub fn has_all_nogoods(&self) -> bool {
        self.learners.is_empty()
    }

    pub fn awaits(&self, account: AccountId) -> bool {
        self.holders.contains(&account) || self.learners.contains(&account)
    }

    /// Expects no answer from an account that has left. Returns whether one was needed.
    pub fn excuse(&mut self, account: AccountId) -> bool {
        self.learners.remove(&account);
        self.holders.remove(&account)
    }

    /// Takes the stock out of an outbox. Returns the snapshot if the rest belongs in that too.
    pub fn note(&mut self, account: AccountId, outbox: &mut Outbox) -> Option<&mut Snapshot> {
        let Some(stock) = outbox.stock.take().filter(|stock| Some(stock.census) == self.id())
        else {
            let is_holder = match outbox.account.leftmost {
                Some(_) => self.holders.contains(&account),
                None => self.holders.remove(&account),
            };
            return self.snapshot.as_mut().filter(|_| is_holder);
        };
        let is_needed = self.excuse(account);
        if let Some(snapshot) = self.snapshot.as_mut().filter(|_| is_needed) {
            snapshot.subproblems.extend(stock.subproblems);
            snapshot.counted += stock.counted;
            snapshot.finds.extend(stock.finds);
        }
        self.nogoods.insert(account, stock.nogoods);
        None
    }

    /// `None` unless a census was open and is complete.
    pub fn end(&mut self) -> Option<Snapshot> {
        let snapshot = self.snapshot.take().filter(|_| self.is_complete());
        self.holders.clear();
        self.learners.clear();
        let nogoods = self.nogoods.values().flatten().cloned();
        snapshot.map(|snapshot| Snapshot { nogoods: nogoods.collect(), ..snapshot })
    }
}
