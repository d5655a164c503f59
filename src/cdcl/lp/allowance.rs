//! How much work the relaxation may do: as much as it likes while that pays, and little otherwise.

/// The solves that it starts with, that each kind of success earns, and the most that it can save.
const FIRST_SOLVES: f64 = 300.0;
const SOLVES_FOR_A_CONFLICT: f64 = 30.0;
const SOLVES_FOR_A_PRUNING: f64 = 0.5;
const MOST_SOLVES: f64 = 1000.0;
/// Without any, it gets this share of the kernels' work, and saves up for a stretch of solves.
const LEAST_SHARE: f64 = 0.15;
const STRETCH: f64 = 20.0;
/// The weight of the last solve in the usual cost of one.
const SMOOTHING: f64 = 0.05;

pub struct Allowance {
    solves: f64,
    usual_cost: f64,
    is_saving: bool,
    others_work: i64,
}

impl Allowance {
    pub fn new() -> Self {
        Self { solves: FIRST_SOLVES, usual_cost: 0.0, is_saving: false, others_work: 0 }
    }

    /// Given the kernels' work so far.
    pub fn permits(&mut self, others_work: i64) -> bool {
        let since = others_work - std::mem::replace(&mut self.others_work, others_work);
        self.earn(LEAST_SHARE * since as f64 / self.usual_cost.max(1.0));
        self.is_saving = self.solves < if self.is_saving { STRETCH } else { 0.0 };
        !self.is_saving
    }

    pub fn note_solve(&mut self, cost: u64, has_failed: bool, has_pruned: bool) {
        self.usual_cost += SMOOTHING * (cost as f64 - self.usual_cost);
        self.earn(
            SOLVES_FOR_A_CONFLICT * f64::from(has_failed)
                + SOLVES_FOR_A_PRUNING * f64::from(has_pruned)
                - 1.0,
        );
    }

    fn earn(&mut self, solves: f64) {
        self.solves = (self.solves + solves).min(MOST_SOLVES);
    }
}
