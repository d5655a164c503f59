//! Whether memory is exhausted, and what a thread does then. Nothing here allocates after that.

use std::cell::Cell;
use std::io::{self, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

/// A thread that is left without memory ends the process after this, in case it holds a lock that
/// the ending needs.
const LONGEST_WAIT: Duration = Duration::from_secs(6);
const RETRY_INTERVAL: Duration = Duration::from_millis(2);

static EXHAUSTED: AtomicBool = AtomicBool::new(false);
/// Never written to, so it takes address space and no pages.
static RESERVE: Mutex<Vec<Vec<u8>>> = Mutex::new(Vec::new());

thread_local! {
    static IS_EXPENDABLE: Cell<bool> = const { Cell::new(false) };
    static HAS_SET_ASIDE: Cell<bool> = const { Cell::new(false) };
}

#[inline]
pub fn is_exhausted() -> bool {
    EXHAUSTED.load(Ordering::Relaxed)
}

pub fn declare_exhausted() {
    EXHAUSTED.store(true, Ordering::Relaxed);
}

/// Adds to the reserve, for what this thread will need to end the run.
pub fn set_aside(bytes: usize) {
    HAS_SET_ASIDE.set(true);
    let block = Vec::with_capacity(bytes);
    RESERVE.lock().expect("nothing panics while holding this").push(block);
}

/// Runs work that the ending does not need, and that takes no lock which it does. If memory is
/// exhausted, this may never return.
pub fn expendable<T>(work: impl FnOnce() -> T) -> T {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            IS_EXPENDABLE.set(self.0);
        }
    }
    let _restore = Restore(IS_EXPENDABLE.replace(true));
    work()
}

/// Allocates once memory is short. `attempt` returns null if it fails.
#[cold]
pub fn allocate(attempt: impl Fn() -> *mut u8) -> *mut u8 {
    if IS_EXPENDABLE.get() {
        stand_still();
    }
    declare_exhausted();
    let began = Instant::now();
    while began.elapsed() < LONGEST_WAIT {
        let block = attempt();
        if !block.is_null() {
            return block;
        }
        if !release() {
            thread::sleep(RETRY_INTERVAL);
        }
    }
    give_up()
}

/// Returns if a failed allocation outside Rust is worth another try. A driver's own threads are not
/// marked as expendable, so only a thread that has added to the reserve may draw on it.
#[cfg(unix)]
pub fn make_room() {
    declare_exhausted();
    if !(HAS_SET_ASIDE.get() && release()) {
        stand_still();
    }
}

/// Frees a block of the reserve, if there is one.
fn release() -> bool {
    // This thread may be the one that holds the lock.
    RESERVE.try_lock().ok().and_then(|mut reserve| reserve.pop()).is_some()
}

/// Leaves it to the other threads to end the run.
pub fn stand_still() -> ! {
    declare_exhausted();
    thread::sleep(LONGEST_WAIT);
    give_up()
}

fn give_up() -> ! {
    // There is nobody left to tell if this fails too.
    let _ = io::stderr().write_all(b"pharos: error: out of memory, and the run could not finish\n");
    signal_hook::low_level::exit(1)
}
