//! Waiting for work that cannot be interrupted, but can be left behind.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use crate::memory;

pub const WATCH_INTERVAL: Duration = Duration::from_millis(4);

/// Lasts until its function says that it is time to stop.
#[derive(Clone, Copy)]
pub struct Patience<'a>(pub &'a dyn Fn() -> bool);

impl Patience<'_> {
    /// Returns whether it finished in time.
    pub fn waits_for(self, mut is_finished: impl FnMut() -> Result<bool>) -> Result<bool> {
        while !is_finished()? {
            if self.0() {
                return Ok(false);
            }
            thread::sleep(WATCH_INTERVAL);
        }
        Ok(true)
    }

    /// Runs `work` on a thread of its own. `None` if it did not finish in time.
    pub fn runs<T: Send + 'static>(
        self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let (sender, finished) = mpsc::channel();
        let run = move || _ = sender.send(memory::expendable(work));
        match thread::Builder::new().spawn(run) {
            Err(_) if self.0() => return Ok(None),
            spawned => spawned.context("cannot start a thread")?,
        };
        loop {
            match finished.recv_timeout(WATCH_INTERVAL) {
                Ok(result) => return result.map(Some),
                Err(RecvTimeoutError::Timeout) if self.0() => return Ok(None),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => bail!("internal error while solving"),
            }
        }
    }
}
