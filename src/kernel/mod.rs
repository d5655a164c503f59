//! The Rust side of `kernels/`: what the engine is given, and the ways of running it.
//!
//! Nothing here knows of the search's threads or of other searches.

mod counts;
pub mod device;
mod entries;
pub mod image;
pub mod layout;
pub mod specialised;
pub mod stepper;
pub mod teams;
pub mod walk;

pub use counts::Counts;
