//! Integer images of quantities and of their sums: exact where the numbers allow, else rounded,
//! with a bound on the error.

use std::collections::BTreeMap;

use super::Lowering;
use crate::model::floats::{Definition, Form, Image, Quantity, QuantityId};
use crate::model::{Interval, Relation, Term, VariableId, View};
use crate::real::{Rational, Span, bits, common_unit, nearest, power_of_two};

/// In bits: the most that an image or its sum takes, which leaves presolve some room.
pub const IMAGE_BITS: i32 = 57;
/// The most that a coefficient or a value in a table takes, which the linear relaxation can hold.
pub const COEFFICIENT_BITS: i32 = 43;
/// A rounded image has at least these, and more if it needs them to have a unit of `2^FINE_UNIT`.
const LEAST_BITS: i32 = 36;
const FINE_UNIT: i32 = -30;
/// Under a rounded coefficient, a rounded image keeps only these, and leaves it the rest.
const SHARED_BITS: i32 = 28;
/// An integer without bounds is taken to need so many. Presolve will see that it fits.
const UNBOUNDED_BITS: i32 = 16;
/// Covers the rounding in the computation of an error.
const ERROR_MARGIN: f64 = 1.0 + 1e-6;

/// A value lies within `error` of `unit` times the sum of the terms, plus `offset`.
pub struct Scaled {
    pub terms: Vec<Term>,
    pub unit: Rational,
    pub offset: Rational,
    pub error: f64,
}

/// Some values each lie within `error` of `unit` times a view.
#[derive(Clone)]
pub struct Aligned {
    pub views: Vec<View>,
    pub unit: Rational,
    pub error: f64,
}

/// The unit for rounding values of up to a finite size.
pub fn grid(size: f64) -> Rational {
    power_of_two(FINE_UNIT.clamp(bits(size) - COEFFICIENT_BITS, bits(size) - LEAST_BITS))
}

/// At least the size of a fraction.
pub fn size(value: &Rational) -> f64 {
    Span::around(value).magnitude()
}

/// The nearest integer, which the caller knows to fit.
pub fn rounded(value: &Rational) -> i64 {
    value.round().try_into().expect("the value was scaled to fit")
}

impl Lowering<'_, '_> {
    fn image(&self, id: QuantityId) -> Option<(View, &Image)> {
        let image = self.floats.quantity(id).image.as_ref()?;
        Some((self.builder.model.sources[image.source], image))
    }

    /// Of a view's values, and at least 1.
    pub fn reach(&self, view: View) -> f64 {
        Span::of_integers(self.builder.interval(view).to_range()).magnitude().max(1.0)
    }

    fn likely_reach(&self, view: View) -> f64 {
        Some(self.reach(view))
            .filter(|reach| reach.is_finite())
            .unwrap_or(2f64.powi(UNBOUNDED_BITS))
    }

    /// Adds a quantity, which is exact if it can be.
    pub fn add(
        &mut self,
        mut definition: Definition,
        scaled: Option<Scaled>,
        mut span: Span,
        noise: f64,
    ) -> QuantityId {
        let image = scaled.map(|Scaled { terms, unit, offset, error }| {
            let view = self.total(terms);
            let image = Image { source: self.source(view), unit, offset, error };
            span = span.intersection(image.span(self.builder.interval(view).to_range()));
            image
        });
        if noise == 0.0 && image.as_ref().is_some_and(|image| image.error == 0.0) {
            definition = Definition::Exact;
        }
        if span.is_empty() {
            self.builder.fail();
            span = Span::ALL;
        }
        self.floats.quantities.push(Quantity { definition, image, span, noise });
        QuantityId(self.floats.quantities.len() - 1)
    }

    pub fn integer(&mut self, view: View) -> QuantityId {
        self.add(Definition::Exact, Some(Scaled::of(view, Rational::ONE, 0.0)), Span::ALL, 0.0)
    }

    /// Of a form that is decided.
    pub fn sum(&mut self, form: Form) -> QuantityId {
        let form = self.floats.cancelled(form);
        let (span, noise) = (self.floats.span_of(&form), self.floats.noise_of(&form));
        let scaled = self.scale(&form);
        self.add(Definition::Sum(form), scaled, span, noise)
    }

    fn total(&mut self, mut terms: Vec<Term>) -> View {
        match terms[..] {
            [] => View::ZERO,
            [Term { coefficient: 1, view }] => view,
            [Term { coefficient: -1, view }] => -view,
            _ => {
                let intervals = terms.iter().map(|term| term.interval(&self.builder.model.domains));
                let values = intervals.fold(Interval::point(0), |sum, term| sum + term);
                let total = self.builder.add_variable(values);
                terms.push(Term::new(-1, total));
                self.builder.linear(View::TRUE, terms, Relation::Equal, 0);
                total
            }
        }
    }

    /// Of a form that is decided. `None` if a part has no image, or cannot be rounded as it has
    /// no bounds.
    pub fn scale(&mut self, form: &Form) -> Option<Scaled> {
        let mut weights = BTreeMap::<VariableId, Rational>::new();
        let (mut offset, mut error) = (form.constant.value.clone(), 0.0);
        for (id, weight) in form.decided() {
            let (view, image) = self.image(id)?;
            let (weight, (low, high)) = (&weight.value, self.builder.interval(view).to_range());
            offset += weight * image.value_at(if low == high { low } else { view.offset });
            error += if image.error == 0.0 { 0.0 } else { size(weight) * image.error };
            if low != high {
                let step = weight * &image.unit;
                *weights.entry(view.variable).or_default() +=
                    if view.negated { -step } else { step };
            }
        }
        let weights = weights.into_iter().filter(|each| !each.1.is_zero());
        let weights: Vec<_> =
            weights.map(|(variable, weight)| (View::of(variable), weight)).collect();
        let scaled = self.exactly(&weights).or_else(|| self.roughly(weights))?;
        let error = ERROR_MARGIN * (error + scaled.error);
        error.is_finite().then(|| Scaled { offset: offset + &scaled.offset, error, ..scaled })
    }

    fn exactly(&self, weights: &[(View, Rational)]) -> Option<Scaled> {
        let unit = common_unit(weights.iter().map(|each| &each.1))?;
        let (mut terms, mut reach) = (Vec::with_capacity(weights.len()), 0.0);
        for (view, weight) in weights {
            let coefficient = i64::try_from((weight / &unit).trunc()).ok()?;
            reach += (coefficient as f64).abs() * self.likely_reach(*view);
            terms.push(Term::new(coefficient, *view));
        }
        (terms.len() == 1 || bits(reach) <= IMAGE_BITS).then(|| Scaled {
            terms,
            unit,
            offset: Rational::ZERO,
            error: 0.0,
        })
    }

    fn roughly(&mut self, mut weights: Vec<(View, Rational)>) -> Option<Scaled> {
        let sizes = weights.iter().map(|(view, weight)| size(weight) * self.reach(*view));
        let total = Some(sizes.sum::<f64>()).filter(|total| total.is_finite())?;
        let mut error = 0.0;
        for (view, weight) in &mut weights {
            let surplus = bits(self.reach(*view)) - SHARED_BITS;
            if surplus > 0 {
                let step = power_of_two(surplus);
                let fine = Scaled::of(*view, Rational::ONE, 0.0);
                let (coarse, lost) = self.regrid(fine, &step)?;
                error += size(weight) * lost;
                (*view, *weight) = (coarse, &*weight * step);
            }
        }
        let largest = weights.iter().map(|each| size(&each.1)).fold(0.0, f64::max);
        let exponent = (bits(largest) - COEFFICIENT_BITS).max(bits(total) + 1 - IMAGE_BITS);
        let (unit, mut terms) = (power_of_two(exponent), Vec::new());
        for (view, weight) in weights {
            let coefficient = rounded(&(&weight / &unit));
            error += size(&(weight - &unit * Rational::from(coefficient))) * self.reach(view);
            terms.push(Term::new(coefficient, view));
        }
        Some(Scaled { terms, unit, offset: Rational::ZERO, error })
    }

    /// A view that times `step` is near the value, and how near. `None` if it would not fit.
    fn regrid(&mut self, scaled: Scaled, step: &Rational) -> Option<(View, f64)> {
        let view = self.total(scaled.terms);
        let (ratio, shift) = (scaled.unit / step, scaled.offset / step);
        let is_whole = ratio.is_int() && shift.is_int();
        let reach = if is_whole { self.likely_reach(view) } else { self.reach(view) };
        let room = IMAGE_BITS - bits(size(&ratio) * reach + size(&shift) + 1.0);
        if room < 0 {
            return None;
        } else if is_whole {
            let total = self.total(vec![Term::new(rounded(&ratio), view)]);
            return Some((total + rounded(&shift), scaled.error));
        }
        // The result is the floor of `(factor * view + addend) / divisor`.
        let divisor = 1_i64 << room;
        let approximate = |value: Rational| {
            let whole = rounded(&(&value * Rational::from(divisor)));
            (whole, size(&(value - Rational::from(whole) / Rational::from(divisor))))
        };
        let ((factor, slope_error), (addend, shift_error)) =
            (approximate(ratio), approximate(shift));
        let values =
            self.builder.interval(view) * Interval::point(factor) + Interval::point(addend);
        let [low, high] = [values.low, values.high].map(|end| end.div_euclid(divisor.into()));
        let result = self.builder.add_variable(Interval::new(low, high));
        let remainder =
            |sign: i64| vec![Term::new(sign * factor, view), Term::new(-sign * divisor, result)];
        self.builder.linear(View::TRUE, remainder(1), Relation::AtMost, divisor - 1 - addend);
        self.builder.linear(View::TRUE, remainder(-1), Relation::AtMost, addend);
        let lost = size(step) * (1.0 + slope_error * reach + shift_error);
        Some((result, ERROR_MARGIN * (scaled.error + lost)))
    }

    /// `None` if an item has no image, or they would not fit.
    pub fn align(&mut self, items: &[QuantityId]) -> Option<Aligned> {
        let scaled = items.iter().map(|&id| self.scale(&id.into())).collect::<Option<Vec<_>>>()?;
        let reach = |each: &Scaled| {
            let reach = each.terms.first().map_or(0.0, |term| self.likely_reach(term.view));
            size(&each.unit) * reach + size(&each.offset)
        };
        let reach =
            Some(scaled.iter().map(reach).fold(0.0, f64::max)).filter(|each| each.is_finite())?;
        let units = scaled.iter().filter(|each| !each.terms.is_empty()).map(|each| &each.unit);
        let common = common_unit(units.chain(scaled.iter().map(|each| &each.offset)));
        let fits = |unit: &Rational| bits(reach / nearest(unit)) < IMAGE_BITS - 1;
        let unit = common.filter(fits).unwrap_or_else(|| grid(reach));
        let (mut views, mut error) = (Vec::new(), 0.0_f64);
        for mut each in scaled {
            if each.terms.is_empty() {
                each.unit = unit.clone();
            }
            let (view, own) = self.regrid(each, &unit)?;
            views.push(view);
            error = error.max(own);
        }
        Some(Aligned { views, unit, error })
    }
}

impl Scaled {
    pub fn of(view: View, unit: Rational, error: f64) -> Self {
        Self { terms: vec![Term::new(1, view)], unit, offset: Rational::ZERO, error }
    }
}
