//! Finds what it costs to go from one stop to the next, however the model says it.
//!
//! The parts of the objective that depend on one successor alone, or on two neighbouring positions,
//! are computed for each pair of stops. If the objective has none, as when it adds up arrival
//! times, the arrays that are looked up in the same way still tell which stops are near.

use rustc_hash::{FxHashMap, FxHashSet};

use super::builder::Builder;
use super::expression::{Expression, NodeId, Summand};
use super::graph::{Fidelity, Function, Graph, Sequence, SequenceId};
use super::permutations::SHORTEST;
use crate::kernel::layout::{FORBIDDEN_ARC, Form};
use crate::model::{Global, Model, View};

/// A table of arcs for more stops would be too large.
const MOST_STOPS: usize = 1500;
const GREATEST_COST: i64 = FORBIDDEN_ARC >> 12;

/// The inputs that a node depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Support {
    None,
    /// In order, and the same twice if there is but one.
    Pair(NodeId, NodeId),
    Many,
}

impl Support {
    fn of(one: NodeId, other: NodeId) -> Self {
        Self::Pair(one.min(other), one.max(other))
    }

    fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::None, any) | (any, Self::None) => any,
            (Self::Pair(a, b), Self::Pair(c, d)) => {
                let (low, high) = (a.min(c), b.max(d));
                let is_pair = [a, b, c, d].iter().all(|&each| each == low || each == high);
                if is_pair { Self::Pair(low, high) } else { Self::Many }
            }
            _ => Self::Many,
        }
    }
}

/// Sums of nodes, by what they depend on.
type Parts = FxHashMap<Support, Expression>;

pub struct Survey {
    objective: Parts,
    lookups: Parts,
}

impl Survey {
    pub fn new(graph: &Graph) -> Self {
        // A node on a cycle meets one that is still marked so.
        let mut supports = vec![Support::Many; graph.nodes.len()];
        let mut lookups = Parts::default();
        let add = |parts: &mut Parts, support: Support, summand: Summand| {
            parts.entry(support).or_default().summands.push(summand)
        };
        for id in graph.needed() {
            supports[id.index()] = match graph[id].function.is_input() {
                true => Support::of(id, id),
                false => graph[id]
                    .reads()
                    .fold(Support::None, |all, read| all.join(supports[read.index()])),
            };
            if matches!(graph[id].function, Function::Lookup(_)) && graph[id].range.high > 1 {
                add(
                    &mut lookups,
                    supports[id.index()],
                    Summand { node: id, equals: None, coefficient: 1 },
                );
            }
        }
        let (mut objective, mut is_open) = (Parts::default(), vec![false; graph.nodes.len()]);
        let mut pending: Vec<_> = graph
            .objective
            .map(|node| Summand { node, equals: None, coefficient: -1 })
            .into_iter()
            .collect();
        while let Some(summand) = pending.pop() {
            let (node, support) = (summand.node, supports[summand.node.index()]);
            match graph[node]
                .as_sum()
                .filter(|_| support == Support::Many && summand.equals.is_none())
            {
                Some(sum) if !std::mem::replace(&mut is_open[node.index()], true) => {
                    pending.extend((sum.clone() * summand.coefficient).summands);
                }
                _ => add(&mut objective, support, summand),
            }
        }
        Self { objective, lookups }
    }

    /// Two neighbours in the middle of an array by positions, if anything depends on just those.
    fn neighbours(&self, members: &[NodeId]) -> Option<(&Parts, NodeId, NodeId)> {
        [&self.objective, &self.lookups].into_iter().find_map(|parts| {
            let pairs = members
                .windows(2)
                .filter(|pair| parts.contains_key(&Support::of(pair[0], pair[1])));
            let pairs: Vec<_> = pairs.collect();
            // Where any two are linked, being neighbours means nothing.
            let distant = members
                .windows(3)
                .filter(|three| parts.contains_key(&Support::of(three[0], three[2])));
            (2 * distant.count() < pairs.len() && 3 * pairs.len() >= 2 * (members.len() - 1))
                .then(|| (parts, pairs[pairs.len() / 2][0], pairs[pairs.len() / 2][1]))
        })
    }

    /// Gives each sequence its costs.
    pub fn price(&self, graph: &mut Graph) {
        for number in 0..graph.sequences.len() {
            let sequence = &graph.sequences[number];
            if sequence.stops <= MOST_STOPS {
                let (costs, fidelity) = match sequence.form {
                    Form::Positions => self.price_positions(graph, sequence),
                    _ => self.price_successors(graph, sequence),
                };
                (graph.sequences[number].costs, graph.sequences[number].fidelity) =
                    (costs, fidelity);
            }
        }
    }

    fn price_successors(&self, graph: &Graph, sequence: &Sequence) -> (Vec<i64>, Fidelity) {
        let stops = sequence.stops;
        let sides = || {
            [&sequence.members, &sequence.inverse]
                .into_iter()
                .flat_map(|side| side.iter().copied().enumerate())
        };
        let covered =
            sides().filter(|&(_, id)| self.objective.contains_key(&Support::of(id, id))).count();
        let parts = if covered > 0 { &self.objective } else { &self.lookups };
        let (mut costs, mut values) = (vec![0; stops * stops], vec![0; graph.nodes.len()]);
        for (own, id) in sides() {
            let Some(part) = parts.get(&Support::of(id, id)) else { continue };
            let order = graph.ordered(part.nodes());
            for other in 0..stops {
                values[id.index()] = other as i64;
                graph.sweep(&order, &mut values);
                let (from, to) =
                    if sequence.members[own] == id { (own, other) } else { (other, own) };
                costs[from * stops + to] +=
                    part.value_in(&values).clamp(-GREATEST_COST, GREATEST_COST);
            }
        }
        for (row, allowed) in costs.chunks_mut(stops).zip(&sequence.allowed) {
            (0..)
                .zip(row)
                .filter(|(to, _)| !allowed.contains(*to))
                .for_each(|(_, cost)| *cost = FORBIDDEN_ARC);
        }
        (
            costs,
            if covered > 0 && covered == self.objective.len() {
                Fidelity::Exact
            } else {
                Fidelity::Rough
            },
        )
    }

    fn price_positions(&self, graph: &Graph, sequence: &Sequence) -> (Vec<i64>, Fidelity) {
        let Some((parts, from, to)) = self.neighbours(&sequence.members) else {
            return (Vec::new(), Fidelity::Rough);
        };
        let part = &parts[&Support::of(from, to)];
        let (order, mut values) = (graph.ordered(part.nodes()), vec![0; graph.nodes.len()]);
        let cost = |arc: usize| {
            for (id, stop) in [(from, arc / sequence.stops), (to, arc % sequence.stops)] {
                values[id.index()] = graph[id].value_for(sequence.least + stop as i64);
            }
            graph.sweep(&order, &mut values);
            part.value_in(&values).clamp(-GREATEST_COST, GREATEST_COST)
        };
        let costs = (0..sequence.stops.pow(2)).map(cost).collect();
        let members = &sequence.members;
        let is_like = |pair: (&NodeId, &NodeId)| {
            let other = self.objective.get(&Support::of(*pair.0, *pair.1));
            let weights = |part: &Expression| {
                part.summands.iter().map(|each| each.coefficient).collect::<Vec<_>>()
            };
            other.is_some_and(|other| weights(other) == weights(part))
        };
        let like = members
            .iter()
            .zip(members.iter().cycle().skip(1))
            .filter(|&pair| is_like(pair))
            .count();
        // The moves take a route to be closed. An open one may have an arc from a depot at each end.
        let fidelity = match self.objective.len() - like {
            0 if like == members.len() => Fidelity::Exact,
            0..=2 if like + 1 >= members.len() => Fidelity::Inner,
            _ => Fidelity::Rough,
        };
        (costs, fidelity)
    }
}

impl Builder {
    /// Makes a sequence of each array that is a route by positions but no permutation, as when it
    /// repeats its depot or leaves stops out. Its constraints stay checks.
    pub fn add_loose_sequences(&mut self, model: &Model, survey: &Survey) {
        for global in model.constraints.globals() {
            let items: &[View] = match global {
                Global::AllDifferent(global) => &global.items,
                Global::Count(global) => &global.items,
                _ => continue,
            };
            let members: Vec<_> = items
                .iter()
                .map(|item| NodeId::from(item.variable))
                .filter(|id| id.index() > 0)
                .collect();
            let is_input = |id: &NodeId| matches!(self.graph[*id].function, Function::Input(_));
            let are_distinct = members.iter().collect::<FxHashSet<_>>().len() == members.len();
            if members.len() < SHORTEST
                || !are_distinct
                || !members.iter().all(is_input)
                || survey.neighbours(&members).is_none()
            {
                continue;
            }
            let hull = members
                .iter()
                .map(|&id| self.graph[id].bounds())
                .reduce(|one, other| one.hull(other));
            let Some(hull) = hull.filter(|hull| hull.high - hull.low < MOST_STOPS as i128) else {
                continue;
            };
            let own = SequenceId(self.graph.sequences.len());
            for (position, &id) in members.iter().enumerate() {
                (self.graph[id].function, self.graph[id].range) =
                    (Function::Member(own, position), hull);
                self.check_domain(id, &model.domains[id.index()]);
            }
            let stops = (hull.high - hull.low + 1) as usize;
            self.graph.sequences.push(Sequence::new(
                Form::Positions,
                members,
                Vec::new(),
                hull.low as i64,
                stops,
            ));
        }
    }
}

/// Always on to the nearest stop that is left. Optional stops stay out.
pub fn first_tour(sequence: &Sequence) -> Vec<usize> {
    let stops = sequence.stops;
    let is_needed = |&stop: &usize| {
        sequence.form != Form::OptionalSuccessors || !sequence.allowed[stop].contains(stop as i64)
    };
    let mut tour: Vec<_> = (0..stops).filter(is_needed).collect();
    for length in (1..tour.len()).filter(|_| !sequence.costs.is_empty()) {
        let row = &sequence.costs[tour[length - 1] * stops..];
        let nearest =
            (length..tour.len()).min_by_key(|&place| row[tour[place]]).expect("a stop is left");
        tour.swap(length, nearest);
    }
    tour
}
