//! Lists the solutions of a small model, whose auxiliary variables may be wide.

use crate::int_set::IntSet;
use crate::model::{Constraint, Interval, Model, Relation, View};

/// A variable with more candidate values than this waits until others are fixed.
const MOST_CANDIDATES: usize = 300;

/// One solution for each assignment of the sources that has any.
pub fn enumerate(model: &Model) -> Vec<Vec<i64>> {
    let mut watchers = vec![Vec::new(); model.domains.len()];
    for constraint in &model.constraints {
        constraint.for_each_view(|view| watchers[view.variable.index()].push(constraint));
    }
    let mut is_source = vec![false; model.domains.len()];
    model.sources.iter().for_each(|source| is_source[source.variable.index()] = true);
    let (lows, highs) = model.domains.iter().map(IntSet::bounds).unzip();
    let mut search =
        SearchAnnotations { model, watchers, is_source, lows, highs, solutions: Vec::new() };
    let is_refuted = model.domains.iter().any(IntSet::is_empty)
        || model.constraints.iter().any(|constraint| search.refutes(constraint));
    if !is_refuted {
        search.extend();
    }
    search.solutions
}

struct SearchAnnotations<'a> {
    model: &'a Model,
    watchers: Vec<Vec<&'a Constraint>>,
    is_source: Vec<bool>,
    lows: Vec<i64>,
    highs: Vec<i64>,
    solutions: Vec<Vec<i64>>,
}

impl SearchAnnotations<'_> {
    fn extend(&mut self) {
        let mut open: Vec<usize> =
            (0..self.lows.len()).filter(|&index| self.lows[index] < self.highs[index]).collect();
        open.sort_by_key(|&index| !self.is_source[index]);
        if open.is_empty() {
            if self.model.holds(&self.lows) {
                self.solutions.push(self.lows.clone());
            }
            return;
        }
        let model = self.model;
        let mut choices =
            open.iter().filter_map(|&variable| Some((variable, self.candidates(variable)?)));
        let (variable, values) = choices.next().unwrap_or_else(|| panic!("too wide:\n{model}"));
        let found = self.solutions.len();
        for value in values {
            (self.lows[variable], self.highs[variable]) = (value, value);
            self.extend();
            if !self.is_source[open[0]] && self.solutions.len() > found {
                break;
            }
        }
        (self.lows[variable], self.highs[variable]) = self.model.domains[variable].bounds();
    }

    /// The values that no single constraint refutes, found by bisection.
    fn candidates(&mut self, variable: usize) -> Option<Vec<i64>> {
        let domain = &self.model.domains[variable];
        let (mut ranges, mut values) = (domain.ranges().to_vec(), Vec::new());
        while let Some((low, high)) = ranges.pop().filter(|_| values.len() <= MOST_CANDIDATES) {
            (self.lows[variable], self.highs[variable]) = (low, high);
            if self.watchers[variable].iter().any(|constraint| self.refutes(constraint)) {
                continue;
            }
            if low == high {
                values.push(low);
            } else {
                let middle = (i128::from(low) + i128::from(high)).div_euclid(2) as i64;
                ranges.extend([(low, middle), (middle + 1, high)]);
            }
        }
        (self.lows[variable], self.highs[variable]) = domain.bounds();
        (values.len() <= MOST_CANDIDATES).then_some(values)
    }

    fn refutes(&self, constraint: &Constraint) -> bool {
        let mut fixed = true;
        constraint.for_each_view(|view| fixed &= self.of(view).low == self.of(view).high);
        match *constraint {
            _ if fixed => !constraint.holds(&self.lows),
            Constraint::Linear(ref linear) if self.of(linear.guard).low == 1 => {
                let terms = linear
                    .terms
                    .iter()
                    .map(|term| self.of(term.view) * Interval::point(term.coefficient));
                let excess = terms.fold(-Interval::point(linear.constant), |sum, term| sum + term);
                match linear.relation {
                    Relation::AtMost => excess.low > 0,
                    Relation::Equal => !excess.contains(0),
                    Relation::NotEqual => false,
                }
            }
            Constraint::Product { left, right, result } => {
                !(self.of(left) * self.of(right) - self.of(result)).contains(0)
            }
            Constraint::Maximum { ref items, result } => {
                items.iter().any(|&item| self.of(item).low > self.of(result).high)
                    || items.iter().all(|&item| self.of(item).high < self.of(result).low)
            }
            Constraint::Lookup { index, ref values, result } => {
                let (Interval { low, high }, results) = (self.of(index), self.of(result));
                !values[low as usize..=high as usize]
                    .iter()
                    .any(|&value| results.contains(value.into()))
            }
            _ => false,
        }
    }

    fn of(&self, view: View) -> Interval {
        let index = view.variable.index();
        Interval::new(self.lows[index].into(), self.highs[index].into()).seen_through(view)
    }
}
