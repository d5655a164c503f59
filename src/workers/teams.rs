//! The search kernel on one device: depth first on the shared tree, or dives and neighbourhoods.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::islands::Islands;
use super::merger::Merger;
use super::messages::{
    Account, Bounds, Demand, Find, Inbox, Outbox, Outlook, Solution, Status, Stock, Worker,
};
use super::stalls::Stalls;
use super::tactics::{self, Tactics};
use super::task::Task;
use crate::kernel::Counts;
use crate::kernel::device::{Buffer, Device};
use crate::kernel::layout::{Goal, Orders};
use crate::kernel::teams::{Harvest, Squad, Subproblem};

/// The work of an OpenCL device's first launch.
const FIRST_BUDGET: f64 = 512.0;
/// A host turn does only this share of its budget while others wait for its subproblems.
const HURRIED_SHARE: f64 = 0.125;
/// A team's counters must not overflow within a launch.
const LARGEST_BUDGET: f64 = 1e7;
/// A launch ends early once one team in this many is idle, but runs that share of its budget.
const IDLE_ODDS: usize = 8;
/// A device wants larger subproblems when one team in this many needs a new one in each launch.
const SCRAPS_ODDS: usize = 8;
/// Taking up new root bounds makes every team replay its path.
const BOUNDS_INTERVAL: Duration = Duration::from_millis(500);
/// The weight of the last launch in the measured speed.
const SPEED_SMOOTHING: f64 = 0.3;

/// What a device's teams do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Duty {
    Tree,
    Dives,
    /// The tree's share of the teams, by how many signs of the [`Outlook`] call for a proof.
    Both {
        tree: [f64; 3],
    },
}

pub struct Teams<'a> {
    task: &'a Task,
    duty: Duty,
    squad: Squad<'a>,
    tactics: Tactics,
    islands: Islands,
    stalls: Stalls<'a>,
    merger: Merger,
    /// Of each team in the next launch.
    budget: f64,
    speed: f64,
    /// The nodes of the last turn, and when it began.
    last_turn: Option<(u64, Duration)>,
    /// Subproblems to keep queued beyond one for each team.
    spare: usize,
    bulletin: Bulletin,
}

/// What the teams are told of the others' findings.
#[derive(Default)]
struct Bulletin {
    best: Option<i64>,
    pool: Vec<Arc<Solution>>,
    bounds: Arc<[i64]>,
    bounds_version: i64,
    bounds_time: Duration,
    /// Newer bounds that wait for their time.
    next_bounds: Option<Bounds>,
    unsent: bool,
}

impl<'a> Teams<'a> {
    pub fn new(
        task: &'a Task,
        device: Box<dyn Device + 'a>,
        duty: Duty,
        seed: u64,
    ) -> Result<Self> {
        Ok(Self {
            task,
            duty,
            squad: Squad::new(device, &task.image, task.capacity, seed)?,
            tactics: Tactics::new(task, &task.image.header),
            islands: Islands::new(task, seed),
            stalls: Stalls::new(task),
            merger: Merger::default(),
            budget: FIRST_BUDGET,
            speed: 0.0,
            last_turn: None,
            spare: 0,
            bulletin: Bulletin::default(),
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

    fn assign_roles(&mut self, outlook: Outlook) {
        let share = match self.duty {
            Duty::Tree => 1.0,
            Duty::Dives => 0.0,
            Duty::Both { tree } => {
                tree[usize::from(outlook.stalled) + usize::from(outlook.closing)]
            }
        };
        self.squad.holdings.assign_roles((share * self.squad.teams() as f64).ceil() as usize);
    }

    /// Gives up the subproblems that others should have.
    fn give(&mut self, demand: &Demand) -> Vec<Subproblem> {
        let (solitary, holdings) = (self.is_solitary(), &mut self.squad.holdings);
        let mut given = Vec::new();
        if let Some(cutoff) = &demand.cutoff {
            given = holdings.release(|rank| rank >= cutoff);
        }
        if !solitary {
            given.extend(holdings.release_leftmost(demand.reserve.min(holdings.len() / 2)));
        } else if demand.leftmost_waiting.is_some() && demand.leftmost_waiting < holdings.leftmost()
        {
            given.extend(holdings.release(|_| true));
        }
        given.extend(holdings.split(demand.first_split));
        if demand.hungry > 0 {
            // Each branch nearest the root is about half of the rest.
            let lead = demand.their_speed / self.speed.max(1.0);
            let mut food = holdings.split(demand.hungry.max((1.0 + lead).log2() as usize));
            food.extend(holdings.release_queued(demand.hungry.saturating_sub(food.len())));
            // What cannot be split is better finished by someone much faster.
            if food.is_empty() && given.is_empty() && demand.outpaced {
                food = holdings.release(|_| true);
            }
            given.extend(food);
        }
        given
    }

    fn account(&self) -> Account {
        let holdings = &self.squad.holdings;
        Account {
            leftmost: holdings.leftmost(),
            share_left: holdings.share_left(),
            wanted: self.shortfall(),
            hungry: 2 * holdings.len() < holdings.complete_teams || self.is_on_scraps(),
            speed: self.speed,
            solitary: self.is_solitary() && holdings.complete_teams > 0,
            unsettled: 0,
        }
    }

    fn read_news(&mut self, inbox: &mut Inbox) {
        if let Some((nodes, began)) = self.last_turn.take() {
            let speed = nodes as f64 / (inbox.time - began).as_secs_f64().max(1e-6);
            self.speed += SPEED_SMOOTHING * (speed - self.speed);
        }
        let bulletin = &mut self.bulletin;
        if let Some(pool) = inbox.solutions.take() {
            let best = pool.first().map(|best| best.objective);
            if std::mem::replace(&mut bulletin.best, best) != best {
                self.tactics.note_improvement();
            }
            if self.duty != Duty::Tree {
                (bulletin.pool, bulletin.unsent) = (pool, true);
            }
        }
        bulletin.next_bounds = inbox.bounds.take().or(bulletin.next_bounds.take());
        let is_due =
            self.duty != Duty::Dives && inbox.time > bulletin.bounds_time + BOUNDS_INTERVAL;
        if let Some(next) =
            bulletin.next_bounds.take_if(|next| is_due && next.cutoff <= bulletin.best)
        {
            (bulletin.bounds, bulletin.bounds_time, bulletin.unsent) =
                (next.least, inbox.time, true);
            bulletin.bounds_version += 1;
        }
    }

    fn send_bulletin(&mut self) -> Result<()> {
        if !std::mem::take(&mut self.bulletin.unsent) {
            return Ok(());
        }
        let mut words = self.bulletin.bounds.to_vec();
        words.resize(2 * self.task.image.variable_count(), 0);
        for solution in &self.bulletin.pool {
            words.push(solution.objective);
            words.extend(&solution.values);
        }
        self.squad.device.write(Buffer::Bulletin, &words)
    }

    fn orders(&self) -> Orders {
        let teams = self.squad.teams();
        Orders {
            goal: self.task.goal as i64,
            budget: self.budget as i64,
            idle_limit: (teams / IDLE_ODDS).max(1) as i64,
            least_work: self.budget as i64 / IDLE_ODDS as i64,
            facts_version: self.bulletin.bounds_version,
            pool_size: self.bulletin.pool.len() as i64,
            solution_capacity: match self.task.goal {
                Goal::Optimise => 0,
                Goal::Count => self.bulletin.best.is_none().into(),
                Goal::First => teams as i64,
                Goal::List => self.task.solution_limit.min(256 + 4 * teams as u64) as i64,
            },
            tactics: self.tactics.orders(self.task),
            island_tactics: self.islands.tactics.orders(self.task),
            ..Orders::default()
        }
    }

    /// Sums up a launch, and adapts the tactics to it.
    fn count(&mut self, harvest: &Harvest) -> Counts {
        let mut counts = Counts::default();
        harvest.efforts.iter().for_each(|&(effort, _)| counts.add(&effort.into()));
        let divers = self.squad.teams() - self.squad.holdings.complete_teams;
        counts.restarts =
            self.tactics.observe(&harvest.tally.tactics, divers - self.islands.teams())
                + self.islands.observe(&harvest.tally.island_tactics, &self.squad.holdings.reports);
        counts
    }

    /// Fits the next launch of many teams to its time. Returns how long they were idle in this one.
    fn pace(&mut self, harvest: &Harvest, counts: &Counts, lasted: Duration) -> Duration {
        let Some(wanted) = self.squad.device.traits().launch_time else { return Duration::ZERO };
        let efforts = || harvest.efforts.iter().map(|&(effort, idle)| (effort.work as f64, idle));
        let most_work = efforts().map(|(work, _)| work).fold(1.0, f64::max);
        let fitting = most_work * wanted.as_secs_f64() / lasted.as_secs_f64().max(1e-6);
        self.budget = fitting
            .clamp(self.budget / 2.0, 2.0 * self.budget)
            .clamp(FIRST_BUDGET / 2.0, LARGEST_BUDGET);
        self.spare = (2 * counts.subproblems as usize + self.spare)
            .div_ceil(2)
            .min(2 * self.squad.holdings.complete_teams);

        // A team that ran out of work was busy for as long as its work would have taken the others.
        let still_busy = efforts().filter(|(_, idle)| !idle).map(|(work, _)| work);
        let usual_work = match still_busy.clone().count() {
            0 => most_work,
            teams => (still_busy.sum::<f64>() / teams as f64).max(1.0),
        };
        let idle = efforts().filter(|(_, idle)| *idle).map(|(work, _)| 1.0 - work / usual_work);
        lasted.mul_f64(idle.map(|share| share.max(0.0)).sum::<f64>() / harvest.efforts.len() as f64)
    }

    fn launch(&mut self) -> Result<Outbox> {
        let complete_teams = self.squad.holdings.complete_teams;
        self.squad.make_room()?;
        self.squad.holdings.assign_roles(complete_teams.min(self.squad.teams()));
        self.send_bulletin()?;
        if let Some(best) = self.bulletin.pool.first() {
            self.islands.give_orders(
                &mut self.squad.holdings,
                best.objective,
                self.tactics.fruitless(),
            );
        }
        let least = self.task.image.objective_bounds().0;
        let target = self.bulletin.best.map_or(least, |best| best + 1);
        let started = Instant::now();
        let harvest = self.squad.launch(self.orders(), target)?;

        let mut counts = self.count(&harvest);
        counts.idle = self.pace(&harvest, &counts, started.elapsed());
        let holdings = &mut self.squad.holdings;
        counts.work += self.stalls.resolve(&harvest, holdings, target, &self.bulletin.bounds);
        let counted = harvest.efforts.iter().map(|(effort, _)| effort.solutions as u64).sum();
        self.merger.pending = harvest.differences;
        let finds = harvest.solutions.into_iter().map(|sighting| Find {
            solution: self.task.solution(sighting.values),
            rank: sighting.rank,
            finder: match sighting.is_from_island {
                true => "Island".into(),
                false => sighting.tactic.map_or("Complete".into(), tactics::name),
            },
        });
        Ok(Outbox { counts, counted, finds: finds.collect(), ..Outbox::default() })
    }

    fn search(&mut self, mut inbox: Inbox) -> Result<Outbox> {
        self.squad.holdings.queue.extend(inbox.subproblems.drain(..));
        self.assign_roles(inbox.outlook);
        self.read_news(&mut inbox);
        // A merged solution goes out at once, and the teams start from it in the next turn.
        let mut merging = Counts::default();
        if let Some(find) = self
            .bulletin
            .pool
            .first()
            .and_then(|best| self.merger.merge(self.task, best, &mut merging.work))
        {
            return Ok(Outbox {
                counts: merging,
                finds: vec![find],
                account: self.account(),
                ..Outbox::default()
            });
        }
        if self.is_solitary() {
            self.budget =
                inbox.budget as f64 * if inbox.demand.hungry > 0 { HURRIED_SHARE } else { 1.0 };
        }
        let (shortfall, holdings) = (self.shortfall(), &mut self.squad.holdings);
        let branches = holdings.split(shortfall);
        holdings.queue.extend(branches);
        if holdings.len() == 0 && holdings.complete_teams == self.squad.teams() {
            return Ok(Outbox {
                status: Status::Idle,
                account: self.account(),
                ..Outbox::default()
            });
        }
        let mut outbox = self.launch()?;
        outbox.counts.add(&merging);
        self.last_turn = Some((outbox.counts.nodes(), inbox.time));
        Ok(Outbox { subproblems: self.give(&inbox.demand), account: self.account(), ..outbox })
    }
}

impl Worker for Teams<'_> {
    fn turn(&mut self, inbox: Inbox) -> Result<Outbox> {
        let stock = inbox.census.map(|census| Stock {
            subproblems: self.squad.holdings.subproblems(),
            ..Stock::for_census(census)
        });
        Ok(Outbox { stock, ..self.search(inbox)? })
    }

    fn leave(&mut self) -> Vec<Subproblem> {
        self.squad.holdings.release(|_| true)
    }
}
