//! How long a team can take between two points at which its launch may pause.

use super::Image;
use crate::kernel::layout::{KeepOrder, Propagator, Queue};

/// The items that a propagator looks at if it runs as soon as it is woken.
const WAKING_COST: i64 = 4;
/// So many comparisons of tasks take about as long as looking at one item.
const COMPARISONS_PER_ITEM: i64 = 8;

impl Image {
    /// The most items that one lane looks at in one round of propagation. A round is one heavy
    /// propagator, or as many other propagators or events as the team has lanes. Putting
    /// the resources in order for a neighbourhood counts as one too.
    pub fn longest_stride(&self, team_size: usize) -> u64 {
        // The last entry only ends a scope.
        let entries =
            self.array::<Propagator>(self.header.propagators, self.header.propagator_count + 1);
        let costs = |queue: Queue| {
            let queued = entries.windows(2).filter(move |pair| pair[0].queue == queue as i64);
            queued.map(|pair| pair[0].cost.max(pair[1].scope - pair[0].scope))
        };
        let events = self.variables().iter().map(|each| WAKING_COST * (each.end - each.lower));
        let orders = self.array::<i64>(self.header.orders, self.header.order_count);
        let comparisons = |&record: &i64| self.array::<KeepOrder>(record, 1)[0].count.pow(2);
        let lanes = team_size as i64;
        let strides = [
            sum_of_largest(costs(Queue::Lane), 1),
            sum_of_largest(costs(Queue::Heavy), 1) / lanes,
            sum_of_largest(costs(Queue::Team), team_size) / lanes,
            sum_of_largest(events, team_size) / lanes,
            orders.iter().map(comparisons).sum::<i64>() / COMPARISONS_PER_ITEM / lanes,
        ];
        strides.into_iter().fold(0, i64::max) as u64
    }
}

fn sum_of_largest(costs: impl Iterator<Item = i64>, count: usize) -> i64 {
    let mut costs = Vec::from_iter(costs);
    if count < costs.len() {
        costs.select_nth_unstable_by(count, |left, right| right.cmp(left));
    }
    costs.iter().take(count).sum()
}
