//! Learns from a propagation that fills the trail by creeping round a cycle, such as `x < y < x`.

use super::literal::Literal;
use super::trail::Trail;
use crate::kernel::stepper::{Progress, refutation};
use crate::model::Model;

/// A variable creeps if its bounds moved this often in the later half of a level.
const FEWEST_MOVES: u32 = 2;
/// The effort to find a cycle grows with the trail, so that it never takes much longer to fail.
const ENTRIES_PER_EFFORT: usize = 4;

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
    let model = moves.iter().any(|&count| count >= FEWEST_MOVES).then(model)?;
    let progress = |variable| Progress {
        bounds: trail.bounds(variable),
        creeps: moves[variable] >= FEWEST_MOVES,
    };
    let variables = refutation(
        model,
        (0..model.domains.len()).map(progress).collect(),
        &trail.root,
        level.len() / ENTRIES_PER_EFFORT,
    )?;
    let slots = variables.into_iter().flat_map(|variable| [2 * variable, 2 * variable + 1]);
    Some(slots.map(|slot| Literal::at_least(slot, trail.least(slot))).collect())
}
