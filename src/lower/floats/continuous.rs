//! The floats that the integers do not decide, and the functions of them that are linear by cases.

use std::fmt;

use anyhow::Result;

use super::comparisons::loosened;
use super::definitions::{as_maximum, operands_and_result};
use super::tables::Cases;
use super::{Lowering, float_variables, predicate};
use crate::flatzinc::{Call, Comparison, DeclarationId, FloatPredicate};
use crate::lower::logic::Guards;
use crate::model::floats::{Float, Form};
use crate::model::{Origin, View};
use crate::real::{Function, Number, Span, exactly};

/// The most values of a factor or divisor of a continuous float.
const MOST_CASES: u64 = 1024;

/// The error for a function that is not linear in a continuous operand.
#[derive(Debug)]
pub struct NotLinear {
    pub origin: Origin,
    operand: String,
}

impl fmt::Display for NotLinear {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "it is not linear in {}, a continuous float. Pharos takes any function of floats that \
             integers decide, but continuous ones only in sums, comparisons, abs, min, max and \
             arrays, or multiplied or divided by something with at most {MOST_CASES} values",
            self.operand
        )
    }
}

impl std::error::Error for NotLinear {}

impl Lowering<'_, '_> {
    /// For each variable that is still unknown.
    pub fn add_columns(&mut self, variables: &[DeclarationId]) {
        for &variable in variables {
            if self.known.contains_key(&variable) {
                continue;
            }
            let range = self.declared_range(variable);
            let is_computed = self.program.variables[variable.0 as usize].derived;
            let loose = loosened(range, 1.0);
            let limit = |(end, loose): (f64, f64)| {
                let limit = end.is_finite().then(|| Number::of_literal(end))?;
                let is_doubtful = is_computed && !limit.is_exact() && loose.is_finite();
                Some(if is_doubtful { exactly(loose) } else { limit.value })
            };
            let Span { low, high } = range;
            let mut limits = [(low, loose.low), (high, loose.high)].map(limit);
            // Ends within rounding of each other may be read in either order.
            if let [Some(low), Some(high)] = &mut limits
                && low > high
            {
                std::mem::swap(low, high);
            }
            self.known.insert(variable, Float::Column(self.floats.columns.len()));
            self.floats.columns.push(limits);
        }
    }

    /// For a function with a column among its operands.
    pub fn continuous_function(
        &mut self,
        call: &Call,
        operands: Vec<Form>,
        result: Form,
    ) -> Result<()> {
        if let Some((items, sign)) = as_maximum(predicate(call), &operands) {
            let greatest = Form::default().plus(&sign, &result);
            for (attains, item) in self.exactly_one(items.len()).into_iter().zip(items) {
                let excess = item.minus(&greatest);
                self.compare(Guards::half(attains), Comparison::AtMost, -&excess);
                self.compare(Guards::ALWAYS, Comparison::AtMost, excess);
            }
            return Ok(());
        }
        let cases = match (predicate(call), &operands[..]) {
            (FloatPredicate::Element, _) => {
                let index = self.builder.view(&call.arguments[0])? + -1;
                self.builder.restrict_to_positions(index, operands.len());
                let positions = self.builder.model.domain(index);
                let case = |position: i64| {
                    let item = &operands[position as usize];
                    (self.takes(&[index], &[position]), result.clone().minus(item))
                };
                Some(positions.values().map(case).collect())
            }
            (FloatPredicate::Apply(Function::Product), [left, right]) => {
                let (factor, other) = if left.is_decided() { (left, right) } else { (right, left) };
                self.by_cases(factor, |value| Some((-&result).plus(value, other)))
            }
            (FloatPredicate::Apply(Function::Quotient), [dividend, divisor]) => self
                .by_cases(divisor, |value| {
                    value.sign().is_ne().then(|| (-dividend).plus(value, &result))
                }),
            _ => None,
        };
        for (guard, zero) in cases.ok_or_else(|| self.not_linear(call))? {
            self.compare(Guards::half(guard), Comparison::Equal, zero);
        }
        Ok(())
    }

    /// For each value of a form, a Boolean for its taking that, and what must then be 0. A value
    /// for which `zero` gives `None` is ruled out. `None` if the values are too many.
    fn by_cases(
        &mut self,
        form: &Form,
        zero: impl Fn(&Number) -> Option<Form>,
    ) -> Option<Vec<(View, Form)>> {
        let id = form.is_decided().then(|| self.quantity(form.clone()))?;
        let Cases { inputs, rows } = self.cases(&self.floats.quantity(id).clone(), MOST_CASES)?;
        let impossible = || Form::constant(Number::ONE);
        let case = |(values, value): (Vec<i64>, Number)| {
            (self.takes(&inputs, &values), zero(&value).unwrap_or_else(impossible))
        };
        Some(rows.into_iter().map(case).collect())
    }

    /// A Boolean for some views' taking some values.
    fn takes(&mut self, views: &[View], values: &[i64]) -> View {
        let each = views.iter().zip(values).map(|(&view, &value)| {
            self.builder.reify(|builder, guards| builder.equal(guards, view, View::constant(value)))
        });
        match Vec::from_iter(each) {
            only if only.len() == 1 => only[0],
            each => self.builder.reify(|builder, guards| builder.all(guards, each)),
        }
    }

    fn not_linear(&self, call: &Call) -> NotLinear {
        let operands = float_variables(self.program, operands_and_result(call).0).into_iter();
        let columns = operands.filter(|id| self.known[id].decided().is_none());
        let declarations = columns.map(|id| &self.program.variables[id.0 as usize]);
        let named = declarations.filter(|each| !each.name.starts_with("X_INTRODUCED"));
        let operand = named.map(|each| format!("`{}`", each.name)).next();
        NotLinear { origin: self.builder.origin, operand: operand.unwrap_or("an argument".into()) }
    }
}
