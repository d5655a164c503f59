//! Writes a graph as one array of words, in the layout of `kernels/layout/walk.h`.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Result, ensure};
use bytemuck::{Pod, cast_slice};
use rustc_hash::FxHashMap;

use super::expression::{Expression, NodeId};
use super::graph::{ABOVE_ALL, Fidelity, Function, Graph, Node, Sequence};
use crate::kernel::layout::{
    self, ANY_VALUE, FORBIDDEN_ARC, NEAREST_COUNT, Reader, WalkHeader, words_in,
};
use crate::model::Interval;

/// A move may make this many changes for each node, up to a limit that keeps a GPU's steps short.
const CHANGES_PER_NODE: usize = 8;
const MOST_CHANGES: usize = 1 << 14;
/// How much more often the moves begin at a stop of a route than at another input.
const ROUTE_PREFERENCE: usize = 4;

struct Writer<'a> {
    graph: &'a Graph,
    words: Vec<i64>,
    /// The place of each needed node in the image.
    numbers: Vec<i64>,
    /// Where shared arrays lie, by their addresses.
    shared: FxHashMap<usize, i64>,
    /// By number, and then by the value that they watch for.
    readers: Vec<BTreeMap<Option<i64>, Vec<Reader>>>,
}

/// `needed` are the nodes of the image, in its order.
pub fn write(graph: &Graph, needed: &[NodeId], target: Option<NodeId>) -> Result<Vec<i64>> {
    ensure!(graph.nodes.iter().all(|node| fits(graph, node)), "the model's numbers are too large");
    let mut writer = Writer {
        graph,
        words: vec![0; words_in::<WalkHeader>()],
        numbers: vec![-1; graph.nodes.len()],
        shared: FxHashMap::default(),
        readers: vec![BTreeMap::new(); needed.len()],
    };
    (0..).zip(needed).for_each(|(number, id)| writer.numbers[id.index()] = number);
    let sequences: Vec<_> =
        graph.sequences.iter().map(|sequence| writer.sequence(sequence)).collect();
    let routed = writer.route_families(needed);
    let mut nodes: Vec<_> =
        needed.iter().map(|&id| writer.node(id, &sequences, routed[id.index()])).collect();
    nodes.push(layout::Node::default());
    writer.list_readers(&mut nodes);

    let often = |id: &NodeId| match graph[*id].function {
        Function::Input(_) => usize::from(graph[*id].low < graph[*id].high),
        Function::Member(sequence, _) if graph.sequences[sequence.0].costs.is_empty() => 1,
        Function::Member(..) => ROUTE_PREFERENCE,
        _ => 0,
    };
    let movable: Vec<_> =
        needed.iter().flat_map(|id| vec![writer.number(*id); often(id)]).collect();
    ensure!(!movable.is_empty(), "the model has nothing to move");
    let units: Vec<_> = needed.iter().map(|&id| unit(&graph[id])).collect();
    let header = WalkHeader {
        nodes: writer.append(&nodes),
        node_count: needed.len() as i64,
        units: writer.append(&units),
        movable: writer.append(&movable),
        movable_count: movable.len() as i64,
        objective: graph.objective.map_or(-1, |id| writer.number(id)),
        target: target.map_or(-1, |id| writer.number(id)),
        capacity: (CHANGES_PER_NODE * needed.len()).min(MOST_CHANGES) as i64,
    };
    writer.words[..words_in::<WalkHeader>()].copy_from_slice(cast_slice(&[header]));
    Ok(writer.words)
}

/// Whether no partial sum on the way to the node's own can leave the limit.
fn fits(graph: &Graph, node: &Node) -> bool {
    let reach = |input: &Expression| {
        let summands = input.summands.iter().map(|&summand| graph.interval(&summand.into()));
        summands.chain([Interval::point(input.constant)]).map(Interval::magnitude).sum::<i128>()
    };
    let is_shared = Arc::strong_count(&node.inputs) > 1;
    node.range.magnitude() <= ABOVE_ALL.into()
        && (is_shared || node.inputs.iter().all(|input| reach(input) < ABOVE_ALL.into()))
}

/// The lower median of a sum's coefficients, which a large one that switches it off does not sway.
fn unit(node: &Node) -> i64 {
    let summands = node.as_sum().into_iter().flat_map(|sum| &sum.summands);
    let mut sizes: Vec<_> = summands.map(|summand| summand.coefficient.abs()).collect();
    sizes.sort_unstable();
    sizes.get(sizes.len().saturating_sub(1) / 2).copied().unwrap_or(1)
}

impl Writer<'_> {
    fn append<T: Pod>(&mut self, items: &[T]) -> i64 {
        let start = self.words.len() as i64;
        self.words.extend_from_slice(cast_slice(items));
        start
    }

    /// 0 for an empty array.
    fn optional(&mut self, items: &[i64]) -> i64 {
        if items.is_empty() { 0 } else { self.append(items) }
    }

    fn table(&mut self, table: &Arc<[i64]>) -> i64 {
        let known = self.shared.get(&table.as_ptr().addr()).copied();
        let place = known.unwrap_or_else(|| self.append(table));
        self.shared.insert(table.as_ptr().addr(), place);
        place
    }

    fn number(&self, id: NodeId) -> i64 {
        self.numbers[id.index()]
    }

    fn add_reader(&mut self, read: NodeId, value: Option<i64>, reader: NodeId, detail: i64) {
        let (read, node) = (self.number(read) as usize, self.number(reader));
        self.readers[read].entry(value).or_default().push(Reader { node, detail });
    }

    fn sequence(&mut self, sequence: &Sequence) -> i64 {
        let Sequence { form, members, inverse, least, stops, allowed, costs, fidelity } = sequence;
        let [members, inverse] =
            [members, inverse].map(|ids| ids.iter().map(|&id| self.number(id)).collect::<Vec<_>>());
        let mut pinned = vec![0_i64; *stops];
        for (from, to) in
            allowed.iter().enumerate().filter_map(|(from, to)| Some((from, to.single()?)))
        {
            (pinned[from], pinned[to as usize]) = (1, 1);
        }
        let nearest = costs.chunks(*stops).enumerate().flat_map(|(from, row)| {
            let mut near: Vec<_> =
                (0..*stops).filter(|&to| to != from && row[to] != FORBIDDEN_ARC).collect();
            near.sort_by_key(|&to| (row[to], (to + stops - from) % stops));
            // With few stops each fills several ranks, so that the nearest are still the likeliest.
            let (ranks, count) = (NEAREST_COUNT as usize, near.len().min(NEAREST_COUNT as usize));
            (0..ranks).map(move |rank| {
                near.get(rank * count / ranks).map_or(from as i64, |&to| to as i64)
            })
        });
        let record = layout::Sequence {
            form: *form as i64,
            count: members.len() as i64,
            members: self.append(&members),
            inverse: self.optional(&inverse),
            least: *least,
            stops: *stops as i64,
            costs: self.optional(costs),
            doubt: match fidelity {
                Fidelity::Exact => 0,
                Fidelity::Inner => 16,
                Fidelity::Rough => 2,
            },
            nearest: self.optional(&nearest.collect::<Vec<_>>()),
            pinned: if pinned.contains(&1) { self.append(&pinned) } else { 0 },
        };
        self.append(&[record])
    }

    /// Gives each item of a family one reader for all its elements. Returns which nodes those are.
    fn route_families(&mut self, needed: &[NodeId]) -> Vec<bool> {
        let graph = self.graph;
        let (mut is_routed, mut families) = (vec![false; graph.nodes.len()], Vec::new());
        let mut places = FxHashMap::default();
        for &id in needed {
            let Function::Element(index, _) = graph[id].function else { continue };
            let (holders, position) = match graph[index].function {
                Function::Member(sequence, position) => {
                    (&graph.sequences[sequence.0].inverse, position)
                }
                Function::Predecessor(sequence, stop) => {
                    (&graph.sequences[sequence.0].members, stop)
                }
                _ => continue,
            };
            if !holders.is_empty() {
                let place =
                    *places.entry(graph[id].inputs.as_ptr().addr()).or_insert(families.len());
                families.extend(
                    (place == families.len())
                        .then(|| (&graph[id].inputs, holders, vec![-1; holders.len()])),
                );
                (families[place].2[position], is_routed[id.index()]) = (self.number(id), true);
            }
        }
        for (items, holders, elements) in families {
            let list = self.append(&elements);
            for (item, &holder) in items.iter().zip(holders) {
                item.nodes().for_each(|read| self.add_reader(read, None, holder, list));
            }
        }
        is_routed
    }

    fn node(&mut self, id: NodeId, sequences: &[i64], is_routed: bool) -> layout::Node {
        use layout::Function as Kind;
        let node = &self.graph[id];
        let (function, first, last) = match &node.function {
            Function::Input(None) => (Kind::Input, 0, 0),
            Function::Input(Some(values)) => (Kind::Input, self.table(values), values.len() as i64),
            &Function::Member(sequence, position) => {
                (Kind::Member, sequences[sequence.0], position as i64)
            }
            &Function::Predecessor(sequence, stop) => {
                (Kind::Predecessor, sequences[sequence.0], stop as i64)
            }
            Function::Target => (Kind::Target, 0, 0),
            &Function::Sum(floor, ceiling) => (Kind::Sum, floor, ceiling),
            &Function::Quotient(divisor) => (Kind::Quotient, divisor, 0),
            &Function::Within(first, last) => (Kind::Within, first, last),
            Function::Lookup(table) => (Kind::Lookup, self.table(table), table.len() as i64 - 1),
            Function::Maximum => (Kind::Maximum, 0, 0),
            Function::Product => (Kind::Product, 0, 0),
            Function::Power => (Kind::Power, 0, 0),
            &Function::Element(index, first) => {
                self.add_reader(index, None, id, ANY_VALUE);
                (Kind::Element, self.number(index), first)
            }
            &Function::Subtours { partial } => (Kind::Subtours, partial.into(), 0),
        };
        let inputs = match node.function.has_summands() {
            true => self.summands(id, &node.inputs[0]),
            false => self.arguments(id, is_routed),
        };
        layout::Node {
            function: function as i64,
            low: node.low,
            high: node.high,
            first,
            last,
            inputs,
            readers: 0,
            by_value: 0,
        }
    }

    fn summands(&mut self, id: NodeId, sum: &Expression) -> i64 {
        let start = self.append(&[sum.summands.len() as i64]);
        for summand in &sum.summands {
            let (node, coefficient) = (self.number(summand.node), summand.coefficient);
            self.append(&[layout::Summand {
                node,
                coefficient,
                equals: summand.equals.unwrap_or(ANY_VALUE),
            }]);
            self.add_reader(summand.node, summand.equals, id, coefficient);
        }
        start
    }

    fn arguments(&mut self, id: NodeId, is_routed: bool) -> i64 {
        let Node { function, inputs, .. } = &self.graph[id];
        if let Some(&start) = self.shared.get(&inputs.as_ptr().addr()).filter(|_| is_routed) {
            return start;
        }
        let start = self.append(&[inputs.len() as i64]);
        self.shared.insert(inputs.as_ptr().addr(), start);
        for (position, input) in (0..).zip(inputs.iter()) {
            let summand = input.summands.first();
            let (node, coefficient) =
                summand.map_or((0, 0), |summand| (self.number(summand.node), summand.coefficient));
            let place =
                self.append(&[layout::Argument { node, coefficient, offset: input.constant }]);
            if let Some(summand) = summand.filter(|_| !is_routed) {
                let detail = if let Function::Element(_, first) = function {
                    first + position
                } else {
                    place
                };
                self.add_reader(summand.node, None, id, detail);
            }
        }
        start
    }

    fn list_readers(&mut self, nodes: &mut [layout::Node]) {
        let mut readers = std::mem::take(&mut self.readers);
        for (node, readers) in nodes.iter_mut().zip(&mut readers) {
            node.readers = self.append(&readers.remove(&None).unwrap_or_default());
        }
        nodes[readers.len()].readers = self.words.len() as i64;
        for (node, readers) in
            nodes.iter_mut().zip(&readers).filter(|(_, readers)| !readers.is_empty())
        {
            let list =
                |value| self.append(readers.get(&Some(value)).map_or(&[][..], Vec::as_slice));
            let mut starts: Vec<_> = (node.low..=node.high).map(list).collect();
            starts.push(self.words.len() as i64);
            node.by_value = self.append(&starts);
        }
    }
}
