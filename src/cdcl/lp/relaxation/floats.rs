//! The continuous columns, the rows over floats, and a graded objective.
//!
//! A row is scaled to integers exactly if it can be, and is otherwise rounded outward.

use std::collections::BTreeMap;

use super::builder::Builder;
use super::{Objective, Relaxation};
use crate::cdcl::lp::continuous::Ends;
use crate::cdcl::lp::rows::{Column, ColumnId, Expression, UNBOUNDED};
use crate::model::View;
use crate::model::floats::{self, Float, Floats, Form, Limits, Sense};
use crate::real::{Rational, Span, bits, common_unit, exactly, nearest, power_of_two};

/// The most bits of a coefficient, and of a constant.
const COEFFICIENT_BITS: i32 = 43;
const CONSTANT_BITS: i32 = 100;
/// The gain is counted in units of 2 to the minus this, which is finer than its tolerance. A wide
/// range makes the units coarser, down to the least shift.
const GAIN_SHIFT: i32 = 22;
const LEAST_GAIN_SHIFT: i32 = 16;
/// A guarded row says next to nothing if the guard's weight is this many times the others'.
const HEAVIEST_GUARD: f64 = 1e10;
/// An integer with more bits than the first, and fewer than the second, is taken for a finely scaled
/// float. The simplex sees it with the third.
const FINE_BITS: (i32, i32, i32) = (30, 58, 16);

/// A sum of columns that is at most 0.
#[derive(Clone, Default)]
struct Sum {
    terms: BTreeMap<ColumnId, Rational>,
    constant: Rational,
}

impl Sum {
    fn add(&mut self, weight: &Rational, expression: Expression) {
        self.constant += weight * Rational::from(expression.constant);
        for (column, own) in expression.terms {
            *self.terms.entry(column).or_default() += weight * Rational::from(own);
        }
        self.terms.retain(|_, weight| !weight.is_zero());
    }

    fn largest(&self) -> f64 {
        self.terms.values().map(|weight| nearest(weight).abs()).fold(0.0, f64::max)
    }
}

struct Relaxer<'b, 'a> {
    builder: &'b mut Builder<'a>,
    floats: &'a Floats,
    /// The first of the continuous columns, which follow one another.
    first: ColumnId,
    /// What the rows without guards imply, once they are all there.
    ends: Option<(Ends, usize)>,
}

impl<'a> Builder<'a> {
    pub fn relax_floats(&mut self, floats: &'a Floats) {
        let first = self.relaxation.columns.len();
        let mut relaxer = Relaxer { builder: self, floats, first, ends: None };
        (0..floats.columns.len()).for_each(|column| relaxer.add_column(column));
        let guard =
            |row: &floats::Row| relaxer.builder.bounds(relaxer.builder.model.sources[row.guard]);
        let possible = floats.rows.iter().filter(|row| guard(row).1 == 1);
        let (plain, guarded): (Vec<_>, Vec<_>) = possible.partition(|row| guard(row).0 == 1);
        plain.into_iter().for_each(|row| relaxer.add_plain(row));
        let (mut ends, relaxation) = (Ends::default(), &relaxer.builder.relaxation);
        ends.update(relaxation.rows.iter(), &relaxation.columns, &relaxation.ranges);
        relaxer.ends = Some((ends, relaxation.columns.len()));
        for row in guarded {
            relaxer.add_guarded(row.guard, &row.form);
            if row.sense == Sense::Zero {
                relaxer.add_guarded(row.guard, &-&row.form);
            }
        }
        if let Some((source, gain)) = floats.graded() {
            relaxer.add_gain(relaxer.builder.model.sources[source], gain);
        }
    }
}

impl Relaxation {
    /// What each column is multiplied by for the simplex, whose tolerances are absolute.
    pub fn scaled_units(&self) -> Vec<f64> {
        let unit = |(column, &range): (&Column, _)| {
            let size = bits(Span::of_integers(range).magnitude());
            match *column {
                Column::Gain { shift, .. } => -shift,
                Column::Variable(_) if (FINE_BITS.0..FINE_BITS.1).contains(&size) => {
                    FINE_BITS.2 - size
                }
                _ => 0,
            }
        };
        let columns = self.columns.iter().zip(&self.ranges);
        columns.map(unit).map(|exponent| 2f64.powi(exponent)).collect()
    }
}

impl Relaxer<'_, '_> {
    /// Its range is widened to integers, and a row states each limit that this loses.
    fn add_column(&mut self, column: usize) {
        let [low, high] = &self.floats.columns[column];
        let whole = |limit: Option<Rational>| {
            limit
                .and_then(|limit| i64::try_from(limit.ceil()).ok())
                .filter(|end| end.unsigned_abs() < UNBOUNDED as u64)
        };
        let ends = [low.as_ref().map(|low| -low), high.clone()];
        let [below, above] = ends.clone().map(|end| whole(end).unwrap_or(UNBOUNDED));
        let id = self.builder.add_column(Column::Continuous((-below, above)));
        for (end, sign) in ends.into_iter().zip([-1, 1]) {
            if let Some(end) = end.filter(|end| !end.is_int()) {
                self.add_inequality(
                    Sum { terms: [(id, sign.into())].into(), constant: -end },
                    false,
                );
            }
        }
    }

    fn limits(&self, column: ColumnId) -> Limits {
        let (low, high) = self.builder.relaxation.ranges[column];
        let own = match self.builder.relaxation.columns[column] {
            Column::Continuous(_) => self.floats.columns[column - self.first].clone(),
            Column::Gain { .. } => return [None, None],
            _ => [Some(low.into()), Some(high.into())],
        };
        let Some((ends, _)) = self.ends.as_ref().filter(|each| column < each.1) else { return own };
        let [low, high] =
            [false, true].map(|is_upper| ends.of(column, is_upper).map(Rational::from));
        let [own_low, own_high] = own;
        [own_low.into_iter().chain(low).max(), own_high.into_iter().chain(high).min()]
    }

    /// A sum that is at most the form, and whether it equals it.
    fn below(&mut self, form: &Form) -> Option<(Sum, bool)> {
        let mut sum = Sum { constant: form.constant.value.clone(), ..Sum::default() };
        let mut doubt = Span::point(self.floats.noise_of(form));
        for (float, weight) in &form.terms {
            let (span, size) = (self.floats.span(*float), Span::around(&weight.value));
            match float.decided().map(|id| &self.floats.quantity(id).image) {
                Some(Some(image)) => {
                    let value = self.builder.value(self.builder.model.sources[image.source]);
                    sum.add(&(&weight.value * &image.unit), value);
                    sum.constant += &weight.value * &image.offset;
                    doubt = doubt + Span::point(size.magnitude()) * Span::point(image.error);
                }
                Some(None) => {
                    let least = Some((size * span).low).filter(|least| least.is_finite())?;
                    sum.constant += exactly(least);
                    doubt = doubt + Span::point(f64::MIN_POSITIVE);
                }
                None => {
                    let Float::Column(column) = float else { unreachable!("it is not decided") };
                    sum.terms.insert(self.first + column, weight.value.clone());
                    let reach = Some(span.magnitude()).filter(|reach| reach.is_finite());
                    doubt = doubt + Span::point(weight.noise * reach.unwrap_or(0.0));
                }
            }
        }
        sum.constant -= doubt.high.is_finite().then(|| exactly(doubt.high))?;
        Some((sum, doubt.high == 0.0))
    }

    fn add_plain(&mut self, row: &floats::Row) {
        let sum = self.below(&row.form);
        if row.sense == Sense::Zero {
            if let Some(equation) =
                sum.as_ref().filter(|each| each.1).and_then(|each| exact(&each.0))
            {
                return self.builder.add_row(equation, true);
            } else if let Some((opposite, _)) = self.below(&-&row.form) {
                self.add_inequality(opposite, false);
            }
        }
        sum.into_iter().for_each(|(sum, _)| _ = self.add_inequality(sum, false));
    }

    fn add_guarded(&mut self, guard: usize, form: &Form) -> Option<()> {
        let (mut sum, _) = self.below(form)?;
        let mut excess = sum.constant.clone();
        for (&column, weight) in &sum.terms {
            excess +=
                weight * self.limits(column)[usize::from(*weight > Rational::ZERO)].as_ref()?;
        }
        if excess <= Rational::ZERO
            || (!sum.terms.is_empty() && nearest(&excess) > HEAVIEST_GUARD * sum.largest())
        {
            return None;
        }
        let is_off = self.builder.value(!self.builder.model.sources[guard]);
        sum.add(&-excess, is_off);
        self.add_inequality(sum, false)
    }

    /// The column is defined by the row, as rounded. So it is at least the gain in its units.
    fn add_gain(&mut self, grade: View, gain: &Form) -> Option<()> {
        let (loss, _) = self.below(&-gain).filter(|each| !each.0.terms.is_empty())?;
        let range = self.floats.span_of(gain).magnitude();
        let room =
            if range.is_finite() { UNBOUNDED.ilog2() as i32 - bits(range) } else { GAIN_SHIFT };
        let shift = room
            .clamp(LEAST_GAIN_SHIFT, GAIN_SHIFT)
            .min(COEFFICIENT_BITS - 1 - bits(loss.largest()));
        let column = self.builder.add_column(Column::Gain { grade, shift });
        let mut sum = loss;
        sum.terms.insert(column, power_of_two(-shift));
        self.add_inequality(sum, true)?;
        self.builder.relaxation.objective = Some(Objective { column, sign: 1 });
        Some(())
    }

    /// It stands as an equation, once it is rounded, if it `defines` a column.
    fn add_inequality(&mut self, sum: Sum, defines: bool) -> Option<()> {
        let expression = exact(&sum).or_else(|| self.rounded(sum))?;
        let rows = self.builder.relaxation.rows.len();
        self.builder.add_row(expression, defines);
        (self.builder.relaxation.rows.len() > rows).then_some(())
    }

    fn rounded(&self, sum: Sum) -> Option<Expression> {
        let size = |unit: &Rational| bits(sum.largest() / nearest(unit));
        let common = common_unit(sum.terms.values()).filter(|unit| size(unit) <= COEFFICIENT_BITS);
        let unit = common.unwrap_or(Rational::ONE);
        let factor = power_of_two(COEFFICIENT_BITS - size(&unit)) / unit;
        let (mut terms, mut constant) = (Vec::new(), sum.constant * &factor);
        for (column, weight) in sum.terms {
            let weight = weight * &factor;
            let mut whole = weight.floor();
            if !weight.is_int() {
                // Rounding towards the nearer end loses nothing at that end.
                let ends = self.limits(column).into_iter().zip([0, 1]);
                let ends = ends.filter_map(|(end, rise)| Some((end?, rise)));
                let (end, rise) = ends.min_by_key(|(end, _)| end.sqr())?;
                whole += rise;
                constant += (weight - &whole) * end;
            }
            terms.push((column, whole.try_into().ok()?));
        }
        (bits(nearest(&constant).abs()) <= CONSTANT_BITS)
            .then(|| Some(Expression { terms, constant: constant.floor().try_into().ok()? }))?
    }
}

/// The sum times a factor that makes it all integers, if they are small enough.
fn exact(sum: &Sum) -> Option<Expression> {
    let unit = common_unit(sum.terms.values().chain([&sum.constant]))?;
    let whole = |value: &Rational, most_bits: i32| {
        i128::try_from((value / &unit).trunc())
            .ok()
            .filter(|whole| whole.unsigned_abs() >> most_bits == 0)
    };
    let terms =
        sum.terms.iter().map(|(&column, weight)| Some((column, whole(weight, COEFFICIENT_BITS)?)));
    Some(Expression {
        terms: terms.collect::<Option<_>>()?,
        constant: whole(&sum.constant, CONSTANT_BITS)?,
    })
}
