//! Where in the FlatZinc a constraint comes from.
//!
//! A constraint follows from the calls that it names, given the model's domains and aliases, and
//! the definitions of the added variables and reifying Booleans that it shares with others. Domains
//! and aliases have no origin: what lowering and presolve fold into them is not traced. The
//! domain of a variable that presolve has eliminated still counts among them.

use std::collections::BTreeSet;
use std::fmt;

/// A call's position among the program's constraints.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CallId(u32);

impl CallId {
    pub fn at(index: usize) -> Self {
        Self(index as u32)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// One call or, where presolve joins constraints, several. By default there is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Origin {
    #[default]
    None,
    Call(CallId),
    Joint(JointId),
}

/// A position among a model's [`Joints`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct JointId(u32);

impl From<CallId> for Origin {
    fn from(call: CallId) -> Self {
        Self::Call(call)
    }
}

/// The parts of each origin that has several, so that every origin is small.
#[derive(Clone, Debug, Default)]
pub struct Joints(Vec<Box<[Origin]>>);

impl Joints {
    /// The origin of a constraint that follows from others.
    pub fn join(&mut self, parts: impl IntoIterator<Item = Origin>) -> Origin {
        self.0.push(parts.into_iter().collect());
        Origin::Joint(JointId(self.0.len() as u32 - 1))
    }

    pub fn calls(&self, origin: Origin) -> BTreeSet<CallId> {
        let (mut calls, mut parts) = (BTreeSet::new(), vec![origin]);
        while let Some(part) = parts.pop() {
            match part {
                Origin::None => {}
                Origin::Call(call) => _ = calls.insert(call),
                Origin::Joint(JointId(index)) => parts.extend(&self.0[index as usize]),
            }
        }
        calls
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
