//! One run of the solver on a model, from compiling it to the last line printed.
//!
//! Solving and printing have a thread of their own, so the main thread is never stuck when it is
//! time to stop. It watches the clock, the signals and the parent, and owns the temporary files
//! and the child processes.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};

use super::output::Output;
use super::process::Interruption;
use super::protocol;
use crate::cli::Cli;
use crate::flatzinc::{self, Assignment};
use crate::kernel::layout::Goal;
use crate::minizinc::{Compilation, Formatter, Input};
use crate::options::Options;
use crate::solve::{self, Handle, Outcome};

const WATCH_INTERVAL: Duration = Duration::from_millis(4);
/// How long a run that is told to stop waits for a reader that takes nothing.
const SHORT_PATIENCE: Duration = Duration::from_millis(50);
const LONG_PATIENCE: Duration = Duration::from_secs(1);
/// An interrupted run ends after this whatever it is doing, such as an endless output item.
const LAST_CALL: Duration = Duration::from_secs(5);

struct Session {
    options: Options,
    started: Instant,
    output: Output,
    interruption: Interruption,
    handle: Handle,
    /// Set by the thread that will print the ending.
    claimed: AtomicBool,
}

pub fn run(cli: Cli, stdout: File, started: Instant) -> Result<()> {
    let input = Input::of(&cli)?;
    let session = Arc::new(Session {
        options: cli.options,
        started,
        interruption: Interruption::watch(&stdout)?,
        output: Output::new(stdout),
        handle: Handle::default(),
        claimed: AtomicBool::new(false),
    });
    let mut compilation = match input {
        Input::FlatZinc(path) => return session.supervise(move |own| own.solve(&path, None)),
        Input::MiniZinc(sources) => Compilation::start(&sources)?,
    };
    while !compilation.is_finished()? {
        if session.should_stop() {
            ensure!(!cli.compile_only, "stopped before the model was compiled");
            return session.print_unknown();
        }
        thread::sleep(WATCH_INTERVAL);
    }
    let path = compilation.flatzinc();
    if cli.compile_only {
        session.claim();
        return session.supervise(move |own| Ok(own.output.print(fs_err::read(path)?)?));
    }
    let formatter = compilation.formatter()?;
    session.supervise(move |own| own.solve(&path, Some(formatter)))
}

impl Session {
    /// Runs `work` on a thread of its own, until it ends or is no longer worth waiting for.
    fn supervise(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        let (sender, finished) = mpsc::channel();
        let session = self.clone();
        thread::Builder::new().name("solve".into()).spawn(move || sender.send(work(&session)))?;
        let result = self.watch(&finished);
        if let Some(progress) = &self.output.progress {
            progress.clear();
        }
        result
    }

    fn watch(&self, finished: &mpsc::Receiver<Result<()>>) -> Result<()> {
        loop {
            match finished.recv_timeout(WATCH_INTERVAL) {
                Ok(result) => return result,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => bail!("internal error while solving"),
            }
            if self.should_stop() {
                self.handle.stop();
                if self.claim() {
                    return self.print_unknown();
                } else if self.output.is_blocked_for(self.patience()) {
                    return Ok(());
                }
                let is_late = self.interruption.age().is_some_and(|age| age > LAST_CALL);
                ensure!(!is_late, "stopped before the last solution could be printed");
            } else if let (Some(progress), Some(search)) =
                (&self.output.progress, self.handle.search())
            {
                progress.update(search, self.handle.objective_bound());
            }
        }
    }

    fn should_stop(&self) -> bool {
        self.interruption.age().is_some()
            || self.options.time_limit.is_some_and(|limit| self.started.elapsed() >= limit)
    }

    /// The end of a list that is cut short anyway is worth less than the one best solution.
    fn patience(&self) -> Duration {
        let lists = self.handle.search().is_some_and(|search| search.job.task.goal == Goal::List);
        match (self.interruption.age().is_some(), lists) {
            (true, true) => SHORT_PATIENCE,
            (false, false) => Duration::MAX,
            _ => LONG_PATIENCE,
        }
    }

    /// Whether the caller is the first to ask, and so the one to print the ending.
    fn claim(&self) -> bool {
        !self.claimed.swap(true, Ordering::SeqCst)
    }

    fn print_unknown(&self) -> Result<()> {
        let ending = protocol::ending(Outcome::default(), None, &self.options, self.started);
        Ok(self.output.print(ending)?)
    }

    fn solve(&self, flatzinc: &Path, mut formatter: Option<Formatter>) -> Result<()> {
        let program = flatzinc::read(flatzinc)?;
        log::info!(
            "read {} variables and {} constraints",
            program.variables.len(),
            program.constraints.len()
        );
        let prepared = solve::prepare(&program, &self.options)?;
        if !self.claim() {
            return Ok(());
        }
        if let Some(job) = &prepared.job {
            log::info!("host threads: {}", job.parameters.threads);
        }
        if self.options.print_model {
            self.output.print(protocol::model(prepared.job.as_ref().map(|job| &job.task)))?;
        }
        let root = prepared.job.as_ref().map(|job| &job.task);
        let mut shown_bound = root.map(|task| task.model.stated(task.image.objective_bounds().1));
        let print = |batch: &[Assignment]| {
            if self.options.statistics
                && let Some(bound) = self.handle.objective_bound()
                && shown_bound.replace(bound) != Some(bound)
            {
                self.output.print(protocol::bound(bound))?;
            }
            let solutions = protocol::solutions(&program, batch);
            Ok(match &mut formatter {
                Some(formatter) if !batch.is_empty() => {
                    self.output.print(formatter.format(&solutions)?)
                }
                _ => self.output.print(solutions),
            }?)
        };
        let outcome = solve::solve(&program, prepared, &self.handle, print)?;
        let search = self.handle.search();
        self.output.print(protocol::ending(outcome, search, &self.options, self.started))?;
        // Freeing a large program piece by piece would only delay the exit.
        std::mem::forget(program);
        Ok(())
    }
}
