//! A run that a test watches, and may stop.

use std::io::{self, BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;

pub use crate::support::await_that;
use crate::support::{HANG_GUARD, Printed};

pub struct Running {
    pub child: Child,
    /// The child is killed if this is still held when the hang guard runs out.
    _guard: Sender<()>,
}

impl Running {
    pub fn start(mut command: Command) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let child = command.spawn().unwrap();
        let (process, (_guard, dropped)) = (child.id(), mpsc::channel());
        thread::spawn(move || {
            if dropped.recv_timeout(HANG_GUARD) == Err(RecvTimeoutError::Timeout) {
                send("KILL", process);
            }
        });
        Self { child, _guard }
    }

    pub fn await_log(&mut self, sign: &str) {
        await_text(self.child.stderr.as_mut().unwrap(), sign);
    }

    pub fn await_output(&mut self, sign: &str) {
        await_text(self.child.stdout.as_mut().unwrap(), sign);
    }

    pub fn stop(self, signal: &str) -> Printed {
        send(signal, self.child.id());
        self.finish()
    }

    pub fn kill(mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }

    /// What it printed from here on.
    pub fn finish(self) -> Printed {
        Printed::from(self.child.wait_with_output().unwrap()).success()
    }
}

pub fn send(signal: &str, process: u32) {
    let kill = format!("kill -s {signal} {process}");
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

/// Reads up to the end of `sign`, and no further.
fn await_text(source: impl io::Read, sign: &str) {
    let (mut source, mut seen) = (BufReader::with_capacity(1, source), Vec::new());
    while !seen.ends_with(sign.as_bytes()) {
        let length = source.read_until(sign.as_bytes()[sign.len() - 1], &mut seen).unwrap();
        assert!(length > 0, "no `{sign}` in {}", String::from_utf8_lossy(&seen));
    }
}
