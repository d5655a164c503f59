//! Mixed-integer rounding (Marchand and Wolsey, Operations Research 2001), of short chains of tight
//! rows and, as Gomory's cuts, of rows of the tableau.

use num_integer::Integer;

use super::shifted::{Item, Shifted};
use super::{Round, TOLERANCE};
use crate::cdcl::lp::combination::rounded;
use crate::cdcl::lp::pool::Entry;
use crate::cdcl::lp::rows::{ColumnId, Expression, Row, UNBOUNDED};
use crate::cdcl::lp::simplex::Simplex;

/// The fractions of a cut's weights are rounded down to multiples of one over this.
const RESOLUTION: i128 = 1 << 16;
/// A cut with larger weights is scaled down, and loses a little.
const LARGEST_WEIGHT: i128 = 1 << 24;
/// A weight just short of a multiple of the divisor counts as that, if it costs under one part in this many.
const NOISE_ODDS: i128 = 1 << 16;
/// A limit whose fraction is nearer than this to an integer gives a weak or a fragile cut.
const LEAST_FRACTION: f64 = 0.02;
const MOST_DIVISORS: usize = 6;
const LONGEST_CHAIN: usize = 6;
const LONGEST_LINK: usize = 50;
const MOST_CHAINS: usize = 300;
const MOST_TABLEAU_ROWS: usize = 50;
/// Every solve pays for a dense cut. One may have this many terms, and a share of the columns.
const DENSE_TERMS: usize = 100;
const DENSE_ODDS: usize = 50;

/// How far the point would violate the rounded inequality, judged by the items that are not 0 there.
fn depth(raised: &[Item], limit: i128, divisor: i128) -> f64 {
    let fraction = limit.rem_euclid(divisor) as f64 / divisor as f64;
    if !(LEAST_FRACTION..1.0 - LEAST_FRACTION).contains(&fraction) {
        return 0.0;
    }
    let (mut activity, mut squares) = (0.0, 0.0);
    for item in raised {
        let quotient = item.weight as f64 / divisor as f64;
        let weight = match item.is_integer {
            true => {
                quotient.floor()
                    + ((quotient - quotient.floor() - fraction) / (1.0 - fraction)).max(0.0)
            }
            false => quotient.min(0.0) / (1.0 - fraction),
        };
        (activity, squares) = (activity + weight * item.value, squares + weight * weight);
    }
    (activity - limit.div_euclid(divisor) as f64) / squares.sqrt().max(1.0)
}

/// The items are not negative, so a weight may always be made smaller.
fn round(shifted: &mut Shifted, divisor: i128) {
    for item in shifted.items.iter_mut().filter(|item| item.is_integer) {
        let shortfall = (-item.weight).rem_euclid(divisor);
        let cost = shortfall.saturating_mul(item.range.max(1));
        if cost < divisor / NOISE_ODDS {
            (item.weight, shifted.limit) = (item.weight + shortfall, shifted.limit + cost);
        }
    }
    let (whole, remainder) = shifted.limit.div_mod_floor(&divisor);
    let scale = RESOLUTION.min(divisor - remainder);
    shifted.limit = scale * whole;
    for item in &mut shifted.items {
        let (whole, part) = item.weight.div_mod_floor(&divisor);
        item.weight = match item.is_integer {
            true => scale * whole + scale * (part - remainder).max(0) / (divisor - remainder),
            false => (scale * item.weight.min(0)).div_euclid(divisor - remainder),
        };
    }
}

impl Round<'_> {
    /// Rounds by the best of some divisors. Returns whether that gave a cut.
    fn round_best(&mut self, mut shifted: Shifted, known_divisor: Option<i128>) -> bool {
        let mut raised: Vec<_> =
            shifted.items.iter().copied().filter(|item| item.value > TOLERANCE).collect();
        self.random.shuffle(&mut raised);
        let weights = raised
            .iter()
            .filter(|item| item.is_integer)
            .map(|item| item.weight.abs())
            .filter(|&weight| weight > 1);
        let mut divisors: Vec<_> =
            known_divisor.map_or_else(|| weights.collect(), |known| vec![known]);
        divisors.dedup();
        divisors.truncate(MOST_DIVISORS);
        let halves = divisors.into_iter().flat_map(|divisor| [divisor, divisor / 2, divisor / 4]);
        let rated = halves
            .filter(|&divisor| divisor > 1)
            .map(|divisor| (depth(&raised, shifted.limit, divisor), divisor));
        self.work += (10 * MOST_DIVISORS * raised.len()) as u64;
        // Of equals the last is the maximum, and the first is wanted.
        let best = rated.rev().max_by(|left, right| left.0.total_cmp(&right.0));
        let Some((_, divisor)) = best.filter(|best| best.0 > TOLERANCE) else { return false };
        round(&mut shifted, divisor);
        self.work += 10 * shifted.items.len() as u64;
        let Some(cut) = self.tidied(shifted.restored().merged()) else { return false };
        cut.terms.len() <= DENSE_TERMS + self.point.len() / DENSE_ODDS && self.offer(cut)
    }

    /// Without its fixed columns, and with weights of a moderate size. `None` if a column has no
    /// end to round it from.
    fn tidied(&self, cut: Expression) -> Option<Expression> {
        let is_integer = cut.terms.iter().all(|term| self.columns[term.0].is_integer());
        let largest = cut.terms.iter().map(|term| term.1.abs()).max().unwrap_or(0);
        let divisor = largest / LARGEST_WEIGHT + 1;
        let (mut tidy, mut limit) = (Expression::default(), -cut.constant);
        for (column, weight) in cut.terms {
            let (low, high) = self.ranges[column];
            let (end, sign) = self.nearer_end(column);
            if self.columns[column].is_gain() || (!is_integer && end.abs() == UNBOUNDED) {
                return None;
            }
            limit = limit.checked_sub(weight.checked_mul(end.into())?)?;
            if low < high {
                let weight = sign * (sign * weight).div_euclid(divisor);
                tidy.terms.push((column, weight));
                tidy.constant -= weight * i128::from(end);
            }
        }
        let limit = if is_integer {
            Integer::div_floor(&limit, &divisor)
        } else {
            Integer::div_ceil(&limit, &divisor)
        };
        Some(tidy - Expression::constant(limit))
    }

    pub fn gomory(&mut self, simplex: &mut dyn Simplex) {
        let is_promising = |column: ColumnId| {
            let fraction = self.point.get(column).map_or(0.0, |value| value - value.floor());
            (LEAST_FRACTION..1.0 - LEAST_FRACTION).contains(&fraction)
                && self.columns[column].is_integer()
        };
        let basis = simplex.basis().into_iter().enumerate();
        let positions: Vec<_> = basis.filter(|basic| basic.1.is_some_and(is_promising)).collect();
        for (position, _) in self.random.choose_multiple(positions, MOST_TABLEAU_ROWS) {
            self.work += 20 * self.pool.active.len() as u64;
            let (rows, factor) = rounded(self.pool.rows(), &simplex.tableau_row(position));
            if let Some(shifted) = self.shifted(&rows).filter(|_| factor < 2f64.powi(100)) {
                self.round_best(shifted, Some(factor as i128));
            }
        }
    }

    /// From each tight row, eliminates the column that is furthest from its bounds with another.
    pub fn aggregations(&mut self) {
        let point = self.point;
        let tight: Vec<_> = self
            .pool
            .active
            .iter()
            .filter(|entry| entry.row.efficacy(point) > -TOLERANCE)
            .collect();
        let mut by_column = vec![Vec::new(); point.len()];
        // A long row, or a cut that is no mere bound, would bury the chain's structure.
        let is_link =
            |entry: &&&Entry| entry.row.terms.len() <= if entry.is_cut { 2 } else { LONGEST_LINK };
        for row in tight.iter().filter(is_link).map(|entry| &entry.row) {
            self.work += row.terms.len() as u64;
            let is_inside = |column: ColumnId| {
                let (low, high) = self.ranges[column];
                low as f64 + TOLERANCE < point[column] && point[column] < high as f64 - TOLERANCE
            };
            row.terms
                .iter()
                .filter(|term| is_inside(term.0))
                .for_each(|&(column, weight)| by_column[column].push((row, weight)));
        }
        for entry in self
            .random
            .choose_multiple(tight.into_iter().filter(|entry| !entry.is_cut), MOST_CHAINS)
        {
            let sign = if entry.row.is_equation && self.random.bool() { -1 } else { 1 };
            self.follow_chain(vec![(&entry.row, sign)], &by_column);
        }
    }

    fn follow_chain<'r>(
        &mut self,
        mut chain: Vec<(&'r Row, i64)>,
        by_column: &[Vec<(&'r Row, i64)>],
    ) -> Option<()> {
        loop {
            let shifted = self.shifted(&chain)?;
            let is_unused =
                |other: &&(&Row, i64)| chain.iter().all(|used| !std::ptr::eq(used.0, other.0));
            let others = |column: ColumnId| by_column[column].iter().filter(is_unused);
            let candidates = shifted.items.iter().filter(|item| item.range > 1 || !item.is_integer);
            let candidates = candidates.filter_map(|item| Some((item.column()?, item.value)));
            let candidates = candidates.filter(|each| others(each.0).next().is_some());
            let scored =
                candidates.map(|(column, value)| (column, value * (1.0 + self.random.f64())));
            let furthest = scored.max_by(|left, right| left.1.total_cmp(&right.1));
            if self.round_best(shifted, None) || chain.len() == LONGEST_CHAIN {
                return Some(());
            }
            let column = furthest?.0;
            let &(row, theirs) = self.random.choice(others(column).collect::<Vec<_>>())?;
            let own = |&(row, multiplier): &(&Row, i64)| {
                let place = row.terms.binary_search_by_key(&column, |term| term.0).ok()?;
                Some(i128::from(multiplier) * i128::from(row.terms[place].1))
            };
            let ours = i64::try_from(chain.iter().filter_map(own).sum::<i128>()).ok()?;
            let common = ours.checked_abs()?.gcd(&theirs);
            for (_, multiplier) in &mut chain {
                *multiplier = multiplier.checked_mul(theirs.abs() / common)?;
            }
            chain.push((row, -ours / common * theirs.signum()));
        }
    }
}
