//! `circuit` and `subcircuit`.

use std::fmt;

use super::Definition;
use super::all_different::AllDifferent;
use crate::int_set::IntSet;
use crate::model::constraint::display::{flag, list};
use crate::model::constraint::holds::position;
use crate::model::constraint::visit::impl_views;
use crate::model::{Constraint, Context, Native, NativeCall, View};
use crate::parameter::{INTS, NUMBER};

/// The successors form one cycle, of all nodes or, if `partial`, of those that are not self-loops.
///
/// Assumes an [`AllDifferent`] beside it, and domains that lie within the array and, unless
/// `partial`, exclude self-loops.
#[derive(Clone, Debug)]
pub struct Circuit {
    pub successors: Vec<View>,
    pub partial: bool,
}

impl_views!(Circuit: successors);

impl Definition for Circuit {
    const NATIVES: &[Native] = &[
        Native {
            name: "pharos_circuit",
            parameters: &[INTS, NUMBER],
            parallel_arrays: false,
            lower: |call, context| lower(call, context, false),
        },
        Native {
            name: "pharos_subcircuit",
            parameters: &[INTS, NUMBER],
            parallel_arrays: false,
            lower: |call, context| lower(call, context, true),
        },
    ];

    fn holds(&self, solution: &[i64]) -> bool {
        let next: Vec<_> = self.successors.iter().map(|&next| position(next, solution)).collect();
        let members: Vec<usize> = (0..next.len()).filter(|&node| next[node] != node).collect();
        if next.iter().any(|&node| node >= next.len())
            || (!self.partial && members.len() < next.len())
        {
            return false;
        }
        members.first().is_none_or(|&first| {
            let walk = std::iter::successors(Some(next[first]), |&node| Some(next[node]));
            walk.take(members.len()).position(|node| node == first) == Some(members.len() - 1)
        })
    }
}

fn lower(call: NativeCall, context: &mut Context, partial: bool) -> Vec<Constraint> {
    let [successors, base] = call.into_operands();
    let successors = successors.positions(&base);
    for (node, &successor) in (0..).zip(&successors) {
        context.restrict_to_positions(successor, successors.len());
        if !partial {
            context.restrict(successor, IntSet::range(node, node).complement());
        }
    }
    vec![AllDifferent::plain(successors.clone()).into(), Circuit { successors, partial }.into()]
}

impl fmt::Display for Circuit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "circuit({}{})", list(&self.successors), flag(self.partial, ", partial"))
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::*;
    use super::*;
    use crate::tests::harness::witness::{base, indices, permutation};

    impl Specimen for Circuit {
        const FAMILIES: &[Family] = &[|draft| {
            let (count, partial) = (draft.random.i64(3..=6), draft.random.bool());
            let others = |node| (0..count).filter(|&next| partial || next != node).collect();
            let successors: Vec<_> = (0..count).map(|node| draft.view_of(others(node))).collect();
            draft.model.constraints.push(AllDifferent::plain(successors.clone()).into());
            Circuit { successors, partial }.into()
        }];

        fn witness(sketch: &mut Sketch, name: &str, nodes: usize) -> Vec<Argument> {
            let members =
                if name == "pharos_circuit" { nodes } else { sketch.random.usize(..=nodes) };
            let (order, base) = (permutation(sketch, nodes), base(sketch));
            let mut successors: Vec<_> = (0..nodes).collect();
            for step in 0..members {
                successors[order[step]] = order[(step + 1) % members];
            }
            vec![indices(successors, base), Argument::Int(base)]
        }

        fn is_normal(&self, model: &Model) -> bool {
            (0..).zip(&self.successors).all(|(node, &next)| {
                is_within(model, next, 0, self.successors.len() as i64 - 1)
                    && (self.partial || !model.domain(next).contains(node))
            })
        }

        fn meets_claim(&self, node: &Node) -> bool {
            has_no_short_cycle(node, &self.successors)
        }
    }

    fn has_no_short_cycle(fixpoint: &Node, successors: &[View]) -> bool {
        let nodes = 0..successors.len() as i64;
        let successor = |node: i64| successors[node as usize];
        let next = |node: i64| fixpoint.fixed(successor(node)).filter(|&next| next != node);
        nodes.clone().filter(|&start| next(start).is_some()).all(|start| {
            let onward = |&node: &i64| next(node).filter(|&next| next != start);
            let chain: Vec<_> = std::iter::successors(Some(start), onward).collect();
            let end = chain[chain.len() - 1];
            let mut outside = nodes.clone().filter(|node| !chain.contains(node));
            if next(end).is_some() {
                return outside.all(|node| fixpoint.fixed(successor(node)) == Some(node));
            }
            fixpoint.lacks(successor(end), start)
                || outside.all(|node| fixpoint.domain(successor(node)).contains(node))
        })
    }
}
