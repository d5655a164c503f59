//! Large-neighbourhood search around good solutions, with clause learning.
//!
//! Each neighbourhood becomes the solver's root, so its nogoods are short. They hold only there,
//! and are all forgotten when it ends.

use std::sync::Arc;

use anyhow::Result;
use compact_str::format_compact;
use strum::VariantArray;

use super::merger::Merger;
use super::messages::{Find, Inbox, Outbox, Solution, Status, Worker};
use super::tactics::{self, Tactics};
use super::task::{Order, Task};
use crate::cdcl::{Advice, Branching, Grain, Halt, Solver};
use crate::kernel::Counts;
use crate::kernel::image::Image;
use crate::kernel::layout::{DIVE_COUNT, TACTIC_COUNT, Tactic, TacticTally, WORK_UNIT};
use crate::kernel::teams::{Difference, Rank};
use crate::model::VALUE_LIMIT;

/// What setting up an episode costs beside its propagation, in the kernels' units of work.
const EPISODE_WORK: u64 = 200;

#[derive(Debug, PartialEq)]
pub struct Episodes {
    /// Over the kernels' failures: learning makes more of one, and earns a larger neighbourhood.
    pub failure_factor: u64,
    /// One episode in this many accepts a different solution of equal worth.
    pub plateau_odds: u32,
    /// Whether the linear relaxation bounds and guides each episode.
    pub relaxes: bool,
}

#[derive(Clone, Copy)]
struct Episode {
    tactic: Tactic,
    failures: u64,
    /// The objective to beat, to count as an improvement.
    baseline: i64,
    improved: bool,
}

pub struct Lns<'a> {
    task: &'a Task,
    settings: &'a Episodes,
    image: &'a Image,
    solver: Solver<'a>,
    tactics: Tactics,
    tallies: [TacticTally; TACTIC_COUNT as usize],
    random: fastrand::Rng,
    pool: Vec<Arc<Solution>>,
    /// The solution that the neighbourhoods lie around.
    centre: Option<Arc<Solution>>,
    /// The root of all solutions as good as the centre.
    base: Vec<i64>,
    episode: Option<Episode>,
    /// By how much the next solution is asked to improve.
    stride: i64,
    unreported: Option<(Solution, Tactic)>,
    merger: Merger,
}

impl<'a> Lns<'a> {
    /// `None` if it is to relax a model that has no relaxation.
    pub fn new(
        task: &'a Task,
        image: &'a Image,
        settings: &'a Episodes,
        seed: u64,
    ) -> Option<Self> {
        let mut solver = task.solver(image, Grain::Atoms, seed);
        task.relax(&mut solver, settings.relaxes, false, seed)?;
        Some(Self {
            task,
            settings,
            image,
            solver,
            tactics: Tactics::new(task, &image.header),
            tallies: Default::default(),
            random: fastrand::Rng::with_seed(seed),
            pool: Vec::new(),
            centre: None,
            base: Vec::new(),
            episode: None,
            stride: 1,
            unreported: None,
            merger: Merger::default(),
        })
    }

    fn require(&mut self, objective: i64) -> Result<(), Halt> {
        self.solver.require(self.solver.objective_at_least(objective));
        self.solver.settle()
    }

    /// One of the best solutions, more often a newer one.
    fn choose_centre(&mut self) -> Result<(), Halt> {
        let equals = self.pool.partition_point(|each| each.objective == self.pool[0].objective);
        let centre = &self.pool[self.random.usize(..equals).min(self.random.usize(..equals))];
        if self.centre.as_ref().is_some_and(|own| Arc::ptr_eq(own, centre)) {
            return Ok(());
        }
        self.move_to(centre.clone())
    }

    fn move_to(&mut self, centre: Arc<Solution>) -> Result<(), Halt> {
        let before = self.centre.as_ref().map(|centre| centre.objective);
        if before != Some(centre.objective) {
            self.tactics.note_improvement();
            self.solver.restore(self.image.root());
            self.require(centre.objective)?;
            self.solver.root().clone_into(&mut self.base);
        }
        self.solver.restore(&self.base);
        self.solver.prefer(&centre.values)?;
        self.centre = Some(centre);
        Ok(())
    }

    /// `None` if the model has no neighbourhoods.
    fn draw_episode(&mut self, baseline: i64) -> Option<(Episode, i64)> {
        let orders = &self.tactics.orders(self.task)[DIVE_COUNT as usize..];
        let mut lot = self.random.i64(0..orders.iter().map(|each| each.weight).sum::<i64>().max(1));
        let index = orders.iter().position(|each| {
            lot -= each.weight;
            lot < 0
        })?;
        let (tactic, failures) = (
            Tactic::VARIANTS[DIVE_COUNT as usize + index],
            self.settings.failure_factor * orders[index].failures as u64,
        );
        Some((Episode { tactic, failures, baseline, improved: false }, orders[index].size))
    }

    fn enter(&mut self, episode: Episode, size: i64) -> Result<(), Halt> {
        let plateau = self.random.u32(..self.settings.plateau_odds) == 0;
        self.solver.restore(&self.base);
        self.solver.failures_left = episode.failures;
        // Guidance towards a solution that is itself acceptable would only find it again.
        self.solver.branch_by(match self.random.u32(..4) {
            _ if self.task.order == Order::Followed => Branching::Annotation,
            _ if self.settings.relaxes => Branching::Advised(Advice::Prove),
            0 => Branching::Objective,
            lot if lot == 1 || plateau => Branching::Annotation,
            _ => Branching::Activity,
        });
        if !plateau {
            self.require(episode.baseline + self.stride)?;
        }
        self.solver.fix_neighbourhood(episode.tactic, size);
        self.solver.settle()
    }

    /// Goes on with an episode, and returns why it stopped.
    fn search(&mut self, episode: &mut Episode, limit: u64) -> Halt {
        loop {
            match self.solver.search(limit) {
                Halt::Solved => {}
                halt => return halt,
            }
            let solution = self.task.take_solution(&mut self.solver);
            let objective = solution.objective;
            self.unreported = Some((solution, episode.tactic));
            if objective > episode.baseline {
                self.stride =
                    if episode.improved { (2 * self.stride).min(VALUE_LIMIT) } else { self.stride };
                episode.improved = true;
                self.solver.failures_left = episode.failures;
            }
            if self.task.order != Order::Followed && !self.settings.relaxes {
                self.solver.branch_by(Branching::Activity);
            }
            if let Err(halt) = self.require(objective + self.stride) {
                return halt;
            }
        }
    }

    /// Searches until its work is spent, or an episode has found something.
    fn work(&mut self, limit: u64, baseline: i64) -> Option<()> {
        while self.solver.work() < limit && (self.unreported.is_none() || self.episode.is_some()) {
            let before = self.solver.work();
            let (mut episode, entered) = match self.episode.take() {
                Some(episode) => (episode, Ok(())),
                None => {
                    let (episode, size) = self.draw_episode(baseline)?;
                    (episode, self.enter(episode, size))
                }
            };
            let halt = entered.err().unwrap_or_else(|| self.search(&mut episode, limit));
            self.solver.add_work((self.base.len() / 16) as u64 + EPISODE_WORK);
            let tally = &mut self.tallies[episode.tactic as usize];
            tally.work += (self.solver.work() - before) as i64 / WORK_UNIT;
            match halt {
                Halt::OutOfWork => {
                    self.episode = Some(episode);
                    break;
                }
                Halt::Overwhelmed => return None,
                Halt::Refuted => tally.exhausted += 1,
                _ => tally.cut_off += 1,
            }
            tally.improved += i64::from(episode.improved);
            self.stride = (self.stride / 4).max(1);
        }
        Some(())
    }
}

impl Worker for Lns<'_> {
    fn turn(&mut self, inbox: Inbox) -> Result<Outbox> {
        if let Some(pool) = inbox.solutions {
            self.pool = pool;
        }
        if self.pool.is_empty() {
            return Ok(Outbox { status: Status::Idle, ..Outbox::default() });
        }
        // Its last improvement may have come too late, or been overtaken by another.
        let mut merging = Counts::default();
        if let Some(find) = self.merger.merge(self.task, &self.pool[0], &mut merging.work) {
            return Ok(Outbox { counts: merging, finds: vec![find], ..Outbox::default() });
        }
        self.solver.add_work(merging.work);
        // Each improvement prolongs an episode. Once overtaken, those are of no use unless merged.
        if self.task.completes() && self.pool[0].objective > self.solver.objective_bounds().0 {
            self.episode.take_if(|episode| episode.improved);
        }
        let limit = self.solver.work() + inbox.budget;
        let is_useful = (self.episode.is_some() || self.choose_centre().is_ok()) && {
            let baseline = self.centre.as_ref().map_or(0, |centre| centre.objective);
            self.work(limit, baseline).is_some()
        };
        if let (Some((found, _)), Some(centre)) = (&self.unreported, &self.centre)
            && found.objective > centre.objective
            // A merged solution would lack its completion.
            && !self.task.completes()
        {
            let gain = found.objective - centre.objective;
            self.merger.pending.push(Difference::between(&centre.values, &found.values, gain));
        }
        let restarts = self.tactics.observe(&std::mem::take(&mut self.tallies), 1);
        let find = |(solution, tactic)| Find {
            solution,
            rank: Rank::new(),
            finder: format_compact!("Learning{}", tactics::name(tactic)),
        };
        Ok(Outbox {
            status: if is_useful { Status::Working } else { Status::Retired },
            counts: Counts { restarts, ..self.solver.take_counts() },
            finds: self.unreported.take().map(find).into_iter().collect(),
            ..Outbox::default()
        })
    }
}
