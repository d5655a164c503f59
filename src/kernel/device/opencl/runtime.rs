//! One kernel on one OpenCL device, with its buffers: all of Pharos's unsafe OpenCL calls.
#![allow(unsafe_code, reason = "this is the OpenCL boundary")]

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, anyhow, ensure};
use bytemuck::Pod;
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::error_codes::ClError;
use opencl3::event::CL_COMPLETE;
use opencl3::kernel::Kernel;
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE, ClMem};
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;

use super::Found;

/// Drivers spin a core in their blocking waits, so a launch is polled instead.
const POLL_INTERVAL: Duration = Duration::from_micros(100);

pub struct Runtime {
    /// By the kernel argument that each is bound to, with its length in bytes.
    buffers: Vec<Option<(Buffer<u8>, usize)>>,
    kernel: Kernel,
    queue: CommandQueue,
    context: Context,
}

impl Runtime {
    pub fn build(found: &Found, source: &str, options: &str, kernel: &str) -> Result<Self> {
        let started = Instant::now();
        let context = Context::from_device(&found.handle).context("cannot open it")?;
        // Without `-w`, some drivers print a count of their compiler's warnings.
        let program =
            Program::create_and_build_from_source(&context, source, &format!("-w {options}"))
                .map_err(|log| anyhow!("its kernel does not build: {}", log.trim()))?;
        let kernel = Kernel::create(&program, kernel)?;
        let queue = CommandQueue::create_default(&context, 0)?;
        log::info!("{}: kernel ready after {:.2?} ({options})", found.label(), started.elapsed());
        Ok(Self { buffers: Vec::new(), kernel, queue, context })
    }

    /// Binds a buffer of at least this length to an argument. If it grows, its contents are lost.
    pub fn reserve(&mut self, argument: usize, bytes: usize) -> Result<()> {
        self.buffers.resize_with(self.buffers.len().max(argument + 1), || None);
        let grown = match self.buffers[argument] {
            Some((_, length)) if length >= bytes => return Ok(()),
            // Small buffers that keep growing would otherwise be made anew for every launch.
            Some(_) => bytes.max((2 * bytes).min(1 << 26)),
            None => bytes.max(size_of::<i64>()),
        };
        self.buffers[argument] = None;
        // SAFETY: no host pointer is given.
        let buffer = unsafe {
            Buffer::create(&self.context, CL_MEM_READ_WRITE, grown, std::ptr::null_mut())
        }
        .context("out of memory")?;
        // SAFETY: the argument is a global pointer, and `self` keeps the buffer alive.
        unsafe { self.kernel.set_arg(argument as u32, &buffer.get()) }?;
        self.buffers[argument] = Some((buffer, grown));
        Ok(())
    }

    pub fn reserve_local(&mut self, argument: usize, bytes: usize) -> Result<()> {
        // SAFETY: only a size is passed, and the driver checks the argument's kind.
        Ok(unsafe { self.kernel.set_arg_local_buffer(argument as u32, bytes) }?)
    }

    pub fn write<T: Pod>(&mut self, argument: usize, items: &[T]) -> Result<()> {
        self.reserve(argument, size_of_val(items))?;
        if let (Some((buffer, _)), false) = (&mut self.buffers[argument], items.is_empty()) {
            // SAFETY: the write blocks, so `items` outlives it; the driver checks the range.
            unsafe {
                self.queue.enqueue_write_buffer(
                    buffer,
                    CL_BLOCKING,
                    0,
                    bytemuck::cast_slice(items),
                    &[],
                )
            }?;
        }
        Ok(())
    }

    /// `offset` counts items.
    pub fn read<T: Pod>(&mut self, argument: usize, offset: usize, items: &mut [T]) -> Result<()> {
        let (buffer, _) = self.buffers[argument].as_ref().context("a buffer is missing")?;
        if !items.is_empty() {
            // SAFETY: the read blocks, so `items` outlives it; the driver checks the range.
            unsafe {
                self.queue.enqueue_read_buffer(
                    buffer,
                    CL_BLOCKING,
                    offset * size_of::<T>(),
                    bytemuck::cast_slice_mut(items),
                    &[],
                )
            }?;
        }
        Ok(())
    }

    /// Runs the kernel to its end. The caller has sized the buffers as the kernel expects.
    pub fn launch(&mut self, groups: usize, group_size: usize) -> Result<()> {
        let (global, local) = ([groups * group_size], [group_size]);
        // SAFETY: both ranges have the one dimension stated, and unset arguments are an error.
        let event = unsafe {
            self.queue.enqueue_nd_range_kernel(
                self.kernel.get(),
                1,
                std::ptr::null(),
                global.as_ptr(),
                local.as_ptr(),
                &[],
            )
        }?;
        self.queue.flush()?;
        loop {
            let status = event.command_execution_status()?.0;
            ensure!(status >= CL_COMPLETE, "a launch failed: {}", ClError(status));
            if status == CL_COMPLETE {
                return Ok(());
            }
            thread::sleep(POLL_INTERVAL);
        }
    }
}
