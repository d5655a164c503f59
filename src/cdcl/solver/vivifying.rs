//! Shortens useful nogoods by propagating their literals (Luo, Li, Xiao, Manyà and Lü, IJCAI 2017).

use ordered_float::OrderedFloat;

use super::{Halt, Solver};
use crate::cdcl::engine::cite_all;
use crate::cdcl::literal::Literal;
use crate::kernel::layout::Outcome;

/// Its work, over all the solver's other work.
const SHARE: f64 = 0.15;
/// The least work that repays sorting the nogoods.
pub const VIVIFYING_BATCH: u64 = 200_000;
/// A solver that seldom restarts saves up more than it may spend in one turn.
const MOST_AT_ONCE: u64 = 10 * VIVIFYING_BATCH;

impl Solver<'_> {
    /// Spends its share of the work so far, once that has come to `batch`.
    pub fn vivify(&mut self, batch: u64) -> Result<(), Halt> {
        let began = self.work();
        let share = (SHARE * (began - self.vivifying_work) as f64) as u64;
        let allowance = share.saturating_sub(self.vivifying_work).min(MOST_AT_ONCE);
        if allowance < batch {
            return Ok(());
        }
        self.settle()?;
        // Its decisions seek conflicts, so their values are not worth saving.
        let anchored = std::mem::replace(&mut self.brancher.anchored, true);
        for (id, lbd) in self.engine.nogoods.worth_vivifying() {
            if self.work() > began + allowance {
                break;
            }
            let literals = self.engine.nogoods.literals(id).to_vec();
            let shorter = self.shortened(literals);
            self.return_to(0);
            self.engine.nogoods.note_vivified(id, shorter.is_some());
            if let Some(nogood) = shorter {
                let lbd = lbd.min(nogood.len().saturating_sub(1) as u32).max(1);
                self.shareable.extend(self.for_others(&nogood, lbd));
                self.add_nogood(&nogood, lbd);
                self.settle()?;
            }
        }
        self.brancher.anchored = anchored;
        self.vivifying_work += self.work() - began;
        Ok(())
    }

    /// Decides a nogood's literals, the most active first, until they conflict. Returns those that
    /// the conflict rests on, if they are fewer.
    fn shortened(&mut self, mut literals: Vec<Literal>) -> Option<Vec<Literal>> {
        if literals.iter().any(|&literal| self.trail().is_false(literal)) {
            return None;
        }
        literals.retain(|&literal| !self.trail().is_true(literal));
        literals.sort_by_cached_key(|&each| OrderedFloat(-self.brancher.activity.score(each)));
        let (mut decided, mut atoms, mut shorter) = (Vec::new(), Vec::new(), Vec::new());
        let mut rest = literals.iter();
        loop {
            let literal = *rest.find(|&&literal| !self.trail().is_true(literal))?;
            if self.trail().is_false(literal) {
                cite_all(&[!literal], &mut atoms);
                shorter.push(literal);
                break;
            }
            self.decide(literal);
            decided.push(literal);
            match self.engine.propagate(None) {
                Ok(Outcome::Fixpoint) => {}
                Ok(_) => return None,
                Err(conflict) => break self.engine.explain_conflict(conflict, &mut atoms),
            }
        }
        let levels = self.engine.deciding_levels(atoms);
        shorter.extend(levels.into_iter().map(|level| decided[level - 1]));
        (shorter.len() < literals.len()).then_some(shorter)
    }
}
