//! A binary column that rises leaves less room for each other term of its row, as an open facility
//! does for each shipment. The bound can then be drawn as a line between its two cases.

use super::{Round, TOLERANCE};
use crate::cdcl::lp::rows::{Expression, Row};

/// Of one row, only the heaviest fractional columns are tried.
const MOST_SWITCHES: usize = 3;

impl Round<'_> {
    pub fn implied_bounds(&mut self) {
        for row in self.pool.closed_rows() {
            self.work += row.terms.len() as u64;
            self.implied_by(row);
        }
    }

    fn implied_by(&mut self, row: &Row) {
        let is_switch = |term: &&(usize, i64)| {
            term.1.abs() > 1 && self.is_binary(term.0) && self.is_fractional(term.0)
        };
        let mut switches: Vec<_> = row.terms.iter().filter(is_switch).collect();
        switches.sort_by_key(|term| -term.1.abs());
        for &(switch, switch_weight) in switches.into_iter().take(MOST_SWITCHES) {
            let slack = row.widest_slack(self.ranges) - i128::from(switch_weight.abs());
            let (switched, how_far) = self.rise(switch, switch_weight.into());
            self.work += 4 * row.terms.len() as u64;
            for &(column, weight) in row.terms.iter().filter(|term| term.0 != switch && slack >= 0)
            {
                let ((low, high), value) = (self.ranges[column], self.point[column]);
                let (range, risen) =
                    (high - low, if weight > 0 { value - low as f64 } else { high as f64 - value });
                // Only an integer's room may be rounded down.
                let (size, is_integer) =
                    (i128::from(weight.abs()), self.columns[column].is_integer());
                let lost =
                    i128::from(range) - (slack + if is_integer { 0 } else { size - 1 }) / size;
                if lost > 0 && risen + lost as f64 * how_far > range as f64 + TOLERANCE {
                    let rise = self.rise(column, weight.into()).0;
                    self.offer(rise + switched.clone() * lost - Expression::constant(range));
                }
            }
        }
    }
}
