//! Where in the FlatZinc a constraint comes from.
//!
//! A constraint follows from the calls that it names, given the model's domains and aliases, and
//! the definitions of the added variables and reifying Booleans that it shares with others. Domains
//! and aliases have no origin: what lowering and presolve fold into them is not traced.

use std::fmt;

/// A call's position among the program's constraints.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CallId(u32);

impl CallId {
    const NONE: Self = Self(u32::MAX);

    pub fn at(index: usize) -> Self {
        Self(index as u32)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// One call or, where presolve joins the halves of a reification, two. By default there is none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Origin([CallId; 2]);

impl Default for Origin {
    fn default() -> Self {
        Self([CallId::NONE; 2])
    }
}

impl From<CallId> for Origin {
    fn from(call: CallId) -> Self {
        Self([call, CallId::NONE])
    }
}

impl Origin {
    /// The origin of a constraint made of two halves, each of which has one call.
    pub fn joined(self, other: Self) -> Self {
        let (first, second) = (self.0[0], other.0[0]);
        if first == second { first.into() } else { Self([first, second]) }
    }

    pub fn calls(self) -> impl Iterator<Item = CallId> {
        self.0.into_iter().filter(|&call| call != CallId::NONE)
    }
}

/// How a message points at a call.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub line: u32,
    pub predicate: &'static str,
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "line {}: {}", self.line, self.predicate)
    }
}
