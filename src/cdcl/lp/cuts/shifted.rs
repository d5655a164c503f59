//! A sum of rows, over variables that start at 0: the form in which it is rounded.

use super::Round;
use crate::cdcl::lp::rows::{ColumnId, Expression, Row, UNBOUNDED};

#[derive(Clone, Copy)]
enum Source<'r> {
    /// Its distance from its lower bound if `sign` is 1, or from its upper bound if -1.
    Column {
        column: ColumnId,
        end: i64,
        sign: i128,
    },
    Slack(&'r Row),
}

/// A number from 0 to `range`, with its weight and its value at the point.
#[derive(Clone, Copy)]
pub struct Item<'r> {
    source: Source<'r>,
    pub weight: i128,
    pub range: i128,
    pub is_integer: bool,
    pub value: f64,
}

/// The weighted items add up to at most `limit`.
pub struct Shifted<'r> {
    pub items: Vec<Item<'r>>,
    pub limit: i128,
}

impl Item<'_> {
    pub fn column(&self) -> Option<ColumnId> {
        match self.source {
            Source::Column { column, .. } => Some(column),
            Source::Slack(_) => None,
        }
    }
}

impl Shifted<'_> {
    /// Over the columns again, as an expression that is at most 0.
    pub fn restored(&self) -> Expression {
        let mut sum = Expression::constant(-self.limit);
        for &Item { source, weight, .. } in self.items.iter().filter(|item| item.weight != 0) {
            match source {
                Source::Column { column, end, sign } => {
                    sum.terms.push((column, sign * weight));
                    sum.constant -= sign * weight * i128::from(end);
                }
                Source::Slack(row) => {
                    sum.terms.extend(
                        row.terms.iter().map(|term| (term.0, -weight * i128::from(term.1))),
                    );
                    sum.constant += weight * row.limit;
                }
            }
        }
        sum
    }
}

impl Round<'_> {
    /// With their slacks the rows are equations, so any multipliers are valid. Each column is
    /// counted from the bound that it is nearer to.
    pub(super) fn shifted<'r>(&mut self, rows: &[(&'r Row, i64)]) -> Option<Shifted<'r>> {
        let sum = self.adder.add_up(rows)?;
        let mut shifted = Shifted { items: Vec::new(), limit: -sum.constant };
        self.work += 4 * sum.terms.len() as u64;
        for (column, weight) in sum.terms {
            let ((low, high), value) = (self.ranges[column], self.point[column]);
            let (end, sign) = self.nearer_end(column);
            let is_integer = self.columns[column].is_integer();
            if self.columns[column].is_gain() || (!is_integer && end.abs() == UNBOUNDED) {
                return None;
            }
            shifted.limit -= weight * i128::from(end);
            shifted.items.extend((low < high).then(|| Item {
                source: Source::Column { column, end, sign },
                weight: sign * weight,
                range: (high - low).into(),
                is_integer,
                value: (value - end as f64).abs(),
            }));
        }
        for &(row, multiplier) in rows.iter().filter(|pair| !pair.0.is_equation) {
            self.work += row.terms.len() as u64;
            shifted.items.push(Item {
                source: Source::Slack(row),
                weight: multiplier.into(),
                range: row.widest_slack(self.ranges).max(0),
                is_integer: row.is_integer,
                value: row.slack_at(self.point).max(0.0),
            });
        }
        Some(shifted)
    }
}
