//! The rows of the comparisons, sums, functions and array accesses.

use std::collections::BTreeMap;

use super::builder::Builder;
use super::equalities::Guards;
use crate::cdcl::lp::rows::Expression;
use crate::int_set::IntSet;
use crate::model::{Constraint, Linear, Relation, Term, VALUE_LIMIT, View};

/// Comparisons with values give a variable a column for each, if they name one in this many.
const COMPARED_ODDS: u64 = 4;
/// Two variables with up to this many values are compared value by value.
const PAIRED_VALUES: u64 = 24;
/// An element of up to this many items has rows for each of them.
const MOST_GUARDED_ITEMS: usize = 16;

fn one() -> Expression {
    Expression::constant(1)
}

impl Builder<'_> {
    pub fn relax(&mut self, constraint: &Constraint) {
        match *constraint {
            Constraint::Clause(ref literals) => {
                let holding = literals.iter().map(|&literal| self.value(literal)).sum();
                self.at_most(one(), holding);
            }
            Constraint::Linear(ref linear) => self.linear(linear),
            Constraint::Equal { when, unless, left, right } => {
                self.comparison(when, unless, left, right)
            }
            Constraint::Member { guard, item, ref set } => self.member(guard, item, set),
            Constraint::Product { left, right, result } => self.product(left, right, result),
            Constraint::Power { .. } => {}
            Constraint::Maximum { ref items, result } => self.maximum(items, result),
            Constraint::Lookup { index, ref values, result } => {
                _ = self.lookup(index, values, result)
            }
            Constraint::Element { index, ref items, result } => {
                _ = self.element(index, items, result)
            }
            Constraint::Global(ref global) => self.global(global),
        }
    }

    fn linear(&mut self, linear: &Linear) {
        match (linear.relation, &linear.terms[..]) {
            (Relation::NotEqual, _) => return,
            (Relation::AtMost, &[Term { coefficient: 1, view }]) if self.is_encoded(view) => {
                return self.member(
                    linear.guard,
                    view,
                    &IntSet::range(-VALUE_LIMIT, linear.constant),
                );
            }
            _ => {}
        }
        let sum = linear.terms.iter().map(|term| self.value(term.view) * term.coefficient).sum();
        let (guard, constant) = (self.value(linear.guard), Expression::constant(linear.constant));
        match linear.relation {
            Relation::Equal => self.equal_if(&guard, sum, constant),
            _ => self.at_most_if(&guard, sum, constant),
        }
    }

    fn comparison(&mut self, when: View, unless: View, left: View, right: View) {
        let (low, high) = self.bounds(left);
        let comparisons = self.comparisons[left.variable.index()];
        let is_worth_values = self.is_encoded(left)
            || (comparisons > 1 && COMPARED_ODDS * comparisons > high.abs_diff(low));
        if let Some(value) = right.as_constant() {
            if let Some(taken) = is_worth_values.then(|| self.takes(left, value)).flatten() {
                self.imply(when, taken.clone());
                return self.imply(unless, one() - taken);
            } else if value == low || value == high {
                let unless = self.value(unless);
                let distance = self.value(if value == low { left + -low } else { -left + high });
                self.at_most(unless, distance);
            }
        } else {
            let guards = Guards { when: self.value(when), unless: self.value(unless) };
            self.relaxation.structures.equalities.insert(left, right, guards);
            if self.is_small(left, PAIRED_VALUES) && self.is_small(right, PAIRED_VALUES) {
                self.compare_values(when, unless, left, right);
            }
        }
        if when != View::FALSE {
            let [when, left, right] = [when, left, right].map(|view| self.value(view));
            self.equal_if(&when, left, right);
        }
    }

    fn compare_values(&mut self, when: View, unless: View, left: View, right: View) -> Option<()> {
        let values = self.values(left).filter(|values| values.len() as u64 <= PAIRED_VALUES)?;
        let (when, unless) = (self.value(when), self.value(unless));
        for (value, own) in values {
            let other = self.takes(right, value)?;
            self.at_most_if(&when, own.clone(), other.clone());
            self.at_most_if(&when, other.clone(), own.clone());
            self.at_most_if(&unless, own + other, one());
        }
        Some(())
    }

    fn member(&mut self, guard: View, item: View, set: &IntSet) {
        let (low, high) = self.bounds(item);
        let set = set.intersection(&IntSet::range(low, high));
        if let Some(values) = self.is_encoded(item).then(|| self.values(item)).flatten() {
            let inside = values.into_iter().filter(|each| set.contains(each.0));
            self.imply(guard, inside.map(|each| each.1).sum());
        } else if !set.is_empty() {
            let (guard, item, (low, high)) = (self.value(guard), self.value(item), set.bounds());
            self.at_most_if(&guard, Expression::constant(low), item.clone());
            self.at_most_if(&guard, item, Expression::constant(high));
        }
    }

    /// McCormick's envelope (Mathematical Programming 1976): each factor lies beyond each bound.
    fn product(&mut self, left: View, right: View, result: View) {
        let ends = |(low, high): (i64, i64)| [(low, 1), (high, -1)];
        for (left_end, left_sign) in ends(self.bounds(left)) {
            for (right_end, right_sign) in ends(self.bounds(right)) {
                let corner = Expression::constant(i128::from(left_end) * i128::from(right_end));
                let plane = self.value(left) * right_end + self.value(right) * left_end - corner;
                let gap = plane - self.value(result);
                self.at_most(gap * (left_sign * right_sign), Expression::default());
            }
        }
    }

    fn maximum(&mut self, items: &[View], result: View) {
        let (least, total) = (self.bounds(result).0, self.value(result));
        let mut rises = Expression::default();
        for &item in items {
            let ((low, high), value) = (self.bounds(item), self.value(item));
            self.at_most(value.clone(), total.clone());
            if high > least {
                rises = rises + value - Expression::constant(low.min(least));
            }
        }
        // The item that attains the maximum rises at least as far as it, and the others do not fall.
        self.at_most(total - Expression::constant(least), rises);
    }

    fn lookup(&mut self, index: View, values: &[i64], result: View) -> Option<()> {
        let mut by_value = BTreeMap::<i64, Expression>::new();
        for (position, taken) in self.values(index)? {
            let sum = by_value.entry(values[position as usize]).or_default();
            *sum = std::mem::take(sum) + taken;
        }
        // Only a result that is chosen elsewhere too has more to say through its values.
        if self.is_encoded(result) || self.comparisons[result.variable.index()] > 1 {
            let rows: Option<Vec<_>> =
                by_value.iter().map(|(&value, _)| self.takes(result, value)).collect();
            if let Some(taken) = rows {
                taken
                    .into_iter()
                    .zip(by_value)
                    .for_each(|(taken, (_, sum))| self.equal(taken, sum));
                return Some(());
            }
        }
        let least = *by_value.first_key_value()?.0;
        let rise = by_value
            .into_iter()
            .map(|(value, taken)| taken * (i128::from(value) - i128::from(least)));
        let result = self.value(result);
        self.equal(result - Expression::constant(least), rise.sum());
        Some(())
    }

    fn element(&mut self, index: View, items: &[View], result: View) -> Option<()> {
        let (choices, total) = (self.values(index)?, self.value(result));
        let (mut least, mut greatest) = (Expression::default(), Expression::default());
        for (position, taken) in &choices {
            let item = items[*position as usize];
            let (low, high) = self.bounds(item);
            (least, greatest) = (least + taken.clone() * low, greatest + taken.clone() * high);
            if choices.len() <= MOST_GUARDED_ITEMS {
                let item = self.value(item);
                self.equal_if(taken, item, total.clone());
            }
        }
        self.at_most(least, total.clone());
        self.at_most(total, greatest);
        Some(())
    }
}
