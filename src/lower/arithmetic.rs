//! Integer functions, in terms of sums, products and maxima.

use anyhow::Result;

use super::builder::Builder;
use super::logic::Guards;
use crate::flatzinc::{Call, Predicate, Strength};
use crate::int_set::IntSet;
use crate::model::{self, Constraint, Interval, Relation, Term, VALUE_LIMIT, View};

/// The most rows of a table made because an annotation asks for domain consistency.
const ANNOTATED_ROWS: u64 = 4096;
/// The most rows of a table made unasked for a remainder, of which bounds say little.
const REMAINDER_ROWS: u64 = 256;
/// The most terms of an equation that becomes a table.
const TABULATED_TERMS: usize = 4;
/// The highest constant power that becomes products.
const UNROLLED_EXPONENT: i64 = 4;

impl Builder<'_> {
    /// A sum that equals a constant; a table if it is small and should be domain consistent.
    pub fn equation(
        &mut self,
        guards: Guards,
        terms: Vec<Term>,
        total: i64,
        strength: Strength,
    ) -> Result<()> {
        let wanted = strength == Strength::Domain && guards == Guards::ALWAYS;
        if !(wanted && self.tabulate_equation(&terms, total)?) {
            self.sum_equals(guards, terms, total);
        }
        Ok(())
    }

    fn tabulate_equation(&mut self, terms: &[Term], total: i64) -> Result<bool> {
        let is_unit = |term: &Term| term.coefficient.unsigned_abs() == 1;
        let is_alias = terms.len() <= 2 && terms.iter().all(is_unit);
        // So few moderate terms add up without overflow.
        let is_moderate =
            |term: &Term| term.interval(&self.model.domains).magnitude() <= VALUE_LIMIT.into();
        let units = (0..terms.len()).filter(|&position| is_unit(&terms[position]));
        let size =
            |&position: &usize| self.model.domains[terms[position].view.variable.index()].size();
        let Some(position) = units.max_by_key(size) else { return Ok(false) };
        let mut inputs = terms.to_vec();
        let result = inputs.remove(position);
        let is_table =
            terms.len() <= TABULATED_TERMS && !is_alias && inputs.iter().all(is_moderate);
        if !is_table || result.view.as_constant().is_some() {
            return Ok(false);
        }
        let views: Vec<View> = inputs.iter().map(|term| term.view).collect();
        self.tabulate(&views, result.view, ANNOTATED_ROWS, |values| {
            let sum: i64 =
                inputs.iter().zip(values).map(|(term, value)| term.coefficient * value).sum();
            total.checked_sub(sum)?.checked_mul(result.coefficient)
        })
    }

    /// Posts an arithmetic function as a table, if it is one and the table is small.
    pub fn tabulate_function(&mut self, call: &Call) -> Result<bool> {
        let function: fn(&[i64]) -> Option<i64> = match call.predicate {
            Predicate::IntAbs => |values| values[0].checked_abs(),
            Predicate::IntTimes => |values| values[0].checked_mul(values[1]),
            Predicate::IntDiv => |values| values[0].checked_div(values[1]),
            Predicate::IntMod => |values| values[0].checked_rem(values[1]),
            Predicate::IntMin => |values| Some(values[0].min(values[1])),
            Predicate::IntMax => |values| Some(values[0].max(values[1])),
            Predicate::IntPow => |values| model::power(values[0], values[1]),
            _ => return Ok(false),
        };
        let views = call.arguments.iter().map(|argument| self.view(argument));
        let views = views.collect::<Result<Vec<_>>>()?;
        let (inputs, result) = views.split_at(views.len() - 1);
        self.tabulate(inputs, result[0], ANNOTATED_ROWS, function)
    }

    pub fn maximum(&mut self, items: Vec<View>, result: View) {
        if items.is_empty() {
            return self.fail();
        }
        self.post(Constraint::Maximum { items, result });
    }

    pub fn absolute(&mut self, item: View, result: View) {
        self.restrict_to_non_negative(result);
        self.maximum(vec![item, -item], result);
    }

    pub fn product(&mut self, left: View, right: View, result: View) {
        self.post(Constraint::Product { left, right, result });
    }

    pub fn power(&mut self, base: View, exponent: View, result: View) {
        let bases = self.interval(base);
        match exponent.as_constant() {
            // The lower powers become variables, so they must fit.
            Some(exponent @ 3..=UNROLLED_EXPONENT)
                if bases.magnitude().saturating_pow(exponent as u32 - 1) <= VALUE_LIMIT.into() =>
            {
                let square = self.add_variable(Interval::new(0, (bases * bases).high));
                self.product(base, base, square);
                self.product(square, if exponent == 3 { base } else { square }, result);
            }
            _ => self.post(Constraint::Power { base, exponent, result }),
        }
    }

    pub fn divide(&mut self, dividend: View, divisor: View, quotient: View) {
        match divisor.as_constant() {
            Some(divisor) if divisor != 0 && self.interval(dividend).low >= 0 => {
                // The remainder lies in `0..|divisor|`, and needs no variable.
                let remainder =
                    |sign| vec![Term::new(sign, dividend), Term::new(-sign * divisor, quotient)];
                self.linear(View::TRUE, remainder(1), Relation::AtMost, divisor.abs() - 1);
                self.linear(View::TRUE, remainder(-1), Relation::AtMost, 0);
            }
            _ => {
                let remainder = self.add_variable(self.towards_zero(dividend));
                self.division(dividend, divisor, quotient, remainder);
            }
        }
    }

    pub fn modulo(&mut self, dividend: View, divisor: View, remainder: View) -> Result<()> {
        if let Some(divisor) = divisor.as_constant()
            && self.tabulate(&[dividend], remainder, REMAINDER_ROWS, |values| {
                values[0].checked_rem(divisor)
            })?
        {
            return Ok(());
        }
        let quotient = self.add_variable(Interval::within(self.interval(dividend).magnitude()));
        self.division(dividend, divisor, quotient, remainder);
        Ok(())
    }

    /// `dividend = quotient * divisor + remainder`, the remainder being smaller than the divisor
    /// and having the dividend's sign.
    fn division(&mut self, dividend: View, divisor: View, quotient: View, remainder: View) {
        self.restrict(divisor, &IntSet::range(0, 0).complement());
        self.restrict(remainder, &self.towards_zero(dividend).to_set());
        let multiple = if let Some(divisor) = divisor.as_constant() {
            Term::new(divisor, quotient)
        } else {
            let product = self.add_variable(self.towards_zero(dividend));
            self.product(quotient, divisor, product);
            Term::new(1, product)
        };
        let terms = vec![multiple, Term::new(1, remainder), Term::new(-1, dividend)];
        self.linear(View::TRUE, terms, Relation::Equal, 0);

        let size = self.absolute_value(divisor);
        for sign in [1, -1] {
            let terms = vec![Term::new(sign, remainder), Term::new(-1, size)];
            self.linear(View::TRUE, terms, Relation::AtMost, -1);
        }

        let dividends = self.interval(dividend);
        if dividends.low < 0 && dividends.high > 0 {
            let non_negative = IntSet::range(0, i64::MAX);
            let sign =
                self.reify(|builder, guards| builder.member(guards, dividend, &non_negative));
            self.member(Guards::half(sign), remainder, &non_negative);
            self.member(Guards::half(!sign), -remainder, &non_negative);
        }
    }

    /// The values between 0 and those of the view.
    fn towards_zero(&self, view: View) -> Interval {
        self.interval(view).hull(Interval::point(0))
    }

    fn absolute_value(&mut self, item: View) -> View {
        match self.interval(item) {
            Interval { low: 0.., .. } => item,
            Interval { high: ..=0, .. } => -item,
            values => {
                let result = self.add_variable(Interval::new(0, values.magnitude()));
                self.absolute(item, result);
                result
            }
        }
    }
}
