//! Writes small sums into their readers, so that a change passes through fewer nodes.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::expression::{Expression, NodeId, Summand};
use super::graph::Graph;

/// The most summands of a sum that is copied to all its readers, and to its only one.
const SHORT: usize = 2;
const LONG: usize = 64;

pub fn inline(graph: &mut Graph) {
    let readers = graph.reader_counts(&graph.needed());
    let mut is_inlined = vec![false; graph.nodes.len()];
    // Each shared list is kept beside its successor, so that its address is not used again.
    let mut shared: FxHashMap<usize, [Arc<[Expression]>; 2]> = FxHashMap::default();
    let mut order = graph.ordered(graph.ids());
    // The items of a family lie on cycles, and may be inlined only after some of its elements.
    order.sort_by_key(|&id| Arc::strong_count(&graph[id].inputs) > 1);
    for id in order {
        let node = &graph[id];
        let rewritten = || -> Arc<[Expression]> {
            let rewrite = |input: &Expression| {
                let rewritten = substituted(graph, input, &is_inlined);
                if node.function.has_summands() || rewritten.is_simple() {
                    rewritten
                } else {
                    input.clone()
                }
            };
            node.inputs.iter().map(rewrite).collect()
        };
        let inputs = match Arc::strong_count(&node.inputs) {
            1 => rewritten(),
            _ => shared
                .entry(node.inputs.as_ptr().addr())
                .or_insert_with(|| [node.inputs.clone(), rewritten()])[1]
                .clone(),
        };
        graph[id].inputs = inputs;
        let longest = if readers[id.index()] > 1 { SHORT } else { LONG };
        is_inlined[id.index()] = !graph[id].constrains()
            && graph[id].as_sum().is_some_and(|sum| sum.summands.len() <= longest);
    }
}

fn substituted(graph: &Graph, expression: &Expression, is_inlined: &[bool]) -> Expression {
    let inlined = |node: NodeId| graph[node].as_sum().filter(|_| is_inlined[node.index()]);
    let part = |&summand: &Summand| match (inlined(summand.node), summand.equals) {
        (Some(sum), None) => sum.clone() * summand.coefficient,
        (Some(sum), Some(value)) => sum.as_view().map_or(summand.into(), |(node, sign)| {
            Expression::indicator(node, sign * (value - sum.constant)) * summand.coefficient
        }),
        (None, _) => summand.into(),
    };
    (expression.summands.iter().map(part).sum::<Expression>() + expression.constant).tidied()
}
