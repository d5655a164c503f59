//! One kernel on one OpenCL device, with its buffers.
//!
//! Reservations and writes wait for the next launch or read, and go with it in one request. That
//! is also where their errors show. A launch brings back the buffer that was written last, as the
//! kernels answer their orders in place.

use std::mem;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::cache;
use super::discovery::Found;
use super::driver::{Channel, Patience};
use super::protocol::{Build, Order, Step};
use super::window::WINDOW_BYTES;

/// Of each write's place in the window.
const ALIGNMENT: usize = 64;
const SLOW_LAUNCH: Duration = Duration::from_millis(100);

pub struct Runtime {
    channel: Channel,
    steps: Vec<Step>,
    /// The bytes of the window that those steps need.
    filled: usize,
    /// The argument and the length in bytes of the last write since a launch.
    last_write: Option<(usize, usize)>,
    /// Likewise of what a launch has brought back, while the window still has it.
    brought_back: Option<(usize, usize)>,
    group_size: usize,
    label: String,
    /// Of the launches that are worth a line in the log.
    slowest: Duration,
}

impl Runtime {
    /// The kernel takes only pointers, and must return at once if the first is null.
    pub fn build(
        found: &Found,
        source: &str,
        options: &str,
        kernel: &str,
        group_size: usize,
    ) -> Result<Self> {
        let (started, source_bytes) = (Instant::now(), source.len());
        ensure!(source_bytes <= WINDOW_BYTES, "its kernel is too long");
        let mut channel = found.driver()?.channel()?;
        channel.window[..source_bytes].copy_from_slice(source.as_bytes());
        let build = Build {
            device: (**found).clone(),
            source_bytes,
            // Without `-w`, some drivers print a count of their compiler's warnings.
            options: format!("-w {options}"),
            kernel: kernel.to_owned(),
            group_size,
            key: cache::key(found.model().into_iter().chain([source, options])),
        };
        let was_cached = channel.call(Order::Build(Box::new(build)), Patience::Build)?;
        let (label, how) = (found.label(), if was_cached { "loaded" } else { "built" });
        log::info!("{label}: kernel `{kernel}` {how} in {:.2?} ({options})", started.elapsed());
        Ok(Self {
            channel,
            steps: Vec::new(),
            filled: 0,
            last_write: None,
            brought_back: None,
            group_size,
            label,
            slowest: SLOW_LAUNCH,
        })
    }

    /// Binds a buffer of at least this length to an argument. If it grows, its contents are lost.
    pub fn reserve(&mut self, argument: usize, bytes: usize) -> Result<()> {
        self.defer(Step::Reserve { argument, bytes })
    }

    pub fn reserve_local(&mut self, argument: usize, bytes: usize) -> Result<()> {
        self.defer(Step::ReserveLocal { argument, bytes })
    }

    pub fn write<T: Pod>(&mut self, argument: usize, items: &[T]) -> Result<()> {
        self.write_as(argument, items, |item| item)
    }

    /// Fills a buffer from its start, after reserving the room.
    pub fn write_as<S: Copy, T: Pod>(
        &mut self,
        argument: usize,
        items: &[S],
        convert: impl Fn(S) -> T,
    ) -> Result<()> {
        self.reserve(argument, items.len() * size_of::<T>())?;
        self.last_write = Some((argument, items.len() * size_of::<T>()));
        let mut offset = 0;
        for piece in items.chunks(WINDOW_BYTES / size_of::<T>()) {
            let bytes = piece.len() * size_of::<T>();
            if self.filled + bytes > WINDOW_BYTES {
                self.flush()?;
            }
            let window = self.filled..self.filled + bytes;
            let slots = cast_slice_mut(&mut self.channel.window[window.clone()]);
            slots.iter_mut().zip(piece).for_each(|(slot, &item)| *slot = convert(item));
            self.filled = window.end.next_multiple_of(ALIGNMENT);
            self.defer(Step::Write { argument, offset, window })?;
            offset += bytes;
        }
        Ok(())
    }

    /// `offset` counts items.
    pub fn read<T: Pod>(&mut self, argument: usize, offset: usize, items: &mut [T]) -> Result<()> {
        self.read_as(argument, offset, items, |item: T| item)
    }

    pub fn read_as<S: Pod, T>(
        &mut self,
        argument: usize,
        offset: usize,
        items: &mut [T],
        convert: impl Fn(S) -> T,
    ) -> Result<()> {
        let mut offset = offset * size_of::<S>();
        for piece in items.chunks_mut(WINDOW_BYTES / size_of::<S>()) {
            let bytes = piece.len() * size_of::<S>();
            let is_at_hand = self
                .brought_back
                .is_some_and(|(own, end)| own == argument && offset + bytes <= end);
            if !is_at_hand {
                self.steps.push(Step::Read { argument, offset, window: 0..bytes });
                self.flush()?;
            }
            let start = if is_at_hand { offset } else { 0 };
            let stored = cast_slice(&self.channel.window[start..][..bytes]);
            piece.iter_mut().zip(stored).for_each(|(item, &stored)| *item = convert(stored));
            offset += bytes;
        }
        Ok(())
    }

    /// Runs the kernel to its end. The caller has sized the buffers as the kernel expects.
    pub fn launch(&mut self, groups: usize) -> Result<()> {
        self.steps.push(Step::Launch { groups, group_size: self.group_size });
        let wanted =
            self.last_write.take().filter(|&(_, bytes)| (1..=WINDOW_BYTES).contains(&bytes));
        let read = |(argument, bytes)| Step::Read { argument, offset: 0, window: 0..bytes };
        self.steps.extend(wanted.map(read));
        let started = Instant::now();
        self.flush()?;
        self.brought_back = wanted;
        let lasted = started.elapsed();
        if lasted > self.slowest {
            log::info!("{}: a launch took {lasted:.0?}, the slowest so far", self.label);
            self.slowest = lasted;
        }
        Ok(())
    }

    fn defer(&mut self, step: Step) -> Result<()> {
        /// Keeps a request far shorter than a pipe.
        const MOST_STEPS: usize = 32;
        self.brought_back = None;
        self.steps.push(step);
        if self.steps.len() < MOST_STEPS { Ok(()) } else { self.flush() }
    }

    fn flush(&mut self) -> Result<()> {
        (self.filled, self.brought_back) = (0, None);
        self.channel.call(Order::Run(mem::take(&mut self.steps)), Patience::Launch)
    }
}
