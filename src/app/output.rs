//! Standard output, as the one place that a solving run writes to.

use std::fs::File;
use std::io::{self, Write};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use super::progress::Progress;

/// A pipe takes this much in one piece, so a reader that keeps up is seen to.
const PIECE: usize = 4096;

/// Unbuffered. One thread writes, and another can see whether it is stuck.
pub struct Output {
    file: File,
    writing_since: Mutex<Option<Instant>>,
    /// Taken off the terminal while text goes there.
    pub progress: Option<Progress>,
}

impl Output {
    pub fn new(file: File) -> Self {
        Self { progress: Progress::beside(&file), file, writing_since: Mutex::default() }
    }

    pub fn is_blocked_for(&self, time: Duration) -> bool {
        self.writing_since().is_some_and(|since| since.elapsed() > time)
    }

    pub fn print(&self, text: impl AsRef<[u8]>) -> io::Result<()> {
        let write = || self.write_in_pieces(text.as_ref());
        match &self.progress {
            Some(progress) => progress.suspend(write),
            None => write(),
        }
    }

    fn writing_since(&self) -> MutexGuard<'_, Option<Instant>> {
        self.writing_since.lock().expect("nothing panics while holding this")
    }

    fn write_in_pieces(&self, text: &[u8]) -> io::Result<()> {
        let written = text.chunks(PIECE).try_for_each(|piece| {
            *self.writing_since() = Some(Instant::now());
            (&self.file).write_all(piece)
        });
        *self.writing_since() = None;
        written
    }
}
