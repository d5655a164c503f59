//! Products, powers, maxima and elements.

use std::sync::Arc;

use super::{Overflow, Rest, Rewriter};
use crate::int_set::IntSet;
use crate::model::{self, Constraint, Linear, Relation, Term, View};

impl Rewriter<'_> {
    pub(super) fn product(
        &mut self,
        left: View,
        right: View,
        result: View,
    ) -> Result<Rest, Overflow> {
        let scaled = match (left.as_constant(), right.as_constant()) {
            (Some(factor), _) => Term::new(factor, right),
            (_, Some(factor)) => Term::new(factor, left),
            _ => return Ok(Some(Constraint::Product { left, right, result })),
        };
        let terms = vec![scaled, Term::new(-1, result)];
        self.linear(Linear { guard: View::TRUE, terms, relation: Relation::Equal, constant: 0 })
    }

    pub(super) fn power(
        &mut self,
        base: View,
        exponent: View,
        result: View,
    ) -> Result<Rest, Overflow> {
        Ok(match (base.as_constant(), exponent.as_constant()) {
            (Some(1), _) | (_, Some(0)) => self.same(result, View::constant(1)),
            (_, Some(1)) => self.same(result, base),
            (_, Some(2)) => self.product(base, base, result)?,
            (Some(0), Some(..0)) => self.require(View::FALSE),
            (Some(base), Some(exponent)) => {
                let saturated = if base < 0 && exponent % 2 != 0 { i64::MIN } else { i64::MAX };
                let value = model::power(base, exponent).unwrap_or(saturated);
                self.within(result, IntSet::range(value, value))
            }
            _ => Some(Constraint::Power { base, exponent, result }),
        })
    }

    pub(super) fn maximum(&mut self, mut items: Vec<View>, result: View) -> Rest {
        items.sort_unstable();
        items.dedup();
        // An item that cannot exceed the leader, or reach the result, never decides the maximum.
        let leader = *items
            .iter()
            .max_by_key(|&&item| self.context.interval(item).low)
            .expect("a maximum has items");
        let floor = self.context.interval(leader).low.max(self.context.interval(result).low - 1);
        items.retain(|&item| item == leader || self.context.interval(item).high > floor);
        match items[..] {
            [item] => self.same(item, result),
            _ => Some(Constraint::Maximum { items, result }),
        }
    }

    pub(super) fn lookup(&mut self, index: View, values: Arc<[i64]>, result: View) -> Rest {
        let domain = &self.context.domains[index.variable.index()];
        let entries = || domain.values().map(|value| (value, values[index.apply(value) as usize]));
        if result.as_constant().is_some() || result.variable == index.variable {
            let supports = entries().filter(|&(value, entry)| entry == value_at(result, value));
            return self
                .within(View::of(index.variable), supports.map(|(value, _)| value).collect());
        }
        let (first, first_entry) = entries().next().expect("domains are not empty");
        let variable = View::of(index.variable);
        for shape in [View::constant(0), variable, -variable] {
            let offset = first_entry - value_at(shape, first);
            if entries().all(|(value, entry)| entry == value_at(shape, value) + offset) {
                return self.same(result, shape + offset);
            }
        }
        Some(Constraint::Lookup { index, values, result })
    }

    pub(super) fn element(&mut self, index: View, items: Vec<View>, result: View) -> Rest {
        let domain = &self.context.domains[index.variable.index()];
        let reachable = || domain.values().map(|value| items[index.apply(value) as usize]);
        let first = reachable().next().expect("domains are not empty");
        if reachable().all(|item| item == first) {
            return self.same(first, result);
        }
        if reachable().all(|item| item.as_constant().is_some()) {
            let values = items.iter().map(|item| item.as_constant().unwrap_or(first.offset));
            let values = self.arrays.share(&values.collect::<Vec<_>>());
            return self.lookup(index, values, result);
        }
        Some(Constraint::Element { index, items, result })
    }
}

/// The value of a constant, or of a view whose variable is `value`.
fn value_at(view: View, value: i64) -> i64 {
    view.as_constant().unwrap_or_else(|| view.apply(value))
}
