//! Puts workers on the devices, and passes their messages on.
//!
//! `parameters` and `lineup` decide who works, and `search` starts their threads. On each thread a
//! `scheduler` has the workers of a `roster` take turns. Between turns it visits the `exchange`,
//! which files their messages in the `stores`. `links` join the exchanges of MPI ranks.

mod exchange;
mod gap;
mod hub;
mod lineup;
mod links;
mod parameters;
mod roster;
mod scheduler;
mod search;
mod share;
mod stores;
#[cfg(test)]
mod tests;

pub use exchange::Verdict;
pub use hub::Hub;
pub use links::{Letter, Links};
pub use parameters::{Job, Parameters};
pub use search::{HOST, Search};
pub use stores::{Attained, Snapshot, Statistics, Unprinted};
