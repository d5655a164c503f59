//! The values of the quantities, once the integers that decide them are known.

use std::collections::BTreeSet;

use super::{Completion, Definition, Float, Floats, Form, Image, Quantity, QuantityId};
use crate::real::Number;

/// Of the first so many quantities.
pub struct Values(Vec<Number>);

impl Values {
    pub fn of(&self, id: QuantityId) -> &Number {
        &self.0[id.0]
    }

    /// With its columns left out.
    pub fn of_form(&self, form: &Form) -> Number {
        sum(form, |id| self.of(id))
    }

    /// The sum of the sizes of its constant and its decided terms.
    pub fn size_of_form(&self, form: &Form) -> f64 {
        let terms = form.decided().map(|(id, weight)| weight.nearest() * self.of(id).nearest());
        terms.chain([form.constant.nearest()]).map(f64::abs).sum()
    }
}

fn sum<'a>(form: &Form, value: impl Fn(QuantityId) -> &'a Number) -> Number {
    form.decided().fold(form.constant.clone(), |sum, (id, weight)| sum + weight * value(id))
}

impl Quantity {
    /// Its image, if it equals that.
    pub fn exact_image(&self) -> Option<&Image> {
        self.image.as_ref().filter(|_| matches!(self.definition, Definition::Exact))
    }

    /// The quantities that its definition names.
    pub fn operands(&self) -> Vec<QuantityId> {
        match &self.definition {
            Definition::Exact => Vec::new(),
            Definition::Sum(form) => form.decided().map(|term| term.0).collect(),
            Definition::Apply(_, arguments) => arguments.clone(),
            Definition::Lookup(index, _) => vec![*index],
            Definition::Element(index, items) => [&[*index], &items[..]].concat(),
        }
    }

    /// Given the sources and its operands. `None` if it is undefined.
    pub fn evaluate<'a>(
        &self,
        source: impl Fn(usize) -> i64,
        operand: impl Fn(QuantityId) -> &'a Number,
    ) -> Option<Number> {
        let position = |index: QuantityId| operand(index).nearest() as usize;
        let value = match &self.definition {
            Definition::Exact => {
                self.image.as_ref().map(|image| Number::exact(image.value_at(source(image.source))))
            }
            Definition::Sum(form) => Some(sum(form, &operand)),
            Definition::Apply(function, arguments) => {
                function.apply(&Vec::from_iter(arguments.iter().map(|&id| operand(id).clone())))
            }
            Definition::Lookup(index, values) => values.get(position(*index)).cloned(),
            Definition::Element(index, items) => {
                items.get(position(*index)).map(|&item| operand(item).clone())
            }
        };
        value.filter(|value| value.nearest().is_finite() && value.noise.is_finite())
    }
}

impl Floats {
    /// Fails with the first quantity that is undefined.
    pub fn evaluate(&self, source: impl Fn(usize) -> i64) -> Result<Values, QuantityId> {
        let mut values = Values(Vec::with_capacity(self.quantities.len()));
        for (index, quantity) in self.quantities.iter().enumerate() {
            let value = quantity.evaluate(&source, |id| values.of(id));
            values.0.push(value.ok_or(QuantityId(index))?);
        }
        Ok(values)
    }

    /// Some quantities with all that they depend on. `None` if that is more than `limit` of them.
    pub fn cone(
        &self,
        tips: impl IntoIterator<Item = QuantityId>,
        limit: usize,
    ) -> Option<BTreeSet<QuantityId>> {
        let (mut cone, mut waiting) = (BTreeSet::new(), Vec::from_iter(tips));
        while let Some(id) = waiting.pop() {
            if cone.insert(id) {
                waiting.extend(self.quantity(id).operands());
            }
            if cone.len() > limit {
                return None;
            }
        }
        Some(cone)
    }

    /// The sources that decide some quantities.
    pub fn deciders(&self, tips: impl IntoIterator<Item = QuantityId>) -> Vec<usize> {
        let cone = self.cone(tips, usize::MAX).unwrap_or_default();
        cone.into_iter().filter_map(|id| Some(self.quantity(id).exact_image()?.source)).collect()
    }

    /// Of the program's float variables, in a solution with these sources. Where that is no
    /// solution, some may be NaN.
    pub fn variable_values(&self, sources: &[i64], completion: Option<&Completion>) -> Vec<f64> {
        let values = self.evaluate(|source| sources[source]).ok();
        let value = |float: &Float| match *float {
            Float::Decided(id) => values.as_ref().map(|values| values.of(id).nearest()),
            Float::Column(column) => completion.map(|completion| completion.point[column]),
        };
        self.variables.iter().map(|float| value(float).unwrap_or(f64::NAN)).collect()
    }
}
