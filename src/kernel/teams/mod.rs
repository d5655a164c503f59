//! The teams of one device, and the parts of the search tree that they hold.

mod difference;
mod holdings;
mod squad;
mod subproblem;

pub use difference::Difference;
pub use holdings::Holdings;
pub use squad::{Harvest, Squad};
pub use subproblem::{Lineage, Rank, Subproblem};
