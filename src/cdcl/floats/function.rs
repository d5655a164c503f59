//! A function of floats that integers decide, where a table would be too long.
//!
//! The result is kept within the function's bounds over its arguments' ranges, rounded outward. Each
//! argument loses the longest stretch at either end that cannot give a result within its range.

use crate::cdcl::literal::Literal;
use crate::cdcl::propagator::{Context, Event, Failure, Past, Propagator};
use crate::model::View;
use crate::model::floats::{Definition, Floats, QuantityId};
use crate::real::{Function, Span};

/// What one evaluation over intervals costs, in the kernels' units.
const EVALUATION_WORK: u64 = 20;
/// A deduction about the result rests on the arguments, and one about an argument on the result too.
const FORWARD: u32 = 0;
const BACKWARD: u32 = 1;

/// A quantity lies in `span`, and in `unit * view + offset`. Without an image, the view is constant.
struct Operand {
    view: View,
    unit: Span,
    offset: Span,
    span: Span,
}

pub struct Evaluated {
    function: Function,
    arguments: Vec<Operand>,
    result: Operand,
}

impl Operand {
    fn new(floats: &Floats, sources: &[View], id: QuantityId) -> Self {
        let quantity = floats.quantity(id);
        let (view, unit, offset) = match &quantity.image {
            Some(image) => {
                let offset = Span::around(&image.offset).widened(image.error);
                (sources[image.source], Span::around(&image.unit), offset)
            }
            None => (View::ZERO, Span::point(1.0), Span::ALL),
        };
        Self { view, unit, offset, span: quantity.span }
    }

    fn bounds(&self, context: &Context) -> (i64, i64) {
        self.view.bounds_for(context.bounds(self.view.variable.index()))
    }

    fn span_for(&self, bounds: (i64, i64)) -> Span {
        (self.unit * Span::of_integers(bounds) + self.offset).intersection(self.span)
    }
}

impl Evaluated {
    pub fn new(floats: &Floats, sources: &[View], id: QuantityId) -> Self {
        let Definition::Apply(function, arguments) = &floats.quantity(id).definition else {
            unreachable!("only functions are untabulated")
        };
        let arguments = arguments.iter().map(|&each| Operand::new(floats, sources, each)).collect();
        Self { function: *function, arguments, result: Operand::new(floats, sources, id) }
    }

    /// The values that it can have within `wanted`; `None` if there are none.
    fn values(&self, arguments: &[Span], wanted: Span) -> Option<Span> {
        let is_possible = arguments.iter().all(|span| !span.is_empty());
        let values = is_possible.then(|| self.function.enclose(arguments))?;
        (!values.intersection(wanted).is_empty()).then_some(values)
    }

    fn slots(operands: impl Iterator<Item = View>) -> impl Iterator<Item = usize> {
        let variables = operands.filter(|view| view.as_constant().is_none());
        variables.flat_map(|view| [0, 1].map(|side| 2 * view.variable.index() + side))
    }

    fn views(&self, tag: u32) -> impl Iterator<Item = View> {
        self.arguments.iter().chain((tag == BACKWARD).then_some(&self.result)).map(|each| each.view)
    }
}

/// A length up to `most` for which `is_refuted` holds, or 0. It is the greatest, if that is monotone.
fn longest(most: i64, mut is_refuted: impl FnMut(i64) -> bool) -> i64 {
    let (mut refuted, mut open) = (0, 1);
    while open <= most && is_refuted(open) {
        (refuted, open) = (open, (2 * open).min(most + 1));
    }
    while refuted + 1 < open {
        let middle = refuted.midpoint(open);
        *(if is_refuted(middle) { &mut refuted } else { &mut open }) = middle;
    }
    refuted
}

impl Propagator for Evaluated {
    fn events(&self) -> Vec<Event> {
        Self::slots(self.views(BACKWARD)).map(Event::Bound).collect()
    }

    fn propagate(&mut self, context: &mut Context) -> Result<(), Failure> {
        let bounds: Vec<_> = self.arguments.iter().map(|each| each.bounds(context)).collect();
        let spans: Vec<_> = self
            .arguments
            .iter()
            .zip(&bounds)
            .map(|(each, &bounds)| each.span_for(bounds))
            .collect();
        let (result, (low, high)) = (&self.result, self.result.bounds(context));
        let wanted = result.span_for((low, high));
        context.work += EVALUATION_WORK;
        let Some(values) = self.values(&spans, wanted) else {
            return context.impose(Literal::FALSE, BACKWARD);
        };
        let multiples = (values - result.offset) * result.unit.reciprocal();
        let (least, greatest) = (multiples.low.ceil() as i64, multiples.high.floor() as i64);
        if least > low {
            context.impose(Literal::view_at_least(result.view, least.min(high + 1)), FORWARD)?;
        }
        if greatest < high {
            context
                .impose(Literal::view_at_least(-result.view, -greatest.max(low - 1)), FORWARD)?;
        }
        for (position, (argument, &(low, high))) in self.arguments.iter().zip(&bounds).enumerate() {
            let mut trial = spans.clone();
            let mut is_refuted = |stretch: (i64, i64)| {
                context.work += EVALUATION_WORK;
                trial[position] = argument.span_for(stretch);
                self.values(&trial, wanted).is_none()
            };
            let below = longest(high - low, |length| is_refuted((low, low + length - 1)));
            let above = longest(high - low, |length| is_refuted((high - length + 1, high)));
            if below + above > 0 {
                context.impose(Literal::view_at_least(argument.view, low + below), BACKWARD)?;
                context.impose(Literal::view_at_least(-argument.view, above - high), BACKWARD)?;
            }
        }
        Ok(())
    }

    fn explain(&mut self, past: &Past, tag: u32, _: Literal, reason: &mut Vec<Literal>) {
        reason.extend(
            Self::slots(self.views(tag)).map(|slot| Literal::at_least(slot, past.least(slot))),
        );
    }
}
