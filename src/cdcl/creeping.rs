//! Refutes the cycles, such as `x < y < x`, round which a propagation would fill the trail, or a
//! search would go on one conflict at a time.

use super::literal::Literal;
use super::trail::Trail;
use crate::kernel::stepper::{Progress, refutation};
use crate::model::Model;

/// A variable creeps if its bounds moved this often in the later half of a level.
const FEWEST_MOVES: u32 = 2;
/// The effort to find a cycle grows with the trail, so that it never takes much longer to fail.
const ENTRIES_PER_EFFORT: usize = 4;
/// A search cannot be expected to get through the values of a variable that is wider than this.
const WIDE: u64 = 1 << 24;
/// The failures before the first inquiry, and after one that succeeds.
const PATIENCE: u64 = 64;
const EFFORT_PER_FAILURE: usize = 64;

/// When a search next asks whether its narrow variables leave the wide ones any values at all.
pub struct Inquiries {
    due: u64,
}

impl Inquiries {
    pub fn new() -> Self {
        Self { due: PATIENCE }
    }

    /// As [`nogood`], at a fixpoint. After each time that it finds none, it waits twice as long.
    pub fn nogood<'m>(
        &mut self,
        trail: &Trail,
        failures: u64,
        model: impl FnOnce() -> &'m Model,
    ) -> Option<Vec<Literal>> {
        if failures < self.due {
            return None;
        }
        self.due = 2 * failures;
        let progress = |variable: usize| {
            let (low, high) = (trail.root[2 * variable], -trail.root[2 * variable + 1]);
            let creeps = high.abs_diff(low) > WIDE;
            Progress { bounds: if creeps { (low, high) } else { trail.bounds(variable) }, creeps }
        };
        let effort = EFFORT_PER_FAILURE * failures as usize;
        refuted(trail, progress, model, effort).inspect(|_| self.due = failures + PATIENCE)
    }
}

/// Bounds that hold and cannot all do so, if a cycle shows that. `model` gives that of the trail's
/// image, and is only asked if something creeps.
pub fn nogood<'m>(trail: &Trail, model: impl FnOnce() -> &'m Model) -> Option<Vec<Literal>> {
    let level = &trail.stepper.trail()[trail.marks.last().copied().unwrap_or(0)..];
    // An ordinary search fills the trail too, but not with one level.
    if 2 * level.len() < trail.stepper.trail().len() {
        return None;
    }
    let mut moves = vec![0; trail.variable_count()];
    for change in level[level.len() / 2..].iter().filter(|each| trail.is_bound_slot(each.slot)) {
        moves[change.slot as usize / 2] += 1;
    }
    let progress = |variable| Progress {
        bounds: trail.bounds(variable),
        creeps: moves[variable] >= FEWEST_MOVES,
    };
    refuted(trail, progress, model, level.len() / ENTRIES_PER_EFFORT)
}

fn refuted<'m>(
    trail: &Trail,
    progress: impl Fn(usize) -> Progress,
    model: impl FnOnce() -> &'m Model,
    effort: usize,
) -> Option<Vec<Literal>> {
    let model =
        (0..trail.variable_count()).any(|variable| progress(variable).creeps).then(model)?;
    let progress = (0..model.domains.len()).map(progress).collect();
    let bounds = refutation(model, progress, &trail.root, effort)?;
    Some(bounds.into_iter().map(|(slot, least)| Literal::at_least(slot, least)).collect())
}
