//! One run of the solver on a model, from compiling it to the last line printed.
//!
//! Solving and printing have a thread of their own, so the main thread is never stuck when it is
//! time to stop. It watches the clock, the signals and the parent, and owns the temporary files.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use signal_hook::consts::{SIGINT, SIGTERM};

use super::output::Output;
use super::progress::Progress;
use super::{process, protocol};
use crate::cli::Cli;
use crate::flatzinc;
use crate::layout::Goal;
use crate::minizinc::{Compilation, Formatter, Input};
use crate::options::Options;
use crate::solve::{self, Handle, Outcome};

const WATCH_INTERVAL: Duration = Duration::from_millis(4);
/// Once told to stop, Pharos waits no longer than this for a reader that takes nothing.
const READER_PATIENCE: Duration = Duration::from_millis(50);

struct Session {
    options: Options,
    started: Instant,
    handle: Handle,
    signalled: Arc<AtomicBool>,
    /// Set by the thread that will print the ending.
    claimed: AtomicBool,
    /// Turns the model's objective into the user's.
    sign: OnceLock<i64>,
}

pub fn run(cli: Cli, stdout: File, started: Instant) -> Result<()> {
    let input = Input::of(&cli)?;
    let session = Arc::new(Session {
        options: cli.options,
        started,
        handle: Handle::default(),
        signalled: Arc::default(),
        claimed: AtomicBool::new(false),
        sign: OnceLock::new(),
    });
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, session.signalled.clone())?;
    }
    let is_abandoned = process::watch_for_abandonment(stdout.try_clone()?);
    let mut progress = Progress::new();
    let mut output = Output::new(stdout, progress.line.clone());

    let (flatzinc, formatter, _compilation) = match input {
        Input::FlatZinc(path) => (path, None, None),
        Input::MiniZinc(sources) => {
            let mut compilation = Compilation::start(&sources)?;
            while !compilation.is_finished()? {
                if is_abandoned() || (cli.compile_only && session.should_stop()) {
                    bail!("stopped before the model was compiled");
                } else if session.should_stop() {
                    return session.print_unknown(&mut output);
                }
                thread::sleep(WATCH_INTERVAL);
            }
            if cli.compile_only {
                io::copy(&mut File::open(compilation.flatzinc())?, &mut output)?;
                return Ok(());
            }
            (
                compilation.flatzinc(),
                Some(compilation.formatter(output.clone())?),
                Some(compilation),
            )
        }
    };

    let (sender, finished) = mpsc::channel();
    let (solver, solver_output) = (session.clone(), output.clone());
    thread::Builder::new()
        .name("solve".to_owned())
        .spawn(move || sender.send(solver.solve_through(flatzinc, formatter, solver_output)))?;
    loop {
        match finished.recv_timeout(WATCH_INTERVAL) {
            Ok(result) => return result,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => bail!("internal error while solving"),
        }
        if is_abandoned() {
            return Ok(());
        }
        if session.should_stop() {
            session.handle.stop();
            if session.claim() {
                return session.print_unknown(&mut output);
            } else if session.may_drop_output() && output.is_blocked_for(READER_PATIENCE) {
                return Ok(());
            }
        } else if let (Some(search), Some(&sign)) = (session.handle.search(), session.sign.get()) {
            progress.update(search, sign);
        }
    }
}

impl Session {
    fn should_stop(&self) -> bool {
        self.signalled.load(Ordering::Relaxed)
            || self.options.time_limit.is_some_and(|limit| self.started.elapsed() >= limit)
    }

    /// At a time limit, the one solution that matters is worth waiting for a slow reader.
    fn may_drop_output(&self) -> bool {
        self.signalled.load(Ordering::Relaxed)
            || self.handle.search().is_some_and(|search| search.task.goal == Goal::List)
    }

    /// Whether the caller is the first to ask, and so the one to print the ending.
    fn claim(&self) -> bool {
        !self.claimed.swap(true, Ordering::SeqCst)
    }

    fn print_unknown(&self, output: &mut Output) -> Result<()> {
        Ok(output.write_all(
            protocol::ending(Outcome::default(), None, &self.options, 1, self.started).as_bytes(),
        )?)
    }

    fn solve_through(
        &self,
        flatzinc: PathBuf,
        formatter: Option<Formatter>,
        mut output: Output,
    ) -> Result<()> {
        let Some(mut formatter) = formatter else { return self.solve(flatzinc, &mut output) };
        let solved = self.solve(flatzinc, &mut formatter);
        // A write to the formatter fails alike for every cause, and only this tells which it was.
        formatter.finish().map_err(Into::into).and(solved)
    }

    fn solve(&self, flatzinc: PathBuf, output: &mut impl Write) -> Result<()> {
        let program = flatzinc::read(&flatzinc)?;
        log::info!(
            "read {} variables and {} constraints",
            program.variables.len(),
            program.constraints.len()
        );
        let sign = *self.sign.get_or_init(|| solve::user_objective(&program, 1));
        let prepared = solve::prepare(&program, &self.options)?;
        if !self.claim() {
            return Ok(());
        }
        if self.options.print_model {
            output.write_all(protocol::model(prepared.task.as_ref()).as_bytes())?;
        }
        let print =
            |batch: &[_]| Ok(output.write_all(protocol::solutions(&program, batch).as_bytes())?);
        let outcome = solve::solve(&program, prepared, &self.handle, print)?;
        if outcome.exhausted && outcome.clamped {
            log::warn!(
                "a variable has no bound, so one was invented: the result only holds within it"
            );
        }
        output.write_all(
            protocol::ending(outcome, self.handle.search(), &self.options, sign, self.started)
                .as_bytes(),
        )?;
        // Freeing a large program piece by piece would only delay the exit.
        std::mem::forget(program);
        Ok(())
    }
}
