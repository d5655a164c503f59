//! Adds nodes to a graph, and spares those that an expression can stand for.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::expression::{Expression, NodeId};
use super::graph::{ABOVE_ALL, BELOW_ALL, Function, Graph, Node};
use crate::int_set::IntSet;
use crate::model::{Interval, SharedArrays};

/// A node of more values than this keeps no list of readers for each.
pub const INDICATED_VALUES: i64 = 4096;
/// A test for more values or ranges than this is a table, unless that would be longer than this.
const TESTS_IN_A_SUM: u64 = 4;
const LONGEST_TABLE: i128 = 1 << 20;

#[derive(Default)]
pub struct Builder {
    pub graph: Graph,
    /// About the words that the graph will take.
    pub size: usize,
    pub arrays: SharedArrays,
    ranges: FxHashMap<(Expression, i64, i64), NodeId>,
    memberships: FxHashMap<Vec<(i64, i64)>, Arc<[i64]>>,
    /// By the address of a table, which its node keeps alive.
    table_ranges: FxHashMap<usize, Interval>,
}

pub fn bounded(interval: Interval) -> (i64, i64) {
    let (low, high) = interval.to_range();
    (low.clamp(BELOW_ALL, ABOVE_ALL), high.clamp(BELOW_ALL, ABOVE_ALL))
}

impl Builder {
    /// A node whose bounds are its range, so that it constrains nothing.
    pub fn add(
        &mut self,
        function: Function,
        inputs: Arc<[Expression]>,
        range: Interval,
    ) -> NodeId {
        if Arc::strong_count(&inputs) == 1 {
            self.size += inputs.iter().map(|input| 1 + input.summands.len()).sum::<usize>();
        }
        let (low, high) = bounded(range);
        self.graph.nodes.push(Node { function, inputs, low, high, range });
        NodeId::at(self.graph.nodes.len() - 1)
    }

    pub fn input(&mut self, function: Function, (low, high): (i64, i64)) -> NodeId {
        self.add(function, Arc::default(), Interval::of_range((low, high)))
    }

    pub fn sum(&mut self, expression: Expression) -> NodeId {
        let expression = expression.tidied();
        let range = self.graph.interval(&expression);
        self.add(Function::SUM, [expression].into(), range)
    }

    pub fn arguments(&mut self, inputs: impl IntoIterator<Item = Expression>) -> Arc<[Expression]> {
        let simple =
            |input: Expression| if input.is_simple() { input } else { self.sum(input).into() };
        inputs.into_iter().map(Expression::tidied).map(simple).collect()
    }

    /// Makes it a violation for the expression to leave these bounds.
    pub fn require(&mut self, expression: Expression, low: i64, high: i64) {
        let expression = expression.tidied();
        let wanted = Interval::new(low.into(), high.into());
        if !wanted.encloses(self.graph.interval(&expression)) && !self.narrow(&expression, wanted) {
            let id = self.sum(expression);
            let node = &mut self.graph[id];
            (node.low, node.high) = (node.low.clamp(low, high), node.high.clamp(low, high));
        }
    }

    /// Puts bounds on the one computed node of an expression, which saves a node that checks them.
    fn narrow(&mut self, expression: &Expression, wanted: Interval) -> bool {
        let Some((id, sign)) = expression.as_view() else { return false };
        let node = &mut self.graph[id];
        let wanted = (wanted - Interval::point(expression.constant)) * Interval::point(sign);
        let left = wanted.intersection(node.bounds());
        let is_possible = !node.function.is_input() && left.low <= left.high;
        if is_possible {
            (node.low, node.high) = bounded(left);
        }
        is_possible
    }

    /// Turns an input into a function of other nodes. It keeps its bounds.
    pub fn define(&mut self, id: NodeId, expression: Expression) {
        let expression = expression.tidied();
        self.narrow(&expression, self.graph[id].bounds());
        self.size += expression.summands.len();
        self.graph[id].range = self.graph.interval(&expression);
        (self.graph[id].function, self.graph[id].inputs) = (Function::SUM, [expression].into());
    }

    /// 1 if the expression lies from `first` to `last`, else 0.
    pub fn within(&mut self, expression: Expression, first: i64, last: i64) -> Expression {
        let expression = expression.tidied();
        let (low, high) = bounded(self.graph.interval(&expression));
        let (first, last) = (first.max(low), last.min(high));
        if first > last || (first, last) == (low, high) {
            return i64::from(first <= last).into();
        } else if high - low == 1 {
            return if first == high { expression - low } else { -expression + high };
        } else if let Some((node, sign)) = expression.as_view()
            && first == last
            && high - low < INDICATED_VALUES
        {
            return Expression::indicator(node, sign * (first - expression.constant));
        }
        let first = if first == low { BELOW_ALL } else { first };
        let last = if last == high { ABOVE_ALL } else { last };
        let key = (expression, first, last);
        if !self.ranges.contains_key(&key) {
            let node = self.add(
                Function::Within(first, last),
                [key.0.clone()].into(),
                Interval::new(0, 1),
            );
            self.ranges.insert(key.clone(), node);
        }
        self.ranges[&key].into()
    }

    /// 1 if the expression lies in the set, else 0.
    pub fn member(&mut self, expression: Expression, set: &IntSet) -> Expression {
        let expression = expression.tidied();
        let range = self.graph.interval(&expression);
        let inside = set.intersection(&range.to_set());
        let outside = set.complement().intersection(&range.to_set());
        let cost = |side: &IntSet| (side.ranges().len(), side.size());
        if cost(&outside) < cost(&inside) && outside.ranges().len() <= TESTS_IN_A_SUM as usize {
            return -self.member(expression, &outside) + 1;
        }
        if inside.ranges().len() > TESTS_IN_A_SUM as usize && range.high - range.low < LONGEST_TABLE
        {
            let (low, high) = bounded(range);
            let key = outside
                .transformed(false, -low)
                .ranges()
                .iter()
                .copied()
                .chain([(0, high - low)])
                .collect();
            let table = self.memberships.entry(key).or_insert_with(|| {
                self.size += (high - low) as usize;
                (low..=high).map(|value| inside.contains(value).into()).collect()
            });
            let table = table.clone();
            return self.lookup(expression - low, table);
        }
        // Only the readers of the values that a node leaves and takes are told, so single ones are cheap.
        let singles = inside.size() <= TESTS_IN_A_SUM
            && expression.as_view().is_some()
            && range.high - range.low < INDICATED_VALUES.into();
        let parts: Vec<_> = match singles {
            true => inside.values().map(|value| (value, value)).collect(),
            false => inside.ranges().to_vec(),
        };
        parts.into_iter().map(|(first, last)| self.within(expression.clone(), first, last)).sum()
    }

    /// 1 if all of these truth values are, else 0.
    pub fn all(&mut self, truths: Vec<Expression>) -> Expression {
        let count = truths.len() as i64;
        self.within(truths.into_iter().sum(), count, count)
    }

    pub fn lookup(&mut self, index: Expression, table: Arc<[i64]>) -> Expression {
        let range = *self.table_ranges.entry(table.as_ptr().addr()).or_insert_with(|| {
            self.size += table.len() / 4;
            table
                .iter()
                .map(|&value| Interval::point(value))
                .reduce(Interval::hull)
                .expect("a table has entries")
        });
        self.add(Function::Lookup(table), [index.tidied()].into(), range).into()
    }

    /// Rounded down. The divisor is positive.
    pub fn quotient(&mut self, dividend: Expression, divisor: i64) -> Expression {
        if divisor == 1 {
            return dividend;
        }
        let Interval { low, high } = self.graph.interval(&dividend);
        let range = Interval::new(low.div_euclid(divisor.into()), high.div_euclid(divisor.into()));
        self.add(Function::Quotient(divisor), [dividend.tidied()].into(), range).into()
    }

    pub fn maximum(&mut self, items: Vec<Expression>) -> Expression {
        let intervals: Vec<_> = items.iter().map(|item| self.graph.interval(item)).collect();
        let greater = |one: Interval, other: Interval| {
            Interval::new(one.low.max(other.low), one.high.max(other.high))
        };
        let range = intervals.iter().copied().reduce(greater).expect("a maximum has items");
        let floor = bounded(range).0;
        let matters = |(_, interval): &(Expression, Interval)| interval.high > range.low;
        let mut rising: Vec<_> = items.into_iter().zip(intervals).filter(matters).collect();
        match &rising[..] {
            [] => floor.into(),
            [(item, interval)] if interval.low == range.low => item.clone(),
            [(item, _)] => self
                .add(Function::Sum(floor, ABOVE_ALL), [item.clone().tidied()].into(), range)
                .into(),
            _ => {
                rising.push((floor.into(), range));
                let arguments = self.arguments(rising.into_iter().map(|(item, _)| item));
                self.add(Function::Maximum, arguments, range).into()
            }
        }
    }

    pub fn product(&mut self, left: Expression, right: Expression) -> Expression {
        match (left.as_constant(), right.as_constant()) {
            (Some(factor), _) => right * factor,
            (_, Some(factor)) => left * factor,
            _ => {
                let range = self.graph.interval(&left) * self.graph.interval(&right);
                let arguments = self.arguments([left, right]);
                self.add(Function::Product, arguments, range).into()
            }
        }
    }

    /// There is an argument for each value within the index's bounds.
    pub fn element(&mut self, index: NodeId, arguments: Arc<[Expression]>) -> NodeId {
        let intervals = arguments.iter().map(|argument| self.graph.interval(argument));
        let range = intervals.reduce(Interval::hull).expect("an index has values");
        self.add(Function::Element(index, self.graph[index].low), arguments, range)
    }
}
