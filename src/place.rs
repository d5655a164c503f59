//! Where a process stands among the MPI ranks of one run.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

/// The children of each member. This bounds the traffic of each, however many there are.
const FAN_OUT: usize = 16;

/// One process of a run, by its MPI rank. In the search, a *rank* is a subproblem's place in the tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Member(pub usize);

impl Member {
    /// It reads the model, draws the verdict and prints.
    pub const ROOT: Self = Self(0);

    pub fn parent(self) -> Option<Self> {
        self.0.checked_sub(1).map(|before| Self(before / FAN_OUT))
    }

    pub fn children(self, members: usize) -> impl Iterator<Item = Self> {
        (self.0 * FAN_OUT + 1..members).take(FAN_OUT).map(Self)
    }

    /// As a device in the statistics.
    pub fn label(self) -> String {
        format!("rank:{}", self.0)
    }
}

impl fmt::Display for Member {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "rank {}", self.0)
    }
}

/// A member's part of the machines.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub member: Member,
    /// The numbers of its host threads among those of all members, which are lined up as if they
    /// were on one machine.
    pub threads: Range<usize>,
    pub threads_in_all: usize,
    /// The labels of the devices that it can see, and must leave to another member.
    pub withheld: Vec<String>,
}
