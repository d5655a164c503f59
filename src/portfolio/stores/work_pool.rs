//! Who has which part of the search tree. Nothing is left exactly when the pool is empty and no
//! worker holds anything, because workers only ever report whole, committed launches.

mod trade;

use std::collections::BTreeMap;

use crate::kernel::teams::{Lineage, Rank, Subproblem};
use crate::workers::{Account, Demand};

/// The branches that a device of many teams hopes for from each worker.
const BRANCHES_EACH: usize = 4;
/// A worker that is this many times faster than another should have its last subproblem.
const DECISIVE_LEAD: f64 = 4.0;

/// A worker's place in the work pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AccountId(usize);

#[derive(Debug)]
pub struct WorkPool {
    /// Leftmost first, and otherwise oldest first.
    waiting: BTreeMap<(Rank, u64), Subproblem>,
    /// Their share of the tree.
    waiting_share: f64,
    pub pooled_so_far: u64,
    accounts: Vec<Account>,
    /// Whether the leftmost solution is still sought.
    pub ordered: bool,
    /// The rank of the leftmost solution so far. Work from there on waits.
    pub cutoff: Option<Rank>,
    /// Pieces still to be split off before the workers' own needs decide.
    first_split: usize,
}

impl WorkPool {
    pub fn new(ordered: bool, first_split: usize) -> Self {
        let lineage = if ordered { Lineage::ranked() } else { Lineage::default() };
        let mut pool = Self { first_split, ..Self::empty(ordered) };
        pool.put([Subproblem { path: Vec::new(), lineage }]);
        pool
    }

    pub fn empty(ordered: bool) -> Self {
        Self {
            waiting: BTreeMap::new(),
            waiting_share: 0.0,
            pooled_so_far: 0,
            accounts: Vec::new(),
            ordered,
            cutoff: None,
            first_split: 0,
        }
    }

    /// Puts these, from left to right, in place of all that wait.
    pub fn replace(&mut self, mut subproblems: Vec<Subproblem>) {
        (self.waiting, self.waiting_share) = (BTreeMap::new(), 0.0);
        if self.ordered {
            for (place, subproblem) in (0..).zip(&mut subproblems) {
                subproblem.lineage.rank = [Lineage::ranked().rank, vec![place]].concat();
            }
        }
        self.put(subproblems);
    }

    pub fn lower_cutoff(&mut self, rank: Rank) {
        self.cutoff = self.cutoff.take().into_iter().chain([rank]).min();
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
            self.waiting_share += subproblem.share_left();
            self.first_split = self.first_split.saturating_sub(1);
            self.waiting.insert((subproblem.lineage.rank.clone(), self.pooled_so_far), subproblem);
        }
    }

    /// The leftmost subproblems that are kept for solitary workers. The first solution waits on
    /// them, and a lone core gets through one far sooner than a GPU's team.
    fn reserve(&self) -> usize {
        if self.ordered {
            2 * self.accounts.iter().filter(|account| account.solitary).count()
        } else {
            0
        }
    }

    fn available(&self) -> impl Iterator<Item = &(Rank, u64)> {
        self.waiting
            .keys()
            .take_while(|(rank, _)| self.cutoff.as_ref().is_none_or(|cutoff| rank < cutoff))
    }

    /// Whether a much faster worker is hungry, and is allowed the pool's leftmost subproblem.
    fn is_outpaced(&self, id: AccountId) -> bool {
        let speed = self.accounts[id.0].speed;
        let outpaces = |other: &Account| {
            other.hungry
                && other.speed > DECISIVE_LEAD * speed.max(1.0)
                && (other.solitary || self.reserve() == 0)
        };
        speed > 0.0 && self.accounts.iter().any(outpaces)
    }

    /// What an account wants, but no more of the pool than its share of the speed.
    fn due_to(&self, id: AccountId) -> impl Iterator<Item = &(Rank, u64)> {
        let own = &self.accounts[id.0];
        let total_speed: f64 = self.accounts.iter().map(|account| account.speed).sum();
        let fair = (self.waiting.len() as f64 * own.speed / total_speed.max(1.0)) as usize;
        let skipped = if own.solitary { 0 } else { self.reserve() };
        let yields = self.is_outpaced(id) && self.available().nth(1).is_none();
        self.available().skip(skipped).take(if yields { 0 } else { own.wanted.min(fair.max(1)) })
    }

    pub fn can_feed(&self, id: AccountId) -> bool {
        self.due_to(id).next().is_some()
    }

    /// The subproblems count as the account's from now on, whether or not they ever arrive.
    pub fn grant(&mut self, id: AccountId) -> Vec<Subproblem> {
        let keys: Vec<_> = self.due_to(id).cloned().collect();
        self.hand_over(id, keys)
    }

    /// The keys are in order.
    fn hand_over(&mut self, id: AccountId, keys: Vec<(Rank, u64)>) -> Vec<Subproblem> {
        let granted: Vec<_> = keys.iter().filter_map(|key| self.waiting.remove(key)).collect();
        if let Some((first, _)) = keys.into_iter().next() {
            let own = &mut self.accounts[id.0];
            own.leftmost = own.leftmost.take().into_iter().chain([first]).min();
            let share: f64 = granted.iter().map(Subproblem::share_left).sum();
            own.share_left += share;
            self.waiting_share =
                if self.waiting.is_empty() { 0.0 } else { self.waiting_share - share };
            own.hungry &= 2 * granted.len() < own.wanted;
            own.wanted = own.wanted.saturating_sub(granted.len());
        }
        granted
    }

    /// What the others need of an account.
    pub fn demand_on(&self, id: AccountId) -> Demand {
        let (hungry, their_speed) = self.unmet_demand(id);
        Demand {
            cutoff: self.cutoff.clone(),
            leftmost_waiting: self
                .available()
                .next()
                .map(|key| key.0.clone())
                .filter(|_| self.ordered),
            reserve: self.reserve(),
            first_split: self.first_split,
            hungry,
            their_speed,
            outpaced: self.is_outpaced(id),
        }
    }

    /// How many hungry workers the pool cannot feed, and their total speed.
    fn unmet_demand(&self, asker: AccountId) -> (usize, f64) {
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
        held.chain(self.waiting.keys().next().map(|key| &key.0)).min()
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
        let held: f64 = self.accounts.iter().map(|account| account.share_left).sum();
        (self.waiting_share + held).clamp(0.0, 1.0)
    }

    /// Solutions that workers have counted, and have yet to report.
    pub fn unsettled(&self) -> u64 {
        self.accounts.iter().map(|account| account.unsettled).sum()
    }

    /// Whether a device of many searches is short of work.
    pub fn has_hungry_crowd(&self) -> bool {
        self.accounts.iter().any(|account| account.hungry && !account.solitary)
    }

    pub fn waiting(&self) -> impl Iterator<Item = &Subproblem> {
        self.waiting.values()
    }

    /// The accounts that hold subproblems.
    pub fn holders(&self) -> impl Iterator<Item = AccountId> {
        let holds = |&index: &usize| self.accounts[index].leftmost.is_some();
        (0..self.accounts.len()).filter(holds).map(AccountId)
    }
}
