//! Each float call as a definition of its last unknown, or as a constraint on what is known.

use anyhow::Result;

use super::comparisons::loosened;
use super::{Lowering, float, float_variables, predicate};
use crate::flatzinc::{Argument, Call, Comparison, DeclarationId, FloatPredicate, Reification};
use crate::lower::builder::array;
use crate::lower::logic::Guards;
use crate::model::floats::{Form, QuantityId};
use crate::real::{Function, Number, Span};

/// Weighted arguments, whose sum is compared with 0.
type Terms<'a> = Vec<(Number, &'a Argument)>;

/// The operands of a function's call, and its result.
pub fn operands_and_result(call: &Call) -> (&[Argument], &Argument) {
    match (predicate(call), &call.arguments[..]) {
        (FloatPredicate::ArrayMaximum | FloatPredicate::ArrayMinimum, [result, items]) => {
            (array(items), result)
        }
        (FloatPredicate::Element, [_, items, result]) => (array(items), result),
        (FloatPredicate::FromInt, [_, result]) => (&[], result),
        (_, [operands @ .., result]) => (operands, result),
        (_, []) => unreachable!("the parser checks the arguments"),
    }
}

/// Items for a call that is their maximum, or the negation of that if the sign is -1.
pub fn as_maximum(predicate: FloatPredicate, operands: &[Form]) -> Option<(Vec<Form>, Number)> {
    use FloatPredicate::*;
    match predicate {
        Abs => Some((vec![operands[0].clone(), -&operands[0]], Number::ONE)),
        Apply(Function::Maximum) | ArrayMaximum => Some((operands.to_vec(), Number::ONE)),
        Min | ArrayMinimum => Some((operands.iter().map(|each| -each).collect(), -Number::ONE)),
        _ => None,
    }
}

impl Lowering<'_, '_> {
    /// `None` unless the call is linear.
    fn linear<'c>(&mut self, call: &'c Call) -> Result<Option<(Comparison, Terms<'c>)>> {
        use {Argument::Float as Literal, FloatPredicate::*, Function::*};
        let (plus, minus) = (Number::ONE, -Number::ONE);
        Ok(Some(match (predicate(call), &call.arguments[..]) {
            (Compare(comparison), [a, b, ..]) => (comparison, vec![(plus, a), (minus, b)]),
            (Linear(comparison), [weights, items, total, ..]) => {
                let weights = array(weights).iter().map(|weight| self.number(float(weight)));
                let weights = weights.collect::<Result<Vec<_>>>()?;
                (
                    comparison,
                    weights.into_iter().zip(array(items)).chain([(minus, total)]).collect(),
                )
            }
            (Plus, [a, b, total]) => {
                (Comparison::Equal, vec![(plus.clone(), a), (plus, b), (minus, total)])
            }
            (Apply(Product), [Literal(factor), a, result] | [a, Literal(factor), result]) => {
                (Comparison::Equal, vec![(self.number(*factor)?, a), (minus, result)])
            }
            (Apply(Quotient), [a, Literal(divisor), result]) if *divisor != 0.0 => {
                (Comparison::Equal, vec![(self.number(*divisor)?, result), (minus, a)])
            }
            _ => return Ok(None),
        }))
    }

    fn form_of(&mut self, terms: Terms) -> Result<Form> {
        let mut sum = Form::default();
        for (weight, argument) in terms {
            sum = sum.plus(&weight, &self.form(argument)?);
        }
        Ok(sum)
    }

    pub fn forms(&mut self, arguments: &[Argument]) -> Result<Vec<Form>> {
        arguments.iter().map(|argument| self.form(argument)).collect()
    }

    /// Of a form that is decided.
    pub fn quantity(&mut self, form: Form) -> QuantityId {
        let first = form.decided().next().filter(|term| *term.1 == Number::ONE).map(|term| term.0);
        match first.filter(|_| form.terms.len() == 1 && form.constant == Number::ZERO) {
            Some(id) => id,
            None => self.sum(form),
        }
    }

    fn quantities(&mut self, forms: Vec<Form>) -> Vec<QuantityId> {
        forms.into_iter().map(|form| self.quantity(form)).collect()
    }

    /// For a plain call with at most one unknown float: that and its value, if the call decides it.
    pub fn define(&mut self, call: &Call) -> Result<Option<(DeclarationId, QuantityId)>> {
        use FloatPredicate::*;
        let mut variables = float_variables(self.program, &call.arguments).into_iter();
        let Some(unknown) = variables.find(|id| !self.known.contains_key(id)) else {
            return Ok(None);
        };
        let is_unknown =
            |argument: &Argument| matches!(argument, Argument::Variable(id) if *id == unknown);
        let wanted = loosened(self.declared_range(unknown), 1.0);
        let (operands, result) = operands_and_result(call);
        let quantity = match (self.linear(call)?, predicate(call), &call.arguments[..]) {
            (Some((Comparison::Equal, terms)), ..) => {
                let (own, others): (Terms, Terms) =
                    terms.into_iter().partition(|term| is_unknown(term.1));
                let weight = own.into_iter().fold(Number::ZERO, |sum, term| sum + term.0);
                let others = self.form_of(others)?;
                (-weight)
                    .reciprocal()
                    .map(|factor| self.sum(Form::default().plus(&factor, &others)))
            }
            (Some(_), ..) | (_, Within | Floor | Ceil | Round, _) => None,
            (_, Domain, [_, ends]) => self.any_point(array(ends))?,
            _ if !operands.iter().any(is_unknown) => Some(self.value(call, wanted)?),
            // An average is often written as a product.
            (_, Apply(Function::Product), [a, b, _]) if !is_unknown(result) => {
                let known = [a, b].into_iter().find(|factor| !is_unknown(factor));
                let divisor = known.map(|factor| self.form(factor)).transpose()?;
                match divisor.filter(|divisor| !self.floats.span_of(divisor).contains(0.0)) {
                    Some(divisor) => {
                        let operands = vec![self.form(result)?, divisor];
                        let operands = self.quantities(operands);
                        Some(self.apply(Function::Quotient, operands, wanted)?)
                    }
                    None => None,
                }
            }
            _ => None,
        };
        Ok(quantity.map(|quantity| (unknown, quantity)))
    }

    /// A value of a domain, unless that is empty or has more than single points.
    fn any_point(&mut self, ends: &[Argument]) -> Result<Option<QuantityId>> {
        if ends.is_empty() || ends.chunks(2).any(|range| float(&range[0]) != float(&range[1])) {
            return Ok(None);
        }
        let points = ends.iter().step_by(2).map(|end| self.number(float(end)));
        let points = points.collect::<Result<_>>()?;
        Ok(Some(self.choice(points)))
    }

    /// Of a function whose operands are decided. The caller will hold it to `wanted`.
    fn value(&mut self, call: &Call, wanted: Span) -> Result<QuantityId> {
        let operands = operands_and_result(call).0;
        match predicate(call) {
            FloatPredicate::FromInt => Ok(self.integer(self.builder.view(&call.arguments[0])?)),
            FloatPredicate::Element => {
                let index = self.builder.view(&call.arguments[0])? + -1;
                self.builder.restrict_to_positions(index, operands.len());
                if self.builder.has_failed() {
                    Ok(self.impossible())
                } else if is_constant(call) {
                    self.lookup(index, operands)
                } else {
                    let items = self.forms(operands)?;
                    let items = self.quantities(items);
                    Ok(self.element(index, items))
                }
            }
            predicate => {
                let operands = self.forms(operands)?;
                if let Some((items, sign)) = as_maximum(predicate, &operands) {
                    let items = self.quantities(items);
                    let greatest = self.apply(Function::Maximum, items, Span::ALL)?;
                    if predicate == FloatPredicate::Abs {
                        let span = &mut self.floats.quantities[greatest.0].span;
                        span.low = span.low.max(0.0);
                    }
                    return Ok(self.quantity(Form::default().plus(&sign, &greatest.into())));
                }
                let FloatPredicate::Apply(function) = predicate else {
                    unreachable!("{} is not a function", call.name)
                };
                let operands = self.quantities(operands);
                self.apply(function, operands, wanted)
            }
        }
    }

    /// For a call whose floats are all known, as quantities or as columns.
    pub fn post(&mut self, call: &Call) -> Result<()> {
        use FloatPredicate::*;
        let control = || self.builder.view(&call.arguments[call.arguments.len() - 1]);
        let guards = match call.reification {
            Reification::Plain => Guards::ALWAYS,
            Reification::Full => Guards::full(control()?),
            Reification::Half => Guards::half(control()?),
        };
        if let Some((comparison, terms)) = self.linear(call)? {
            let form = self.form_of(terms)?;
            self.compare(guards, comparison, form);
            return Ok(());
        }
        match (predicate(call), &call.arguments[..]) {
            (Within, [item, low, high, ..]) => {
                let item = self.form(item)?;
                self.within(guards, &item, Span::new(float(low), float(high)));
            }
            (Domain, [item, ends]) => {
                let item = self.form(item)?;
                let ranges = array(ends).chunks(2);
                for (guard, range) in self.exactly_one(ranges.len()).into_iter().zip(ranges) {
                    self.within(
                        Guards::half(guard),
                        &item,
                        Span::new(float(&range[0]), float(&range[1])),
                    );
                }
            }
            (rounding @ (Floor | Ceil | Round), [item, whole]) => {
                let whole = self.integer(self.builder.view(whole)?).into();
                let item = self.form(item)?;
                self.round(rounding, item, whole);
            }
            _ => {
                let (operands, result) = operands_and_result(call);
                let result = self.form(result)?;
                let operands = if is_constant(call) { Vec::new() } else { self.forms(operands)? };
                if !operands.iter().all(Form::is_decided) {
                    return self.continuous_function(call, operands, result);
                }
                let wanted = self.floats.span_of(&result).widened(self.floats.noise_of(&result));
                let value = self.value(call, loosened(wanted, 1.0))?;
                self.compare(Guards::ALWAYS, Comparison::Equal, result.minus(&value.into()));
            }
        }
        Ok(())
    }
}

/// Whether it is an element of a constant array, which may be long and much used.
fn is_constant(call: &Call) -> bool {
    let is_literal = |item: &Argument| matches!(item, Argument::Float(_));
    predicate(call) == FloatPredicate::Element && array(&call.arguments[1]).iter().all(is_literal)
}
