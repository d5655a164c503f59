//! Reads FlatZinc into a [`Program`]: names resolved, arguments type-checked, nothing rewritten.

mod predicate;
mod program;

pub use predicate::{Predicate, Reification};
pub use program::*;
