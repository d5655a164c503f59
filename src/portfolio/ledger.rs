//! Who has which part of the search tree. Nothing is left exactly when the pool is empty and no
//! worker holds anything, because workers only ever report whole, committed launches.

use std::collections::BTreeMap;

use super::subproblem::{Lineage, Rank, Subproblem, share_left};

/// The branches that a device of many teams hopes for from each worker.
const BRANCHES_EACH: usize = 4;
/// A worker that is this many times faster than another should have its last subproblem.
const DECISIVE_LEAD: f64 = 4.0;

/// A worker's place in the ledger.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AccountId(usize);

/// What a worker last said of itself.
#[derive(Clone, Debug, Default)]
pub struct Account {
    /// The least rank that it holds, if it holds anything.
    pub leftmost: Option<Rank>,
    pub share_left: f64,
    /// Whether it needs a subproblem from someone else.
    pub hungry: bool,
    /// Nodes a second.
    pub speed: f64,
    /// Whether it runs one fast team, not many slow ones.
    pub solitary: bool,
}

#[derive(Debug)]
pub struct Ledger {
    /// Leftmost first, and otherwise oldest first.
    pool: BTreeMap<(Rank, u64), Subproblem>,
    pub pooled_so_far: u64,
    accounts: Vec<Account>,
    /// Whether the leftmost solution is still sought.
    pub ordered: bool,
    /// The rank of the leftmost solution so far. Work from there on waits.
    pub cutoff: Option<Rank>,
    /// Pieces still to be split off before the workers' own needs decide.
    pub first_split: usize,
}

impl Ledger {
    pub fn new(ordered: bool, first_split: usize) -> Self {
        let lineage = if ordered { Lineage::ranked() } else { Lineage::default() };
        let mut ledger = Self {
            pool: BTreeMap::new(),
            pooled_so_far: 0,
            accounts: Vec::new(),
            ordered,
            cutoff: None,
            first_split: first_split.saturating_sub(1),
        };
        ledger.put([Subproblem { path: Vec::new(), lineage }]);
        ledger
    }

    pub fn open_account(&mut self) -> AccountId {
        self.accounts.push(Account::default());
        AccountId(self.accounts.len() - 1)
    }

    pub fn update(&mut self, id: AccountId, account: Account) {
        self.accounts[id.0] = account;
    }

    pub fn put(&mut self, subproblems: impl IntoIterator<Item = Subproblem>) {
        for subproblem in subproblems {
            self.pooled_so_far += 1;
            self.pool.insert((subproblem.lineage.rank.clone(), self.pooled_so_far), subproblem);
        }
    }

    /// The leftmost subproblems that are kept for solitary workers. The first solution waits on
    /// them, and a lone core gets through one far sooner than a GPU's team.
    pub fn reserve(&self) -> usize {
        if self.ordered {
            2 * self.accounts.iter().filter(|account| account.solitary).count()
        } else {
            0
        }
    }

    fn available(&self) -> impl Iterator<Item = &(Rank, u64)> {
        self.pool
            .keys()
            .take_while(|(rank, _)| self.cutoff.as_ref().is_none_or(|cutoff| rank < cutoff))
    }

    pub fn has_left_of(&self, rank: &Rank) -> bool {
        self.available().next().is_some_and(|first| first.0 < *rank)
    }

    /// Whether a much faster worker is hungry, and is allowed the pool's leftmost subproblem.
    pub fn is_outpaced(&self, id: AccountId) -> bool {
        let speed = self.accounts[id.0].speed;
        let outpaces = |other: &Account| {
            other.hungry
                && other.speed > DECISIVE_LEAD * speed.max(1.0)
                && (other.solitary || self.reserve() == 0)
        };
        speed > 0.0 && self.accounts.iter().any(outpaces)
    }

    /// Up to `wanted` subproblems, but no more of the pool than the taker's share of the speed.
    pub fn take(&mut self, id: AccountId, wanted: usize) -> Vec<Subproblem> {
        if self.is_outpaced(id) && self.available().nth(1).is_none() {
            return Vec::new();
        }
        let own = &self.accounts[id.0];
        let total_speed: f64 = self.accounts.iter().map(|account| account.speed).sum();
        let fair = (self.pool.len() as f64 * own.speed / total_speed.max(1.0)) as usize;
        let skipped = if own.solitary { 0 } else { self.reserve() };
        let keys: Vec<_> =
            self.available().skip(skipped).take(wanted.min(fair.max(1))).cloned().collect();
        keys.iter().filter_map(|key| self.pool.remove(key)).collect()
    }

    /// How many hungry workers the pool cannot feed, and their total speed.
    pub fn unmet_demand(&self, asker: AccountId) -> (usize, f64) {
        let others = self
            .accounts
            .iter()
            .enumerate()
            .filter(|(index, account)| *index != asker.0 && account.hungry);
        let (mut count, mut speed, mut wanted) = (0, 0.0, 0);
        for (_, account) in others {
            count += 1;
            speed += account.speed;
            // Nobody knows who holds the bulk of the tree, so many teams are fed by everyone.
            wanted += if account.solitary {
                1
            } else {
                self.reserve() + BRANCHES_EACH * self.accounts.len()
            };
        }
        (count.min(wanted - self.available().take(wanted).count()), speed)
    }

    fn leftmost(&self) -> Option<&Rank> {
        let held = self.accounts.iter().filter_map(|account| account.leftmost.as_ref());
        held.chain(self.pool.keys().next().map(|key| &key.0)).min()
    }

    pub fn is_exhausted(&self) -> bool {
        self.leftmost().is_none()
    }

    /// Whether a solution is known, and nothing is left that could hold one further left.
    pub fn has_reached_cutoff(&self) -> bool {
        self.cutoff.as_ref().is_some_and(|cutoff| self.leftmost().is_none_or(|rank| rank >= cutoff))
    }

    /// An estimate of how much of the tree is still to be searched.
    pub fn share_left(&self) -> f64 {
        let pooled = self.pool.values().map(|subproblem| share_left(&subproblem.path, 0));
        pooled.chain(self.accounts.iter().map(|account| account.share_left)).sum::<f64>().min(1.0)
    }
}
