//! Pharos: a MiniZinc solver whose search runs on every device of the machine.
#![allow(dead_code)]

mod cli;
mod flatzinc;
#[cfg(test)]
mod harness;
mod int_set;
pub mod minizinc;
mod model;
mod options;
mod verify;
