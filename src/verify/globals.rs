//! The global constraints. A task runs from its start up to, but not including, its end.

use std::collections::BTreeMap;

use super::arguments::Arguments;
use super::sets;

/// A start and an end.
type Extent = (i128, i128);

pub fn holds(name: &str, arguments: Arguments<'_>) -> bool {
    let is_in_set = |value| sets::contains(arguments.set(1), value);
    let items = || arguments.ints(0);
    match name {
        "pharos_all_different" => distinct(items().filter(|&value| !is_in_set(value))),
        "pharos_count" => count(items(), |value| value == arguments.int(1)) == arguments.int(2),
        "pharos_among" => count(items(), is_in_set) == arguments.int(2),
        "pharos_inverse" => inverse(arguments),
        "pharos_circuit" => circuit(arguments),
        "pharos_subcircuit" => subcircuit(arguments),
        "pharos_cumulative" => cumulative(arguments),
        "pharos_disjunctive" => disjunctive(arguments),
        "pharos_diffn" => diffn(arguments),
        // What is not checked is not printed.
        _ => false,
    }
}

fn distinct(values: impl Iterator<Item = i128>) -> bool {
    let mut values: Vec<_> = values.collect();
    values.sort_unstable();
    values.windows(2).all(|pair| pair[0] != pair[1])
}

fn count(values: impl Iterator<Item = i128>, counts: impl Fn(i128) -> bool) -> i128 {
    values.map(|value| i128::from(counts(value))).sum()
}

fn inverse(arguments: Arguments<'_>) -> bool {
    let (forward, backward) = (arguments.array(0), arguments.array(2));
    let (forward_base, backward_base) = (arguments.int(1), arguments.int(3));
    forward.len() == backward.len()
        && arguments.ints(0).zip(forward_base..).all(|(value, index)| {
            backward.at(value - backward_base).is_some_and(|back| back.int(0) == index)
        })
}

fn circuit(arguments: Arguments<'_>) -> bool {
    successors(arguments).is_some_and(|next| cycle_length(&next) == Some(next.len()))
}

fn subcircuit(arguments: Arguments<'_>) -> bool {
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

/// The start and end of each task, from an array of starts and one of lengths.
fn spans(arguments: Arguments<'_>, starts: usize, lengths: usize) -> impl Iterator<Item = Extent> {
    arguments
        .ints(starts)
        .zip(arguments.ints(lengths))
        .map(|(start, length)| (start, start + length))
}

fn cumulative(arguments: Arguments<'_>) -> bool {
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

fn disjunctive(arguments: Arguments<'_>) -> bool {
    let strict = arguments.bool(2);
    let mut tasks: Vec<_> =
        spans(arguments, 0, 1).filter(|(start, end)| strict || start != end).collect();
    tasks.sort_unstable();
    tasks.iter().all(|(start, end)| start <= end)
        && tasks.windows(2).all(|pair| pair[0].1 <= pair[1].0)
}

fn diffn(arguments: Arguments<'_>) -> bool {
    let strict = arguments.bool(4);
    let boxes = spans(arguments, 0, 2).zip(spans(arguments, 1, 3));
    let boxes = boxes.filter(|(x, y)| strict || (x.0 != x.1 && y.0 != y.1));
    let (solid, flat): (Vec<_>, Vec<_>) = boxes.partition(|(x, y)| x.0 < x.1 && y.0 < y.1);
    let apart = |one: Extent, other: Extent| one.1 <= other.0 || other.1 <= one.0;
    solids_are_apart(&solid)
        && flat.iter().enumerate().all(|(position, &(x, y))| {
            let mut others = solid.iter().chain(&flat[..position]);
            others.all(|&(other_x, other_y)| apart(x, other_x) || apart(y, other_y))
        })
}

/// Sweeps a line from left to right. The boxes that it cuts must not overlap along it.
fn solids_are_apart(boxes: &[(Extent, Extent)]) -> bool {
    let edges = boxes.iter().flat_map(|&(x, y)| [(x.0, true, y), (x.1, false, y)]);
    let mut edges: Vec<_> = edges.collect();
    // At one place this puts the boxes that end before those that begin.
    edges.sort_unstable();
    let mut tops = BTreeMap::new();
    edges.into_iter().all(|(_, begins, (bottom, top))| {
        if !begins {
            return tops.remove(&bottom).is_some();
        }
        let is_clear = tops.range(..top).next_back().is_none_or(|(_, &below)| below <= bottom);
        tops.insert(bottom, top);
        is_clear
    })
}

#[cfg(test)]
mod tests {
    use crate::verify::tests::assert_verdicts;

    #[test]
    fn cycles_and_inverses() {
        assert_verdicts(
            "+ pharos_circuit([],1)
             - pharos_circuit([1],1)
             + pharos_circuit([1,2,0],0)
             - pharos_circuit([1,2,0],1)
             - pharos_circuit([2,1,4,3],1)
             - pharos_circuit([2,3,2],1)
             + pharos_subcircuit([1,2],1)
             + pharos_subcircuit([3,2,1],1)
             - pharos_subcircuit([2,2],1)
             - pharos_subcircuit([2,1,1],1)
             - pharos_subcircuit([2,1,4,3],1)
             + pharos_inverse([6,7,5],0,[2,0,1],5)
             - pharos_inverse([6,7,5],0,[1,2,0],5)
             - pharos_inverse([1],1,[1,1],1)",
        );
    }

    #[test]
    fn tasks_and_boxes_of_size_zero() {
        assert_verdicts(
            "+ pharos_cumulative([0,2],[2,2],[3,3],3)
             - pharos_cumulative([0,1],[2,2],[3,1],3)
             + pharos_cumulative([0,1],[2,0],[3,9],3)
             + pharos_cumulative([0],[4000000000000],[1],1)
             - pharos_cumulative([0],[0],[0],-1)
             - pharos_cumulative([0],[-1],[0],1)
             - pharos_cumulative([0],[1],[-1],1)
             + pharos_disjunctive([0,1],[3,0],false)
             - pharos_disjunctive([0,1],[3,0],true)
             + pharos_disjunctive([0,0,3],[3,0,0],true)
             - pharos_disjunctive([0,1,2],[3,0,1],false)
             - pharos_disjunctive([0],[-1],false)
             + pharos_diffn([0,1],[0,1],[3,0],[3,1],false)
             - pharos_diffn([0,1],[0,1],[3,0],[3,1],true)
             + pharos_diffn([0,0],[0,1],[3,0],[3,1],true)
             - pharos_diffn([0,1,2],[0,5,1],[3,1,1],[3,1,1],false)",
        );
    }
}
