//! Defines inputs that only inequalities tie down, such as arrival times and lateness.
//!
//! If nothing else gains from a greater value, the least that those inequalities allow is as good
//! as any. Definitions made here may lie on cycles, which a valid route or schedule breaks.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::builder::Builder;
use super::expression::{Expression, NodeId, Summand};
use super::graph::{ABOVE_ALL, BELOW_ALL, Function, Graph, Node};
use super::inlining::inline;
use super::permutations::Family;
use super::pressures::{Pressures, Side};
use crate::model::{Interval, View};

/// What a truth value may follow, the best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Basis {
    /// Clauses whose other literals are all computed.
    Implied,
    /// Guarded sums of computed numbers alone.
    Computed,
    /// The sums that it guards.
    Condition,
    Clauses,
}

impl Builder {
    /// Truth values come first, since a time that they guard is then pushed by its own rows alone.
    pub fn define_extremes(&mut self, families: &[Family], is_decision: &[bool]) {
        let variables = || (1..is_decision.len()).map(NodeId::at);
        let mut pressures = Pressures::new(&self.graph);
        for basis in [Basis::Computed, Basis::Implied, Basis::Clauses] {
            for id in variables() {
                if self.is_open_truth(id) {
                    self.define_truth(id, is_decision[id.index()], basis, &mut pressures);
                }
            }
        }
        inline(&mut self.graph);
        let pressures = Pressures::new(&self.graph);
        families
            .iter()
            .filter(|family| family.pulls)
            .for_each(|family| self.pull(family, &pressures));
        let mut pressures = Pressures::new(&self.graph);
        // A number's own equations are then the last that it is left with.
        for id in variables().rev() {
            if matches!(self.graph[id].function, Function::Input(None)) && !self.is_open_truth(id) {
                self.define_number(id, &mut pressures);
            }
        }
        inline(&mut self.graph);
    }

    fn is_open_truth(&self, id: NodeId) -> bool {
        let node = &self.graph[id];
        matches!(node.function, Function::Input(None)) && node.high - node.low == 1
    }

    /// By the best basis that it has, unless that is worse than `worst`.
    fn define_truth(
        &mut self,
        id: NodeId,
        is_decision: bool,
        worst: Basis,
        pressures: &mut Pressures,
    ) {
        let rank = |sign: i64| {
            let sides = pressures.all_free(&self.graph, id, sign)?;
            let rows = || sides.iter().map(|side| &self.graph[side.row]);
            let are_clauses = rows()
                .all(|row| row.range.high - row.range.low == row.inputs[0].summands.len() as i128);
            let others = || rows().flat_map(Node::reads).filter(|&other| other != id);
            let follows = others().all(|other| !self.is_open_truth(other));
            let is_switch = |side: &Side| {
                side.slack(&self.graph).split(id).0.abs() > 1 && self.is_met_by(*side, id)
            };
            match (are_clauses, follows) {
                (true, true) => Some((Basis::Implied, sign)),
                // A modeller's own Boolean otherwise follows only where it switches sums on and off.
                _ if is_decision && !sides.iter().all(is_switch) => None,
                (false, _)
                    if others()
                        .all(|other| !matches!(self.graph[other].function, Function::Input(_))) =>
                {
                    Some((Basis::Computed, sign))
                }
                (false, _) => Some((Basis::Condition, sign)),
                (true, false) => Some((Basis::Clauses, sign)),
            }
        };
        let Some((_, sign)) =
            [1, -1].into_iter().filter_map(rank).min().filter(|best| best.0 <= worst)
        else {
            return;
        };
        let (sides, node) = (pressures.on(id, sign).to_vec(), &self.graph[id]);
        let rest_value = if sign > 0 { node.low } else { node.high };
        let is_pushing = |side: &Side| {
            let (coefficient, rest) = side.slack(&self.graph).split(id);
            self.within(rest + Expression::from(rest_value) * coefficient, BELOW_ALL, -1)
        };
        let pushing = sides.iter().map(is_pushing).sum();
        let value = self.within(pushing, 1, ABOVE_ALL) * sign + rest_value;
        for side in sides {
            pressures.is_spent[side.row.index()] = true;
            if self.is_met_by(side, id) {
                side.drop_from(&mut self.graph);
            }
        }
        self.define(id, value);
    }

    fn define_number(&mut self, id: NodeId, pressures: &mut Pressures) {
        let extreme = [1, -1]
            .into_iter()
            .find_map(|sign| Some((sign, pressures.all_free(&self.graph, id, sign)?.to_vec())));
        let Some((sign, sides)) = self.cases(id, pressures).map(|sides| (1, sides)).or(extreme)
        else {
            return;
        };
        let demands = self.demands(id, sign, &sides);
        let value = self.maximum(demands) * sign;
        // A number that cannot reach its demand is violated itself.
        for side in sides {
            pressures.is_spent[side.row.index()] = true;
            side.drop_from(&mut self.graph);
        }
        self.define(id, value);
    }

    /// The lower halves of the guarded equations that give a number its value case by case, as an
    /// if-then-else does. Their upper halves stay checks, and define nothing else.
    fn cases(&self, id: NodeId, pressures: &mut Pressures) -> Option<Vec<Side>> {
        let is_guard = |summand: &Summand| {
            summand.equals.is_some()
                || self.graph[summand.node].high - self.graph[summand.node].low == 1
        };
        // The two halves differ in how much their guard weighs.
        let equation = |side: &Side, sign: i64| {
            let mut summands = (side.slack(&self.graph) * sign).summands;
            summands
                .iter_mut()
                .filter(|summand| is_guard(summand))
                .for_each(|guard| guard.coefficient = 0);
            summands
        };
        let free = |sign| {
            pressures.on(id, sign).iter().filter(|side| {
                !pressures.is_spent[side.row.index()] && !side.is_equation(&self.graph)
            })
        };
        let mut uppers: FxHashMap<_, Vec<Side>> = FxHashMap::default();
        free(-1).for_each(|side| uppers.entry(equation(side, -1)).or_default().push(*side));
        let is_guarded = |side: &Side| self.graph[side.row].inputs[0].summands.iter().any(is_guard);
        let lowers: Vec<_> = free(1)
            .copied()
            .filter(|side| is_guarded(side) && uppers.contains_key(&equation(side, 1)))
            .collect();
        if lowers.is_empty() || free(-1).count() < 2 {
            return None;
        }
        for upper in lowers.iter().flat_map(|side| uppers.remove(&equation(side, 1))).flatten() {
            pressures.is_spent[upper.row.index()] = true;
        }
        Some(lowers)
    }

    /// Whether a node can meet a side, whatever the others are.
    fn is_met_by(&self, side: Side, id: NodeId) -> bool {
        let (coefficient, rest) = side.slack(&self.graph).split(id);
        (self.graph[id].bounds() * Interval::point(coefficient)).high
            + self.graph.interval(&rest).low
            >= 0
    }

    /// What each side asks of `sign * node`, and its own least value.
    fn demands(&mut self, id: NodeId, sign: i64, sides: &[Side]) -> Vec<Expression> {
        let least = (sign * self.graph[id].low).min(sign * self.graph[id].high);
        let demand = |side: &Side| {
            let (coefficient, rest) = side.slack(&self.graph).split(id);
            -self.quotient(rest, sign * coefficient)
        };
        sides.iter().map(demand).chain([least.into()]).collect()
    }

    /// Gives each item the least value that the element which selects it may have. That meets the
    /// elements' lower bounds, and their upper bounds too if equations leave them no choice.
    fn pull(&mut self, family: &Family, pressures: &Pressures) {
        let elements = || family.elements.iter().flatten().map(|&(_, node)| node);
        // An equation between two elements, as of neighbouring positions, defines the later one.
        let sides = |node: NodeId| -> Vec<Side> {
            let is_later = |other: NodeId| other > node && elements().any(|each| each == other);
            let is_taken = |side: &Side| {
                side.is_equation(&self.graph) && self.graph[side.row].reads().any(is_later)
            };
            pressures.on(node, 1).iter().copied().filter(|side| !is_taken(side)).collect()
        };
        let sides: FxHashMap<_, _> = elements().map(|node| (node, sides(node))).collect();
        let is_fixed = |graph: &Graph, node: NodeId| graph[node].low == graph[node].high;
        if elements().all(|node| sides[&node].is_empty() && !is_fixed(&self.graph, node)) {
            return;
        }
        let is_exact = elements().all(|node| match &sides[&node][..] {
            [] => is_fixed(&self.graph, node),
            [side] => is_fixed(&self.graph, side.row) && side.slack(&self.graph).split(node).0 == 1,
            _ => false,
        });
        let demand = |element: &Option<(usize, NodeId)>| {
            let &(_, node) = element.as_ref()?;
            let mut demands = self.demands(node, 1, &sides[&node]);
            demands.truncate(if is_exact { 1 } else { demands.len() });
            Some(self.maximum(demands))
        };
        let demands: Vec<_> = family.elements.iter().map(demand).collect();
        let least = |graph: &Graph, item: View| graph.interval(&item.into()).to_range().0;
        let no_demand =
            family.items.iter().flatten().map(|&item| least(&self.graph, item)).min().unwrap_or(0);
        let arguments: Arc<[_]> =
            self.arguments(demands.into_iter().map(|demand| demand.unwrap_or(no_demand.into())));
        for (item, &holder) in family.items.iter().zip(&family.holders) {
            let &Some(item) = item else { continue };
            let demand = Expression::from(self.element(holder, arguments.clone()));
            if item.as_constant().is_some()
                || !matches!(self.graph[item.variable.into()].function, Function::Input(_))
            {
                self.require(demand - item, if is_exact { 0 } else { BELOW_ALL }, 0);
            } else if is_exact {
                self.define_view(item, demand);
            } else {
                let value = self.maximum(vec![demand, least(&self.graph, item).into()]);
                self.define_view(item, value);
            }
        }
        for node in elements() {
            for &side in &sides[&node] {
                side.drop_from(&mut self.graph);
                if is_exact {
                    Side { is_upper: !side.is_upper, ..side }.drop_from(&mut self.graph);
                }
            }
        }
    }
}
