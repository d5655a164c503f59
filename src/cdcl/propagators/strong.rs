//! Chooses the filters that suit a model.

use super::deduction::at_least;
use super::disjunctive::{Disjunctive, Task};
use super::energy::Energy;
use super::matching::Matching;
use super::pairs::{different_items, disjoint_tasks};
use super::redundant::{Filter, Redundant};
use crate::cdcl::solver::Solver;
use crate::cdcl::trail::Trail;
use crate::int_set::IntSet;
use crate::model::{Cumulative, Global, Model, Span, VALUE_LIMIT, View};

/// The kernels miss nothing among fewer items or tasks.
const FEWEST_ITEMS: usize = 3;
/// These keep one run of a filter to about a millisecond.
const MOST_DISJUNCTIVE_TASKS: usize = 2000;
const MOST_CUMULATIVE_TASKS: usize = 500;
const MOST_MATCHED_ITEMS: usize = 500;
const MOST_MATCHED_PAIRS: i64 = 100_000;
/// Every backtrack visits every filter, so only this many are kept, the largest first.
const MOST_FILTERS: usize = 256;

/// Adds stronger reasoning on a model's constraints, to a solver of its learning image that is at
/// that image's root. Returns whether there was any to add.
pub fn add_strong(solver: &mut Solver, model: &Model) -> bool {
    let mut choice = Choice { model, trail: solver.trail(), filters: Vec::new() };
    model.constraints.globals().for_each(|global| choice.global(global));
    different_items(model).iter().for_each(|items| choice.all_different(items, &IntSet::default()));
    disjoint_tasks(model).iter().for_each(|spans| choice.spans(spans));
    let mut filters = choice.filters;
    filters.sort_by_key(|&(size, _)| std::cmp::Reverse(size));
    filters.truncate(MOST_FILTERS);
    let count = filters.len();
    // The earliest added runs first, and should be the cheapest.
    for (_, filter) in filters.into_iter().rev() {
        solver.add_propagator(Redundant::new(filter, count));
    }
    count > 0
}

struct Choice<'c> {
    model: &'c Model,
    trail: &'c Trail<'c>,
    /// Each with its number of items or tasks.
    filters: Vec<(usize, Box<dyn Filter>)>,
}

impl Choice<'_> {
    /// A `diffn` and a `circuit` come with the `cumulative` and `all_different` that they imply.
    fn global(&mut self, global: &Global) {
        match global {
            Global::AllDifferent(global) => self.all_different(&global.items, &global.except),
            Global::Inverse(inverse) => self.all_different(&inverse.forward, &IntSet::default()),
            Global::Disjunctive(global) => self.spans(&global.tasks),
            Global::Cumulative(cumulative) => self.cumulative(cumulative),
            _ => {}
        }
    }

    fn all_different(&mut self, items: &[View], except: &IntSet) {
        if items.len() < FEWEST_ITEMS {
            return;
        }
        let bounds = items.iter().map(|&item| self.model.bounds(item));
        let (least, greatest) = hull(bounds);
        let can_lose_any = |item: &View| {
            let (low, high) = self.model.bounds(*item);
            self.trail.has_bitmap(item.variable.index()) || high - low < 2
        };
        if items.len() <= MOST_MATCHED_ITEMS
            && greatest - least < MOST_MATCHED_PAIRS / items.len() as i64
            && items.iter().all(can_lose_any)
        {
            let matching = Matching::new(items.to_vec(), except, (least, greatest));
            self.filters.push((items.len(), Box::new(matching)));
        } else if except.is_empty() {
            let spans = items.iter().map(|&start| Span { start, length: View::constant(1) });
            self.spans(&Vec::from_iter(spans));
        }
    }

    /// A task that counts whenever it is not empty.
    fn task(&self, span: Span) -> Option<Task> {
        let lengths = self.model.domain(span.length).intersection(&IntSet::range(1, VALUE_LIMIT));
        let shortest = lengths.values().next()?;
        Some(Task { span, presence: at_least(span.length, shortest), shortest })
    }

    fn spans(&mut self, spans: &[Span]) {
        self.disjunctive(spans.iter().filter_map(|&span| self.task(span)).collect());
    }

    fn disjunctive(&mut self, tasks: Vec<Task>) {
        if (FEWEST_ITEMS..=MOST_DISJUNCTIVE_TASKS).contains(&tasks.len())
            && self.fits(tasks.iter().map(|task| task.span), 1)
        {
            self.filters.push((tasks.len(), Box::new(Disjunctive::new(tasks))));
        }
    }

    fn cumulative(&mut self, cumulative: &Cumulative) {
        let Cumulative { tasks, capacity } = cumulative;
        let capacity = self.model.bounds(*capacity);
        let over_half = capacity.1 / 2 + 1;
        let exclusive = |&(span, demand): &(Span, View)| {
            let (low, high) = self.model.bounds(demand);
            let (task, presence) = (self.task(span)?, at_least(demand, over_half));
            if low >= over_half {
                return Some(task);
            }
            let is_never_empty = self.model.bounds(span.length).0 > 0;
            (high >= over_half && is_never_empty).then_some(Task { presence, ..task })
        };
        let exclusive: Vec<_> = tasks.iter().filter_map(exclusive).collect();
        let is_disjunctive = capacity == (1, 1) && exclusive.len() == tasks.len();
        self.disjunctive(exclusive);

        let demands = tasks.iter().map(|&(_, demand)| self.model.bounds(demand).1);
        let height = demands.fold(capacity.1, i64::saturating_add);
        if !is_disjunctive
            && (FEWEST_ITEMS..=MOST_CUMULATIVE_TASKS).contains(&tasks.len())
            && self.fits(tasks.iter().map(|&(span, _)| span), height)
        {
            self.filters.push((tasks.len(), Box::new(Energy::new(cumulative.clone()))));
        }
    }

    /// Whether any time, with all the lengths added and times a height, is still a modest value.
    fn fits(&self, spans: impl Iterator<Item = Span> + Clone, height: i64) -> bool {
        let (first, last) = hull(spans.clone().map(|span| self.model.bounds(span.start)));
        let lengths = spans.map(|span| self.model.bounds(span.length).1);
        lengths.fold(last.max(-first), i64::saturating_add).saturating_mul(height) <= VALUE_LIMIT
    }
}

fn hull(bounds: impl Iterator<Item = (i64, i64)>) -> (i64, i64) {
    bounds
        .reduce(|(least, greatest), (low, high)| (least.min(low), greatest.max(high)))
        .unwrap_or_default()
}
