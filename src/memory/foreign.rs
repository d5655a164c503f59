//! Allocations that fail outside Rust: in HiGHS, an OpenCL driver, or the start of a thread.
#![allow(unsafe_code, reason = "this is a C boundary")]

use std::ffi::c_int;
use std::ptr::{null, null_mut};
use std::sync::OnceLock;

use super::shortage;

/// C code that is refused memory aborts, or uses the null pointer.
const CRASHES: [c_int; 2] = [libc::SIGABRT, libc::SIGSEGV];
/// A crash is put down to memory if the process cannot have this much more.
const PROBE: usize = 64 << 20;

/// What each of the crashes did before.
static FORMER_ACTIONS: OnceLock<[libc::sigaction; CRASHES.len()]> = OnceLock::new();

unsafe extern "C" {
    /// `std::set_new_handler`, of the C++ library that HiGHS is linked with.
    #[link_name = "_ZSt15set_new_handlerPFvvE"]
    safe fn set_new_handler(handler: extern "C" fn()) -> Option<extern "C" fn()>;
}

pub fn catch_failures() {
    set_new_handler(on_failed_new);
    FORMER_ACTIONS.get_or_init(|| {
        // SAFETY: zeros are a valid action, and the handler takes no lock before it gives up.
        CRASHES.map(|signal| unsafe {
            let (mut action, mut former): (libc::sigaction, _) = std::mem::zeroed();
            action.sa_sigaction = on_crash as *const () as usize;
            action.sa_flags = libc::SA_ONSTACK | libc::SA_SIGINFO;
            libc::sigaction(signal, &action, &mut former);
            former
        })
    });
}

/// C++ tries again if this returns. Its exception could not pass through Rust.
extern "C" fn on_failed_new() {
    shortage::make_room()
}

extern "C" fn on_crash(signal: c_int, details: &libc::siginfo_t, _context: *mut ()) {
    if shortage::is_exhausted() || !has_room() {
        shortage::stand_still();
    }
    let mut formers = CRASHES.iter().zip(FORMER_ACTIONS.get().into_iter().flatten());
    let former = formers.find(|each| *each.0 == signal).map_or(null(), |each| each.1);
    // SAFETY: the action came from the system, and both calls are allowed in a handler.
    unsafe {
        libc::sigaction(signal, former, null_mut());
        // A fault comes again by itself, with the address by which Rust knows a stack's overflow.
        if signal != libc::SIGSEGV || details.si_code <= 0 {
            libc::raise(signal);
        }
    }
}

fn has_room() -> bool {
    let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANON);
    // SAFETY: the mapping is new, and nothing uses it.
    unsafe {
        let block = libc::mmap(null_mut(), PROBE, access, kind, -1, 0);
        block != libc::MAP_FAILED && libc::munmap(block, PROBE) == 0
    }
}
