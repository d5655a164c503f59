//! The Rust side of the local search kernel, `kernels/walk.cl`.
//!
//! [`WalkImage::build`] turns a model into a graph of nodes, in these steps:
//!
//! 1. `relations` regroups the constraints, and `permutations` finds those that moves can keep true.
//! 2. `definitions` chooses the variables that follow from others, and `translation` writes the nodes.
//! 3. `inlining` removes needless ones, and `extremes` defines what only inequalities tie down.
//! 4. `arcs` prices the routes, and `words` writes the image.

mod arcs;
mod builder;
mod definitions;
mod expression;
mod extremes;
mod graph;
mod image;
mod inlining;
mod permutations;
mod pressures;
mod relations;
#[cfg(test)]
pub mod tests;
mod translation;
mod walkers;
mod words;

pub use image::WalkImage;
pub use walkers::Walkers;
