//! The strongest bounds that the workers have proved, on the objective and on each variable.

use crate::workers::{Bounds, Limit};

#[derive(Debug)]
pub struct SharedBounds {
    /// No solution is better.
    pub objective: i64,
    /// There is no solution at all.
    pub is_refuted: bool,
    pub variables: Option<Bounds>,
    /// Of `variables`.
    pub version: u64,
}

impl SharedBounds {
    pub fn new(objective: i64) -> Self {
        Self { objective, is_refuted: false, variables: None, version: 0 }
    }

    pub fn is_met_by(&self, limit: Limit) -> bool {
        limit <= Limit::Objective(self.objective)
    }

    /// Returns whether it is stronger than the one known.
    pub fn add_limit(&mut self, limit: Limit) -> bool {
        let is_stronger = limit < Limit::Objective(self.objective);
        match limit {
            Limit::NoSolution => self.is_refuted = true,
            Limit::Objective(bound) => self.objective = self.objective.min(bound),
        }
        is_stronger
    }

    /// Keeps the stronger of each known and each new bound, under the cutoff that both hold for.
    pub fn add(&mut self, new: Bounds) {
        self.variables = Some(match &self.variables {
            None => new,
            Some(known) => {
                let pairs = || known.least.iter().zip(&*new.least);
                if pairs().all(|(known, new)| known >= new) {
                    return;
                }
                let least = pairs().map(|(&known, &new)| known.max(new)).collect();
                Bounds { cutoff: known.cutoff.max(new.cutoff), least }
            }
        });
        self.version += 1;
    }
}
