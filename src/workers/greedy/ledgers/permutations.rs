//! The ledgers of `inverse` and `circuit`.

use smallvec::smallvec;

use super::{Ledger, Values, Views};
use crate::model::{Circuit, Inverse, View};
use crate::workers::greedy::books::{Books, Cell, Cells};

const UNKNOWN: i64 = -1;

/// The items of both arrays of an `inverse`, one array after the other.
pub struct Mirror {
    items: Vec<View>,
    /// The value that each must have, as far as that is known.
    values: Cells,
}

impl Mirror {
    pub fn new(inverse: &Inverse, books: &mut Books) -> Self {
        let items = [&inverse.forward[..], &inverse.backward].concat();
        Self { values: books.add_cells(items.iter().map(|_| UNKNOWN)), items }
    }
}

impl Ledger for Mirror {
    fn items(&self) -> usize {
        self.items.len()
    }

    fn views(&self, item: usize) -> Views {
        smallvec![self.items[item]]
    }

    fn enter(&self, item: usize, values: &Values, books: &mut Books) -> bool {
        let (length, value) = (self.items.len() / 2, values.low(self.items[item]));
        let image = value as usize + if item < length { length } else { 0 };
        [(item, value), (image, (item % length) as i64)].into_iter().all(|(item, value)| {
            let known = books[self.values.at(item)];
            books.set(self.values.at(item), value);
            known == UNKNOWN || known == value
        })
    }

    fn advise(&self, item: usize, _: &Values, books: &Books) -> Option<(View, i64)> {
        Some((self.items[item], books[self.values.at(item)]))
    }
}

/// The chains that the successors of a `circuit` form. Its `all_different` is checked elsewhere.
pub struct Chains {
    circuit: Circuit,
    /// Of a chain's last node, its first; and of its first node, its last and its length.
    firsts: Cells,
    lasts: Cells,
    lengths: Cells,
    /// The successors entered, but for self-loops.
    arcs: Cell,
    is_closed: Cell,
}

impl Chains {
    pub fn new(circuit: &Circuit, books: &mut Books) -> Self {
        let nodes = 0..circuit.successors.len() as i64;
        Self {
            circuit: circuit.clone(),
            firsts: books.add_cells(nodes.clone()),
            lasts: books.add_cells(nodes.clone()),
            lengths: books.add_cells(nodes.map(|_| 1)),
            arcs: books.add_cell(0),
            is_closed: books.add_cell(0),
        }
    }
}

impl Ledger for Chains {
    fn items(&self) -> usize {
        self.circuit.successors.len()
    }

    fn views(&self, item: usize) -> Views {
        smallvec![self.circuit.successors[item]]
    }

    fn enter(&self, node: usize, values: &Values, books: &mut Books) -> bool {
        let next = values.low(self.circuit.successors[node]) as usize;
        if next == node || books[self.is_closed] != 0 {
            return next == node && self.circuit.partial;
        }
        let (first, last) = (books[self.firsts.at(node)] as usize, books[self.lasts.at(next)]);
        let arcs = books.add(self.arcs, 1);
        if next == first {
            books.set(self.is_closed, 1);
            let members = if self.circuit.partial { arcs } else { self.items() as i64 };
            return books[self.lengths.at(first)] == members;
        }
        books.set(self.lasts.at(first), last);
        books.set(self.firsts.at(last as usize), first as i64);
        let length = books[self.lengths.at(first)].saturating_add(books[self.lengths.at(next)]);
        books.set(self.lengths.at(first), length);
        true
    }
}
