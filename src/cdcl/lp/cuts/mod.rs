//! Rows that every solution within the root obeys, and that the simplex's point does not.
//!
//! The point only says where to look. Each cut follows from exact rows and the root's bounds.

mod cliques;
mod covers;
mod energy;
mod implied_bounds;
mod rounding;
mod shifted;
mod subtours;
mod triangles;

use super::combination::Adder;
use super::pool::{LEAST_EFFICACY, Pool};
use super::relaxation::Structures;
use super::rows::{Column, ColumnId, Expression, Range, Row};
use super::simplex::Simplex;

/// A value further than this from an integer is fractional.
pub const TOLERANCE: f64 = 1e-5;
const FEW_CUTS: usize = 10;
/// The most cuts of one round, and the most terms beyond those that the simplex has.
const MOST_CUTS: usize = 150;
const MOST_ADDED_TERMS: usize = 20_000;
/// They are chosen among this many of the deepest.
const MOST_CANDIDATES: usize = 4 * MOST_CUTS;
/// Of two cuts at a smaller angle than has this cosine, only the deeper is taken.
const MOST_PARALLEL: f64 = 0.9;

/// One round of separation.
pub struct Round<'a> {
    pub point: &'a [f64],
    pub columns: &'a [Column],
    pub ranges: &'a [Range],
    pub pool: &'a Pool,
    pub adder: &'a mut Adder,
    pub random: &'a mut fastrand::Rng,
    pub found: Vec<(f64, Row)>,
    pub work: u64,
}

impl Round<'_> {
    pub fn separate(&mut self, structures: &Structures, simplex: &mut dyn Simplex) -> Vec<Row> {
        structures.circuits.iter().for_each(|circuit| self.subtours(circuit));
        structures.resources.iter().for_each(|resource| self.energy(resource));
        self.triangles(&structures.equalities);
        self.implied_bounds();
        self.cliques();
        // The general cuts are dense, and would only approximate those above.
        if self.found.len() < FEW_CUTS {
            self.covers();
            self.aggregations();
            self.gomory(simplex);
        }
        self.select()
    }

    /// Offers `expression <= 0`. Returns whether the point violates it.
    fn offer(&mut self, expression: Expression) -> bool {
        self.work += 8 * expression.terms.len() as u64;
        let cut = Row::new(expression, false, self.columns, self.ranges)
            .map(|row| (row.efficacy(self.point), row));
        let before = self.found.len();
        self.found.extend(cut.filter(|cut| cut.0 > 10.0 * LEAST_EFFICACY));
        self.found.len() > before
    }

    fn is_binary(&self, column: ColumnId) -> bool {
        self.ranges[column].1 - self.ranges[column].0 == 1 && self.columns[column].is_integer()
    }

    fn is_fractional(&self, column: ColumnId) -> bool {
        (self.point[column] - self.point[column].round()).abs() > TOLERANCE
            && self.columns[column].is_integer()
    }

    /// The bound that a column is nearer to at the point: its lower with 1, or its upper with -1.
    fn nearer_end(&self, column: ColumnId) -> (i64, i128) {
        let ((low, high), value) = (self.ranges[column], self.point[column]);
        if value - low as f64 <= high as f64 - value { (low, 1) } else { (high, -1) }
    }

    /// How far a column is from the end that makes its term least, as an expression and at the point.
    fn rise(&self, column: ColumnId, weight: i128) -> (Expression, f64) {
        let (low, high) = self.ranges[column];
        let rise = match weight > 0 {
            true => Expression::of(column) - Expression::constant(low),
            false => Expression::constant(high) - Expression::of(column),
        };
        let value = rise.value_at(self.point);
        (rise, value)
    }

    fn select(&mut self) -> Vec<Row> {
        self.found.sort_by(|left, right| right.0.total_cmp(&left.0));
        let (mut chosen, mut terms) = (Vec::<Row>::new(), 0);
        let mut dense = vec![0.0; self.point.len()];
        for (_, cut) in self.found.drain(..).take(MOST_CANDIDATES) {
            if chosen.len() == MOST_CUTS || terms > MOST_ADDED_TERMS {
                break;
            }
            cut.terms
                .iter()
                .for_each(|&(column, weight)| dense[column] = weight as f64 / cut.length);
            let cosine = |other: &Row| (other.limit as f64 - other.slack_at(&dense)) / other.length;
            let is_new = chosen.iter().all(|other| cosine(other) < MOST_PARALLEL);
            cut.terms.iter().for_each(|&(column, _)| dense[column] = 0.0);
            self.work += terms as u64 / 4;
            if is_new {
                terms += cut.terms.len();
                chosen.push(cut);
            }
        }
        chosen
    }
}
