//! Some nodes of a circuit, but not all, have fewer arcs among them than they are many (Dantzig,
//! Fulkerson and Johnson, Operations Research 1954).

use std::collections::BTreeSet;

use super::{Round, TOLERANCE};
use crate::cdcl::lp::rows::Expression;

/// The arcs that leave a set and those that enter it add up to 2 at least.
const VIOLATED_CROSSING: f64 = 1.98;

type Circuit = [Vec<(usize, Expression)>];

/// Groups of nodes, with the flow between each two in either direction.
struct Graph {
    groups: Vec<Vec<usize>>,
    flows: Vec<Vec<f64>>,
}

impl Graph {
    /// The last group takes the place of the one that is merged away.
    fn merge(&mut self, kept: usize, gone: usize) {
        let nodes = std::mem::take(&mut self.groups[gone]);
        self.groups[kept].extend(nodes);
        for other in (0..self.groups.len()).filter(|&other| other != kept) {
            self.flows[kept][other] += self.flows[gone][other];
            self.flows[other][kept] = self.flows[kept][other];
        }
        self.groups.swap_remove(gone);
        self.flows.swap_remove(gone);
        self.flows.iter_mut().for_each(|flows| _ = flows.swap_remove(gone));
    }

    /// The last two groups when each is added that is most tightly joined to those before it.
    fn loosest_pair(&self) -> (usize, usize) {
        let (mut joins, mut left) = (self.flows[0].clone(), Vec::from_iter(1..self.groups.len()));
        let mut pair = (0, 0);
        while let Some(place) =
            (0..left.len()).max_by(|&a, &b| joins[left[a]].total_cmp(&joins[left[b]]))
        {
            pair = (pair.1, left.swap_remove(place));
            left.iter().for_each(|&other| joins[other] += self.flows[pair.1][other]);
        }
        pair
    }

    fn whole_edge(&self) -> Option<(usize, usize)> {
        let partner =
            |group: usize| self.flows[group].iter().position(|&flow| flow > 1.0 - TOLERANCE);
        (0..self.groups.len()).rev().find_map(|group| Some((partner(group)?, group)))
    }
}

impl Round<'_> {
    /// Merges groups as Stoer and Wagner do (JACM 1997), after those that a whole arc joins, and
    /// tries every group on the way.
    pub fn subtours(&mut self, circuit: &Circuit) {
        let nodes = circuit.len();
        let groups = (0..nodes).map(|node| vec![node]).collect();
        let mut graph = Graph { groups, flows: vec![vec![0.0; nodes]; nodes] };
        for (from, arcs) in circuit.iter().enumerate() {
            for (to, taken) in arcs.iter().filter(|arc| arc.0 != from) {
                graph.flows[from][*to] += taken.value_at(self.point);
                graph.flows[*to][from] = graph.flows[from][*to];
            }
        }
        let mut tried = BTreeSet::new();
        while graph.groups.len() > 2 {
            let whole = graph.whole_edge();
            self.work += graph.groups.len().pow(2) as u64 / if whole.is_some() { 16 } else { 2 };
            let (kept, gone) = whole.unwrap_or_else(|| graph.loosest_pair());
            let merged = if kept == graph.groups.len() - 1 { gone } else { kept };
            graph.merge(kept, gone);
            if graph.flows[merged].iter().sum::<f64>() < VIOLATED_CROSSING {
                let group = BTreeSet::from_iter(graph.groups[merged].iter().copied());
                let rest = || (0..nodes).filter(|node| !group.contains(node)).collect();
                tried.insert(if 2 * group.len() <= nodes { group } else { rest() });
            }
        }
        for group in tried {
            let arcs =
                group.iter().flat_map(|&node| &circuit[node]).filter(|arc| group.contains(&arc.0));
            let possible =
                arcs.map(|arc| arc.1.clone()).filter(|taken| taken.greatest(self.ranges) > 0);
            self.offer(possible.sum::<Expression>() - Expression::constant(group.len() as i64 - 1));
        }
    }
}
