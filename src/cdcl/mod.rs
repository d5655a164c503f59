//! A lazy clause generation solver (Ohrimenko, Stuckey and Codish, Constraints 2009), as a library.
//!
//! The kernels' propagators run through a [`Stepper`](crate::kernel::stepper::Stepper), beside any
//! [`Propagator`] written in Rust, and all explain themselves on demand. Nogoods are over atoms on
//! the integer variables, read straight from the trail as in Aries (Bit-Monnot, ECAI 2023), so
//! nothing is encoded as Booleans. It knows nothing of threads or of other solvers.

mod activity;
mod analysis;
mod assumptions;
mod brancher;
mod creeping;
mod engine;
mod entry_set;
mod floats;
mod literal;
mod lp;
mod nogoods;
mod propagator;
pub mod propagators;
mod solver;
#[cfg(test)]
mod tests;
mod trail;

pub use activity::Grain;
pub use brancher::Branching;
pub use floats::add_floats;
pub use literal::Literal;
pub use lp::{Lp, exact};
pub use propagator::Advice;
pub use solver::{Halt, Solver, VIVIFYING_BATCH};
