//! Comparisons of forms with 0. Each becomes a sum of integers if that says it finely enough, and
//! otherwise a row, beside whatever a sum can say of it.

use super::Lowering;
use super::scaling::Scaled;
use crate::flatzinc::{Comparison, FloatPredicate};
use crate::int_set::IntSet;
use crate::lower::logic::Guards;
use crate::model::floats::{Float, Form, Quantity, QuantityId, Row, Sense};
use crate::model::{Relation, Term, VALUE_LIMIT, View};
use crate::real::{Number, Rational, Span, exactly, nearest};

/// A rounded sum is fine enough if it is off by no more than this share of the constant.
const FINE_SHARE: f64 = 5e-10;
/// The compiler computes ranges without rounding outward. So an end may be off by this share of
/// itself, and where sums cancel by this share of the values' size, up to a size of 100.
const END_SHARE: f64 = 1e-12;
const SIZE_SHARE: f64 = 1e-14;
const LARGEST_SIZE: f64 = 100.0;

/// A declared range for values of some size, with room for the compiler's rounding.
pub fn loosened(range: Span, size: f64) -> Span {
    let slack =
        |end: f64| END_SHARE * end.abs().min(f64::MAX) + SIZE_SHARE * size.min(LARGEST_SIZE);
    Span::new(range.low - slack(range.low), range.high + slack(range.high))
}

/// Whether an end may be the compiler's figure for the greatest value of an exact quantity, which
/// lies `excess` beyond it. Such an end is off by its last digits, or by less than half a step.
fn is_computed_end(end: f64, excess: f64, quantity: &Quantity) -> bool {
    let step = quantity.exact_image().map_or(0.0, |image| nearest(&image.unit));
    let size = end.abs().max(quantity.span.magnitude().min(LARGEST_SIZE));
    excess <= (SIZE_SHARE * size).max(step / 2.0)
}

fn negation(comparison: Comparison, form: &Form) -> (Comparison, Form) {
    match comparison {
        Comparison::Equal => (Comparison::NotEqual, form.clone()),
        Comparison::NotEqual => (Comparison::Equal, form.clone()),
        Comparison::AtMost => (Comparison::Less, -form),
        Comparison::Less => (Comparison::AtMost, -form),
    }
}

impl Lowering<'_, '_> {
    pub fn compare(&mut self, guards: Guards, comparison: Comparison, form: Form) {
        let form = self.floats.cancelled(form);
        if guards.unless != View::FALSE {
            let (comparison, form) = negation(comparison, &form);
            self.require(guards.unless, comparison, form);
        }
        self.require(guards.when, comparison, form);
    }

    /// New Booleans, of which one is true.
    pub fn exactly_one(&mut self, count: usize) -> Vec<View> {
        if count == 2 {
            let first = self.builder.model.add_boolean();
            return vec![first, !first];
        }
        let booleans: Vec<_> = (0..count).map(|_| self.builder.model.add_boolean()).collect();
        let terms = booleans.iter().map(|&boolean| Term::new(1, boolean)).collect();
        self.builder.linear(View::TRUE, terms, Relation::Equal, 1);
        booleans
    }

    /// Holds a quantity to a variable's declared range.
    pub fn confine(&mut self, id: QuantityId, range: Span) {
        let span = self.floats.quantity(id).span;
        let loose = loosened(range, span.magnitude());
        let sides =
            [(1, range.high, loose.high, span.high), (-1, -range.low, -loose.low, -span.low)];
        for (sign, end, loose, greatest) in sides.into_iter().filter(|side| side.2.is_finite()) {
            let (quantity, written) = (self.floats.quantity(id), Number::of_literal(end));
            let is_firm = quantity.exact_image().is_some()
                && written.is_exact()
                && (greatest > loose || !is_computed_end(end, greatest - end, quantity));
            let limit = if is_firm { written } else { Number::exact(exactly(loose)) };
            let excess = Form::constant(-limit).plus(&sign.into(), &id.into());
            self.require(View::TRUE, Comparison::AtMost, excess);
        }
        // What is rounded may pass a bound by as much as it may be off.
        let quantity = &mut self.floats.quantities[id.0];
        let off = quantity.noise + 2.0 * quantity.image.as_ref().map_or(0.0, |image| image.error);
        let narrowed = span.intersection(loose.widened(off));
        if narrowed.is_empty() { self.builder.fail() } else { quantity.span = narrowed }
    }

    pub fn within(&mut self, guards: Guards, item: &Form, range: Span) {
        let mut sides = Vec::new();
        for (sign, end) in [(1, range.high), (-1, -range.low)] {
            if end == f64::NEG_INFINITY {
                sides.push(View::FALSE);
            } else if end.is_finite() {
                let side = self.builder.model.add_boolean();
                let own = if guards.unless == View::FALSE {
                    Guards::half(side)
                } else {
                    Guards::full(side)
                };
                let excess = Form::constant(Number::of_literal(-end)).plus(&sign.into(), item);
                self.compare(own, Comparison::AtMost, excess);
                sides.push(side);
            }
        }
        self.builder.all(guards, sides);
    }

    pub fn round(&mut self, rounding: FloatPredicate, item: Form, whole: Form) {
        let fraction = item.clone().minus(&whole);
        let half = Form::constant(Number::exact(Rational::ONE / Rational::from(2)));
        let cases = match rounding {
            FloatPredicate::Floor => vec![(View::TRUE, fraction)],
            FloatPredicate::Ceil => vec![(View::TRUE, -&fraction)],
            // Halves are rounded away from 0.
            _ => {
                let is_negative = self.builder.model.add_boolean();
                self.compare(Guards::full(is_negative), Comparison::Less, item);
                let upwards = half.clone().plus(&Number::ONE, &fraction);
                vec![(!is_negative, upwards), (is_negative, half.minus(&fraction))]
            }
        };
        for (guard, fraction) in cases {
            self.compare(Guards::half(guard), Comparison::AtMost, -&fraction);
            self.compare(
                Guards::half(guard),
                Comparison::Less,
                fraction.minus(&Form::constant(Number::ONE)),
            );
        }
    }

    /// `guard` implies the comparison of a merged form with 0.
    fn require(&mut self, guard: View, comparison: Comparison, form: Form) {
        let is_certain = comparison == Comparison::AtMost && self.floats.span_of(&form).high <= 0.0;
        if guard == View::FALSE || is_certain || self.builder.has_failed() {
            return;
        }
        if guard == View::TRUE && comparison == Comparison::AtMost && self.limit(&form).is_some() {
            return;
        }
        let noise = self.floats.noise_of(&form);
        let scaled = (form.is_decided() && noise.is_finite()).then(|| self.scale(&form)).flatten();
        if let Some(scaled) = scaled {
            let doubt = scaled.error + noise;
            let is_fine = doubt <= FINE_SHARE * form.constant.nearest().abs()
                || scaled.terms.is_empty() && scaled.error == 0.0;
            if self.require_scaled(guard, comparison, scaled, doubt, is_fine).is_some() && is_fine {
                return;
            }
        }
        let sense = match comparison {
            Comparison::Equal => Sense::Zero,
            Comparison::AtMost => Sense::AtMostZero,
            Comparison::Less => Sense::Negative,
            Comparison::NotEqual => {
                for (side, form) in self.either(guard).into_iter().zip([-&form, form]) {
                    self.require(side, Comparison::Less, form);
                }
                return;
            }
        };
        let guard = self.source(guard);
        self.floats.rows.push(Row { guard, form, sense });
    }

    /// Makes `form <= 0` a limit of its one column. `None` if it is no such bound, or crosses the other.
    fn limit(&mut self, form: &Form) -> Option<()> {
        let [(Float::Column(column), weight)] = &form.terms[..] else { return None };
        let is_upper = weight.sign().is_gt();
        let end = (weight.is_exact() && form.constant.is_exact())
            .then(|| -&form.constant.value / &weight.value)?;
        let is_within = |limit: &Rational| if is_upper { end <= *limit } else { end >= *limit };
        let limits = &mut self.floats.columns[*column];
        if limits[usize::from(!is_upper)]
            .as_ref()
            .is_some_and(|other| is_within(other) && end != *other)
        {
            return None;
        } else if limits[usize::from(is_upper)].as_ref().is_none_or(is_within) {
            limits[usize::from(is_upper)] = Some(end);
        }
        Some(())
    }

    /// Two Booleans, of which one is true if the guard is, and otherwise none.
    fn either(&mut self, guard: View) -> [View; 2] {
        let sides = [(); 2].map(|()| self.builder.model.add_boolean());
        let terms = vec![Term::new(1, sides[0]), Term::new(1, sides[1]), Term::new(-1, guard)];
        self.builder.linear(View::TRUE, terms, Relation::Equal, 0);
        sides
    }

    /// A sum within `doubt` of 0 is taken for 0 if that `is_fine`. If not, it passes any comparison.
    /// `None` if nothing is posted, as a constant is too large.
    fn require_scaled(
        &mut self,
        guard: View,
        comparison: Comparison,
        Scaled { terms, unit, offset, .. }: Scaled,
        doubt: f64,
        is_fine: bool,
    ) -> Option<()> {
        // The sums that stand for 0 run from `first` to `last`, and may be none.
        let doubt = doubt.is_finite().then(|| exactly(doubt))?;
        let (first, last) =
            (((-&doubt - &offset) / &unit).ceil(), ((doubt - offset) / unit).floor());
        let reach: f64 =
            terms.iter().map(|term| term.coefficient.abs() as f64 * self.reach(term.view)).sum();
        let fitting = |end: dashu_int::IBig| {
            let clamped = end.clone().clamp((-VALUE_LIMIT).into(), VALUE_LIMIT.into());
            let is_alike = clamped == end || reach < (VALUE_LIMIT / 2) as f64;
            i64::try_from(clamped).ok().filter(|_| is_alike)
        };
        let (first, last) = (fitting(first)?, fitting(last)?);
        let negated = || terms.iter().map(|&term| -term).collect();
        match comparison {
            Comparison::Less if is_fine => self.at_most(guard, terms, first - 1),
            Comparison::Less | Comparison::AtMost => self.at_most(guard, terms, last),
            Comparison::Equal if first == last => {
                self.builder.sum_equals(Guards::half(guard), terms, last)
            }
            Comparison::Equal if first > last => self.builder.any(Guards::half(guard), Vec::new()),
            Comparison::Equal => {
                self.at_most(guard, negated(), -first);
                self.at_most(guard, terms, last);
            }
            Comparison::NotEqual if !is_fine || first > last => {}
            Comparison::NotEqual if first == last => {
                self.builder.sum_equals(!Guards::half(guard), terms, last)
            }
            Comparison::NotEqual => {
                let [above, below] = self.either(guard);
                self.at_most(above, negated(), -last - 1);
                self.at_most(below, terms, first - 1);
            }
        }
        Some(())
    }

    /// A plain bound takes effect at once, so that what is defined from it is scaled to fit.
    fn at_most(&mut self, guard: View, terms: Vec<Term>, limit: i64) {
        match terms[..] {
            [Term { coefficient: sign @ (1 | -1), view }] if guard == View::TRUE => {
                let view = if sign > 0 { view } else { -view };
                self.builder.restrict(view, &IntSet::range(i64::MIN, limit));
            }
            _ => self.builder.linear(guard, terms, Relation::AtMost, limit),
        }
    }
}
