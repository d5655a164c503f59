//! Devices reached through OpenCL. The loader is opened at run time, so none need be installed.

mod discovery;
mod runtime;
mod search;

pub use discovery::{Found, discover, has_gpu};
pub use runtime::Runtime;
pub use search::{Overrides, open, open_for_walks};
