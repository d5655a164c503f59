//! What is known, a small store for each kind of knowledge. None knows of threads or of the others.

mod bounds;
mod census;
mod cubes;
mod nogoods;
mod output;
mod race;
mod solutions;
mod statistics;
mod work_pool;

pub use bounds::SharedBounds;
pub use census::{Attained, Census, Snapshot};
pub use cubes::Cubes;
pub use nogoods::SharedNogoods;
pub use output::{Output, Unprinted};
pub use race::Race;
pub use solutions::Solutions;
pub use statistics::{Row, Statistics};
pub use work_pool::{AccountId, WorkPool};
