//! Sends each FlatZinc predicate to its lowering.

use std::ops::Neg;

use anyhow::{Result, ensure};

use super::builder::{Builder, array, integer};
use super::logic::Guards;
use crate::flatzinc::{Argument, Call, Predicate, Reification, Strength};
use crate::model::Term;

impl Builder<'_> {
    pub fn call(&mut self, call: &Call) -> Result<()> {
        use Predicate::*;

        let (guards, arguments) = match (call.reification, &call.arguments[..]) {
            (Reification::Full, [rest @ .., last]) => (Guards::full(self.view(last)?), rest),
            (Reification::Half, [rest @ .., last]) => (Guards::half(self.view(last)?), rest),
            (_, all) => (Guards::ALWAYS, all),
        };
        match (call.predicate, arguments) {
            (IntEq | BoolEq | Bool2Int, [a, b]) => {
                self.sum_equals(guards, self.difference(a, b), 0)
            }
            (IntNe, [a, b]) => self.sum_equals(!guards, self.difference(a, b), 0),
            (IntLe, [a, b]) => self.sum_at_most(guards, self.difference(a, b), 0)?,
            (IntLt, [a, b]) => self.sum_at_most(guards, self.difference(a, b), -1)?,
            (IntLinLe | BoolLinLe, [weights, items, limit]) => {
                self.sum_at_most(guards, self.terms(weights, items), integer(limit))?;
            }
            (IntLinNe, [weights, items, total]) => {
                self.sum_equals(!guards, self.terms(weights, items), integer(total));
            }
            (IntLinEq | BoolLinEq, [weights, items, total]) => {
                let mut terms = self.terms(weights, items);
                let total = self.operand(total);
                if total.as_constant().is_none() {
                    terms.reserve_exact(1);
                    terms.push(Term::new(-1, total));
                }
                self.equation(guards, terms, total.as_constant().unwrap_or(0), call.strength)?;
            }
            (IntPlus, [a, b, total]) => {
                let mut terms = self.difference(a, total);
                terms.push(Term::new(1, self.operand(b)));
                self.equation(guards, terms, 0, call.strength)?;
            }

            (BoolNe, [a, b]) => self.equal(guards, self.view(a)?, !self.view(b)?),
            (BoolLe, [a, b]) => self.any(guards, vec![!self.view(a)?, self.view(b)?]),
            (BoolLt, [a, b]) => self.all(guards, vec![!self.view(a)?, self.view(b)?]),
            (BoolOr, [a, b]) => self.any(guards, vec![self.view(a)?, self.view(b)?]),
            (BoolAnd, [a, b]) => self.all(guards, vec![self.view(a)?, self.view(b)?]),
            (ArrayBoolOr, [items]) => self.any(guards, self.views(items)?),
            (ArrayBoolAnd, [items]) => self.all(guards, self.views(items)?),
            (ArrayBoolXor, [items]) => self.odd(guards, &self.views(items)?),
            (BoolClause, [positive, negative]) => {
                let positive = array(positive).iter().map(|item| self.operand(item));
                let negative = array(negative).iter().map(|item| !self.operand(item));
                self.any(guards, positive.chain(negative).collect());
            }

            (SetIn, [item, Argument::Set(set)]) => self.member(guards, self.view(item)?, set),
            (SetIn, [item, set]) => self.set_in(guards, self.view(item)?, set),
            (SetEq, [a, b]) => self.set_equal(guards, a, b),
            (SetNe, [a, b]) => self.set_equal(!guards, a, b),
            (SetSubset, [a, b]) | (SetSuperset, [b, a]) => self.subset(guards, a, b),
            (SetLt, [a, b]) => self.set_less(guards, a, b),
            (SetLe, [a, b]) => self.set_less(!guards, b, a),

            // They come later, and all together.
            (Float(_), _) => {}

            _ => {
                ensure!(call.reification == Reification::Plain, "it cannot be reified");
                self.plain_call(call)?;
            }
        }
        Ok(())
    }

    /// The functions and globals, which have no reified form.
    fn plain_call(&mut self, call: &Call) -> Result<()> {
        use Predicate::*;

        if call.strength == Strength::Domain && self.tabulate_function(call)? {
            return Ok(());
        }
        match (call.predicate, &call.arguments[..]) {
            (IntAbs, [a, result]) => self.absolute(self.view(a)?, self.view(result)?),
            (IntTimes, [a, b, result]) => {
                self.product(self.view(a)?, self.view(b)?, self.view(result)?);
            }
            (IntDiv, [a, b, result]) => {
                self.divide(self.view(a)?, self.view(b)?, self.view(result)?)
            }
            (IntMod, [a, b, result]) => {
                self.modulo(self.view(a)?, self.view(b)?, self.view(result)?)?
            }
            (IntPow, [a, b, result]) => {
                self.power(self.view(a)?, self.view(b)?, self.view(result)?)
            }
            (IntMax, [a, b, result]) => {
                self.maximum(vec![self.view(a)?, self.view(b)?], self.view(result)?);
            }
            (IntMin, [a, b, result]) => {
                self.maximum(vec![-self.view(a)?, -self.view(b)?], -self.view(result)?);
            }
            (ArrayIntMaximum, [result, items]) => {
                self.maximum(self.views(items)?, self.view(result)?)
            }
            (ArrayIntMinimum, [result, items]) => {
                let negated = self.views(items)?.into_iter().map(Neg::neg).collect();
                self.maximum(negated, -self.view(result)?);
            }

            (Element, [index, items, result]) => {
                self.element(self.view(index)? + -1, items, self.view(result)?)?;
            }
            (Element2d, [row, column, row_base, column_base, columns, cells, result]) => {
                let place = [self.position(row, row_base)?, self.position(column, column_base)?];
                self.element_2d(place, integer(columns), cells, self.view(result)?)?;
            }
            (Table, [items, cells]) => {
                let cells: Vec<i64> = array(cells).iter().map(integer).collect();
                self.table(&self.views(items)?, &cells)?;
            }

            (SetElement, [index, sets, result]) => {
                self.set_element(self.view(index)? + -1, array(sets), result);
            }
            (SetCard, [set, size]) => self.cardinality(set, self.operand(size))?,
            (SetUnion, [a, b, result]) => self
                .set_operation([a, b, result], |builder, guards, a, b| {
                    builder.any(guards, vec![a, b])
                }),
            (SetIntersect, [a, b, result]) => self
                .set_operation([a, b, result], |builder, guards, a, b| {
                    builder.all(guards, vec![a, b])
                }),
            (SetDiff, [a, b, result]) => self
                .set_operation([a, b, result], |builder, guards, a, b| {
                    builder.all(guards, vec![a, !b])
                }),
            (SetSymdiff, [a, b, result]) => self
                .set_operation([a, b, result], |builder, guards, a, b| {
                    builder.equal(!guards, a, b)
                }),

            (Global, _) => self.global(call)?,
            _ => unreachable!("the parser checks the arguments of {}", call.name),
        }
        Ok(())
    }

    fn difference(&self, left: &Argument, right: &Argument) -> Vec<Term> {
        vec![Term::new(1, self.operand(left)), Term::new(-1, self.operand(right))]
    }

    fn terms(&self, weights: &Argument, items: &Argument) -> Vec<Term> {
        let pairs = array(weights).iter().zip(array(items));
        pairs.map(|(weight, item)| Term::new(integer(weight), self.operand(item))).collect()
    }
}
