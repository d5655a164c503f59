//! `inverse`: two arrays that undo each other.

use std::fmt;

use super::Definition;
use crate::model::constraint::display::list;
use crate::model::constraint::holds::position;
use crate::model::constraint::visit::impl_views;
use crate::model::{Constraint, Context, Native, NativeCall, View};
use crate::parameter::{INTS, NUMBER};

/// `forward[i] = j <-> backward[j] = i`. The lengths are equal; all domains lie within them.
#[derive(Clone, Debug)]
pub struct Inverse {
    pub forward: Vec<View>,
    pub backward: Vec<View>,
}

impl_views!(Inverse: forward, backward);

impl Definition for Inverse {
    const NATIVES: &[Native] = &[Native {
        name: "pharos_inverse",
        parameters: &[INTS, NUMBER, INTS, NUMBER],
        parallel_arrays: false,
        lower,
    }];

    fn holds(&self, solution: &[i64]) -> bool {
        let position = |view: &View| position(*view, solution);
        let back = |to| self.backward.get(position(to)).map(position);
        self.forward.iter().enumerate().all(|(from, to)| back(to) == Some(from))
    }
}

fn lower(call: NativeCall, context: &mut Context) -> Vec<Constraint> {
    let [xs, x_base, ys, y_base] = call.into_operands();
    let (forward, backward) = (xs.positions(&y_base), ys.positions(&x_base));
    if forward.len() != backward.len() {
        context.fail();
    }
    for &item in forward.iter().chain(&backward) {
        context.restrict_to_positions(item, forward.len());
    }
    vec![Inverse { forward, backward }.into()]
}

impl fmt::Display for Inverse {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "inverse({}, {})", list(&self.forward), list(&self.backward))
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::*;
    use super::*;
    use crate::tests::harness::witness::{base, indices, permutation};

    impl Specimen for Inverse {
        const FAMILIES: &[Family] =
            &[|draft| Inverse { forward: draft.positions(5), backward: draft.positions(5) }.into()];

        fn witness(sketch: &mut Sketch, _: &str, length: usize) -> Vec<Argument> {
            let forward = permutation(sketch, length.min(4).max(sketch.shortest_array));
            let mut backward: Vec<_> = (0..forward.len()).collect();
            backward.sort_by_key(|&position| forward[position]);
            if sketch.chance(0.05) {
                backward.pop();
            }
            let (forward_base, backward_base) = (base(sketch), base(sketch));
            let (forward, backward) =
                (indices(forward, backward_base), indices(backward, forward_base));
            vec![forward, Argument::Int(forward_base), backward, Argument::Int(backward_base)]
        }

        fn is_normal(&self, model: &Model) -> bool {
            let Self { forward, backward } = self;
            let is_position = |&item: &View| is_within(model, item, 0, forward.len() as i64 - 1);
            forward.len() == backward.len() && forward.iter().chain(backward).all(is_position)
        }

        fn meets_claim(&self, node: &Node) -> bool {
            is_mirrored(node, &self.forward, &self.backward)
                && is_mirrored(node, &self.backward, &self.forward)
        }
    }

    fn is_mirrored(node: &Node, items: &[View], others: &[View]) -> bool {
        (0..).zip(items).all(|(position, &item)| {
            (0..).zip(others).all(|(value, &other)| match node.fixed(item) {
                Some(taken) if taken == value => node.fixed(other) == Some(position),
                _ => node.domain(item).contains(value) || node.lacks(other, position),
            })
        })
    }
}
