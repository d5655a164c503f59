//! Sets of integers, held as ranges so that a wide domain costs no more than a narrow one.

use std::fmt;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// Most sets are one range, which then needs no allocation.
type Ranges = SmallVec<[(i64, i64); 1]>;

/// Sorted inclusive ranges that neither overlap nor touch.
///
/// `i64::MIN` and `i64::MAX` as ends stand for "no bound on this side".
#[derive(Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct IntSet {
    ranges: Ranges,
}

impl IntSet {
    /// The values `low..=high`; empty if `low > high`.
    pub fn range(low: i64, high: i64) -> Self {
        let ranges = if low <= high { Ranges::from_buf([(low, high)]) } else { Ranges::new() };
        Self { ranges }
    }

    pub fn unbounded() -> Self {
        Self::range(i64::MIN, i64::MAX)
    }

    /// The union of ranges given in any order.
    pub fn from_ranges(ranges: impl IntoIterator<Item = (i64, i64)>) -> Self {
        let mut ranges: Ranges = ranges.into_iter().filter(|(low, high)| low <= high).collect();
        ranges.sort_unstable();
        ranges.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1.saturating_add(1);
            if touches {
                kept.1 = kept.1.max(next.1);
            }
            touches
        });
        ranges.shrink_to_fit();
        Self { ranges }
    }

    pub fn ranges(&self) -> &[(i64, i64)] {
        &self.ranges
    }

    pub fn is_empty(&self) -> bool {
        self.ranges.is_empty()
    }

    pub fn has_holes(&self) -> bool {
        self.ranges.len() > 1
    }

    /// The least and greatest value; crossed for the empty set.
    pub fn bounds(&self) -> (i64, i64) {
        match (self.ranges.first(), self.ranges.last()) {
            (Some(first), Some(last)) => (first.0, last.1),
            _ => (1, 0),
        }
    }

    /// The value of a set that has exactly one.
    pub fn single(&self) -> Option<i64> {
        let (low, high) = self.bounds();
        (low == high).then_some(low)
    }

    /// The number of values, saturating.
    pub fn size(&self) -> u64 {
        let widths = self.ranges.iter().map(|&(low, high)| high.abs_diff(low).saturating_add(1));
        widths.fold(0, u64::saturating_add)
    }

    pub fn contains(&self, value: i64) -> bool {
        let position = self.ranges.partition_point(|range| range.1 < value);
        self.ranges.get(position).is_some_and(|range| range.0 <= value)
    }

    /// The least of its values from `value` on.
    pub fn ceiling(&self, value: i64) -> Option<i64> {
        let position = self.ranges.partition_point(|range| range.1 < value);
        self.ranges.get(position).map(|range| range.0.max(value))
    }

    /// The greatest of its values up to `value`.
    pub fn floor(&self, value: i64) -> Option<i64> {
        let earlier = &self.ranges[..self.ranges.partition_point(|range| range.0 <= value)];
        earlier.last().map(|range| range.1.min(value))
    }

    pub fn values(&self) -> impl Iterator<Item = i64> + '_ {
        self.ranges.iter().flat_map(|&(low, high)| low..=high)
    }

    pub fn union(&self, other: &Self) -> Self {
        Self::from_ranges(self.ranges.iter().chain(&other.ranges).copied())
    }

    pub fn intersection(&self, other: &Self) -> Self {
        let (mut left, mut right) = (self.ranges(), other.ranges());
        let mut ranges = Ranges::new();
        while let (Some(a), Some(b)) = (left.first(), right.first()) {
            let (low, high) = (a.0.max(b.0), a.1.min(b.1));
            if low <= high {
                ranges.push((low, high));
            }
            if a.1 < b.1 {
                left = &left[1..];
            } else {
                right = &right[1..];
            }
        }
        Self { ranges }
    }

    pub fn complement(&self) -> Self {
        let mut ranges = Ranges::new();
        let mut next = Some(i64::MIN);
        for &(low, high) in &self.ranges {
            ranges.extend(next.filter(|&start| start < low).map(|start| (start, low - 1)));
            next = high.checked_add(1);
        }
        ranges.extend(next.map(|start| (start, i64::MAX)));
        Self { ranges }
    }

    /// The values `offset - v` if `negate`, else `offset + v`. Missing bounds stay missing.
    pub fn transformed(&self, negate: bool, offset: i64) -> Self {
        let end = |value: i64| match (value, negate) {
            (i64::MIN | i64::MAX, false) => value,
            (i64::MIN | i64::MAX, true) => !value,
            (_, false) => offset.saturating_add(value),
            (_, true) => offset.saturating_sub(value),
        };
        Self::from_ranges(
            self.ranges.iter().map(|&(low, high)| {
                if negate { (end(high), end(low)) } else { (end(low), end(high)) }
            }),
        )
    }
}

/// A derived clone would copy range by range, into more room than it needs.
impl Clone for IntSet {
    fn clone(&self) -> Self {
        Self { ranges: Ranges::from_slice(&self.ranges) }
    }
}

impl FromIterator<i64> for IntSet {
    fn from_iter<I: IntoIterator<Item = i64>>(values: I) -> Self {
        Self::from_ranges(values.into_iter().map(|value| (value, value)))
    }
}

/// For people: `{1, 3..5}`. Solutions are printed in MiniZinc's syntax elsewhere.
impl fmt::Display for IntSet {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = self.ranges.iter().map(|&(low, high)| match (low, high) {
            _ if low == high => low.to_string(),
            (i64::MIN, i64::MAX) => "..".to_owned(),
            (i64::MIN, _) => format!("..{high}"),
            (_, i64::MAX) => format!("{low}.."),
            _ => format!("{low}..{high}"),
        });
        write!(formatter, "{{{}}}", parts.collect::<Vec<_>>().join(", "))
    }
}
