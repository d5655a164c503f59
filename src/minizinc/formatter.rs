//! Formatting solutions through the model's own output item.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout};
use std::sync::mpsc::{self, Sender};
use std::thread;

use anyhow::{Context, Result};

/// MiniZinc echoes a comment at once, so this one comes back when all before it is formatted.
const END_MARK: &str = "% pharos: end of batch";

/// The pipes to MiniZinc's formatter. Nothing is left queued in them between calls, so a run that
/// is told to stop has no backlog to wait for.
pub struct Formatter {
    /// Both pipes can fill, so a thread writes. It starts early, while there is memory for one.
    input: Sender<String>,
    output: BufReader<ChildStdout>,
}

impl Formatter {
    pub(super) fn of(child: &mut Child) -> Result<Self> {
        let mut pipe = child.stdin.take().expect("standard input is piped");
        let output = child.stdout.take().expect("standard output is piped");
        let (input, batches) = mpsc::channel::<String>();
        let write = move || batches.iter().try_for_each(|batch| pipe.write_all(batch.as_bytes()));
        thread::Builder::new().spawn(write).context("cannot start a thread")?;
        Ok(Self { input, output: BufReader::new(output) })
    }

    /// Takes whole solutions in the FlatZinc output protocol.
    pub fn format(&mut self, solutions: &str) -> Result<Vec<u8>> {
        // Should the write fail, the read says so.
        _ = self.input.send([solutions, END_MARK, "\n"].concat());
        let mut text = Vec::new();
        loop {
            let start = text.len();
            self.output.read_until(b'\n', &mut text)?;
            let line = text[start..].strip_suffix(b"\n");
            let line = line.context("MiniZinc could not format a solution")?;
            // On Windows its lines end in CRLF. Pharos's own end alike everywhere.
            let length = line.strip_suffix(b"\r").unwrap_or(line).len();
            text.truncate(start + length);
            if text.ends_with(END_MARK.as_bytes()) {
                text.truncate(text.len() - END_MARK.len());
                return Ok(text);
            }
            text.push(b'\n');
        }
    }
}
