//! Sets. A set variable is a Boolean for each element of its universe.
//!
//! Constraints cut the integers into stretches within which no operand changes, and treat each
//! stretch as one element, so that a wide constant set costs no more than its ranges.

use anyhow::{Context, Result};

use super::builder::{Builder, constant_set};
use super::logic::Guards;
use crate::flatzinc::Argument;
use crate::int_set::IntSet;
use crate::model::{Constraint, Relation, Term, View};

/// The values `low..=high`, which are all in the set if `present` and all outside it otherwise.
#[derive(Clone, Copy)]
struct Stretch {
    low: i64,
    high: i64,
    present: View,
}

impl Builder<'_> {
    /// `set` is a variable.
    pub fn set_in(&mut self, guards: Guards, item: View, set: &Argument) {
        let stretches = self.stretches(set);
        if let Some(value) = item.as_constant() {
            return self.equal(guards, presence(&stretches, value), View::TRUE);
        }
        let universe =
            IntSet::from_ranges(stretches.iter().map(|stretch| (stretch.low, stretch.high)));
        self.member(Guards::half(guards.when), item, &universe);
        let domain = self.model.domain(item);
        for stretch in stretches.iter().filter(|stretch| domain.contains(stretch.low)) {
            let element = View::constant(stretch.low);
            let offset = vec![Term::new(1, item), Term::new(-1, element)];
            if guards == Guards::ALWAYS {
                self.sum_equals(!Guards::half(!stretch.present), offset, 0);
            } else {
                let chosen = self.reify(|builder, guards| builder.sum_equals(guards, offset, 0));
                self.any(Guards::half(guards.when), vec![!chosen, stretch.present]);
                self.any(Guards::half(guards.unless), vec![!chosen, !stretch.present]);
            }
        }
    }

    pub fn set_equal(&mut self, guards: Guards, left: &Argument, right: &Argument) {
        let rows = self.align([left, right]).into_iter();
        let agree =
            rows.map(|row| self.reify(|builder, guards| builder.equal(guards, row[0], row[1])));
        let agree = agree.collect();
        self.all(guards, agree);
    }

    pub fn subset(&mut self, guards: Guards, part: &Argument, whole: &Argument) {
        let rows = self.align([part, whole]).into_iter();
        let covered = rows.map(|row| self.either(!row[0], row[1])).collect();
        self.all(guards, covered);
    }

    /// Compares the sorted lists of elements. At the least element that only one set has, that
    /// set comes first unless the other has ended.
    pub fn set_less(&mut self, guards: Guards, left: &Argument, right: &Argument) {
        // Each is about the elements above the one at hand.
        let (mut less, mut left_goes_on, mut right_goes_on) =
            (View::FALSE, View::FALSE, View::FALSE);
        for row in self.align([left, right]).iter().rev() {
            let (in_left, in_right) = (row[0], row[1]);
            let cases = [
                (in_left, in_right, less),
                (!in_left, !in_right, less),
                (in_left, !in_right, right_goes_on),
                (!in_left, in_right, !left_goes_on),
            ];
            less = self.model.add_boolean();
            for (first, second, outcome) in cases {
                self.post(Constraint::Clause(vec![!first, !second, !outcome, less]));
                self.post(Constraint::Clause(vec![!first, !second, outcome, !less]));
            }
            left_goes_on = self.either(in_left, left_goes_on);
            right_goes_on = self.either(in_right, right_goes_on);
        }
        self.equal(guards, less, View::TRUE);
    }

    /// The last set has an element exactly when `condition` holds of its presence in the others.
    pub fn set_operation(
        &mut self,
        sets: [&Argument; 3],
        condition: fn(&mut Self, Guards, View, View),
    ) {
        for row in self.align(sets) {
            condition(self, Guards::full(row[2]), row[0], row[1]);
        }
    }

    pub fn set_element(&mut self, index: View, sets: &[Argument], result: &Argument) {
        self.restrict_to_positions(index, sets.len());
        // The rows are all made before any is posted, so they must be known to fit.
        let cells =
            self.edges(sets.iter().chain([result])).size().saturating_mul(sets.len() as u64);
        if cells > self.room as u64 {
            self.room = -1;
            return;
        }
        for mut items in self.align(sets.iter().chain([result])) {
            let result = items.remove(sets.len());
            self.post(Constraint::Element { index, items, result });
        }
    }

    pub fn cardinality(&mut self, set: &Argument, size: View) -> Result<()> {
        let mut terms = vec![Term::new(-1, size)];
        for Stretch { low, high, present } in self.stretches(set) {
            let width = high.checked_sub(low).and_then(|gap| gap.checked_add(1));
            terms.push(Term::new(width.context("the set is too large")?, present));
        }
        self.linear(View::TRUE, terms, Relation::Equal, 0);
        Ok(())
    }

    fn either(&mut self, first: View, second: View) -> View {
        self.reify(|builder, guards| builder.any(guards, vec![first, second]))
    }

    /// In ascending order; the set has nothing outside them.
    fn stretches(&self, set: &Argument) -> Vec<Stretch> {
        if let Argument::Variable(id) = set {
            let elements =
                self.declarations[id.0 as usize].domain.values().zip(self.sources_of(set));
            return elements.map(|(low, &present)| Stretch { low, high: low, present }).collect();
        }
        let ranges = constant_set(set).ranges().iter();
        ranges.map(|&(low, high)| Stretch { low, high, present: View::TRUE }).collect()
    }

    /// The values at which a stretch of one of the sets starts, or has just ended.
    fn edges<'a>(&self, sets: impl IntoIterator<Item = &'a Argument>) -> IntSet {
        let mut edges = Vec::new();
        for set in sets {
            if let Argument::Variable(id) = set {
                let universe = self.declarations[id.0 as usize].domain.ranges().iter();
                edges.extend(universe.map(|&(low, high)| (low, high.saturating_add(1))));
            } else {
                let ranges = constant_set(set).ranges().iter();
                let ends = ranges.flat_map(|&(low, high)| [Some(low), high.checked_add(1)]);
                edges.extend(ends.flatten().map(|end| (end, end)));
            }
        }
        IntSet::from_ranges(edges)
    }

    /// For each stretch that some set may have, in ascending order, its presence in each set.
    fn align<'a>(&self, sets: impl IntoIterator<Item = &'a Argument> + Clone) -> Vec<Vec<View>> {
        let starts = self.edges(sets.clone());
        let sets: Vec<Vec<Stretch>> = sets.into_iter().map(|set| self.stretches(set)).collect();
        let rows =
            starts.values().map(|start| sets.iter().map(|set| presence(set, start)).collect());
        rows.filter(|row: &Vec<View>| row.iter().any(|&present| present != View::FALSE)).collect()
    }
}

fn presence(set: &[Stretch], value: i64) -> View {
    let stretch = set.get(set.partition_point(|stretch| stretch.high < value));
    stretch.filter(|stretch| stretch.low <= value).map_or(View::FALSE, |stretch| stretch.present)
}
