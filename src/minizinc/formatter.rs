//! Formatting solutions through the model's own output item.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout};
use std::thread;

use anyhow::{Result, ensure};

/// MiniZinc echoes a comment at once, so this one comes back when all before it is formatted.
const END_MARK: &str = "% pharos: end of batch\n";

/// The pipes to MiniZinc's formatter. Nothing is left queued in them between calls, so a run that
/// is told to stop has no backlog to wait for.
pub struct Formatter {
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Formatter {
    pub(super) fn of(child: &mut Child) -> Self {
        let input = child.stdin.take().expect("standard input is piped");
        let output = child.stdout.take().expect("standard output is piped");
        Self { input, output: BufReader::new(output) }
    }

    /// Takes whole solutions in the FlatZinc output protocol.
    pub fn format(&mut self, solutions: &str) -> Result<Vec<u8>> {
        thread::scope(|scope| {
            // Both pipes can fill. Should this write fail, the read says so.
            scope.spawn(|| write!(self.input, "{solutions}{END_MARK}"));
            let mut text = Vec::new();
            while !text.ends_with(END_MARK.as_bytes()) {
                let length = self.output.read_until(b'\n', &mut text)?;
                ensure!(length > 0, "MiniZinc could not format a solution");
            }
            text.truncate(text.len() - END_MARK.len());
            Ok(text)
        })
    }
}
