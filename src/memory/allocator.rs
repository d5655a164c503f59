//! The executable's allocator.
#![allow(unsafe_code, reason = "this is the boundary to C's allocator")]

use std::alloc::{GlobalAlloc, Layout, System};

use super::shortage;

/// The system's allocator, except that a failure stops [`run`](crate::run) with its best solution
/// and does not abort the process.
#[derive(Debug)]
pub struct Allocator;

#[inline]
fn obtain(attempt: impl Fn() -> *mut u8) -> *mut u8 {
    if !shortage::is_exhausted() {
        let block = attempt();
        if !block.is_null() {
            return block;
        }
    }
    shortage::allocate(attempt)
}

// SAFETY: every block comes from `System` and returns to it, and nothing here unwinds.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that `System` asks for.
        obtain(move || unsafe { System.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        obtain(move || unsafe { System.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above, and an attempt that fails leaves the block as it was.
        obtain(move || unsafe { System.realloc(block, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}
