//! Local search on one device. Its teams form islands, each with a history of its own.
//!
//! An island goes through epochs. In each it either anneals, or chases a solution that beats the
//! best by weighing its violations. While it anneals, its worse teams keep taking up the states of
//! its better ones (Hukushima and Iba, "Population annealing", 2003).

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;

use super::magnitude::Magnitude;
use super::messages::{Find, Inbox, Outbox, Solution, Status, Worker};
use super::task::Task;
use crate::kernel::Counts;
use crate::kernel::device::Device;
use crate::kernel::layout::{FIXED_ONE, SOURCE_INBOX, SOURCE_OWN, WALK_LIMIT};
use crate::kernel::teams::Rank;
use crate::kernel::walk::{WalkImage, Walkers};

/// The work of each team in an OpenCL device's first launch.
const FIRST_BUDGET: f64 = 2000.0;
const ISLAND_TEAMS: usize = 32;

/// Each epoch draws its settings from these ranges.
/// The odds against a loss of objective at its start; at its end they are [`LAST_ODDS`].
const FIRST_ODDS: Range<f64> = 6.0..300.0;
const LAST_ODDS: f64 = 10_000.0;
/// Its turns, as a share of those so far, and at least.
const LENGTH: Range<f64> = 0.15..0.6;
const LEAST_TURNS: u64 = 4;
const REPLACED_SHARE: Range<f64> = 0.05..0.8;
const PATIENCE: Range<f64> = 64.0..2048.0;
const LINKS: Range<f64> = 1.0..4.0;

/// The odds on annealing before either manner has succeeded. A bottleneck gives it no direction,
/// and on routes only annealing can tell a move's worth from its arcs.
const BOTTLENECK_ODDS: f64 = 0.1;
const ROUTE_ODDS: f64 = 4.0;
/// What is left of a manner's credit after each success of either.
const CREDIT_KEPT: f64 = 0.8;
/// A solution is worth reporting if it falls short of the best by no more than this share.
const NEAR_MISS: f64 = 0.015;

/// What an island does for a while.
#[derive(Default)]
struct Epoch {
    /// `None` for a chase.
    first_odds: Option<f64>,
    turns: Range<u64>,
    /// The share of its teams that take up others' states after each launch.
    replaced: f64,
    /// The best objective that it has reached.
    record: Option<i64>,
}

impl Epoch {
    /// The kernel's `odds` in a turn.
    fn odds(&self, turn: u64) -> i64 {
        let progress =
            (turn + 1 - self.turns.start) as f64 / (self.turns.end - self.turns.start) as f64;
        self.first_odds.map_or(0, |first| (first * (LAST_ODDS / first).powf(progress)) as i64)
    }
}

struct Island {
    teams: Range<usize>,
    epoch: Epoch,
}

pub struct Walks<'a> {
    task: &'a Task,
    image: &'a WalkImage,
    walkers: Walkers<'a>,
    islands: Vec<Island>,
    random: fastrand::Rng,
    best: Option<Arc<Solution>>,
    /// Whether the device's inbox has the best solution or, before there is one, a first state.
    is_sent: bool,
    turn: u64,
    budget: f64,
    /// The recent successes of chasing and of annealing.
    credit: [f64; 2],
    counts: Counts,
}

impl<'a> Walks<'a> {
    pub fn new(
        task: &'a Task,
        image: &'a WalkImage,
        device: Box<dyn Device + 'a>,
        seed: u64,
    ) -> Result<Self> {
        let mut walkers = Walkers::new(device, image)?;
        let mut random = fastrand::Rng::with_seed(seed);
        for team in &mut walkers.teams {
            (team.seed, team.temperature, team.pressure) = (random.i64(..), FIXED_ONE, FIXED_ONE);
        }
        let teams = walkers.teams.len();
        let count = teams.div_ceil(ISLAND_TEAMS);
        let island = |number: usize| Island {
            teams: number * teams / count..(number + 1) * teams / count,
            epoch: Epoch::default(),
        };
        Ok(Self {
            task,
            image,
            walkers,
            islands: (0..count).map(island).collect(),
            random,
            best: None,
            is_sent: false,
            turn: 0,
            budget: FIRST_BUDGET,
            credit: [0.0; 2],
            counts: Counts::default(),
        })
    }

    fn best_objective(&self) -> Option<i64> {
        self.best.as_ref().map(|best| best.objective)
    }

    fn draw_epoch(&mut self) -> Epoch {
        let usual_odds = match self.task.model.objective {
            None => 0.0,
            Some(_) if self.image.has_bottleneck => BOTTLENECK_ODDS,
            Some(_) if self.image.has_routes() => ROUTE_ODDS,
            Some(_) => 1.0,
        };
        let odds = usual_odds * (1.0 + self.credit[1]) / (1.0 + self.credit[0]);
        let anneals = self.random.f64() * (1.0 + odds) < odds;
        let length = LEAST_TURNS + (self.turn as f64 * self.random.magnitude(LENGTH)) as u64;
        Epoch {
            first_odds: anneals.then(|| self.random.magnitude(FIRST_ODDS)),
            turns: self.turn..self.turn + length,
            replaced: if anneals { self.random.magnitude(REPLACED_SHARE) } else { 0.0 },
            record: None,
        }
    }

    /// Returns whether its teams start from the inbox. Half of the time they go on by themselves.
    fn begin_epoch(&mut self, number: usize) -> bool {
        let epoch = self.draw_epoch();
        let last = std::mem::replace(&mut self.islands[number].epoch, epoch);
        let returns = self.turn == 0
            || (self.best.is_some() && (last.record.is_none() || self.random.bool()));
        let (links, patience) =
            (self.random.magnitude(LINKS) as i64, self.random.magnitude(PATIENCE) as i64);
        for team in &mut self.walkers.teams[self.islands[number].teams.clone()] {
            team.source = if returns { SOURCE_INBOX } else { SOURCE_OWN };
            (team.forgets, team.links, team.patience) = (1, links, patience);
        }
        self.counts.restarts += 1;
        returns
    }

    /// An island's teams, the best of the last launch first.
    fn ranking(&self, number: usize) -> Vec<usize> {
        let mut teams: Vec<_> = self.islands[number].teams.clone().collect();
        let standing = |team: usize| self.walkers.teams[team].best;
        teams.sort_by_key(|&team| (standing(team).violations, Reverse(standing(team).objective)));
        teams
    }

    fn select(&mut self, number: usize) {
        let ranking = self.ranking(number);
        let kept =
            ranking.len() - (self.islands[number].epoch.replaced * ranking.len() as f64) as usize;
        for (rank, &team) in ranking.iter().enumerate() {
            let leader = ranking[self.random.usize(..kept).min(self.random.usize(..kept))];
            let team = &mut self.walkers.teams[team];
            (team.source, team.forgets) = (if rank < kept { SOURCE_OWN } else { leader as i64 }, 0);
        }
    }

    /// Returns false if the walks have no state to start from.
    fn give_orders(&mut self) -> Result<bool> {
        let target = self.best_objective().map_or(-WALK_LIMIT, |best| best + 1);
        let mut needs_inbox = false;
        for number in 0..self.islands.len() {
            if self.turn >= self.islands[number].epoch.turns.end {
                needs_inbox |= self.begin_epoch(number);
            } else {
                self.select(number);
            }
            let Island { teams, epoch } = &self.islands[number];
            for team in &mut self.walkers.teams[teams.clone()] {
                (team.odds, team.target) = (epoch.odds(self.turn), target);
            }
        }
        if needs_inbox && !std::mem::replace(&mut self.is_sent, true) {
            self.counts.work += self.image.words.len() as u64 / 4;
            match self.image.state(self.best.as_ref().map(|best| &best.values[..])) {
                Some(state) => self.walkers.send(&state)?,
                None => return Ok(self.turn > 0),
            }
        }
        Ok(true)
    }

    /// The launch's best solution that is new to its island, unless the best known is much better.
    fn harvest(&mut self) -> Result<Option<Find>> {
        let mut records = Vec::new();
        for number in 0..self.islands.len() {
            let leader = self.ranking(number)[0];
            let (standing, epoch) =
                (self.walkers.teams[leader].best, &mut self.islands[number].epoch);
            // An island that has just taken up the best solution has achieved nothing yet.
            let is_own = self.turn > epoch.turns.start
                || Some(standing.objective) != self.best.as_ref().map(|best| best.objective);
            if standing.violations == 0 && Some(standing.objective) > epoch.record && is_own {
                epoch.record = Some(standing.objective);
                records.push((standing.objective, leader, epoch.first_odds.is_some()));
            }
        }
        let least = self.best_objective().map(|best| best - (best.abs() as f64 * NEAR_MISS) as i64);
        let Some((objective, team, anneals)) =
            records.into_iter().max().filter(|record| Some(record.0) >= least)
        else {
            return Ok(None);
        };
        if Some(objective) > self.best_objective() {
            self.credit = self.credit.map(|credit| credit * CREDIT_KEPT);
            self.credit[usize::from(anneals)] += 1.0;
        }
        self.counts.work += self.image.words.len() as u64 / 4;
        let values = self.image.values(&self.walkers.best_state(team)?);
        // The others prune by a solution before it is verified, so it is checked here as well.
        let holds = self.task.model.holds(&values);
        debug_assert!(holds, "the local search took a wrong state for a solution");
        let finder = if anneals { "Annealing" } else { "Chase" }.into();
        Ok(holds.then(|| Find { solution: self.task.solution(values), rank: Rank::new(), finder }))
    }
}

impl Worker for Walks<'_> {
    fn turn(&mut self, inbox: Inbox) -> Result<Outbox> {
        if let Some(best) = inbox.solutions.and_then(|pool| pool.first().cloned()) {
            self.is_sent &= self.best.as_ref().is_some_and(|known| Arc::ptr_eq(known, &best));
            self.best = Some(best);
        }
        if !self.give_orders()? {
            return Ok(Outbox { status: Status::Retired, ..Outbox::default() });
        }
        match self.walkers.device.traits().launch_time {
            None => self.walkers.launch(inbox.budget)?,
            Some(wanted) => {
                let started = Instant::now();
                self.walkers.launch(self.budget as u64)?;
                self.budget = (self.budget
                    * wanted.div_duration_f64(started.elapsed()).clamp(0.5, 2.0))
                .max(1.0);
            }
        }
        self.counts.work += self.walkers.teams.iter().map(|team| team.work as u64).sum::<u64>();
        let finds = self.harvest()?.into_iter().collect();
        self.turn += 1;
        Ok(Outbox { counts: std::mem::take(&mut self.counts), finds, ..Outbox::default() })
    }
}
