//! One kernel with its buffers: all of Pharos's unsafe OpenCL calls.
#![allow(unsafe_code, reason = "this is the OpenCL boundary")]

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::error_codes::ClError;
use opencl3::event::CL_COMPLETE;
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE, ClMem};
use opencl3::program::Program;
use opencl3::types::{CL_BLOCKING, cl_mem};

use crate::kernel::device::opencl::protocol::{Build, Step};

/// Drivers spin a core in their blocking waits, so a launch is polled instead.
const POLL_INTERVAL: Duration = Duration::from_micros(100);

pub struct Kernel {
    /// By the kernel argument that each is bound to, with its length in bytes.
    buffers: Vec<Option<(Buffer<u8>, usize)>>,
    kernel: opencl3::kernel::Kernel,
    queue: CommandQueue,
    context: Arc<Context>,
}

impl Kernel {
    /// Some drivers do most of a build in the first launch, so it is launched once on nothing.
    pub fn new(context: Arc<Context>, program: &Program, build: &Build) -> Result<Self> {
        let kernel = opencl3::kernel::Kernel::create(program, &build.kernel)?;
        for argument in 0..kernel.num_args()? {
            // SAFETY: without a value, this size means a null global pointer or a little local memory.
            unsafe { kernel.set_arg_local_buffer(argument, size_of::<cl_mem>()) }?;
        }
        let queue = CommandQueue::create_default(&context, 0)?;
        let mut own = Self { buffers: Vec::new(), kernel, queue, context };
        own.launch(1, build.group_size).map(|()| own)
    }

    pub fn take(&mut self, step: Step, shared: &mut [u8]) -> Result<()> {
        match step {
            Step::Reserve { argument, bytes } => self.reserve(argument, bytes)?,
            Step::ReserveLocal { argument, bytes } => {
                // SAFETY: only a size is passed, and the driver checks the argument's kind.
                unsafe { self.kernel.set_arg_local_buffer(argument as u32, bytes) }?;
            }
            Step::Write { argument, offset, window } => {
                let (buffer, bytes) = (bound(&mut self.buffers, argument)?, &shared[window]);
                // SAFETY: the write blocks, so `bytes` outlives it; the driver checks the range.
                unsafe {
                    self.queue.enqueue_write_buffer(buffer, CL_BLOCKING, offset, bytes, &[])
                }?;
            }
            Step::Read { argument, offset, window } => {
                let (buffer, bytes) = (bound(&mut self.buffers, argument)?, &mut shared[window]);
                // SAFETY: the read blocks, so `bytes` outlives it; the driver checks the range.
                unsafe { self.queue.enqueue_read_buffer(buffer, CL_BLOCKING, offset, bytes, &[]) }?;
            }
            Step::Launch { groups, group_size } => self.launch(groups, group_size)?,
        }
        Ok(())
    }

    fn reserve(&mut self, argument: usize, bytes: usize) -> Result<()> {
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

    fn launch(&mut self, groups: usize, group_size: usize) -> Result<()> {
        let (global, local) = ([groups * group_size], [group_size]);
        // SAFETY: both ranges have the one dimension stated. A kernel that strays from its buffers
        // harms only this process.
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

fn bound(buffers: &mut [Option<(Buffer<u8>, usize)>], argument: usize) -> Result<&mut Buffer<u8>> {
    Ok(&mut buffers.get_mut(argument).and_then(Option::as_mut).context("a buffer is missing")?.0)
}
