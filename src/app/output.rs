//! Standard output, as the one place that a solving run writes to.

use std::fs::File;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use indicatif::ProgressBar;

/// A pipe takes this much in one piece, so a reader that keeps up is seen to.
const PIECE: usize = 4096;

/// Unbuffered. Its clones share the file.
#[derive(Clone)]
pub struct Output {
    file: Arc<File>,
    writing_since: Arc<Mutex<Option<Instant>>>,
    /// Taken off the terminal while text goes there.
    progress: ProgressBar,
}

impl Output {
    pub fn new(file: File, progress: ProgressBar) -> Self {
        Self { file: Arc::new(file), writing_since: Arc::default(), progress }
    }

    fn writing_since(&self) -> MutexGuard<'_, Option<Instant>> {
        self.writing_since.lock().expect("nothing panics while holding this")
    }

    pub fn is_blocked_for(&self, time: Duration) -> bool {
        self.writing_since().is_some_and(|since| since.elapsed() > time)
    }

    fn write_in_pieces(&self, text: &[u8]) -> io::Result<()> {
        let written = text.chunks(PIECE).try_for_each(|piece| {
            *self.writing_since() = Some(Instant::now());
            (&*self.file).write_all(piece)
        });
        *self.writing_since() = None;
        written
    }
}

impl Write for Output {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        // The line is locked meanwhile, so a pipe, which can block, must not go through it.
        if io::IsTerminal::is_terminal(&*self.file) {
            self.progress.suspend(|| self.write_in_pieces(text))?;
        } else {
            self.write_in_pieces(text)?;
        }
        Ok(text.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
