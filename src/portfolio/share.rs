//! A worker's share of its thread, which follows what has been paying.

use std::time::Duration;

use super::stores::Row;
use crate::workers::table::{Method, TREE};
use crate::workers::{Outlook, Settings};

/// How much more time a worker gets right after it improved the best solution, and for how long.
const SUCCESS_BONUS: f64 = 3.0;
const SUCCESS_MEMORY: Duration = Duration::from_millis(400);
/// How much more those get that may soon finish a proof, and learners once solutions have dried up.
const CLOSING_FACTOR: f64 = 4.0;
const STALLED_FACTOR: f64 = 2.0;
/// For `cubes`: while solutions keep coming, and while cubes keep falling.
const IMPROVING_FACTOR: f64 = 0.1;
const CONQUERING_FACTOR: f64 = 8.0;
/// A worker on probation fades to the least factor over its fruitless time. It is granted this
/// share of the search's time beyond its settings.
const PATIENCE_SHARE: f64 = 0.02;
const LEAST_FACTOR: f64 = 0.04;
/// And this many times as much while it solves its first relaxation.
const ROOT_PATIENCE_FACTOR: u32 = 32;
/// Holding the best bound keeps its usual share at this gap, and no less than this factor at any.
const EVEN_GAP: f64 = 0.2;
const DISTANT_LEAD_FACTOR: f64 = 0.25;
/// Where nobody finds a solution, the reasoning behind the best bound has the best chance.
const UNSOLVED_LEAD_FACTOR: f64 = 2.0;
/// It waits this long for its first turn, so that an easy model never pays for making it.
const PROBATION_DELAY: Duration = Duration::from_millis(20);
const CUBES_DELAY: Duration = Duration::from_millis(100);

pub struct Share {
    settings: &'static Settings,
    usual: f64,
    /// Zero unless it is on probation.
    patience: Duration,
    last_success: Option<Duration>,
    /// Its own time since it last improved on what was known.
    fruitless: Duration,
    /// All its time, and how much of that it had spent when it last came near the best solution.
    spent: Duration,
    invested: Duration,
    /// Whether it has ever tightened the objective's bound, and whether its own is still the best.
    has_bounded: bool,
    leads: bool,
    /// Whether it has made a decision. Until then a relaxation is still solving its root.
    has_branched: bool,
}

/// The charge that a worker starts with.
pub fn handicap(settings: &Settings) -> f64 {
    let delay = match settings.method {
        Method::Cubes(_) => CUBES_DELAY,
        _ if settings.probation().is_some() => PROBATION_DELAY,
        _ => Duration::ZERO,
    };
    delay.as_secs_f64()
}

impl Share {
    pub fn new(settings: &'static Settings, usual: f64) -> Self {
        let patience = settings.probation().unwrap_or_default();
        Self {
            settings,
            usual,
            patience,
            last_success: None,
            fruitless: Duration::ZERO,
            spent: Duration::ZERO,
            invested: Duration::ZERO,
            has_bounded: false,
            leads: false,
            has_branched: false,
        }
    }

    pub fn note_turn(&mut self, gain: &Row, has_best_bound: bool, cost: Duration, time: Duration) {
        self.spent += cost;
        if gain.solutions > 0 {
            self.last_success = Some(time);
        }
        self.has_branched |= gain.counts.decisions > 0;
        self.has_bounded |= gain.bounds > 0;
        self.leads = self.has_bounded && has_best_bound;
        // Bounds that creep up far from the best solution are cheap, and count for less.
        self.fruitless = match (gain.solutions, gain.bounds) {
            (0, 0) => self.fruitless + cost,
            (0, _) => (self.fruitless + cost).min(self.patience / 2),
            _ => Duration::ZERO,
        };
    }

    /// Local search must get near the best solution by itself, long before it can beat it.
    pub fn note_find(&mut self) {
        if self.settings.method == Method::Walks {
            (self.fruitless, self.invested) = (Duration::ZERO, self.spent);
        }
    }

    pub fn current(&self, outlook: Outlook, time: Duration) -> f64 {
        let fading = |age: Duration, memory: Duration| (-age.div_duration_f64(memory)).exp();
        let need = match self.settings.method {
            // Its epochs grow with its age, and so does the wait for its next success.
            Method::Walks => {
                let patience = self.patience + time.mul_f64(PATIENCE_SHARE) + self.invested;
                fading(self.fruitless, patience).max(LEAST_FACTOR)
            }
            _ if !self.patience.is_zero() => {
                let lead = outlook
                    .gap
                    .map_or(UNSOLVED_LEAD_FACTOR, |gap| EVEN_GAP / gap)
                    .clamp(DISTANT_LEAD_FACTOR, CLOSING_FACTOR);
                let patience = self.patience + time.mul_f64(PATIENCE_SHARE);
                // That root may show that there is no solution, and none is known.
                let is_relaxing = matches!(self.settings.method, Method::Learner(_))
                    && !self.has_branched
                    && outlook.gap.is_none();
                let patience = if is_relaxing { ROOT_PATIENCE_FACTOR * patience } else { patience };
                fading(self.fruitless, patience).max(if self.leads { lead } else { LEAST_FACTOR })
            }
            Method::Cubes(_) if !outlook.stalled => IMPROVING_FACTOR,
            Method::Cubes(_) if outlook.conquering => CONQUERING_FACTOR,
            Method::Learner(_) if outlook.stalled => STALLED_FACTOR,
            _ if self.settings == TREE && outlook.stalled && outlook.closing => CLOSING_FACTOR,
            _ => 1.0,
        };
        let success = self.last_success.map_or(0.0, |then| fading(time - then, SUCCESS_MEMORY));
        self.usual * need * (1.0 + SUCCESS_BONUS * success)
    }
}
