//! The choice of a literal on which to divide a search, by looking ahead on those of some nogoods.

use ordered_float::OrderedFloat;
use rustc_hash::FxHashMap;

use super::{Halt, Solver};
use crate::cdcl::literal::Literal;
use crate::kernel::layout::Outcome;

/// From the end of the database, which is mostly what has lately been learnt or read.
const RECENT_NOGOODS: usize = 1000;
const CANDIDATES: usize = 20;

impl Solver<'_> {
    /// A literal that divides what the assumptions leave into two easier halves. It is none of the
    /// solver's own. Making the assumptions hold is a search, which may halt as any other.
    pub fn halving_literal(&mut self) -> Result<Option<Literal>, Halt> {
        while self.trail().level() <= self.assumptions.levels() {
            self.step(u64::MAX)?;
        }
        self.return_to(self.assumptions.levels());
        let candidates = self.candidates();
        // A product favours halves that both gain.
        let score = |(literal, weight): (Literal, f64)| {
            let gain = self.consequences(literal) * self.consequences(!literal);
            (OrderedFloat(weight * gain as f64), literal)
        };
        Ok(candidates.into_iter().map(score).max().map(|(_, literal)| literal))
    }

    /// The open literals that weigh most in the recent nogoods, of which short ones count for more.
    fn candidates(&self) -> Vec<(Literal, f64)> {
        let (trail, mut weights) = (self.trail(), FxHashMap::<Literal, f64>::default());
        for (literals, _) in self.engine.nogoods.all().rev().take(RECENT_NOGOODS) {
            if !literals.iter().any(|&literal| trail.is_false(literal)) {
                let open = || literals.iter().filter(|&&literal| trail.is_open(literal));
                let weight = 1.0 / open().count() as f64;
                open().for_each(|each| *weights.entry(each.positive()).or_default() += weight);
            }
        }
        let mut candidates = Vec::from_iter(weights);
        candidates.retain(|&(literal, _)| self.are_shared(&[literal]));
        candidates.sort_by_key(|&(literal, weight)| (OrderedFloat(-weight), literal));
        candidates.truncate(CANDIDATES);
        candidates
    }

    /// How many changes follow from a literal: 0 without a fixpoint, as that would divide nothing.
    fn consequences(&mut self, literal: Literal) -> usize {
        let (level, before) = (self.trail().level(), self.trail().stepper.trail().len());
        self.decide(literal);
        let holds = matches!(self.engine.propagate(None), Ok(Outcome::Fixpoint));
        let changes = self.trail().stepper.trail().len() - before;
        self.return_to(level);
        if holds { changes } else { 0 }
    }
}
