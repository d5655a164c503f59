//! Vilím's Θ-Λ-tree: how early a set of tasks can end, alone or with any one candidate.
//!
//! The leaves are in the order of their earliest starts. Each change costs O(log n).

use super::window::Window;

/// The end of no tasks. Adding all the lengths leaves it before every time.
const NEVER: i64 = i64::MIN / 2;

#[derive(Clone, Copy)]
pub struct Node {
    length: i64,
    end: i64,
    /// The greatest that one candidate can make of them.
    extended_length: i64,
    extended_end: i64,
}

impl Node {
    pub const EMPTY: Self = Self { length: 0, end: NEVER, extended_length: 0, extended_end: NEVER };

    pub fn member(window: Window) -> Self {
        Self { length: window.length, end: window.earliest_end(), ..Self::candidate(window) }
    }

    pub fn candidate(window: Window) -> Self {
        Self { extended_length: window.length, extended_end: window.earliest_end(), ..Self::EMPTY }
    }

    fn then(self, later: Self) -> Self {
        Self {
            length: self.length + later.length,
            end: later.end.max(self.end + later.length),
            extended_length: (self.extended_length + later.length)
                .max(self.length + later.extended_length),
            extended_end: (later.extended_end)
                .max(self.end + later.extended_length)
                .max(self.extended_end + later.length),
        }
    }
}

/// Node 1 is the root, and the second half of the nodes are the leaves.
#[derive(Default)]
pub struct ThetaTree(Vec<Node>);

impl ThetaTree {
    pub fn fill(&mut self, leaves: impl ExactSizeIterator<Item = Node>) {
        let width = leaves.len().next_power_of_two();
        self.0.resize(width, Node::EMPTY);
        self.0.extend(leaves);
        self.0.resize(2 * width, Node::EMPTY);
        (1..width).rev().for_each(|node| self.refresh(node));
    }

    fn width(&self) -> usize {
        self.0.len() / 2
    }

    fn refresh(&mut self, node: usize) {
        self.0[node] = self.0[2 * node].then(self.0[2 * node + 1]);
    }

    pub fn set(&mut self, leaf: usize, value: Node) {
        let mut node = self.width() + leaf;
        self.0[node] = value;
        while node > 1 {
            node /= 2;
            self.refresh(node);
        }
    }

    pub fn is_member(&self, leaf: usize) -> bool {
        self.0[self.width() + leaf].length > 0
    }

    /// Of the members.
    pub fn earliest_end(&self) -> i64 {
        self.0[1].end
    }

    /// The leaf of a candidate with which the members overrun a deadline that they meet alone.
    pub fn overrunning_candidate(&self, deadline: i64) -> Option<usize> {
        if self.0[1].extended_end <= deadline {
            return None;
        }
        // The candidate adds either to the end of a subtree or, from some point on, to its length.
        let (mut node, mut by_length) = (1, false);
        while node < self.width() {
            let (parent, left, right) = (self.0[node], self.0[2 * node], self.0[2 * node + 1]);
            let is_left = match by_length {
                true => parent.extended_length == left.extended_length + right.length,
                false => parent.extended_end == left.extended_end + right.length,
            };
            by_length |= !is_left && parent.extended_end != right.extended_end;
            node = 2 * node + usize::from(!is_left);
        }
        Some(node - self.width())
    }
}
