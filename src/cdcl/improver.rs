//! A learning worker on neighbourhoods of good solutions.
//!
//! Each neighbourhood becomes the solver's root, so its nogoods are short. They hold only there,
//! and are all forgotten when it ends.

use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;

use strum::VariantArray;

use super::activity::Grain;
use super::prover::TURN_WORK;
use super::solver::{Branching, Halt, Solver};
use crate::kernel::image::Image;
use crate::kernel::layout::{DIVE_COUNT, TACTIC_COUNT, Tactic, TacticTally, WORK_UNIT};
use crate::model::VALUE_LIMIT;
use crate::portfolio::{Board, Counts, HOST, Solution, Tactics, Task, Turn, Worker};

/// Learning makes more of a failure, and a larger neighbourhood is worth its set-up.
const FAILURE_FACTOR: u64 = 3;
/// One episode in this many accepts a different solution of equal worth.
const PLATEAU_ODDS: u32 = 3;
/// What setting up an episode costs beside its propagation, in the kernels' units of work.
const EPISODE_WORK: u64 = 200;

#[derive(Clone, Copy)]
struct Episode {
    tactic: Tactic,
    failures: u64,
    /// The objective to beat, to count as an improvement.
    baseline: i64,
    improved: bool,
}

pub struct Improver<'a> {
    task: &'a Task,
    board: &'a Board,
    image: &'a Image,
    solver: Solver<'a>,
    tactics: Tactics,
    tallies: [TacticTally; TACTIC_COUNT as usize],
    random: fastrand::Rng,
    /// The solution that the neighbourhoods lie around.
    centre: Option<Arc<Solution>>,
    /// The root of all solutions as good as the centre.
    base: Vec<i64>,
    episode: Option<Episode>,
    /// By how much the next solution is asked to improve.
    stride: i64,
    unreported: Option<(Solution, Tactic)>,
}

impl<'a> Improver<'a> {
    pub fn new(task: &'a Task, board: &'a Board, image: &'a Image, seed: u64) -> Self {
        Self {
            task,
            board,
            image,
            solver: Solver::new(image, image.first_capacity().trail, Grain::Atoms, seed),
            tactics: Tactics::new(task, &image.header),
            tallies: Default::default(),
            random: fastrand::Rng::with_seed(seed),
            centre: None,
            base: Vec::new(),
            episode: None,
            stride: 1,
            unreported: None,
        }
    }

    fn require(&mut self, objective: i64) -> Result<(), Halt> {
        self.solver.return_to(0);
        self.solver.forbid(&[!self.solver.objective_at_least(objective)]);
        self.solver.settle()
    }

    fn move_to(&mut self, centre: Arc<Solution>) -> Result<(), Halt> {
        let before = self.centre.as_ref().map(|centre| centre.objective);
        if before != Some(centre.objective) {
            self.tactics.note_improvement();
            self.solver.restore(self.image.root());
            self.require(centre.objective)?;
            self.base.clone_from(&self.solver.state.root);
        }
        self.solver.restore(&self.base);
        self.solver.prefer(&centre.values);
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
            FAILURE_FACTOR * orders[index].failures as u64,
        );
        Some((Episode { tactic, failures, baseline, improved: false }, orders[index].size))
    }

    fn enter(&mut self, episode: Episode, size: i64) -> Result<(), Halt> {
        let plateau = self.random.u32(..PLATEAU_ODDS) == 0;
        self.solver.restore(&self.base);
        self.solver.failures_left = episode.failures;
        // Guidance towards a solution that is itself acceptable would only find it again.
        self.solver.branch_by(match self.random.u32(..4) {
            _ if self.task.repeatable => Branching::Annotation,
            0 => Branching::Objective,
            lot if lot == 1 || plateau => Branching::Annotation,
            _ => Branching::Activity,
        });
        if !plateau {
            self.require(episode.baseline + self.stride)?;
        }
        self.solver.state.stepper.fix_neighbourhood(episode.tactic, size);
        self.solver.settle()
    }

    /// Goes on with an episode, and returns why it stopped.
    fn search(&mut self, episode: &mut Episode, limit: u64) -> Halt {
        loop {
            match self.solver.search(limit) {
                Halt::Solved => {}
                halt => return halt,
            }
            let values = self.solver.take_solution()[..self.task.image.variable_count()].to_vec();
            let objective = self.task.objective_of(&values);
            self.unreported =
                Some((Solution { values, objective, device: HOST.into() }, episode.tactic));
            if objective > episode.baseline {
                self.stride =
                    if episode.improved { (2 * self.stride).min(VALUE_LIMIT) } else { self.stride };
                episode.improved = true;
                self.solver.failures_left = episode.failures;
            }
            if !self.task.repeatable {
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
            self.solver.nogoods.work += (self.base.len() / 16) as u64 + EPISODE_WORK;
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

impl Worker for Improver<'_> {
    fn turn(&mut self) -> Result<Turn> {
        let (started, limit) = (Instant::now(), self.solver.work() + TURN_WORK);
        if self.episode.is_none() {
            let pool = self.board.lock().findings.pool.clone();
            let Some(best) = pool.first() else { return Ok(Turn::Idle) };
            let equals =
                pool.iter().take_while(|solution| solution.objective == best.objective).count();
            let centre = &pool[self.random.usize(..equals).min(self.random.usize(..equals))];
            if !self.centre.as_ref().is_some_and(|own| Arc::ptr_eq(own, centre))
                && self.move_to(centre.clone()).is_err()
            {
                return Ok(Turn::Retired);
            }
        }
        let baseline = self.centre.as_ref().map_or(0, |centre| centre.objective);
        let useful = self.work(limit, baseline).is_some();
        let restarts = self.tactics.observe(&std::mem::take(&mut self.tallies), 1);
        let counts = Counts { restarts, busy: started.elapsed(), ..self.solver.take_counts() };
        let improved = self.board.update(|state| {
            state.count_effort(&HOST.into(), &counts);
            let found = self.unreported.take();
            found.is_some_and(|(solution, tactic)| {
                state.add_solution(solution, Vec::new(), &format!("Learning{tactic:?}"))
            })
        });
        Ok(if useful { Turn::Worked { improved } } else { Turn::Retired })
    }
}
