//! Gives the annotated variables the values that they have in the annotation's first solution.
//!
//! With `smallest` and `indomain_min`, a search tries the atoms `x[i] = v` in the order of `(v, i)`,
//! however much it propagates. So a pass that skips only atoms which cannot hold, and that ends in a
//! solution, has found the leftmost. It need not move every task at each decision: tasks that wait
//! for the same room share a *queue*, which moves as one.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::ledgers::Values;
use super::{Pass, SHORT, VISIT_WORK, mentions_of};
use crate::model::{Constraint, Global, Linear, Model, Relation, ValueOrder, VariableOrder, View};

/// Names the items that a ledger keeps out at the same values.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct QueueId {
    ledger: u32,
    demand: i64,
    offset: i64,
}

/// None of the items can be below `value`.
#[derive(Default)]
struct Queue {
    value: i64,
    items: BTreeSet<usize>,
}

/// An item that cannot be below `value`. The least is next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Due {
    value: i64,
    item: usize,
    /// If it heads one.
    queue: Option<QueueId>,
}

#[derive(Default)]
pub struct Leftmost {
    /// The annotation's views, each with its phase. In input order, each has a phase of its own.
    items: Vec<(View, usize)>,
    /// The items before this one belong to phases that have begun.
    begun: usize,
    /// By item: those of its phase that must be greater, and how many that must be less are open.
    successors: Vec<Vec<usize>>,
    open_predecessors: Vec<usize>,
    due: BTreeSet<Due>,
    queues: FxHashMap<QueueId, Queue>,
}

impl Leftmost {
    /// Whether a pass can follow the annotation, and has a long resource to gain on.
    pub fn suits(model: &Model) -> bool {
        use {Global::*, ValueOrder::*, VariableOrder::*};
        let is_resource = |constraint: &Constraint| {
            matches!(
                constraint,
                Constraint::Global(Cumulative(_) | Disjunctive(_) | AllDifferent(_))
            ) && constraint.argument_count() > SHORT
        };
        let mut orders =
            model.search.phases.iter().map(|own| (own.variable_order, own.value_order));
        !model.search.phases.is_empty()
            && model.search.warm_start.is_empty()
            && orders.all(|own| {
                matches!(own, (Smallest, IndomainMin) | (InputOrder, IndomainMin | IndomainSplit))
            })
            && model.constraints.iter().any(is_resource)
    }

    pub fn new(model: &Model) -> Self {
        let mut items = Vec::new();
        for phase in &model.search.phases {
            let (first, step) = (items.len(), phase.variable_order == VariableOrder::InputOrder);
            let views = phase.items.iter().enumerate();
            items.extend(views.map(|(place, &view)| (view, first + place * usize::from(step))));
        }
        let (mut successors, mut open_predecessors) =
            (vec![Vec::new(); items.len()], vec![0; items.len()]);
        for (lesser, greater) in precedences(model, &items) {
            successors[lesser].push(greater);
            open_predecessors[greater] += 1;
        }
        Self { items, successors, open_predecessors, ..Self::default() }
    }

    pub fn is_done(&self) -> bool {
        self.due.is_empty() && self.begun == self.items.len()
    }

    /// Fixes the next item, or puts it off. Returns false at a dead end.
    pub fn step(&mut self, pass: &mut Pass) -> bool {
        let Some(Due { value, item, queue }) = self.due.pop_first() else {
            self.begin_phase();
            return true;
        };
        queue.inspect(|&id| self.edit(id, |queue| _ = queue.items.remove(&item)));
        pass.counts.work += VISIT_WORK;
        let view = self.items[item].0;
        let (low, high) = view.bounds_for(pass.stepper.bounds(view.variable.index()));
        if low < high {
            let least = (value <= high).then(|| pass.in_domain(view, value.max(low))).flatten();
            let Some(least) = least.filter(|&least| least <= high) else {
                return false;
            };
            if let Some((value, queue)) =
                if least > value { Some((least, None)) } else { obstacle(pass, view, value) }
            {
                self.put_off(item, value, queue);
                return true;
            }
            pass.counts.decisions += 1;
            if !pass.confine(view, value, value) {
                return false;
            }
        }
        for successor in std::mem::take(&mut self.successors[item]) {
            self.open_predecessors[successor] -= 1;
            self.release(successor);
        }
        true
    }

    fn begin_phase(&mut self) {
        let (first, phase) = (self.begun, self.items[self.begun].1);
        self.begun = self.items.partition_point(|item| item.1 <= phase);
        self.queues.clear();
        (first..self.begun).for_each(|item| self.release(item));
    }

    fn release(&mut self, item: usize) {
        if self.open_predecessors[item] == 0 {
            self.put_off(item, i64::MIN, None);
        }
    }

    fn put_off(&mut self, item: usize, value: i64, queue: Option<QueueId>) {
        match queue {
            None => _ = self.due.insert(Due { value, item, queue }),
            Some(id) => self.edit(id, |queue| {
                queue.items.insert(item);
                queue.value = value;
            }),
        }
    }

    /// Changes a queue, and keeps its head among what is due.
    fn edit(&mut self, id: QueueId, change: impl FnOnce(&mut Queue)) {
        let queue = self.queues.entry(id).or_default();
        let head = |queue: &Queue| {
            Some(Due { value: queue.value, item: *queue.items.first()?, queue: Some(id) })
        };
        head(queue).inspect(|due| _ = self.due.remove(due));
        change(queue);
        self.due.extend(head(queue));
    }
}

/// If a ledger rules out a view's value: the next that it may allow, and the queue to wait in.
fn obstacle(pass: &Pass, view: View, value: i64) -> Option<(i64, Option<QueueId>)> {
    let values = Values { stepper: &pass.stepper, supposed: Some((view, value)) };
    mentions_of(&pass.mentions, view.variable).iter().find_map(|mention| {
        let ledger = &pass.ledgers[mention.ledger as usize];
        let obstacle = ledger.obstacle(mention.item as usize, &values, &pass.books)?;
        let (own, ledger) = (obstacle.view, mention.ledger);
        let offset = view.offset - own.offset;
        let queue = obstacle.demand.map(|demand| QueueId { ledger, demand, offset });
        (own + offset == view).then_some((obstacle.end.saturating_add(offset), queue))
    })
}

/// Pairs of items of one phase, of which the first is less than the second in every solution.
fn precedences(model: &Model, items: &[(View, usize)]) -> Vec<(usize, usize)> {
    let places =
        items.iter().enumerate().map(|(item, &(view, _))| (View { offset: 0, ..view }, item));
    let places: FxHashMap<_, _> = places.collect();
    let mut pairs = Vec::new();
    for constraint in &model.constraints {
        if let Constraint::Linear(Linear { guard, terms, relation: Relation::AtMost, constant }) =
            constraint
            && let (View::TRUE, &[left, right]) = (*guard, &terms[..])
            && (left.coefficient, right.coefficient) == (1, 1)
        {
            for (rising, falling) in [(left.view, right.view), (right.view, left.view)] {
                if let (Some(&lesser), Some(&greater)) =
                    (places.get(&rising), places.get(&-falling))
                    && items[lesser].1 == items[greater].1
                    && items[greater].0.offset - items[lesser].0.offset > *constant
                {
                    pairs.push((lesser, greater));
                }
            }
        }
    }
    pairs
}
