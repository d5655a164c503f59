//! The solutions and bounds that the workers have found.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

/// How many different good solutions are kept for the neighbourhood searches to start from.
const POOL_SIZE: usize = 8;

/// A value for each of the model's variables. It is not yet verified.
#[derive(Debug)]
pub struct Solution {
    pub values: Vec<i64>,
    /// As the model holds it, so larger is better; 0 without one.
    pub objective: i64,
    pub device: Arc<str>,
}

#[derive(Debug)]
pub struct Findings {
    /// Waiting to be verified and printed.
    pub unprinted: VecDeque<Arc<Solution>>,
    /// Solutions counted on the devices, or improvements when optimising.
    pub count: u64,
    /// Best first, and newest first among equals so that the search drifts along a plateau.
    pub pool: Vec<Arc<Solution>>,
    pub pool_version: u64,
    pub last_improved: Instant,
    /// A bound for each bound slot, which every solution better than the best known one obeys.
    pub facts: Arc<[i64]>,
    /// 0 while there are no facts.
    pub facts_version: i64,
    /// No solution is better than both this and the best known one.
    pub objective_bound: i64,
}

impl Findings {
    pub fn new(objective_bound: i64) -> Self {
        Self {
            unprinted: VecDeque::new(),
            count: 0,
            pool: Vec::new(),
            pool_version: 0,
            last_improved: Instant::now(),
            facts: Arc::new([]),
            facts_version: 0,
            objective_bound,
        }
    }

    pub fn best_objective(&self) -> Option<i64> {
        self.pool.first().map(|best| best.objective)
    }

    /// Returns whether it is better than all before it. Unless `keep_all`, it then replaces any
    /// improvement that is still unprinted.
    pub fn offer(&mut self, solution: Solution, keep_all: bool) -> bool {
        let solution = Arc::new(solution);
        let improves = self.best_objective().is_none_or(|best| solution.objective > best);
        if improves {
            if !keep_all {
                self.unprinted.clear();
            }
            self.unprinted.push_back(solution.clone());
            self.count += 1;
            self.last_improved = Instant::now();
        }
        let place = self.pool.partition_point(|kept| kept.objective > solution.objective);
        if place < POOL_SIZE && !self.pool.iter().any(|kept| kept.values == solution.values) {
            self.pool.insert(place, solution);
            self.pool.truncate(POOL_SIZE);
            self.pool_version += 1;
        }
        improves
    }

    /// Keeps the stronger of each known and each new bound.
    pub fn add_facts(&mut self, bounds: &[i64]) {
        if self.facts.is_empty() {
            self.facts = bounds.into();
        } else if bounds.iter().zip(&*self.facts).any(|(new, known)| new > known) {
            self.facts =
                bounds.iter().zip(&*self.facts).map(|(&new, &known)| new.max(known)).collect();
        } else {
            return;
        }
        self.facts_version += 1;
    }
}
