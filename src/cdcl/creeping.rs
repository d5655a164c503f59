//! Learns from a propagation that fills the trail by creeping round a cycle, such as `x < y < x`.

use super::literal::Literal;
use super::trail::Trail;
use crate::kernel::stepper::{Progress, refutation};
use crate::model::Model;

/// A variable creeps if its bounds moved this often in the later half of a level.
const FEWEST_MOVES: u32 = 2;

/// Bounds that hold and cannot all do so, if a cycle shows that. `model` gives that of the trail's
/// image, and is only asked if something creeps.
pub fn nogood<'m>(trail: &Trail, model: impl FnOnce() -> &'m Model) -> Option<Vec<Literal>> {
    let level = &trail.stepper.trail()[trail.marks.last().copied().unwrap_or(0)..];
    let mut moves = vec![0; trail.variable_count()];
    for change in level[level.len() / 2..].iter().filter(|each| trail.is_bound_slot(each.slot)) {
        moves[change.slot as usize / 2] += 1;
    }
    let model = moves.iter().any(|&count| count >= FEWEST_MOVES).then(model)?;
    let progress = |variable| Progress {
        bounds: trail.bounds(variable),
        creeps: moves[variable] >= FEWEST_MOVES,
    };
    let variables =
        refutation(model, (0..model.domains.len()).map(progress).collect(), &trail.root)?;
    let slots = variables.into_iter().flat_map(|variable| [2 * variable, 2 * variable + 1]);
    Some(slots.map(|slot| Literal::at_least(slot, trail.least(slot))).collect())
}
