//! A first try for a solution: the root's first point, rounded, with no solve on the way down.
//!
//! With continuous columns no other search finds solutions, and cuts and a dive may take long.

use super::cuts::TOLERANCE;
use super::rows::{Column, ColumnId, Range};
use crate::cdcl::literal::Literal;

pub enum Rounding {
    Waiting,
    /// The columns still to be fixed, with their values. The next is last.
    Descending(Vec<(ColumnId, i64)>),
    Over,
}

impl Rounding {
    /// A binary column is rounded up, as that mostly opens a way for a continuous one. What is
    /// nearest to its value goes first, and so wins where they exclude each other.
    pub fn of(columns: impl Iterator<Item = ColumnId>, point: &[f64], ranges: &[Range]) -> Self {
        let target = |column: ColumnId| {
            let (low, high) = ranges[column];
            let value = if high - low == 1 {
                (point[column] - TOLERANCE).ceil()
            } else {
                point[column].round()
            };
            (column, (value as i64).clamp(low, high))
        };
        let mut targets: Vec<_> = columns.map(target).collect();
        let delay = |&(column, value): &(ColumnId, i64)| match value == ranges[column].0 {
            true => f64::INFINITY,
            false => (value as f64 - point[column]).abs(),
        };
        targets.sort_by(|left, right| delay(right).total_cmp(&delay(left)));
        Self::Descending(targets)
    }

    /// `None` once each column is fixed.
    pub fn next(&mut self, columns: &[Column], range: impl Fn(Column) -> Range) -> Option<Literal> {
        let Self::Descending(targets) = self else { return None };
        while let Some(&(column, value)) = targets.last() {
            match range(columns[column]) {
                (low, high) if low == high => _ = targets.pop(),
                (low, high) if value > low => {
                    return Some(columns[column].at_least(value.min(high)));
                }
                (low, _) => return Some(columns[column].at_most(low)),
            }
        }
        *self = Self::Over;
        None
    }
}
