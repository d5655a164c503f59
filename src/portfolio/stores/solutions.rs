//! The best solutions, for the neighbourhood searches to start from.

use std::sync::Arc;

use crate::workers::Solution;

const POOL_SIZE: usize = 8;

#[derive(Debug, Default)]
pub struct Solutions {
    /// Best first, and newest first among equals so that the search drifts along a plateau.
    pub pool: Vec<Arc<Solution>>,
    pub version: u64,
}

impl Solutions {
    pub fn best_objective(&self) -> Option<i64> {
        self.pool.first().map(|best| best.objective)
    }

    /// Returns whether it is better than all before it.
    pub fn offer(&mut self, solution: &Arc<Solution>) -> bool {
        let improves = Some(solution.objective) > self.best_objective();
        let place = self.pool.partition_point(|kept| kept.objective > solution.objective);
        if place < POOL_SIZE && !self.pool.iter().any(|kept| kept.values == solution.values) {
            self.pool.insert(place, solution.clone());
            self.pool.truncate(POOL_SIZE);
            self.version += 1;
        }
        improves
    }
}
