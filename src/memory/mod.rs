//! Running out of memory without losing the best solution.
//!
//! Memory is *exhausted* from the first allocation that fails, or once a [`Gauge`] finds the process
//! too large. The run then stops as it does on a signal. Meanwhile the threads in [`expendable`]
//! work stand still at their next allocation, and the others, which hold the locks and print, live
//! on a reserve that was set aside for them.

mod allocator;
#[cfg(unix)]
mod foreign;
mod gauge;
mod shortage;

pub use allocator::Allocator;
pub use gauge::{Gauge, count_child, headroom};
pub use shortage::{expendable, is_exhausted, set_aside};

/// What the ending needs whatever the model, and for each variable of a solution.
const RESERVE: usize = 16 << 20;
pub const RESERVE_PER_VARIABLE: usize = 128;

/// Prepares for exhaustion. Call it once, before any search.
pub fn prepare() {
    set_aside(RESERVE);
    #[cfg(unix)]
    foreign::catch_failures();
}
