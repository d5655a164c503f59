//! Set constraints, worked out range by range: a constant set can be too wide to walk.

use std::cmp::Ordering;

use crate::int_set::IntSet;

pub fn contains(set: &IntSet, value: i128) -> bool {
    i64::try_from(value).is_ok_and(|value| set.contains(value))
}

pub fn cardinality(set: &IntSet) -> i128 {
    set.ranges().iter().map(|&(low, high)| i128::from(high) - i128::from(low) + 1).sum()
}

pub fn is_subset(inner: &IntSet, outer: &IntSet) -> bool {
    combine(inner, outer, inner, |in_inner, in_outer| in_inner && in_outer)
}

/// Whether each integer is in `result` exactly when `keep(is in left, is in right)`.
pub fn combine(
    left: &IntSet,
    right: &IntSet,
    result: &IntSet,
    keep: impl Fn(bool, bool) -> bool,
) -> bool {
    // Membership changes only where a range begins, or just after one ends.
    let ranges = [left, right, result].into_iter().flat_map(IntSet::ranges);
    let mut changes = ranges.flat_map(|&(low, high)| [low, high.saturating_add(1)]);
    changes.all(|value| result.contains(value) == keep(left.contains(value), right.contains(value)))
}

/// The lexicographic order of the sorted lists of elements.
pub fn compare(left: &IntSet, right: &IntSet) -> Ordering {
    // Skipping the values that both begin with leaves at most two steps to a difference.
    let (left, right) = (left.ranges(), right.ranges());
    let shared = left.iter().zip(right).take_while(|(left, right)| left == right).count();
    let (left, right) = (&left[shared..], &right[shared..]);
    let from = match (left.first(), right.first()) {
        (Some(left), Some(right)) if left.0 == right.0 => left.1.min(right.1),
        _ => i64::MIN,
    };
    let values = |&(low, high): &(i64, i64)| low.max(from)..=high;
    left.iter().flat_map(values).cmp(right.iter().flat_map(values))
}
