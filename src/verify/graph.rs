//! Constraints on arrays whose values are positions: `inverse` and the circuits.

use super::Arguments;

pub fn inverse(arguments: Arguments<'_>) -> bool {
    let (forward, backward) = (arguments.array(0), arguments.array(2));
    let (forward_base, backward_base) = (arguments.int(1), arguments.int(3));
    forward.len() == backward.len()
        && arguments.ints(0).zip(forward_base..).all(|(value, index)| {
            backward.at(value - backward_base).is_some_and(|back| back.int(0) == index)
        })
}

pub fn circuit(arguments: Arguments<'_>) -> bool {
    successors(arguments).is_some_and(|next| cycle_length(&next) == Some(next.len()))
}

pub fn subcircuit(arguments: Arguments<'_>) -> bool {
    successors(arguments).is_some_and(|next| cycle_length(&next).is_some())
}

/// Each node's successor counting from 0, if all of them are nodes.
fn successors(arguments: Arguments<'_>) -> Option<Vec<usize>> {
    let (nodes, base) = (arguments.array(0).len(), arguments.int(1));
    let node = |value: i128| usize::try_from(value - base).ok().filter(|&node| node < nodes);
    arguments.ints(0).map(node).collect()
}

/// The number of nodes that are not self-loops, if together they form one cycle.
fn cycle_length(next: &[usize]) -> Option<usize> {
    let members = || (0..next.len()).filter(|&node| next[node] != node);
    let Some(start) = members().next() else {
        return Some(0);
    };
    let walk = std::iter::successors(Some(next[start]), |&node| Some(next[node]));
    let length = walk.take(next.len()).position(|node| node == start)? + 1;
    (length == members().count()).then_some(length)
}
