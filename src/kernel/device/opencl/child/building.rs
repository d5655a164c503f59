//! Builds kernels through the cache, and sees a build through when the run is shorter than it.

use std::fs::{File, TryLockError};
use std::sync::{Arc, Condvar, Mutex, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use opencl3::context::Context;
use opencl3::program::Program;

use super::kernel::Kernel;
use super::listing;
use crate::kernel::device::opencl::cache::Cache;
use crate::kernel::device::opencl::description::Description;
use crate::kernel::device::opencl::protocol::Build;

/// The longest that a process outlives its run, and that it waits for another's build.
const FINISHING_TIME: Duration = Duration::from_secs(60);
/// So many of a user's processes may be finishing at once, however many short runs there are.
const FINISHERS: usize = 4;
/// The builds share this many lock files.
const BUILD_LOCKS: u128 = 256;
const LOCK_INTERVAL: Duration = Duration::from_millis(20);
const LOG_CHARACTERS: usize = 1000;

const UNPOISONED: &str = "a panic ends the process";

#[derive(Default)]
pub struct Builder {
    /// NVIDIA's takes up to a second to make, so there the kernels share one. Elsewhere each has
    /// its own, as not every driver is safe with threads in one context.
    context: OnceLock<Result<Arc<Context>, String>>,
    /// The builds that are worth finishing.
    under_way: Mutex<usize>,
    changed: Condvar,
}

/// Counts a build from its request to its end.
pub struct Ticket<'a>(&'a Builder);

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        self.0.count(-1);
    }
}

impl Builder {
    pub fn ticket(&self) -> Ticket<'_> {
        self.count(1);
        Ticket(self)
    }

    fn count(&self, change: isize) {
        let mut under_way = self.under_way.lock().expect(UNPOISONED);
        *under_way = under_way.wrapping_add_signed(change);
        self.changed.notify_all();
    }

    /// Waits for the builds under way, if there is a cache to keep them and a place among the finishers.
    pub fn finish(&self) {
        let under_way = self.under_way.lock().expect(UNPOISONED);
        let Some(cache) = (*under_way > 0).then(Cache::open).flatten() else { return };
        let mut places =
            (0..FINISHERS).filter_map(|place| cache.lock_file(&format!("finisher-{place}")));
        if let Some(_place) = places.find(|place| place.try_lock().is_ok()) {
            drop(self.changed.wait_timeout_while(under_way, FINISHING_TIME, |count| *count > 0));
        }
    }

    /// Also returns whether it came from the cache.
    pub fn build(&self, build: &Build, source: &str) -> Result<(Kernel, bool)> {
        let Build { device, options, key, .. } = build;
        let cache = Cache::open();
        let load = || cache.as_ref()?.load(*key);
        let (binary, _turn) = match load() {
            Some(binary) => (Some(binary), None),
            None => {
                let turn = cache.as_ref().and_then(|cache| self.await_turn(cache, *key));
                (load(), turn)
            }
        };
        let context = self.context(device)?;
        // An empty entry only says that the driver's own cache should have the build.
        if let Some(binary) = binary.as_deref().filter(|binary| !binary.is_empty())
            && let Ok(program) = Program::create_and_build_from_binary(&context, &[binary], options)
            && let Ok(kernel) = Kernel::new(context.clone(), &program, build)
        {
            return Ok((kernel, true));
        }
        let program = Program::create_and_build_from_source(&context, source, options)
            .map_err(|log| anyhow!("its kernel does not build: {:.LOG_CHARACTERS$}", log.trim()))?;
        let kernel = Kernel::new(context, &program, build)?;
        if let Some(cache) = &cache {
            let binaries = device.gives_binaries().then(|| program.get_binaries().ok()).flatten();
            cache.store(*key, binaries.iter().flatten().next().map_or(&[], Vec::as_slice));
        }
        Ok((kernel, false))
    }

    fn context(&self, device: &Description) -> Result<Arc<Context>> {
        let open = || {
            let handle = listing::find(device).ok_or("its driver no longer lists it")?;
            let context = Context::from_device(&handle);
            context.map(Arc::new).map_err(|error| format!("cannot open it: {error}"))
        };
        let is_nvidias = device.capability > 0;
        let context = if is_nvidias { self.context.get_or_init(open).clone() } else { open() };
        context.map_err(|reason| anyhow!(reason))
    }

    /// Waits while another process makes the same build. That wait is not worth finishing.
    fn await_turn(&self, cache: &Cache, key: u128) -> Option<File> {
        let (file, began) =
            (cache.lock_file(&format!("build-{}", key % BUILD_LOCKS))?, Instant::now());
        let is_taken = || matches!(file.try_lock(), Err(TryLockError::WouldBlock));
        if is_taken() {
            self.count(-1);
            while is_taken() && began.elapsed() < FINISHING_TIME {
                thread::sleep(LOCK_INTERVAL);
            }
            self.count(1);
        }
        Some(file)
    }
}
