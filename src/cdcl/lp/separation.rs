//! Whether another round of cuts is worth its cost.

use super::cuts::TOLERANCE;

/// Cuts are sought until so many rounds in a row have gained less than this share of all the gain.
const FRUITLESS_ROUNDS: u32 = 4;
const FRUITFUL_SHARE: f64 = 0.001;
/// After that, a restart brings another round once there have been this many solves since.
const SOLVES_BETWEEN_ROUNDS: u64 = 200;

#[derive(Default)]
pub struct Separation {
    /// The objective's bound before the first round, and before the latest.
    first: Option<f64>,
    latest: f64,
    fruitless: u32,
    /// Since the latest.
    solves: u64,
}

impl Separation {
    pub fn note_solve(&mut self) {
        self.solves += 1;
    }

    /// Given the bound now.
    pub fn goes_on(&mut self, bound: f64) -> bool {
        if self.fruitless > FRUITLESS_ROUNDS {
            if self.solves < SOLVES_BETWEEN_ROUNDS {
                return false;
            }
            self.fruitless = FRUITLESS_ROUNDS - 1;
        }
        self.solves = 0;
        let whole_gain = *self.first.get_or_insert(bound) - bound;
        let gain = std::mem::replace(&mut self.latest, bound) - bound;
        self.fruitless =
            if gain > FRUITFUL_SHARE * whole_gain + TOLERANCE { 0 } else { self.fruitless + 1 };
        self.fruitless <= FRUITLESS_ROUNDS
    }
}
