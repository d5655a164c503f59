//! The teams of one device, and the parts of the search tree that they hold.

mod holdings;
mod squad;
mod subproblem;

pub use holdings::Holdings;
pub use squad::{Harvest, Squad};
pub use subproblem::{Lineage, Rank, Subproblem, share_left};
