//! The kinds of search. Each is a [`Worker`], and has its settings under a name in [`table`].
//!
//! A worker reads nothing but its [`Task`] and its inboxes. On the host it never looks at a clock,
//! so the same inboxes give the same outboxes on every run.

mod completion;
mod cores;
mod cubes;
mod floats;
mod greedy;
mod islands;
mod learner;
mod lister;
mod lns;
mod magnitude;
mod merger;
mod messages;
mod peer;
mod scripted;
mod shaving;
mod specialised;
mod stalls;
pub mod table;
mod tactics;
mod task;
mod teams;
mod walks;

#[cfg(test)]
pub use cubes::Conquest;
pub use greedy::Greedy;
pub use messages::*;
pub use specialised::Specialised;
pub use table::Settings;
pub use task::{Order, Request, Task};
pub use teams::{Duty, Teams};
pub use walks::Walks;
