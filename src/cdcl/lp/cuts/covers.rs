//! Lifted cover inequalities (Balas, Mathematical Programming 1975).

use super::{Round, TOLERANCE};
use crate::cdcl::lp::rows::{ColumnId, Expression, Row};

impl Round<'_> {
    pub fn covers(&mut self) {
        for entry in self.pool.active.iter().filter(|entry| !entry.is_cut && entry.row.is_closed) {
            self.work += entry.row.terms.len() as u64;
            if entry.row.terms.iter().any(|term| term.1.abs() > 1 && self.is_fractional(term.0)) {
                self.cover(&entry.row);
            }
        }
    }

    /// Not all of some binary columns can rise, since together they need more than the slack.
    fn cover(&mut self, row: &Row) -> Option<()> {
        let slack = row.widest_slack(self.ranges);
        let binary = row.terms.iter().filter(|term| self.is_binary(term.0));
        let rated = binary.map(|&(column, weight)| {
            (column, i128::from(weight.abs()), self.rise(column, weight.into()).1)
        });
        let mut cover: Vec<(ColumnId, i128, f64)> =
            rated.filter(|each| each.2 > TOLERANCE).collect();
        let cost = |each: &(ColumnId, i128, f64)| (1.0 - each.2) / each.1 as f64;
        cover.sort_by(|left, right| cost(left).total_cmp(&cost(right)));
        let mut excess = -slack;
        let last = cover.iter().position(|each| {
            excess += each.1;
            excess > 0
        })?;
        cover.truncate(last + 1);
        cover.sort_by(|left, right| left.2.total_cmp(&right.2));
        cover.retain(|each| {
            let is_needed = each.1 >= excess;
            excess -= if is_needed { 0 } else { each.1 };
            is_needed
        });

        // Another integer counts for as many of the heaviest as it weighs.
        cover.sort_by_key(|each| -each.1);
        let mut totals: Vec<_> = cover.iter().map(|each| each.1).collect();
        (1..totals.len()).for_each(|place| totals[place] += totals[place - 1]);
        cover.sort_by_key(|each| each.0);
        let mut cut = Expression::constant(1 - cover.len() as i64);
        let rises_by_steps = |column: ColumnId| {
            self.ranges[column].0 < self.ranges[column].1 && self.columns[column].is_integer()
        };
        for &(column, weight) in row.terms.iter().filter(|term| rises_by_steps(term.0)) {
            let count = match cover.binary_search_by_key(&column, |each| each.0) {
                Ok(_) => 1,
                Err(_) => totals.partition_point(|&total| total <= weight.abs().into()),
            };
            cut = cut + self.rise(column, weight.into()).0 * count as i64;
        }
        self.offer(cut).then_some(())
    }
}
