//! Pharos: a MiniZinc solver whose search runs on every device of the machine.
//!
//! The modules, in the order in which data passes through them: `app` and `minizinc` get a
//! FlatZinc file, `flatzinc` reads it, `lower` makes a `model` of it, `presolve` simplifies that,
//! and `image` compiles it. The `coordinator` has each `device` search it, beside `learn`, and
//! `solve` has `verify` check every solution before `app` prints it.

mod app;
mod cli;
mod coordinator;
mod device;
mod flatzinc;
#[cfg(test)]
mod harness;
mod image;
mod int_set;
mod layout;
mod learn;
mod lower;
mod minizinc;
mod model;
mod options;
mod presolve;
mod solve;
mod specialise;
mod stepper;
#[cfg(test)]
mod tests;
mod verify;

pub use app::run;
