//! Steers a device's exploring teams: which tactics they draw, and how much each frees.
//!
//! A neighbourhood is the right size when it is exhausted about as often as it is cut off. Time
//! goes to the tactics that have lately brought the most improvements for their work.

use compact_str::{CompactString, format_compact};
use strum::VariantArray;

use super::task::{Order, Task};
use crate::kernel::layout::{
    DIVE_COUNT, Goal, Header, TACTIC_COUNT, Tactic, TacticOrders, TacticTally, WHOLE,
};

const TACTICS: usize = TACTIC_COUNT as usize;

const FIRST_SIZE: f64 = 0.15;
/// The relative change of size after one episode, and the most after one launch.
const SIZE_STEP: f64 = 0.04;
const LARGEST_SIZE_STEP: f64 = 0.25;
const NEIGHBOURHOOD_FAILURES: f64 = 24.0;
const DIVE_FAILURES: f64 = 48.0;
/// Every this many fruitless episodes a team, neighbourhoods get their failures once more.
const EPISODES_PER_DEEPENING: f64 = 150.0;
const DEEPEST: f64 = 12.0;
/// How many episodes a team, and how many improvements, the averages look back on.
const MEMORY_EPISODES: f64 = 400.0;
const MEMORY_IMPROVEMENTS: f64 = 60.0;
/// The time that a fruitless tactic still gets, against 1 for the best.
const LEAST_EFFORT: f64 = 0.15;
const WEIGHT_SCALE: f64 = 10_000.0;

#[derive(Clone, Copy, Debug)]
struct Record {
    /// How well the tactic suits the model; 0 if it does not apply.
    prior: f64,
    size: f64,
    episodes: f64,
    improved: f64,
    work: f64,
}

#[derive(Debug)]
pub struct Tactics {
    records: [Record; TACTICS],
    least_size: f64,
    /// Episodes a team: dives so far, and all since the best solution last improved.
    dives: f64,
    fruitless: f64,
}

impl Tactics {
    pub fn new(task: &Task, header: &Header) -> Self {
        let prior = |tactic: Tactic| match tactic {
            Tactic::AnnotatedDive | Tactic::WeightedDive => 0.4,
            Tactic::GreedyDive => 0.4 * f64::from(task.goal == Goal::Optimise),
            Tactic::Reconstruction => 3.0 * f64::from(header.relaxed_count > 0),
            // A search that follows the annotation has only the neighbourhood that it names.
            _ if header.choice_count == 0 || task.order == Order::Followed => 0.0,
            Tactic::TimeWindow => 2.0 * f64::from(header.order_count > 0),
            _ => 1.0,
        };
        let records = std::array::from_fn(|index| Record {
            prior: prior(Tactic::VARIANTS[index]),
            size: FIRST_SIZE,
            episodes: 0.0,
            improved: 0.0,
            work: 0.0,
        });
        Self {
            records,
            least_size: (1.0 / header.choice_count.max(1) as f64).min(FIRST_SIZE),
            dives: 0.0,
            fruitless: 0.0,
        }
    }

    pub fn orders(&self, task: &Task) -> [TacticOrders; TACTICS] {
        let rate = |record: &Record| record.improved / (record.work + 1.0);
        let best_rate = self.records.iter().map(rate).fold(f64::MIN_POSITIVE, f64::max);
        let (work, episodes) = self
            .records
            .iter()
            .fold((1.0, 1.0), |sums, record| (sums.0 + record.work, sums.1 + record.episodes));
        // A tactic's chance is its share of the time over the length of its episodes.
        let chances = self.records.map(|record| {
            let length = (record.work + work / episodes) / (record.episodes + 1.0);
            record.prior * (LEAST_EFFORT + rate(&record) / best_rate) / length
        });
        let greatest = chances.into_iter().fold(f64::MIN_POSITIVE, f64::max);
        let depth = (1.0 + self.fruitless / EPISODES_PER_DEEPENING).min(DEEPEST);
        std::array::from_fn(|index| {
            let failures = match (Tactic::VARIANTS[index], task.model.search.restart) {
                (Tactic::AnnotatedDive | Tactic::Reconstruction, Some(restart)) => {
                    restart.cutoff(self.dives as u64) as f64
                }
                _ if index < DIVE_COUNT as usize => DIVE_FAILURES * (1.0 + self.dives).sqrt(),
                _ => NEIGHBOURHOOD_FAILURES * depth,
            };
            TacticOrders {
                weight: (chances[index] / greatest * WEIGHT_SCALE).ceil() as i64,
                size: (self.records[index].size * WHOLE as f64).ceil() as i64,
                failures: failures.min(1e8) as i64,
            }
        })
    }

    /// Learns from one launch of `teams` exploring teams. Returns its number of episodes.
    pub fn observe(&mut self, tallies: &[TacticTally; TACTICS], teams: usize) -> u64 {
        let episodes = |tallies: &[TacticTally]| {
            tallies.iter().map(|tally| (tally.exhausted + tally.cut_off) as f64).sum::<f64>()
        };
        let teams = teams.max(1) as f64;
        let improvements = tallies.iter().map(|tally| tally.improved as f64).sum::<f64>();
        let kept = (-episodes(tallies) / teams / MEMORY_EPISODES
            - improvements / teams.sqrt() / MEMORY_IMPROVEMENTS)
            .exp();
        for (record, tally) in self.records.iter_mut().zip(tallies) {
            let (exhausted, cut_off) = (tally.exhausted as f64, tally.cut_off as f64);
            let step = SIZE_STEP.min(LARGEST_SIZE_STEP / (exhausted + cut_off).max(1.0));
            record.size =
                (record.size * (step * (exhausted - cut_off)).exp()).clamp(self.least_size, 1.0);
            record.episodes = kept * record.episodes + exhausted + cut_off;
            record.improved = kept * record.improved + tally.improved as f64;
            record.work = kept * record.work + tally.work as f64;
        }
        self.dives += episodes(&tallies[..DIVE_COUNT as usize]) / teams;
        self.fruitless += episodes(tallies) / teams;
        episodes(tallies) as u64
    }

    /// Episodes a team since the best solution last improved.
    pub fn fruitless(&self) -> f64 {
        self.fruitless
    }

    pub fn note_improvement(&mut self) {
        self.fruitless = 0.0;
    }
}

/// What the statistics call a tactic.
pub fn name(tactic: Tactic) -> CompactString {
    match tactic {
        Tactic::Reconstruction => "Relaxation".into(),
        _ => format_compact!("{tactic:?}"),
    }
}
