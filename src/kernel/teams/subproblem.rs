//! Subproblems: parts of the search tree that mean the same on every device.

use crate::kernel::layout::{ATOM_TESTS, STEP_FLAGS, Step, Test};

/// Orders subproblems from left to right. It stays empty where the order does not matter.
pub type Rank = Vec<u32>;

/// Leaves room for a rank before the whole tree.
const ROOT_RANK: u32 = 1;

/// Where a subproblem lies in the tree, kept on the host while a team searches it.
#[derive(Clone, Debug, Default)]
pub struct Lineage {
    pub rank: Rank,
    given: u32,
}

impl Lineage {
    /// The lineage of a root whose parts must be kept in order.
    pub fn ranked() -> Self {
        Self { rank: vec![ROOT_RANK], given: 0 }
    }

    /// For a branch given away, which lies right of what is kept and left of those given before.
    pub fn next_child(&mut self) -> Self {
        if self.rank.is_empty() {
            return Self::default();
        }
        self.given += 1;
        Self { rank: [&self.rank[..], &[u32::MAX - self.given]].concat(), given: 0 }
    }
}

/// The subtree under the whole path, and the alternative of each of its open steps.
#[derive(Clone, Debug, Default)]
pub struct Subproblem {
    pub path: Vec<Step>,
    pub lineage: Lineage,
}

impl Subproblem {
    /// The solutions with these values, which are known to include the leftmost of all.
    pub fn leftmost(values: impl Iterator<Item = (usize, i64)>) -> Self {
        let step = |(variable, value)| Step {
            code: (variable as i64 * ATOM_TESTS + Test::Equal as i64) * STEP_FLAGS,
            value,
        };
        Self {
            path: values.map(step).collect(),
            lineage: Lineage { rank: vec![ROOT_RANK - 1], given: 0 },
        }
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

/// The share of the tree that a path has left, if every decision halves it.
pub fn share_left(path: &[Step], floor: usize) -> f64 {
    /// Deeper steps are lost in the rounding.
    const DEPTH: usize = 60;
    const WHOLE: u64 = 1 << DEPTH;
    let open = (floor..path.len().min(DEPTH)).filter(|&depth| path[depth].is_open());
    let alternatives: u64 = open.map(|depth| WHOLE >> (depth + 1)).sum();
    ((WHOLE >> path.len().min(DEPTH)) + alternatives) as f64 / WHOLE as f64
}
