//! Where a kernel runs: on the host's cores, or through OpenCL.

mod host;
pub mod opencl;
mod selection;

use std::time::Duration;

use anyhow::Result;
use bytemuck::Pod;

pub use selection::{Class, Selection};

pub use self::host::{host, host_for_walks};

/// The kernel's arguments after the image; `kernels/layout/launch.h` says what they hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Buffer {
    Control,
    Inbox,
    Bulletin,
    Memory,
    Outbox,
    Paths,
}

const BUFFER_COUNT: usize = super::entries::BUFFER_COUNT as usize;

#[derive(Clone, Copy, Debug)]
pub struct Traits {
    /// How many teams it can run at once, memory allowing.
    pub teams: usize,
    pub team_size: usize,
    /// The words that the teams' memory may take.
    pub memory_words: usize,
    /// How long a launch should last. Without this, launches are measured in work alone.
    pub launch_time: Option<Duration>,
}

/// A kernel, ready to run on one image. After any error a device is not used again.
pub trait Device {
    fn traits(&self) -> Traits;

    /// Makes a buffer at least this long. If it has to grow, its contents are lost.
    fn reserve(&mut self, buffer: Buffer, words: usize) -> Result<()>;

    /// Fills a buffer from its start, after reserving the room.
    fn write(&mut self, buffer: Buffer, words: &[i64]) -> Result<()>;

    fn read(&mut self, buffer: Buffer, offset: usize, words: &mut [i64]) -> Result<()>;

    /// Runs the kernel to its end. The buffers must be as the control buffer's orders describe.
    fn launch(&mut self, teams: usize) -> Result<()>;
}

/// A kernel's word. Narrowing keeps the low bits, which is right for bitmaps as for values.
trait Word: Pod + Into<i64> {
    fn narrow(word: i64) -> Self;
}

impl Word for i32 {
    fn narrow(word: i64) -> Self {
        word as Self
    }
}

impl Word for i64 {
    fn narrow(word: i64) -> Self {
        word
    }
}

fn widen<W: Word>(source: &[W], target: &mut [i64]) {
    target.iter_mut().zip(source).for_each(|(wide, &word)| *wide = word.into());
}
