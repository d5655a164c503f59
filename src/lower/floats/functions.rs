//! Functions of quantities. Each is the first of these that it can be: the same function of
//! integers, a table, or a function that the search evaluates.

use anyhow::Result;

use super::Lowering;
use super::scaling::{Aligned, IMAGE_BITS, Scaled, grid, rounded, size};
use crate::int_set::IntSet;
use crate::model::floats::{Definition, Form, QuantityId};
use crate::model::{Constraint, Interval, View};
use crate::real::{Function, Number, Rational, Span, bits, exactly};

/// The highest constant power that becomes products.
const UNROLLED_EXPONENT: i64 = 4;

impl Lowering<'_, '_> {
    /// Stands in for a quantity that can have no value.
    pub fn impossible(&mut self) -> QuantityId {
        self.builder.fail();
        self.integer(View::ZERO)
    }

    /// The value of an exact quantity that has only one.
    fn fixed_value(&self, id: QuantityId) -> Option<Number> {
        let image = self.floats.quantity(id).exact_image()?;
        let (low, high) =
            self.builder.interval(self.builder.model.sources[image.source]).to_range();
        (low == high).then(|| Number::exact(image.value_at(low)))
    }

    /// The caller will see to it that the result lies in `wanted`.
    pub fn apply(
        &mut self,
        function: Function,
        arguments: Vec<QuantityId>,
        wanted: Span,
    ) -> Result<QuantityId> {
        let is_exact = arguments.iter().all(|&id| self.floats.quantity(id).exact_image().is_some());
        let last = arguments.last().and_then(|&id| self.fixed_value(id));
        let exponent = (1..=UNROLLED_EXPONENT).find(|&each| last == Some(each.into()));
        let as_integers = match (function, &arguments[..]) {
            (Function::Maximum, _) => Some(self.maximum(arguments.clone())),
            (Function::Product, &[left, right]) if is_exact => self.product(left, right),
            (Function::Quotient, &[dividend, _]) => last
                .and_then(|divisor| divisor.reciprocal())
                .map(|factor| self.sum(Form::default().plus(&factor, &dividend.into()))),
            (Function::Power, &[base, _]) if is_exact => exponent.and_then(|exponent| {
                (1..exponent).try_fold(base, |power, _| self.product(power, base))
            }),
            _ => None,
        };
        if let Some(quantity) = as_integers {
            return Ok(quantity);
        }
        let definition = Definition::Apply(function, arguments.clone());
        if let Some(quantity) = self.tabulate(&definition, wanted)? {
            return Ok(quantity);
        } else if let (Function::Product, &[left, right]) = (function, &arguments[..])
            && let Some(quantity) = self.product(left, right)
        {
            return Ok(quantity);
        }
        Ok(self.untabulated(function, arguments, wanted))
    }

    fn noise(&self, function: Function, arguments: &[QuantityId], span: Span) -> f64 {
        let is_exact = matches!(function, Function::Product | Function::Quotient)
            && arguments.iter().all(|&id| self.floats.quantity(id).noise == 0.0);
        if is_exact { 0.0 } else { function.noise(span.magnitude()) }
    }

    /// `None` if the product of the images does not fit.
    fn product(&mut self, left: QuantityId, right: QuantityId) -> Option<QuantityId> {
        let first = self.align(&[left])?;
        let second = if left == right { first.clone() } else { self.align(&[right])? };
        let (a, b) = (first.views[0], second.views[0]);
        let reach = self.reach(a) * self.reach(b);
        if reach.is_finite() && bits(reach) > IMAGE_BITS {
            return None;
        }
        let mut values = self.builder.interval(a) * self.builder.interval(b);
        values.low = if a == b { values.low.max(0) } else { values.low };
        let both = self.builder.add_variable(values);
        self.builder.product(a, b, both);
        let spans = [left, right].map(|id| self.floats.quantity(id).span);
        let [own, other] = [first.error, second.error].map(Span::point);
        let sizes = spans.map(|span| Span::point(span.magnitude()));
        let error = (own * sizes[1] + other * sizes[0] + own * other).high;
        let mut span = spans[0] * spans[1];
        span.low = if left == right { span.low.max(0.0) } else { span.low };
        let noise = self.noise(Function::Product, &[left, right], span);
        let definition = Definition::Apply(Function::Product, vec![left, right]);
        let scaled = Scaled::of(both, first.unit * second.unit, error);
        error.is_finite().then(|| self.add(definition, Some(scaled), span, noise))
    }

    fn maximum(&mut self, items: Vec<QuantityId>) -> QuantityId {
        let spans: Vec<_> = items.iter().map(|&id| self.floats.quantity(id).span).collect();
        let definition = Definition::Apply(Function::Maximum, items.clone());
        let span = Function::Maximum.enclose(&spans);
        self.selection(definition, &items, span, |items, result| Constraint::Maximum {
            items,
            result,
        })
    }

    /// The item at a position, which lies within the array.
    pub fn element(&mut self, index: View, items: Vec<QuantityId>) -> QuantityId {
        let positions = self.builder.model.domain(index);
        let spans = positions.values().map(|each| self.floats.quantity(items[each as usize]).span);
        let Some(span) = spans.reduce(Span::hull) else { return self.impossible() };
        let definition = Definition::Element(self.integer(index), items.clone());
        self.selection(definition, &items, span, |items, result| Constraint::Element {
            index,
            items,
            result,
        })
    }

    /// A quantity that is one of the items, by a constraint on their images and its own.
    fn selection(
        &mut self,
        definition: Definition,
        items: &[QuantityId],
        span: Span,
        constraint: impl FnOnce(Vec<View>, View) -> Constraint,
    ) -> QuantityId {
        let noise = items.iter().map(|&id| self.floats.quantity(id).noise).fold(0.0, f64::max);
        let scaled = self.align(items).and_then(|Aligned { views, unit, error }| {
            let values = views.iter().map(|&view| self.builder.interval(view));
            let result = self.builder.add_variable(values.reduce(Interval::hull)?);
            self.builder.post(constraint(views, result));
            Some(Scaled::of(result, unit, error))
        });
        self.add(definition, scaled, span, noise)
    }

    fn untabulated(
        &mut self,
        function: Function,
        arguments: Vec<QuantityId>,
        wanted: Span,
    ) -> QuantityId {
        let mut boxes = vec![Vec::new()];
        for &argument in &arguments {
            let longer = |piece| boxes.iter().map(move |spans| [&spans[..], &[piece]].concat());
            boxes = self.pieces(argument).into_iter().flat_map(longer).collect();
        }
        let spans = boxes.iter().map(|spans| function.enclose(spans));
        let span = spans.filter(|span| !span.is_empty()).reduce(Span::hull);
        let Some((span, kept)) = span.map(|span| (span, span.intersection(wanted))) else {
            return self.impossible();
        };
        if kept.is_empty() {
            return self.impossible();
        }
        let scaled = kept.magnitude().is_finite().then(|| {
            let unit = grid(kept.magnitude());
            let multiple = |end: f64| rounded(&(exactly(end) / &unit));
            let multiples = IntSet::range(multiple(kept.low) - 1, multiple(kept.high) + 1);
            Scaled::of(self.builder.model.add_variable(multiples), unit.clone(), size(&unit) / 2.0)
        });
        let noise = self.noise(function, &arguments, kept);
        let id = self.add(Definition::Apply(function, arguments), scaled, span, noise);
        self.floats.untabulated.push(id);
        id
    }

    /// Spans that cover a quantity's values. Those of an exact one leave out the gaps beside 0,
    /// where many functions have no bound.
    fn pieces(&self, id: QuantityId) -> Vec<Span> {
        let quantity = self.floats.quantity(id);
        let Some(image) = quantity.exact_image() else { return vec![quantity.span] };
        let zero = -&image.offset / &image.unit;
        let at = |multiple| Span::around(&(&image.unit * Rational::from(multiple) + &image.offset));
        let below = Span::new(f64::NEG_INFINITY, at(zero.ceil() - 1).high);
        let above = Span::new(at(zero.floor() + 1).low, f64::INFINITY);
        let pieces = [below, above].into_iter().chain(zero.is_int().then_some(Span::point(0.0)));
        pieces
            .map(|piece| piece.intersection(quantity.span))
            .filter(|piece| !piece.is_empty())
            .collect()
    }
}
