//! A worker that runs the search kernel: it trades subproblems with the ledger around each launch.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use strum::VariantArray;

use super::board::{Board, State, Verdict};
use super::findings::Solution;
use super::ledger::{Account, AccountId};
use super::seats::{self, Turn, Worker};
use super::squad::{Harvest, Squad};
use super::statistics::Counts;
use super::tactics::Tactics;
use super::task::Task;
use crate::kernel::device::{Buffer, Device};
use crate::kernel::layout::{Goal, Orders, Tactic};

/// The work of a host launch, about a millisecond; and of an OpenCL device's first.
const HOST_BUDGET: f64 = 150_000.0;
const FIRST_BUDGET: f64 = 512.0;
/// A team's counters must not overflow within a launch.
const LARGEST_BUDGET: f64 = 1e7;
/// A launch ends early once one team in this many is idle, but runs that share of its budget.
const IDLE_ODDS: usize = 8;
/// A device wants larger subproblems when one team in this many needs a new one in each launch.
const SCRAPS_ODDS: usize = 8;
/// Taking up new root bounds makes every team replay its path.
const FACTS_INTERVAL: Duration = Duration::from_millis(500);
/// The weight of the last launch in the measured speed.
const SPEED_SMOOTHING: f64 = 0.3;

/// What a worker's teams do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Duty {
    Complete,
    Explore,
    /// Some of each, as the portfolio says.
    Mixed,
}

pub struct KernelWorker<'a> {
    task: &'a Task,
    board: &'a Board,
    name: Arc<str>,
    duty: Duty,
    account: AccountId,
    squad: Squad<'a>,
    tactics: Tactics,
    budget: f64,
    speed: f64,
    /// Subproblems to keep queued beyond one for each team.
    spare: usize,
    last_commit: Instant,
    news: News,
}

/// What the device has been told of the others' findings.
struct News {
    best: Option<i64>,
    pool: Vec<Arc<Solution>>,
    pool_version: u64,
    facts: Arc<[i64]>,
    facts_version: i64,
    facts_time: Instant,
    unsent: bool,
}

impl<'a> KernelWorker<'a> {
    pub fn new(
        task: &'a Task,
        board: &'a Board,
        name: Arc<str>,
        device: Box<dyn Device + 'a>,
        duty: Duty,
        seed: u64,
    ) -> Result<Self> {
        let budget = if device.traits().launch_time.is_some() { FIRST_BUDGET } else { HOST_BUDGET };
        let squad = Squad::new(device, &task.image, task.capacity, seed)?;
        let now = Instant::now();
        let news = News {
            best: None,
            pool: Vec::new(),
            pool_version: 0,
            facts: Arc::new([]),
            facts_version: 0,
            facts_time: now,
            unsent: false,
        };
        let account = board.lock().ledger.open_account();
        Ok(Self {
            task,
            board,
            name,
            duty,
            account,
            squad,
            tactics: Tactics::new(task, &task.image.header),
            budget,
            speed: 0.0,
            spare: 0,
            last_commit: now,
            news,
        })
    }

    fn is_solitary(&self) -> bool {
        self.squad.device.traits().launch_time.is_none()
    }

    /// Splitting keeps all teams supplied, even once the pieces are too small to be worth a replay.
    fn is_on_scraps(&self) -> bool {
        let teams = self.squad.holdings.complete_teams;
        teams >= SCRAPS_ODDS && self.spare > 2 * teams / SCRAPS_ODDS
    }

    fn shortfall(&self) -> usize {
        let holdings = &self.squad.holdings;
        (holdings.complete_teams + self.spare).saturating_sub(holdings.len())
    }

    fn assign_roles(&mut self, state: &State) {
        let (teams, current) = (self.squad.teams(), self.squad.holdings.complete_teams);
        let wanted = match self.duty {
            Duty::Complete => teams,
            Duty::Explore => 0,
            Duty::Mixed => seats::complete_teams(self.task, self.board, state, teams),
        };
        if wanted != current {
            self.squad.holdings.assign_roles(wanted);
        }
    }

    /// Hands over what others should have, takes what the teams lack, and updates the account.
    fn trade(&mut self, state: &mut State) {
        let (solitary, ledger) = (self.is_solitary(), &mut state.ledger);
        let holdings = &mut self.squad.holdings;
        if let Some(cutoff) = ledger.cutoff.clone() {
            ledger.put(holdings.release(|rank| *rank >= cutoff));
        }
        if holdings.complete_teams == 0
            || (solitary
                && ledger.ordered
                && holdings.leftmost().is_some_and(|rank| ledger.has_left_of(&rank)))
        {
            ledger.put(holdings.release(|_| true));
        } else if !solitary && ledger.ordered {
            ledger.put(holdings.release_leftmost(ledger.reserve().min(holdings.len() / 2)));
        }
        let first_split = holdings.split(ledger.first_split);
        ledger.first_split -= first_split.len();
        ledger.put(first_split);

        let (hungry, their_speed) = ledger.unmet_demand(self.account);
        let mut gave_all = false;
        if hungry > 0 {
            // Each branch nearest the root is about half of the rest.
            let lead = their_speed / self.speed.max(1.0);
            let mut given = holdings.split(hungry.max((1.0 + lead).log2() as usize));
            given.extend(holdings.release_queued(hungry.saturating_sub(given.len())));
            // What cannot be split is better finished by someone much faster.
            gave_all = given.is_empty() && ledger.is_outpaced(self.account);
            ledger.put(if gave_all { holdings.release(|_| true) } else { given });
        }
        if !gave_all {
            let taken = state.ledger.take(self.account, self.shortfall());
            self.squad.holdings.queue.extend(taken);
        }
        self.publish(state);
    }

    fn publish(&self, state: &mut State) {
        let holdings = &self.squad.holdings;
        let account = Account {
            leftmost: holdings.leftmost(),
            share_left: holdings.share_left(),
            hungry: 2 * holdings.len() < holdings.complete_teams || self.is_on_scraps(),
            speed: self.speed,
            solitary: self.is_solitary() && self.duty == Duty::Complete,
        };
        state.ledger.update(self.account, account);
    }

    fn gather_news(&mut self, state: &State) {
        let (news, findings) = (&mut self.news, &state.findings);
        if news.best != findings.best_objective() {
            news.best = findings.best_objective();
            self.tactics.note_improvement();
        }
        if self.duty != Duty::Complete && news.pool_version != findings.pool_version {
            (news.pool, news.pool_version, news.unsent) =
                (findings.pool.clone(), findings.pool_version, true);
        }
        if self.duty != Duty::Explore
            && news.facts_version != findings.facts_version
            && news.facts_time.elapsed() > FACTS_INTERVAL
        {
            (news.facts, news.facts_version, news.unsent) =
                (findings.facts.clone(), findings.facts_version, true);
            news.facts_time = Instant::now();
        }
    }

    fn send_news(&mut self) -> Result<()> {
        if !std::mem::take(&mut self.news.unsent) {
            return Ok(());
        }
        let mut bulletin = self.news.facts.to_vec();
        bulletin.resize(2 * self.task.image.variable_count(), 0);
        for solution in &self.news.pool {
            bulletin.push(solution.objective);
            bulletin.extend(&solution.values);
        }
        self.squad.device.write(Buffer::Bulletin, &bulletin)
    }

    fn orders(&self) -> Orders {
        let teams = self.squad.teams();
        Orders {
            goal: self.task.goal as i64,
            budget: self.budget as i64,
            idle_limit: (teams / IDLE_ODDS).max(1) as i64,
            least_work: self.budget as i64 / IDLE_ODDS as i64,
            facts_version: self.news.facts_version,
            pool_size: self.news.pool.len() as i64,
            solution_capacity: match self.task.goal {
                Goal::Optimise => 0,
                Goal::Count => self.news.best.is_none().into(),
                Goal::First => teams as i64,
                Goal::List => (self
                    .task
                    .options
                    .solution_limit
                    .filter(|&limit| limit > 0)
                    .unwrap_or(u64::MAX))
                .min(256 + 4 * teams as u64) as i64,
            },
            tactics: self.tactics.orders(self.task),
            ..Orders::default()
        }
    }

    /// Sums up a launch, and adapts the budget, the speed and the tactics to it.
    fn measure(&mut self, harvest: &Harvest, lasted: Duration) -> Counts {
        let mut counts = Counts::default();
        harvest.efforts.iter().for_each(|&(effort, _)| counts.add(&effort.into()));
        // A team that ran out of work was busy for as long as its work would have taken the others.
        let still_busy =
            harvest.efforts.iter().filter(|(_, idle)| !idle).map(|(effort, _)| effort.work as f64);
        let most_work =
            harvest.efforts.iter().map(|(effort, _)| effort.work).max().unwrap_or(0) as f64;
        let usual_work = match still_busy.clone().count() {
            0 => most_work,
            teams => still_busy.sum::<f64>() / teams as f64,
        };
        let shares = harvest.efforts.iter().map(|&(effort, idle)| {
            if idle { (effort.work as f64 / usual_work.max(1.0)).min(1.0) } else { 1.0 }
        });
        counts.busy = lasted.mul_f64(shares.sum::<f64>() / harvest.efforts.len() as f64);

        let since_commit = std::mem::replace(&mut self.last_commit, Instant::now()).elapsed();
        self.speed += SPEED_SMOOTHING
            * (counts.nodes() as f64 / since_commit.as_secs_f64().max(1e-6) - self.speed);
        if let Some(wanted) = self.squad.device.traits().launch_time {
            let fitting =
                most_work.max(1.0) * wanted.as_secs_f64() / lasted.as_secs_f64().max(1e-6);
            self.budget = fitting
                .clamp(self.budget / 2.0, 2.0 * self.budget)
                .clamp(FIRST_BUDGET / 2.0, LARGEST_BUDGET);
            self.spare = (2 * counts.subproblems as usize + self.spare)
                .div_ceil(2)
                .min(2 * self.squad.holdings.complete_teams);
        }
        counts.restarts = self.tactics.observe(
            &harvest.tally.tactics,
            self.squad.teams() - self.squad.holdings.complete_teams,
        );
        counts
    }

    fn commit(&mut self, state: &mut State, harvest: Harvest, counts: &Counts) -> bool {
        state.count_effort(&self.name, counts);
        if self.task.goal == Goal::Count && state.verdict.is_none() {
            state.findings.count +=
                harvest.efforts.iter().map(|(effort, _)| effort.solutions as u64).sum::<u64>();
        }
        let mut improved = false;
        for sighting in harvest.solutions {
            let finder = Tactic::VARIANTS
                .get(sighting.finder as usize)
                .map_or("Complete".to_owned(), |tactic| format!("{tactic:?}"));
            let objective = self.task.objective_of(&sighting.values);
            let solution =
                Solution { values: sighting.values, objective, device: self.name.clone() };
            improved |= state.add_solution(solution, sighting.rank, &finder);
        }
        self.trade(state);
        improved
    }
}

impl Worker for KernelWorker<'_> {
    fn turn(&mut self) -> Result<Turn> {
        let board = self.board;
        board.update(|state| {
            self.assign_roles(state);
            self.gather_news(state);
            if self.squad.holdings.len() == 0 || self.squad.holdings.complete_teams == 0 {
                self.trade(state);
            }
        });
        let (shortfall, holdings) = (self.shortfall(), &mut self.squad.holdings);
        let branches = holdings.split(shortfall);
        holdings.queue.extend(branches);
        let complete_teams = holdings.complete_teams;
        if holdings.len() == 0 && complete_teams == self.squad.teams() {
            self.last_commit = Instant::now();
            return Ok(Turn::Idle);
        }
        self.squad.make_room()?;
        self.squad.holdings.assign_roles(complete_teams.min(self.squad.teams()));
        self.send_news()?;
        let target = self.news.best.map_or(self.task.image.objective_bounds().0, |best| best + 1);
        let started = Instant::now();
        let harvest = self.squad.launch(self.orders(), target)?;
        let counts = self.measure(&harvest, started.elapsed());
        let improved = board.update(|state| self.commit(state, harvest, &counts));
        Ok(Turn::Worked { improved })
    }
}

/// However a worker ends, what it had not finished goes to the others.
impl Drop for KernelWorker<'_> {
    fn drop(&mut self) {
        self.board.update(|state| {
            // A panic may have lost solutions or subproblems, which must not look like exhaustion.
            if std::thread::panicking() {
                state.end(Verdict::Failed(format!("internal error on {}", self.name)));
                return;
            }
            state.ledger.put(self.squad.holdings.release(|_| true));
            state.ledger.update(self.account, Account::default());
        });
    }
}
