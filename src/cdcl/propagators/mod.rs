//! The propagators that only the learning solver has.

mod sum;

pub use sum::{Sum, Term};
