//! `diffn`: boxes that do not overlap.

use std::fmt;

use super::Definition;
use super::cumulative::Cumulative;
use crate::model::constraint::display::{flag, list};
use crate::model::constraint::holds::{all_pairs, are_apart};
use crate::model::constraint::visit::impl_views;
use crate::model::{Constraint, Context, Interval, Native, NativeCall, Span, View};
use crate::parameter::{FLAG, INTS};

/// A redundant constraint is not worth a capacity that needs 64-bit kernels.
const REDUNDANT_CAPACITY_LIMIT: i128 = 1 << 30;

/// Any two boxes are apart on some axis. Unless `strict`, a box with a side of 0 is free.
#[derive(Clone, Debug)]
pub struct Diffn {
    pub boxes: Vec<[Span; 2]>,
    pub strict: bool,
}

impl_views!(Diffn: boxes);

impl Definition for Diffn {
    const NATIVES: &[Native] = &[Native {
        name: "pharos_diffn",
        parameters: &[INTS, INTS, INTS, INTS, FLAG],
        parallel_arrays: true,
        lower,
    }];
    const ADDS_ARGUMENTS: bool = true;

    fn holds(&self, solution: &[i64]) -> bool {
        all_pairs(&self.boxes, |&first, &second| are_apart(first, second, self.strict, solution))
    }

    fn simplify(self, _: &mut Context) -> Option<Constraint> {
        let Self { mut boxes, strict } = self;
        boxes.retain(|sides| strict || sides.iter().all(|side| side.length != View::ZERO));
        (boxes.len() > 1).then(|| Self { boxes, strict }.into())
    }
}

fn lower(call: NativeCall, context: &mut Context) -> Vec<Constraint> {
    let [xs, ys, widths, heights, strict] = call.into_operands();
    let boxes: Vec<[Span; 2]> = xs.spans(widths).zip(ys.spans(heights)).map(Into::into).collect();
    let mut constraints = Vec::new();
    if boxes.iter().flatten().all(|side| context.interval(side.length).low >= 0) {
        constraints.extend(projection(&boxes, 0, 1, context));
        constraints.extend(projection(&boxes, 1, 0, context));
    }
    constraints.push(Diffn { boxes, strict: strict.flag() }.into());
    constraints
}

/// The boxes that any line across `along` meets must fit side by side on `across`.
fn projection(
    boxes: &[[Span; 2]],
    along: usize,
    across: usize,
    context: &Context,
) -> Option<Constraint> {
    let reach = boxes.iter().map(|sides| {
        let start = context.interval(sides[across].start);
        start.hull(start + context.interval(sides[across].length))
    });
    let Interval { low, high } = reach.reduce(Interval::hull)?;
    (0..=REDUNDANT_CAPACITY_LIMIT).contains(&(high - low)).then(|| {
        let tasks = boxes.iter().map(|sides| (sides[along], sides[across].length)).collect();
        Cumulative { tasks, capacity: View::constant((high - low) as i64) }.into()
    })
}

impl fmt::Display for Diffn {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let boxes = list(self.boxes.iter().map(list));
        write!(out, "diffn({boxes}{})", flag(self.strict, ", strict"))
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::*;
    use super::*;
    use crate::tests::harness::witness::{crowded, sizes};

    impl Specimen for Diffn {
        const FAMILIES: &[Family] = &[|draft| {
            let boxes = draft.several(4, |draft| [draft.span(4), draft.span(4)]);
            Diffn { boxes, strict: draft.random.bool() }.into()
        }];

        fn witness(sketch: &mut Sketch, _: &str, length: usize) -> Vec<Argument> {
            let length = length.min(4).max(sketch.shortest_array);
            let width = (2 * length as i64 - 5).max(3);
            let (xs, ys) = (crowded(sketch, length, width), crowded(sketch, length, width));
            let (widths, heights) = (sizes(sketch, length), sizes(sketch, length));
            vec![ints(xs), ints(ys), ints(widths), ints(heights), sketch.constant(Type::Bool)]
        }

        fn is_normal(&self, _: &Model) -> bool {
            self.boxes.len() > 1
        }

        fn meets_claim(&self, node: &Node) -> bool {
            let boxes: Vec<_> = self.boxes.iter().map(|sides| &sides[..]).collect();
            node.are_apart(&boxes, self.strict)
        }
    }
}
