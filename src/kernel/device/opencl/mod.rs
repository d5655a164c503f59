//! Devices reached through OpenCL. The loader is opened at run time, so none need be installed.
//!
//! Only `child` calls OpenCL, and it runs in a process of its own for each device. So a driver
//! that crashes or hangs is just a device that returns an error. `driver` is this end of such a
//! process, `protocol` and `window` are what passes between the two, and `runtime` drives one kernel.

mod built;
mod cache;
mod child;
mod description;
mod discovery;
mod driver;
mod geometry;
mod passes;
mod protocol;
mod runtime;
mod window;

pub use built::Built;
#[cfg(test)]
pub use built::{SEARCH, Variant, WALK, open};
pub use child::serve;
pub use discovery::{Found, discover, has_gpu, listing_fault};
pub use geometry::{LARGE_TEAM_SIZE, Overrides};
pub use protocol::CHILD_COMMAND;
pub use runtime::Runtime;
