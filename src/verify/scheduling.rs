//! Constraints on tasks and boxes. A task runs from its start up to, but not including, its end.

use super::Arguments;

/// The start and end of each task, from an array of starts and one of lengths.
fn spans(
    arguments: Arguments<'_>,
    starts: usize,
    lengths: usize,
) -> impl Iterator<Item = (i128, i128)> {
    arguments
        .ints(starts)
        .zip(arguments.ints(lengths))
        .map(|(start, length)| (start, start + length))
}

pub fn cumulative(arguments: Arguments<'_>) -> bool {
    let capacity = arguments.int(3);
    if arguments.ints(1).chain(arguments.ints(2)).chain([capacity]).any(|amount| amount < 0) {
        return false;
    }
    let tasks = spans(arguments, 0, 1).zip(arguments.ints(2));
    let mut changes: Vec<_> =
        tasks.flat_map(|((start, end), demand)| [(start, demand), (end, -demand)]).collect();
    // At equal times this puts releases first, so the load never passes its true value.
    changes.sort_unstable();
    let mut load = 0;
    changes.iter().all(|(_, change)| {
        load += change;
        load <= capacity
    })
}

pub fn disjunctive(arguments: Arguments<'_>) -> bool {
    let strict = arguments.bool(2);
    let mut tasks: Vec<_> =
        spans(arguments, 0, 1).filter(|(start, end)| strict || start != end).collect();
    tasks.sort_unstable();
    tasks.iter().all(|(start, end)| start <= end)
        && tasks.windows(2).all(|pair| pair[0].1 <= pair[1].0)
}

pub fn diffn(arguments: Arguments<'_>) -> bool {
    let strict = arguments.bool(4);
    let boxes = spans(arguments, 0, 2).zip(spans(arguments, 1, 3));
    let mut boxes: Vec<_> = boxes.filter(|(x, y)| strict || (x.0 != x.1 && y.0 != y.1)).collect();
    boxes.sort_unstable();
    let apart = |one: (i128, i128), other: (i128, i128)| one.1 <= other.0 || other.1 <= one.0;
    boxes.iter().enumerate().all(|(position, &(x, y))| {
        // The boxes that start further right than this one ends are apart from it.
        let mut near = boxes[position + 1..].iter().take_while(|(other_x, _)| other_x.0 < x.1);
        near.all(|&(other_x, other_y)| apart(x, other_x) || apart(y, other_y))
    })
}
