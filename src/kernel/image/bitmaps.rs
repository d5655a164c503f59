//! Decides which variables keep their holes in a bitmap.

use super::globals::reads_holes;
use crate::kernel::layout::BITS_PER_PART;
use crate::model::{Constraint, Model, Relation, ValueOrder, View};
use crate::options::Domains;

/// Wider domains stay intervals: their bitmaps would crowd the store and slow every scan.
const AUTOMATIC_WIDTH: u64 = 2048;
const FORCED_WIDTH: u64 = 1 << 16;

/// How much a variable's holes matter. They are kept from [`NEEDED`] on: one use that merely
/// passes holes along gains nothing until a second one reads them.
type Interest = u8;
const PASSES_ON: Interest = 1;
const NEEDED: Interest = 2;

/// By variable, whether it gets a bitmap.
pub fn choose(model: &Model, domains: Domains) -> Vec<bool> {
    let mut interests: Vec<Interest> =
        model.domains.iter().map(|domain| if domain.has_holes() { NEEDED } else { 0 }).collect();
    let mut is_index = vec![false; interests.len()];
    let mut note = |view: View, interest: Interest| {
        let total = &mut interests[view.variable.index()];
        *total = total.saturating_add(interest);
    };
    for constraint in &model.constraints {
        let interest = match constraint {
            Constraint::Lookup { index, .. } | Constraint::Element { index, .. } => {
                is_index[index.variable.index()] = true;
                PASSES_ON
            }
            Constraint::Equal { unless: View::FALSE, right, .. }
                if right.as_constant().is_none() =>
            {
                PASSES_ON
            }
            Constraint::Linear(linear) if linear.relation == Relation::NotEqual => NEEDED,
            Constraint::Equal { .. } | Constraint::Member { .. } => NEEDED,
            Constraint::Global(global) if reads_holes(global) => NEEDED,
            _ => continue,
        };
        constraint.for_each_view(|view| note(view, interest));
    }
    for phase in &model.search.phases {
        let interest = if makes_holes(phase.value_order) { NEEDED } else { PASSES_ON };
        phase.items.iter().for_each(|&item| note(item, interest));
    }
    let wanted = |width: u64, interest: Interest| match domains {
        Domains::Auto => width <= AUTOMATIC_WIDTH && interest >= NEEDED,
        Domains::Bitmap => width <= FORCED_WIDTH,
        Domains::Interval => false,
    };
    (model.domains.iter().zip(interests).zip(is_index))
        .map(|((domain, interest), is_index)| {
            let (low, high) = domain.bounds();
            let width = high.abs_diff(low) + 1;
            // An index's bitmap is its propagator's set of live positions.
            is_index || (width > 2 && wanted(width, interest))
        })
        .collect()
}

/// What the chosen bitmaps add to an image: each part is a word of the root, and has an owner.
pub fn words(model: &Model, chosen: &[bool]) -> usize {
    let bounds =
        model.domains.iter().zip(chosen).filter(|each| *each.1).map(|each| each.0.bounds());
    bounds.map(|(low, high)| 2 * ((high - low) / BITS_PER_PART + 1) as usize).sum()
}

fn makes_holes(order: ValueOrder) -> bool {
    use ValueOrder::*;
    matches!(
        order,
        IndomainMedian | IndomainMiddle | IndomainRandom | OutdomainMedian | OutdomainRandom
    )
}
