//! Lazy clause generation on the host (Ohrimenko, Stuckey and Codish, Constraints 2009).
//!
//! The kernels' propagators run through a [`Stepper`](crate::kernel::stepper::Stepper) and explain
//! themselves on demand. Nogoods are over atoms on the integer variables, read straight from the
//! trail as in Aries (Bit-Monnot, ECAI 2023), so nothing is encoded as Booleans.

mod activity;
mod analysis;
mod improver;
mod literal;
mod nogoods;
mod prover;
mod solver;
mod state;
#[cfg(test)]
mod tests;

pub use improver::Improver;
pub use literal::Literal;
pub use prover::Prover;
