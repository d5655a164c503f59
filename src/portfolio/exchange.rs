//! Routes messages: it files each outbox in the stores, fills each inbox from them, and draws the
//! verdict. It has no lock and no clock, so its results follow from the order of the calls alone.

mod snapshots;

use std::sync::Arc;
use std::time::Duration;

use super::gap::Gap;
use super::parameters::Job;
use super::stores::{
    AccountId, Census, Cubes, Output, Race, Row, SharedBounds, SharedNogoods, Solutions,
    Statistics, Unprinted, WorkPool,
};
use crate::kernel::layout::Goal;
use crate::kernel::teams::Subproblem;
use crate::model::floats::{Figure, Floats};
use crate::options::Specialise;
use crate::place::Member;
use crate::workers::table::{LISTER, Method, SCRIPTED, SPECIALISED};
use crate::workers::{
    Account, Assignment, Bounds, CensusId, Find, Inbox, Nogood, Order, Outbox, Outlook, Settings,
    Solution,
};

/// The search has stalled once it has gone without improvement for this share of its time.
const STALLED: f64 = 0.5;
/// The shared tree is closing once less than this share of it is left.
const CLOSING: f64 = 0.5;
/// Cubes are being conquered if the last was refuted after this share of the search's time.
const CONQUERING: f64 = 0.75;
/// More learners than this would spend their time reading, so only their best nogoods are passed on.
const LEARNER_CROWD: usize = 64;
const CROWD_LBD: u32 = 3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Nothing is left to search: every solution is listed or counted, or the best is optimal.
    Exhausted,
    /// The one solution that was asked for is found, or one that is close enough to the bound, or the
    /// model's script has no more to try.
    Satisfied,
    Stopped,
    Failed(String),
}

/// Who a worker is, and how much of each store it has been told.
#[derive(Debug)]
pub struct Address {
    pub device: Arc<str>,
    settings: &'static Settings,
    number: usize,
    pub account: AccountId,
    solutions_version: u64,
    bounds_version: u64,
    nogoods_seen: u64,
    census: Option<CensusId>,
}

#[derive(Debug)]
pub struct Exchange {
    pub solutions: Solutions,
    pub bounds: SharedBounds,
    nogoods: SharedNogoods,
    cubes: Cubes,
    pub work_pool: WorkPool,
    pub race: Race,
    pub output: Output,
    pub statistics: Statistics,
    pub verdict: Option<Verdict>,
    /// Whether it is to stop as soon as it has been saved.
    pub is_stopping: bool,
    pub census: Census,
    /// The accounts of the workers that learn.
    learners: Vec<AccountId>,
    /// Solutions counted, or put in the output of a list.
    pub counted: u64,
    pub is_feasible: bool,
    /// Whether it has only a part of the tree, and another exchange draws the verdict.
    is_branch: bool,
    last_improved: Duration,
    addresses: usize,
    goal: Goal,
    tolerated_gap: Gap,
    /// These turn an objective into the user's.
    sign: i64,
    floats: Option<Arc<Floats>>,
}

/// Notes that a reader has now been `told` of a store's version.
fn is_news(told: &mut u64, version: u64) -> bool {
    std::mem::replace(told, version) != version
}

impl Exchange {
    pub fn new(Job { task, parameters }: &Job) -> Self {
        let race = match parameters.specialise {
            Specialise::On => Race::without_rival(),
            _ => Race::default(),
        };
        let prints_each = task.goal == Goal::Optimise && parameters.prints_improvements;
        let is_branch = parameters.place.as_ref().is_some_and(|place| place.member != Member::ROOT);
        let ordered = task.order == Order::Leftmost;
        let mut exchange = Self {
            solutions: Solutions::default(),
            bounds: SharedBounds::new(task.image.objective_bounds().1),
            nogoods: SharedNogoods::default(),
            cubes: Cubes::default(),
            work_pool: match is_branch {
                true => WorkPool::empty(ordered),
                false => WorkPool::new(ordered, parameters.subproblems),
            },
            race,
            output: Output::new(prints_each && parameters.in_rounds),
            statistics: Statistics::default(),
            verdict: None,
            is_stopping: false,
            census: Census::default(),
            learners: Vec::new(),
            counted: 0,
            is_feasible: false,
            is_branch,
            last_improved: Duration::ZERO,
            addresses: 0,
            goal: task.goal,
            tolerated_gap: parameters.tolerated_gap,
            sign: task.model.stated(1),
            floats: task.model.floats.clone(),
        };
        if let Some((snapshot, attained)) = parameters.resumption.clone() {
            exchange.resume(snapshot, attained);
        }
        exchange
    }

    pub fn register(&mut self, device: Arc<str>, settings: &'static Settings) -> Address {
        self.addresses += 1;
        let account = self.work_pool.open_account();
        self.learners.extend(settings.reads_nogoods().then_some(account));
        if settings == SPECIALISED {
            self.race.enter();
        }
        Address {
            device,
            settings,
            number: self.addresses,
            account,
            solutions_version: 0,
            bounds_version: 0,
            nogoods_seen: 0,
            census: None,
        }
    }

    /// Takes back what a worker had not finished.
    pub fn deregister(&mut self, address: &Address, subproblems: Vec<Subproblem>) {
        self.work_pool.put(subproblems);
        self.work_pool.update(address.account, Account::default());
        self.cubes.dismiss(address.number);
        self.learners.retain(|&account| account != address.account);
        if address.settings == SPECIALISED {
            self.race.leave();
        }
        // There is no telling which of its subproblems the snapshot has already.
        if self.census.excuse(address.account) {
            self.begin_census();
        }
    }

    /// Whether a census waits for this worker's next turn.
    pub fn awaits(&self, address: &Address) -> bool {
        self.census.awaits(address.account)
    }

    /// Whether the general workers should leave the machine to a model's own kernel.
    pub fn makes_way(&self) -> bool {
        self.race.kernel_leads && !self.work_pool.has_hungry_crowd() && self.census.id().is_none()
    }

    pub fn outlook(&self, time: Duration) -> Outlook {
        Outlook {
            stalled: time.saturating_sub(self.last_improved) > time.mul_f64(STALLED),
            closing: self.work_pool.share_left() < CLOSING,
            conquering: self.cubes.last_refuted.is_some_and(|then| then > time.mul_f64(CONQUERING)),
            gap: self.gap().map(|gap| gap.relative),
        }
    }

    /// A list or a count needs the learning workers only while it may be empty.
    pub fn has_use_for(&self, settings: &Settings) -> bool {
        !(self.goal.enumerates()
            && self.is_feasible
            && settings.is_for_host_alone()
            && ![LISTER, SCRIPTED].contains(&settings))
    }

    /// Whether an idle worker would now have something to do.
    pub fn would_wake(&self, address: &Address) -> bool {
        address.solutions_version != self.solutions.version
            || self.work_pool.can_feed(address.account)
    }

    pub fn inbox(&mut self, address: &mut Address, budget: u64, time: Duration) -> Inbox {
        let solutions = is_news(&mut address.solutions_version, self.solutions.version);
        Inbox {
            budget,
            time,
            outlook: self.outlook(time),
            solutions: solutions.then(|| self.solutions.pool.clone()),
            bounds: self.unseen_bounds(address),
            nogoods: match address.settings.reads_nogoods() {
                true => self.unseen_nogoods(address),
                false => Vec::new(),
            },
            subproblems: self.work_pool.grant(address.account),
            demand: self.work_pool.demand_on(address.account),
            assignment: match address.settings.method {
                Method::Cubes(_) => self.cubes.assign(address.number),
                _ => Assignment::default(),
            },
            census: self.unseen_census(address),
        }
    }

    pub fn unseen_census(&self, address: &mut Address) -> Option<CensusId> {
        self.census.id().filter(|&id| address.census.replace(id) != Some(id))
    }

    pub fn unseen_bounds(&self, address: &mut Address) -> Option<Bounds> {
        let are_new = is_news(&mut address.bounds_version, self.bounds.version);
        self.bounds.variables.clone().filter(|_| are_new)
    }

    pub fn unseen_nogoods(&self, address: &mut Address) -> Vec<Nogood> {
        self.nogoods.read(address.number, &mut address.nogoods_seen)
    }

    /// Takes up a solution that is another exchange's to print.
    pub fn hear_of(&mut self, solution: &Arc<Solution>, time: Duration) {
        if self.solutions.offer(solution) {
            self.note_improvement(time);
        }
    }

    fn note_improvement(&mut self, time: Duration) {
        self.last_improved = time;
        // The cubes were chosen for the proof of a worse solution.
        self.cubes.start_over();
    }

    /// Files the outbox of a turn that `lasted` so long. Returns what that added to its row.
    pub fn post(
        &mut self,
        from: &Address,
        mut outbox: Outbox,
        lasted: Duration,
        time: Duration,
    ) -> Row {
        let mut row = Row { counts: outbox.counts, time: lasted, ..Row::default() };
        if self.verdict.is_some() {
            return row;
        }
        self.add_to_census(from, &mut outbox);
        if let Some(lap) = outbox.lap {
            self.race.judge(self.goal, lap, outbox.counts.nodes(), self.work_pool.share_left());
        } else if matches!(from.settings.method, Method::Teams(_)) {
            self.race.note_general(outbox.counts.nodes(), outbox.counted, time);
        }
        self.is_feasible |= !outbox.finds.is_empty();
        for find in outbox.finds {
            row.solutions += u64::from(self.add_solution(find, &from.device, time));
        }
        if self.goal == Goal::Count {
            self.counted += outbox.counted;
            row.solutions = outbox.counted;
        }
        row.bounds = outbox.limit.is_some_and(|limit| self.bounds.add_limit(limit)).into();
        outbox.bounds.into_iter().for_each(|bounds| self.bounds.add(bounds));
        let most_lbd = if self.learners.len() > LEARNER_CROWD { CROWD_LBD } else { u32::MAX };
        let admitted = outbox.nogoods.into_iter().filter(|nogood| nogood.lbd <= most_lbd);
        admitted.for_each(|nogood| self.nogoods.add(from.number, nogood));
        outbox.cube.into_iter().for_each(|report| self.cubes.file(report, time));
        // The account comes last, so that the tree never looks smaller than it is.
        self.work_pool.put(outbox.subproblems);
        self.work_pool.update(from.account, outbox.account);
        self.statistics
            .rows
            .entry((from.device.clone(), from.settings.name))
            .or_default()
            .add(&row);
        self.conclude();
        if outbox.is_final {
            self.end(Verdict::Satisfied);
        }
        row
    }

    /// Returns false for one that is no better than the best.
    fn add_solution(&mut self, find: Find, device: &Arc<str>, time: Duration) -> bool {
        let Find { solution, rank, finder } = find;
        let found = Unprinted { solution: Arc::new(solution), device: device.clone() };
        if self.goal == Goal::Optimise {
            if !self.solutions.offer(&found.solution) {
                return false;
            }
            log::debug!("{device}: {finder} reached {}", self.figure(found.solution.objective));
            *self.statistics.improvements.entry(finder).or_default() += 1;
            self.note_improvement(time);
            self.output.add_improvement(found);
        } else if self.work_pool.ordered {
            self.work_pool.lower_cutoff(rank.clone());
            self.output.hold(rank, found);
        } else {
            self.accept(found);
        }
        true
    }

    fn accept(&mut self, found: Unprinted) {
        let lists = self.goal == Goal::List;
        if lists || (self.solutions.pool.is_empty() && self.solutions.offer(&found.solution)) {
            self.counted += u64::from(lists);
            self.output.queue.push_back(found);
        }
    }

    /// Ends the search for the leftmost solution.
    pub fn release_held(&mut self) {
        self.output.take_held().for_each(|found| self.accept(found));
        (self.work_pool.ordered, self.work_pool.cutoff) = (false, None);
    }

    fn conclude(&mut self) {
        if self.is_branch {
            return;
        }
        if self.work_pool.has_reached_cutoff() {
            self.release_held();
        }
        let best = self.solutions.best_objective();
        let meets_bound = self.goal == Goal::Optimise && best >= Some(self.bounds.objective);
        if self.goal == Goal::First && best.is_some() {
            self.end(Verdict::Satisfied);
        } else if meets_bound || self.bounds.is_refuted || self.work_pool.is_exhausted() {
            self.end(Verdict::Exhausted);
        } else if self.gap().is_some_and(|gap| gap.is_within(self.tolerated_gap)) {
            self.end(Verdict::Satisfied);
        }
    }

    /// The first verdict stands.
    pub fn end(&mut self, verdict: Verdict) {
        if self.verdict.is_none() {
            // A solution that may not be the leftmost is better than none.
            self.release_held();
            self.verdict = Some(verdict);
        }
    }

    /// The solutions that are known to exist. It is the total once the tree is exhausted.
    pub fn count(&self) -> u64 {
        self.counted + self.work_pool.unsettled()
    }

    pub fn share_done(&self) -> f64 {
        1.0 - self.work_pool.share_left()
    }

    /// `None` until an optimisation has a solution.
    pub fn gap(&self) -> Option<Gap> {
        let best = self.solutions.best_objective().filter(|_| self.goal == Goal::Optimise)?;
        Some(Gap::between(self.figure(best), self.figure(self.objective_bound())))
    }

    fn figure(&self, objective: i64) -> Figure {
        Figure::of(objective, self.sign, self.floats.as_deref())
    }

    /// No solution is better than this.
    pub fn objective_bound(&self) -> i64 {
        match self.solutions.best_objective() {
            Some(best) if self.verdict == Some(Verdict::Exhausted) => best,
            best => best.unwrap_or(i64::MIN).max(self.bounds.objective),
        }
    }
}
