//! The propagators that only the learning solver has.

mod cliques;
mod deduction;
mod disjunctive;
mod energy;
mod gated;
mod matching;
mod pairs;
mod redundant;
mod strong;
mod sum;
mod theta_tree;
mod window;

pub use gated::Gated;
pub use strong::add_strong;
pub use sum::{Sum, Term};
