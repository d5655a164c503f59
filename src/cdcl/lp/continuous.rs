//! What continuous columns change. They have no literals, so they are taken out of an inequality,
//! at the ends of their ranges, before it prunes.

use super::rows::{Column, Expression, Range, Row, UNBOUNDED};
use crate::real::Span;

/// An end beyond this is as good as none: times the simplex's error, it would swamp any bound.
const DISTANT: i64 = 1 << 44;
const MOST_PASSES: usize = 16;
/// An inequality's constant stays below this, which leaves room for its terms.
const LARGEST_CONSTANT: u128 = 1 << 124;

/// Ends that the rows imply at the root, for the columns that have none of their own.
#[derive(Default)]
pub struct Ends {
    /// The ranges that they follow from.
    root: Vec<Range>,
    spans: Vec<Span>,
}

fn span(column: Column, (low, high): Range) -> Span {
    let (is_open_below, is_open_above) = match column {
        Column::Gain { .. } => (low == -UNBOUNDED, true),
        _ => (low <= -DISTANT, high >= DISTANT),
    };
    Span::of_integers((
        if is_open_below { i64::MIN } else { low },
        if is_open_above { i64::MAX } else { high },
    ))
}

/// Closes the open ends that `sign * row` bounds. Returns whether there were any.
fn close(spans: &mut [Span], row: &Row, sign: i64) -> bool {
    let term = |spans: &[Span], (column, weight): (usize, i64)| {
        Span::point((sign * weight) as f64) * spans[column]
    };
    let mut open = row.terms.iter().filter(|&&each| term(spans, each).low.is_infinite());
    let (only, None) = (open.next().copied(), open.next()) else { return false };
    let closed = row.terms.iter().filter(|&&each| Some(each) != only);
    let least =
        closed.fold(Span::point(0.0), |sum, &each| sum + Span::point(term(spans, each).low));
    let slack = Span::around(&(i128::from(sign) * row.limit).into()) - least;
    let mut has_closed = false;
    for &each in row.terms.iter().filter(|&&each| only.is_none_or(|only| only == each)) {
        let (column, own) = (each.0, term(spans, each));
        if own.high.is_infinite() {
            let greatest = if only.is_some() { slack } else { slack + Span::point(own.low) };
            let weight = Span::point((sign * each.1) as f64);
            let allowed = Span::new(f64::NEG_INFINITY, greatest.high) * weight.reciprocal();
            let narrowed = spans[column].intersection(allowed);
            if !narrowed.is_empty() && narrowed != spans[column] {
                (spans[column], has_closed) = (narrowed, true);
            }
        }
    }
    has_closed
}

impl Ends {
    /// Takes the ranges of a root. Returns the work that it did.
    pub fn update<'a>(
        &mut self,
        rows: impl Iterator<Item = &'a Row> + Clone,
        columns: &[Column],
        root: &[Range],
    ) -> u64 {
        if self.root == root {
            return 0;
        }
        root.clone_into(&mut self.root);
        self.spans =
            columns.iter().zip(root).map(|(&column, &range)| span(column, range)).collect();
        let mut work = 0;
        for _ in 0..MOST_PASSES {
            let mut spans = self.spans.iter().zip(columns);
            let mut goes_on = false;
            if spans.any(|(span, column)| span.magnitude().is_infinite() && !column.is_gain()) {
                for row in rows.clone() {
                    work += 4 * row.terms.len() as u64;
                    goes_on |= close(&mut self.spans, row, 1);
                    goes_on |= row.is_equation && close(&mut self.spans, row, -1);
                }
            }
            if !goes_on {
                break;
            }
        }
        work
    }

    /// The lower or upper end of a column, as an integer.
    pub fn of(&self, column: usize, is_upper: bool) -> Option<i64> {
        let span = self.spans[column];
        let end = if is_upper { span.high.ceil() } else { span.low.floor() };
        (end.abs() < UNBOUNDED as f64).then_some(end as i64)
    }

    /// Weakens `inequality <= 0` to one whose columns all have literals. `None` if it then says nothing.
    pub fn eliminate(
        &self,
        inequality: Expression,
        columns: &[Column],
        ranges: &[Range],
    ) -> Option<Expression> {
        let mut rest = Expression::constant(inequality.constant);
        for (column, weight) in inequality.terms {
            let is_upper = weight < 0;
            let own = if is_upper { ranges[column].1 } else { ranges[column].0 };
            let is_distant = if is_upper { own >= DISTANT } else { own <= -DISTANT };
            let end = match columns[column] {
                Column::Gain { .. } if is_upper || own == -UNBOUNDED => return None,
                Column::Gain { .. } => None,
                Column::Continuous(_) => {
                    Some(self.of(column, is_upper).or((own.abs() < UNBOUNDED).then_some(own))?)
                }
                _ => self.of(column, is_upper).filter(|_| is_distant),
            };
            match end {
                Some(end) => {
                    rest.constant = rest.constant.checked_add(weight.checked_mul(end.into())?)?
                }
                None => rest.terms.push((column, weight)),
            }
        }
        (rest.constant.unsigned_abs() < LARGEST_CONSTANT).then_some(rest)
    }
}
