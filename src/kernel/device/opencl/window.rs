//! The memory that Pharos shares with a driver's process: a nameless file, with a *window* for
//! each channel. The two ends take turns, so words cross without a copy of their own.
#![allow(unsafe_code, reason = "this is the OpenCL boundary")]

use std::fs::File;
use std::io;

use memmap2::{MmapMut, MmapOptions};

use super::protocol::ChannelId;

/// Most launches' traffic fits. More goes in pieces.
pub const WINDOW_BYTES: usize = 4 << 20;
/// What the child prints before it has redirected its standard output lands in here.
const UNUSED_BYTES: usize = 1 << 16;

pub type Window = MmapMut;

pub fn create_file() -> io::Result<File> {
    // Linux would write a temporary file's pages to its disk again and again.
    #[cfg(target_os = "linux")]
    return Ok(rustix::fs::memfd_create("pharos", rustix::fs::MemfdFlags::CLOEXEC)?.into());
    #[cfg(not(target_os = "linux"))]
    tempfile::tempfile()
}

fn start(channel: ChannelId) -> u64 {
    (UNUSED_BYTES + channel.0 * WINDOW_BYTES) as u64
}

/// Makes the file end with a new channel's window.
pub fn extend(file: &File, channel: ChannelId) -> io::Result<()> {
    file.set_len(start(channel) + WINDOW_BYTES as u64)
}

pub fn map(file: &File, channel: ChannelId) -> io::Result<Window> {
    // SAFETY: the file never shrinks, and only the two ends have it. The child uses a window
    // between a request and its reply, and Pharos at other times.
    unsafe { MmapOptions::new().offset(start(channel)).len(WINDOW_BYTES).map_mut(file) }
}
