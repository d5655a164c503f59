//! Pharos: a MiniZinc solver whose search runs on every device of the machine.
//!
//! `app` and `minizinc` get a FlatZinc file, `flatzinc` reads it, `lower` makes a `model` of it, and
//! `presolve` simplifies that. The `portfolio` then runs `workers`, which search with the engine of
//! `kernel` and the learning solver of `cdcl`. `solve` has `verify` check every solution before
//! `app` prints it. `hierarchy` and `explain` each do their job by solving several programs.

mod app;
mod cdcl;
mod checkpoint;
mod cli;
mod cluster;
mod explain;
mod flatzinc;
mod hierarchy;
mod int_set;
mod kernel;
mod lower;
mod memory;
mod minizinc;
mod model;
mod options;
mod parameter;
mod place;
mod portfolio;
mod presolve;
mod ray;
mod real;
mod selftest;
mod solve;
#[cfg(test)]
mod tests;
mod verify;
mod workers;

pub use app::run;
pub use memory::Allocator;
