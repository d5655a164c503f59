//! Which way the constraints and the objective push each node.

use super::expression::{Expression, NodeId};
use super::graph::{ABOVE_ALL, BELOW_ALL, Function, Graph};

/// The directions in which a node's value might usefully move, as bits.
const RISE: u8 = 1;
const FALL: u8 = 2;
const EITHER: u8 = RISE | FALL;

/// One bound of a *row*: a sum that is checked, and that nobody reads.
#[derive(Clone, Copy)]
pub struct Side {
    pub row: NodeId,
    pub is_upper: bool,
}

impl Side {
    /// What must not be negative.
    pub fn slack(self, graph: &Graph) -> Expression {
        let (row, sum) = (&graph[self.row], graph[self.row].inputs[0].clone());
        if self.is_upper { -sum + row.high } else { sum - row.low }
    }

    /// Whether the row's other bound holds too.
    pub fn is_equation(self, graph: &Graph) -> bool {
        let row = &graph[self.row];
        row.range.low < row.low.into() && row.range.high > row.high.into()
    }

    pub fn drop_from(self, graph: &mut Graph) {
        match self.is_upper {
            true => graph[self.row].high = ABOVE_ALL,
            false => graph[self.row].low = BELOW_ALL,
        }
    }
}

pub struct Pressures {
    /// For each node, the sides that push it up, and those that push it down.
    sides: Vec<[Vec<Side>; 2]>,
    wishes: Vec<u8>,
    /// The rows that have defined a node, and so may define no other.
    pub is_spent: Vec<bool>,
}

impl Pressures {
    pub fn new(graph: &Graph) -> Self {
        let needed = graph.needed();
        let readers = graph.reader_counts(&needed);
        let (mut sides, mut is_row) =
            (vec![<[Vec<Side>; 2]>::default(); readers.len()], vec![false; readers.len()]);
        for &row in
            needed.iter().filter(|&&id| readers[id.index()] == 0 && Some(id) != graph.objective)
        {
            let (node, Some(sum)) = (&graph[row], graph[row].as_sum()) else { continue };
            is_row[row.index()] = true;
            let binding = [node.range.low < node.low.into(), node.range.high > node.high.into()];
            for is_upper in
                [false, true].into_iter().filter(|&is_upper| binding[usize::from(is_upper)])
            {
                for summand in sum.summands.iter().filter(|summand| summand.equals.is_none()) {
                    let pushes_down = is_upper == (summand.coefficient > 0);
                    sides[summand.node.index()][usize::from(pushes_down)]
                        .push(Side { row, is_upper });
                }
            }
        }
        Self {
            sides,
            wishes: wishes(graph, &needed, &is_row),
            is_spent: vec![false; readers.len()],
        }
    }

    /// The sides that push it, if there are any, they are still free, and nothing else would have it rise.
    pub fn all_free(&self, graph: &Graph, node: NodeId, sign: i64) -> Option<&[Side]> {
        let is_free = |side: &Side| !self.is_spent[side.row.index()] && !side.is_equation(graph);
        let is_wished = self.wishes[node.index()] & if sign > 0 { RISE } else { FALL } != 0;
        Some(self.on(node, sign))
            .filter(|sides| !is_wished && !sides.is_empty() && sides.iter().all(is_free))
    }

    /// The sides that push `sign * node` up.
    pub fn on(&self, node: NodeId, sign: i64) -> &[Side] {
        &self.sides[node.index()][usize::from(sign < 0)]
    }
}

/// The directions in which the objective and the constraints would have each node move, leaving
/// out what the rows ask directly of inputs.
fn wishes(graph: &Graph, needed: &[NodeId], is_row: &[bool]) -> Vec<u8> {
    let mut wishes = vec![0; graph.nodes.len()];
    for &id in needed.iter().filter(|&&id| !graph[id].function.is_input()) {
        let node = &graph[id];
        wishes[id.index()] = RISE * u8::from(node.range.low < node.low.into())
            + FALL * u8::from(node.range.high > node.high.into());
    }
    // The objective's own bounds are mostly what presolve has inferred, and ask for nothing.
    if let Some(objective) = graph.objective {
        wishes[objective.index()] = RISE;
        graph[objective].inputs[0]
            .as_view()
            .into_iter()
            .for_each(|(node, _)| wishes[node.index()] = 0);
    }
    let mut pending = needed.to_vec();
    while let Some(id) = pending.pop() {
        let (node, own) = (&graph[id], wishes[id.index()]);
        let turned = |wish: u8| (wish & RISE) << 1 | wish >> 1;
        let either = if own == 0 { 0 } else { EITHER };
        let of_inputs = match node.function {
            Function::Within(BELOW_ALL, _) => turned(own),
            Function::Sum(..)
            | Function::Quotient(_)
            | Function::Within(_, ABOVE_ALL)
            | Function::Maximum
            | Function::Element(..) => own,
            _ => either,
        };
        let summands = node.inputs.iter().flat_map(|input| &input.summands);
        let passed = summands.map(|summand| match summand.equals {
            None if is_row[id.index()] && graph[summand.node].function.is_input() => {
                (summand.node, 0)
            }
            None => {
                (summand.node, if summand.coefficient > 0 { of_inputs } else { turned(of_inputs) })
            }
            Some(_) => (summand.node, either),
        });
        let index = if let Function::Element(index, _) = node.function {
            Some((index, either))
        } else {
            None
        };
        for (read, wish) in passed.chain(index) {
            if wish & !wishes[read.index()] != 0 {
                wishes[read.index()] |= wish;
                pending.push(read);
            }
        }
    }
    wishes
}
