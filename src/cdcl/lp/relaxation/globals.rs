//! The rows of the global constraints.

use std::collections::BTreeMap;

use super::Resource;
use super::builder::Builder;
use crate::cdcl::lp::rows::Expression;
use crate::int_set::IntSet;
use crate::model::{Global, Span, View};

/// Products of times and amounts beyond this are left alone, so that sums of them cannot overflow.
const LARGEST_TIME: i64 = 1 << 28;
/// An `all_different` gives its items a column for each value if they span no more than this.
const ASSIGNED_VALUES: u64 = 64;

impl Builder<'_> {
    pub fn global(&mut self, global: &Global) {
        match global {
            Global::AllDifferent(each) => self.all_different(&each.items, &each.except),
            Global::Inverse(each) => self.inverse(&each.forward, &each.backward),
            Global::Circuit(each) if !each.partial => _ = self.circuit(&each.successors),
            Global::Cumulative(each) => self.resource(&each.tasks, each.capacity),
            Global::Disjunctive(each) => {
                let one = View::constant(1);
                self.resource(&each.tasks.iter().map(|&task| (task, one)).collect::<Vec<_>>(), one);
            }
            Global::Count(each) => {
                _ = self.count(&each.items, each.shift, &each.values, each.count)
            }
            Global::Circuit(_) | Global::Diffn(_) => {}
        }
    }

    /// An assignment of values to the items that have columns for theirs, and bounds on the sum of all.
    fn all_different(&mut self, items: &[View], except: &IntSet) {
        let encoded: Vec<_> =
            items.iter().copied().filter(|&item| self.is_small(item, ASSIGNED_VALUES)).collect();
        let encoded: Vec<_> = encoded.into_iter().filter_map(|item| self.values(item)).collect();
        let mut takers = BTreeMap::<i64, Vec<Expression>>::new();
        for (value, taken) in encoded.iter().flatten().cloned() {
            takers.entry(value).or_default().push(taken);
        }
        let is_permutation = except.is_empty() && takers.len() == encoded.len();
        for (_, takers) in takers.into_iter().filter(|(value, _)| !except.contains(*value)) {
            let (taken, one) = (takers.into_iter().sum(), Expression::constant(1));
            if is_permutation { self.equal(taken, one) } else { self.at_most(taken, one) }
        }
        if except.is_empty() && 2 * encoded.len() < items.len() {
            self.least_distinct_sum(items.iter().copied());
            self.least_distinct_sum(items.iter().map(|&item| -item));
        }
    }

    fn least_distinct_sum(&mut self, items: impl Iterator<Item = View> + Clone) {
        let mut lows: Vec<_> = items.clone().map(|item| i128::from(self.bounds(item).0)).collect();
        lows.sort_unstable();
        let distinct = lows.into_iter().scan(i128::MIN, |last, low| {
            *last = low.max(*last + 1);
            Some(*last)
        });
        let sum = items.map(|item| self.value(item)).sum();
        self.at_most(Expression::constant(distinct.sum::<i128>()), sum);
    }

    fn inverse(&mut self, forward: &[View], backward: &[View]) {
        self.all_different(forward, &IntSet::default());
        self.all_different(backward, &IntSet::default());
        for (position, &item) in (0..).zip(forward) {
            let values = self.is_encoded(item).then(|| self.values(item)).flatten();
            for (value, taken) in values.unwrap_or_default() {
                let other = backward[value as usize];
                if let Some(mirror) =
                    self.is_encoded(other).then(|| self.takes(other, position)).flatten()
                {
                    // Each side adds up to the same, so these make equations as they are needed.
                    self.at_most(taken, mirror);
                }
            }
        }
    }

    /// The degrees are the `all_different` beside it.
    fn circuit(&mut self, successors: &[View]) -> Option<()> {
        let mut arcs = |successor: View| {
            let (low, high) = self.bounds(successor);
            let values = (high - low <= 1 || self.is_encoded(successor))
                .then(|| self.values(successor))??;
            Some(values.into_iter().map(|(node, taken)| (node as usize, taken)).collect())
        };
        let circuit = successors.iter().map(|&successor| arcs(successor)).collect::<Option<_>>()?;
        self.relaxation.structures.circuits.push(circuit);
        Some(())
    }

    fn count(&mut self, items: &[View], shift: View, values: &IntSet, count: View) -> Option<()> {
        let (shift, mut hits) = (shift.as_constant()?, Expression::default());
        for &item in items {
            let counted =
                self.values(item)?.into_iter().filter(|each| values.contains(each.0 - shift));
            hits = hits + counted.map(|each| each.1).sum();
        }
        let count = self.value(count);
        self.equal(hits, count);
        Some(())
    }

    /// The tasks' energy fits between the earliest start and the latest end.
    fn resource(&mut self, tasks: &[(Span, View)], capacity: View) {
        let views = tasks.iter().flat_map(|&(span, demand)| [span.start, span.length, demand]);
        let is_small = |(low, high): (i64, i64)| low.abs().max(high.abs()) <= LARGEST_TIME;
        if !views.chain([capacity]).all(|view| is_small(self.bounds(view))) {
            return;
        }
        let (mut energy, mut first, mut last) =
            (Expression::default(), LARGEST_TIME, -LARGEST_TIME);
        let mut resource = Resource { capacity: self.bounds(capacity).1, tasks: Vec::new() };
        for &(span, demand) in tasks {
            let (starts, lengths, least_demand) =
                (self.bounds(span.start), self.bounds(span.length), self.bounds(demand).0);
            (first, last) = (first.min(starts.0), last.max(starts.1 + lengths.1));
            energy = energy
                + self.value(demand) * lengths.0
                + self.value(span.length + -lengths.0) * least_demand;
            if lengths.0 > 0 && least_demand > 0 {
                resource.tasks.push((self.value(span.start), lengths.0, least_demand));
            }
        }
        let room = self.value(capacity) * (last - first).max(0);
        self.at_most(energy, room);
        self.relaxation.structures.resources.push(resource);
    }
}
