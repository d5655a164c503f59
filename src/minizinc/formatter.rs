//! Printing solutions through the model's own output item.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{ChildStdin, Command, Stdio};
use std::thread::{self, JoinHandle};

use anyhow::Result;

use super::tools::Process;

/// Takes the text of the FlatZinc output protocol. Comments, statistics and status lines pass
/// through as they are. Dropping it without [`finish`](Self::finish) loses what is still queued.
pub struct Formatter {
    input: ChildStdin,
    process: Process,
    /// Passes on what the child prints. Were the child to write there itself, a reader that has
    /// gone would look like a crash.
    relay: JoinHandle<io::Result<()>>,
}

impl Formatter {
    pub(super) fn start(
        command: &mut Command,
        output: impl Write + Send + 'static,
    ) -> Result<Self> {
        let mut process = Process::start(command.stdin(Stdio::piped()).stdout(Stdio::piped()))?;
        let input = process.0.stdin.take().expect("standard input is piped");
        let formatted = process.0.stdout.take().expect("standard output is piped");
        let relay = thread::spawn(move || relay(formatted, output));
        Ok(Self { input, process, relay })
    }

    /// Waits until everything written has been printed.
    ///
    /// A write fails with a broken pipe whatever stopped the child; this gives the cause. It is
    /// a broken pipe here only if the output was closed.
    pub fn finish(self) -> io::Result<()> {
        let Self { input, mut process, relay } = self;
        drop(input);
        relay.join().expect("the relay does not panic")?;
        match process.0.wait()? {
            status if status.success() => Ok(()),
            status => {
                Err(io::Error::other(format!("MiniZinc could not print a solution ({status})")))
            }
        }
    }
}

impl Write for Formatter {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        self.input.write(text)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.input.flush()
    }
}

/// Unlike `io::copy`, it flushes each piece, so a solution shows as soon as it is found.
fn relay(source: impl Read, mut output: impl Write) -> io::Result<()> {
    let mut source = BufReader::new(source);
    while let piece @ [_, ..] = source.fill_buf()? {
        let length = piece.len();
        output.write_all(piece)?;
        output.flush()?;
        source.consume(length);
    }
    Ok(())
}
