//! Subproblems: parts of the search tree that mean the same on every device.

use serde::{Deserialize, Serialize};

use crate::kernel::layout::{Step, Test};

/// Orders subproblems from left to right. It stays empty where the order does not matter.
pub type Rank = Vec<u32>;

/// Leaves room for a rank before the whole tree.
const ROOT_RANK: u32 = 1;

/// Where a subproblem lies in the tree, kept on the host while a team searches it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Lineage {
    pub rank: Rank,
    given: u32,
    stem: Stem,
}

/// The first so many steps of a path lead to this share of the tree, and each other halves it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Stem {
    length: usize,
    share: f64,
}

impl Default for Stem {
    fn default() -> Self {
        Self { length: 0, share: 1.0 }
    }
}

impl Lineage {
    /// The lineage of a root whose parts must be kept in order.
    pub fn ranked() -> Self {
        Self::ranked_as(vec![ROOT_RANK])
    }

    pub fn ranked_as(rank: Rank) -> Self {
        Self { rank, ..Self::default() }
    }

    /// For a branch given away, which lies right of what is kept and left of those given before.
    pub fn next_child(&mut self) -> Self {
        if self.rank.is_empty() {
            return self.clone();
        }
        self.given += 1;
        Self { rank: [&self.rank[..], &[u32::MAX - self.given]].concat(), given: 0, ..*self }
    }

    /// An estimate of the share of the tree that a path has left.
    pub fn share_left(&self, path: &[Step], floor: usize) -> f64 {
        /// Deeper steps are lost in the rounding.
        const DEPTH: usize = 60;
        const WHOLE: u64 = 1 << DEPTH;
        let path = path.get(self.stem.length..).unwrap_or_default();
        let (floor, depth) = (floor.saturating_sub(self.stem.length), path.len().min(DEPTH));
        let open = (floor..depth).filter(|&depth| path[depth].is_open());
        let alternatives: u64 = open.map(|depth| WHOLE >> (depth + 1)).sum();
        self.stem.share * ((WHOLE >> depth) + alternatives) as f64 / WHOLE as f64
    }
}

/// The subtree under the whole path, and the alternative of each of its open steps.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Subproblem {
    pub path: Vec<Step>,
    pub lineage: Lineage,
}

impl Subproblem {
    /// The solutions with these values, which are known to include the leftmost of all.
    pub fn leftmost(values: impl Iterator<Item = (usize, i64)>) -> Self {
        Self { lineage: Lineage::ranked_as(vec![ROOT_RANK - 1]), ..Self::fixing(values) }
    }

    /// The solutions in which some variables have these values.
    pub fn fixing(values: impl Iterator<Item = (usize, i64)>) -> Self {
        let path = values.map(|(variable, value)| Step::new(variable, Test::Equal, value));
        Self { path: path.collect(), ..Self::default() }
    }

    /// Its path until the outputs are fixed. That leads to the same solutions of a list or a count,
    /// since a search leaves the hidden steps as soon as it finds one.
    pub fn visible_path(&self) -> &[Step] {
        let visible = self.path.iter().take_while(|step| !step.is_hidden());
        &self.path[..visible.count()]
    }

    /// The closed paths that it consists of, from left to right and without hidden steps.
    pub fn leaves(&self) -> impl DoubleEndedIterator<Item = Vec<Step>> {
        let path = self.visible_path();
        let open = (0..path.len()).rev().filter(|&depth| path[depth].is_open());
        let branches = open.map(|depth| Self::branch(path, depth, Lineage::default()).path);
        std::iter::once(Self::rest(path, path.len(), Lineage::default()).path).chain(branches)
    }

    pub fn share_left(&self) -> f64 {
        self.lineage.share_left(&self.path, 0)
    }

    /// Taken to hold this share of the tree, whatever the length of its path.
    pub fn weighed(mut self, share: f64) -> Self {
        let length = self.path.iter().take_while(|step| !step.is_open()).count();
        self.lineage.stem = Stem { length, share: 1.0 };
        self.lineage.stem.share = share / self.share_left();
        self
    }

    /// What is left of a path whose steps before `floor` have been given away.
    pub fn rest(path: &[Step], floor: usize, lineage: Lineage) -> Self {
        let closed = path[..floor].iter().map(|step| step.closed());
        Self { path: closed.chain(path[floor..].iter().copied()).collect(), lineage }
    }

    /// The alternative of the step at `depth` alone.
    pub fn branch(path: &[Step], depth: usize, lineage: Lineage) -> Self {
        let closed = path[..depth].iter().map(|step| step.closed());
        Self { path: closed.chain([path[depth].alternative()]).collect(), lineage }
    }
}
