//! Pharos: a MiniZinc solver whose search runs on every device of the machine.
#![allow(dead_code, unused_imports)]

mod cli;
mod flatzinc;
#[cfg(test)]
mod harness;
mod image;
mod int_set;
mod layout;
mod lower;
pub mod minizinc;
mod model;
mod options;
mod presolve;
mod stepper;
mod verify;
