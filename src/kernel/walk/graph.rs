//! The nodes that the local search computes, and their meaning. `kernels/layout/walk.h` has the idea.

use std::sync::Arc;

use super::expression::{Expression, NodeId};
use crate::int_set::IntSet;
use crate::kernel::layout::{Form, WALK_LIMIT};
use crate::model::{Interval, power};

/// Stand for no bound.
pub const BELOW_ALL: i64 = -WALK_LIMIT;
pub const ABOVE_ALL: i64 = WALK_LIMIT;

/// Nodes on a cycle need a sweep for each stop of a route at most, unless they never rest.
const SWEEPS_BEYOND_STOPS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SequenceId(pub usize);

#[derive(Clone, Debug)]
pub enum Function {
    /// With its values, if moves are to skip its holes.
    Input(Option<Arc<[i64]>>),
    Member(SequenceId, usize),
    Predecessor(SequenceId, usize),
    Target,
    /// Clamped between these two at no cost.
    Sum(i64, i64),
    Quotient(i64),
    Within(i64, i64),
    Lookup(Arc<[i64]>),
    Maximum,
    Product,
    Power,
    /// The index, and its value that selects the first argument.
    Element(NodeId, i64),
    Subtours {
        partial: bool,
    },
}

impl Function {
    pub const SUM: Self = Self::Sum(BELOW_ALL, ABOVE_ALL);

    pub fn is_input(&self) -> bool {
        matches!(self, Self::Input(_) | Self::Member(..) | Self::Predecessor(..) | Self::Target)
    }

    /// Whether it reads one sum, rather than simple arguments.
    pub fn has_summands(&self) -> bool {
        matches!(self, Self::Sum(..) | Self::Quotient(_) | Self::Within(..) | Self::Lookup(_))
    }
}

#[derive(Clone, Debug)]
pub struct Node {
    pub function: Function,
    /// The elements of one family share theirs.
    pub inputs: Arc<[Expression]>,
    pub low: i64,
    pub high: i64,
    /// Encloses its raw values.
    pub range: Interval,
}

impl Node {
    pub fn bounds(&self) -> Interval {
        Interval::new(self.low.into(), self.high.into())
    }

    /// Whether it can be violated.
    pub fn constrains(&self) -> bool {
        !self.bounds().encloses(self.range)
    }

    pub fn as_sum(&self) -> Option<&Expression> {
        matches!(self.function, Function::Sum(BELOW_ALL, ABOVE_ALL)).then(|| &self.inputs[0])
    }

    pub fn reads(&self) -> impl Iterator<Item = NodeId> {
        let index =
            if let Function::Element(index, _) = self.function { Some(index) } else { None };
        self.inputs.iter().flat_map(Expression::nodes).chain(index)
    }

    /// The sum of one that is no input, given each node's value.
    pub fn sum_in(&self, values: &[i64]) -> i64 {
        let argument = |position: usize| self.inputs[position].value_in(values);
        let arguments = || self.inputs.iter().map(|input| input.value_in(values));
        match self.function {
            Function::Maximum => arguments().max().expect("a maximum has arguments"),
            Function::Product => argument(0) * argument(1),
            Function::Power => power(argument(0), argument(1))
                .filter(|result| result.unsigned_abs() <= ABOVE_ALL as u64)
                .unwrap_or(ABOVE_ALL),
            Function::Element(index, first) => argument((values[index.index()] - first) as usize),
            Function::Subtours { partial } => {
                stops_off_cycle(&arguments().collect::<Vec<_>>(), partial)
            }
            _ => argument(0),
        }
    }

    pub fn raw_value(&self, sum: i64) -> i64 {
        match &self.function {
            &Function::Sum(floor, ceiling) => sum.clamp(floor, ceiling),
            &Function::Quotient(divisor) => sum.div_euclid(divisor),
            &Function::Within(first, last) => (first..=last).contains(&sum).into(),
            Function::Lookup(table) => table[sum.clamp(0, table.len() as i64 - 1) as usize],
            _ => sum,
        }
    }

    pub fn value_for(&self, sum: i64) -> i64 {
        self.raw_value(sum).clamp(self.low, self.high)
    }
}

fn stops_off_cycle(successors: &[i64], partial: bool) -> i64 {
    let next = |stop: &i64| Some(successors[*stop as usize]);
    let counted = (0..successors.len() as i64).filter(|stop| !partial || next(stop) != Some(*stop));
    let wanted = counted.clone().count();
    let length = counted.take(1).find_map(|start| {
        std::iter::successors(next(&start), next).take(wanted).position(|stop| stop == start)
    });
    (wanted - length.map_or(0, |steps| steps + 1)) as i64
}

/// How well a sequence's costs foretell the objective.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fidelity {
    Exact,
    /// Except at the two ends of a route by positions.
    Inner,
    Rough,
}

/// Inputs that moves rearrange.
#[derive(Clone, Debug)]
pub struct Sequence {
    pub form: Form,
    pub members: Vec<NodeId>,
    /// Empty if stops may repeat.
    pub inverse: Vec<NodeId>,
    /// The members' value for the first stop.
    pub least: i64,
    pub stops: usize,
    /// The stops that may follow each stop of a circuit.
    pub allowed: Vec<IntSet>,
    /// Row by row; empty if unknown.
    pub costs: Vec<i64>,
    pub fidelity: Fidelity,
}

impl Sequence {
    pub fn new(
        form: Form,
        members: Vec<NodeId>,
        inverse: Vec<NodeId>,
        least: i64,
        stops: usize,
    ) -> Self {
        Self {
            form,
            members,
            inverse,
            least,
            stops,
            allowed: Vec::new(),
            costs: Vec::new(),
            fidelity: Fidelity::Rough,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub sequences: Vec<Sequence>,
    pub objective: Option<NodeId>,
}

impl std::ops::Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, node: NodeId) -> &Node {
        &self.nodes[node.index()]
    }
}

impl std::ops::IndexMut<NodeId> for Graph {
    fn index_mut(&mut self, node: NodeId) -> &mut Node {
        &mut self.nodes[node.index()]
    }
}

impl Graph {
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        (0..self.nodes.len()).map(NodeId::at)
    }

    pub fn interval(&self, expression: &Expression) -> Interval {
        expression.summands.iter().fold(Interval::point(expression.constant), |sum, summand| {
            let values =
                summand.equals.map_or(self[summand.node].bounds(), |_| Interval::new(0, 1));
            sum + values * Interval::point(summand.coefficient)
        })
    }

    /// The roots and all that they read. Each comes after those that it reads, cycles apart.
    pub fn ordered(&self, roots: impl IntoIterator<Item = NodeId>) -> Vec<NodeId> {
        let (mut order, mut seen) = (Vec::new(), vec![false; self.nodes.len()]);
        let mut path = Vec::new();
        for root in roots {
            if !std::mem::replace(&mut seen[root.index()], true) {
                path.push((root, self[root].reads()));
            }
            while let Some((node, reads)) = path.last_mut() {
                match reads.find(|read| !std::mem::replace(&mut seen[read.index()], true)) {
                    Some(read) => path.push((read, self[read].reads())),
                    None => {
                        order.push(*node);
                        path.pop();
                    }
                }
            }
        }
        order
    }

    /// The inputs first, and then what the constraints and the objective need.
    pub fn needed(&self) -> Vec<NodeId> {
        let inputs = self.ids().skip(1).filter(|&id| self[id].function.is_input());
        let constraints = self.ids().filter(|&id| self[id].constrains());
        self.ordered(inputs.chain(constraints).chain(self.objective))
    }

    /// How often each node is read by these.
    pub fn reader_counts(&self, readers: &[NodeId]) -> Vec<u32> {
        let mut counts = vec![0; self.nodes.len()];
        readers.iter().flat_map(|&id| self[id].reads()).for_each(|read| counts[read.index()] += 1);
        counts
    }

    /// Computes these nodes in turn, until none changes. Returns false if that never happens.
    pub fn settle(&self, order: &[NodeId], values: &mut [i64]) -> bool {
        let stops = self.sequences.iter().map(|sequence| sequence.stops).max().unwrap_or(0);
        (0..stops + SWEEPS_BEYOND_STOPS).any(|_| !self.sweep(order, values))
    }

    /// Computes each of these nodes once. Returns whether any has changed.
    pub fn sweep(&self, order: &[NodeId], values: &mut [i64]) -> bool {
        let mut has_changed = false;
        for &id in order.iter().filter(|&&id| !self[id].function.is_input()) {
            let value = self[id].value_for(self[id].sum_in(values));
            has_changed |= std::mem::replace(&mut values[id.index()], value) != value;
        }
        has_changed
    }
}
