//! One run of the solver on a model, from compiling it to the last line printed.
//!
//! Solving and printing have a thread of their own, so the main thread is never stuck when it is
//! time to stop. It watches the clock, the signals and the parent, and owns the temporary files
//! and the child processes.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use super::output::Output;
use super::patience::{Patience, WATCH_INTERVAL};
use super::process::{self, Interruption, speaker};
use super::{explanation, protocol, refusal};
use crate::checkpoint::{self, Checkpoint};
use crate::cli::Cli;
use crate::cluster::{self, Leader, Role};
use crate::flatzinc::{self, Program};
use crate::hierarchy::{self, Print};
use crate::kernel::layout::Goal;
use crate::memory::{self, Gauge};
use crate::minizinc::{Compilation, Formatter, Input, Sources};
use crate::options::Options;
use crate::portfolio::Verdict;
use crate::solve::{self, Handle, Outcome};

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
    /// If this is rank 0 of an MPI run.
    leader: Option<Leader>,
    /// Of the latest search. A hierarchy of goals has several.
    handle: Mutex<Arc<Handle>>,
    /// Set by the thread that will print the ending.
    claimed: AtomicBool,
}

/// A program that has no solution, and the last lines to print about it.
struct Refutation {
    program: Arc<Program>,
    formatter: Option<Formatter>,
    ending: String,
    checkpoint: Option<Checkpoint>,
}

pub fn run(cli: Cli, stdout: File, started: Instant) -> Result<()> {
    memory::prepare();
    let gauge = Gauge::new(cli.options.memory_limit as u64);
    let interruption = Interruption::watch(&stdout, gauge)?;
    let leader = match (cli.mpi || cli.launched).then(|| cluster::join(&cli.options)).transpose()? {
        None => None,
        Some(Role::Leader(leader)) => Some(leader),
        Some(Role::Follower(follower)) => {
            process::speak_as(follower.member());
            let result = follower.serve(|| interruption.age().is_some());
            warn_of_memory(&interruption);
            return result;
        }
        Some(Role::Unneeded) => return Ok(()),
    };
    if cli.launched {
        interruption.watch_input()?;
    }
    let input = Input::of(&cli);
    let session = Arc::new(Session {
        options: cli.options,
        started,
        interruption,
        leader,
        output: Output::new(stdout),
        handle: Mutex::default(),
        claimed: AtomicBool::new(false),
    });
    let result = input.and_then(|input| run_on(input, cli.compile_only, &session));
    warn_of_memory(&session.interruption);
    session.leader.iter().for_each(Leader::disband);
    result
}

fn warn_of_memory(interruption: &Interruption) {
    if let Some(cause) = interruption.memory.cause() {
        // Not through the log, whose lock a thread that ran out of memory may hold.
        _ = writeln!(io::stderr(), "{}: warning: {cause}, so the run was stopped", speaker());
    }
}

fn run_on(input: Input, compile_only: bool, session: &Arc<Session>) -> Result<()> {
    let sources = match input {
        Input::FlatZinc(path) => return session.answer(path, None, None),
        Input::MiniZinc(sources) => sources,
    };
    let mut compilation = Compilation::start(&sources)?;
    if !Patience(&|| session.should_stop()).waits_for(|| compilation.is_finished())? {
        ensure!(!compile_only, "stopped before the model was compiled");
        return session.print_unknown();
    }
    let path = compilation.flatzinc();
    if compile_only {
        session.claim();
        session.supervise(move |own| Ok(own.output.print(fs_err::read(path)?)?))?;
        return Ok(());
    }
    session.answer(path, Some(sources), Some(compilation.formatter()?))
}

impl Session {
    /// Solves the FlatZinc and, if it has no solution, says what it can about why.
    fn answer(
        self: &Arc<Self>,
        flatzinc: PathBuf,
        sources: Option<Sources>,
        formatter: Option<Formatter>,
    ) -> Result<()> {
        let patience = Patience(&|| self.should_stop());
        let refutation = self
            .supervise(move |own| own.solve(&flatzinc, formatter))
            .map_err(|error| refusal::placed(error, sources.as_ref(), patience))?;
        let Some(Refutation { program, mut formatter, ending, checkpoint }) = refutation.flatten()
        else {
            return Ok(());
        };
        self.print_formatted(
            explanation::core(&program, &self.options, patience)?,
            &mut formatter,
        )?;
        if self.options.explain {
            self.output.print(explanation::conflict(
                &program,
                sources,
                &self.options,
                patience,
            )?)?;
        }
        std::mem::forget(program);
        self.output.print(ending)?;
        checkpoint.map_or(Ok(()), Checkpoint::close)
    }

    /// Runs `work` on a thread of its own, until it ends or is no longer worth waiting for.
    fn supervise<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let (sender, finished) = mpsc::channel();
        let session = self.clone();
        let thread = thread::Builder::new().name("solve".into());
        thread.spawn(move || sender.send(work(&session))).context("cannot start a thread")?;
        let result = self.watch(&finished);
        if let Some(progress) = &self.output.progress {
            progress.clear();
        }
        result
    }

    fn watch<T>(&self, finished: &mpsc::Receiver<Result<T>>) -> Result<Option<T>> {
        loop {
            match finished.recv_timeout(WATCH_INTERVAL) {
                Ok(result) => return result.map(Some),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => bail!("internal error while solving"),
            }
            let handle = self.handle();
            if self.should_stop() {
                handle.stop();
                if let Some(search) = handle.search().filter(|_| memory::is_exhausted()) {
                    // The workers stand still, so a checkpoint would wait for them in vain.
                    search.hub.end(Verdict::Stopped);
                }
                if self.claim() {
                    return self.print_unknown().map(|()| None);
                } else if self.output.is_blocked_for(self.time_for_reader()) {
                    return Ok(None);
                }
                let last_call = LAST_CALL + self.time_to_save();
                let is_late = self.interruption.age().is_some_and(|age| age > last_call);
                ensure!(!is_late, "stopped before the last solution could be printed");
            } else if let (Some(progress), Some(search)) = (&self.output.progress, handle.search())
            {
                progress.update(search, handle.objective_bound());
            }
        }
    }

    fn handle(&self) -> Arc<Handle> {
        self.handle.lock().expect("nothing panics while holding this").clone()
    }

    fn should_stop(&self) -> bool {
        if self.leader.as_ref().is_some_and(Leader::is_interrupted) {
            self.interruption.raise();
        }
        self.interruption.age().is_some()
            || self.options.time_limit.is_some_and(|limit| self.started.elapsed() >= limit)
    }

    /// The end of a list that is cut short anyway is worth less than the one best solution.
    fn time_for_reader(&self) -> Duration {
        let lists = self.handle().search().is_some_and(|search| search.job.task.goal == Goal::List);
        match (self.interruption.age().is_some(), lists) {
            (true, true) => SHORT_PATIENCE.max(self.time_to_save()),
            (false, false) => Duration::MAX,
            _ => LONG_PATIENCE.max(self.time_to_save()),
        }
    }

    fn time_to_save(&self) -> Duration {
        self.options.checkpoint().map_or(Duration::ZERO, |_| checkpoint::LAST_WAIT)
    }

    /// Whether the caller is the first to ask, and so the one to print the ending.
    fn claim(&self) -> bool {
        !self.claimed.swap(true, Ordering::SeqCst)
    }

    fn print_unknown(&self) -> Result<()> {
        let ending = protocol::ending(Outcome::default(), None, &self.options, self.started);
        Ok(self.output.print(ending)?)
    }

    /// Prints the ending too, unless there is no solution.
    fn solve(
        &self,
        flatzinc: &Path,
        mut formatter: Option<Formatter>,
    ) -> Result<Option<Refutation>> {
        let (name, text) = flatzinc::read_text(flatzinc)?;
        let mut program = Arc::new(flatzinc::parse(&name, &text)?);
        let mut checkpoint = Checkpoint::open(&self.options, &text, &program)?;
        self.leader.iter().for_each(|leader| leader.publish(&text, &program));
        drop(text);
        log::info!(
            "read {} variables and {} constraints",
            program.variables.len(),
            program.constraints.len()
        );
        memory::set_aside(memory::RESERVE_PER_VARIABLE * program.variables.len());
        if !self.claim() {
            return Ok(None);
        }
        let outcome = hierarchy::solve(
            &mut program,
            &self.options,
            |program, options, best, print| {
                if let (Some(checkpoint), Some(best)) = (&mut checkpoint, best) {
                    checkpoint.begin_stage(program, &best);
                }
                let outcome = self.search(program, options, &mut checkpoint, print)?;
                let is_proved = outcome.exhausted && !outcome.rests_on_invented_bound;
                checkpoint.iter_mut().for_each(|each| each.end_stage(is_proved));
                Ok(outcome)
            },
            &mut |program, batch| {
                self.print_formatted(protocol::solutions(program, batch), &mut formatter)
            },
        )?;
        let ending = protocol::ending(outcome, self.handle().search(), &self.options, self.started);
        if outcome.exhausted && outcome.solutions == 0 {
            return Ok(Some(Refutation { program, formatter, ending, checkpoint }));
        }
        self.output.print(ending)?;
        // Freeing a large program piece by piece would only delay the exit.
        std::mem::forget(program);
        checkpoint.map_or(Ok(()), Checkpoint::close)?;
        Ok(None)
    }

    fn search(
        &self,
        program: &Arc<Program>,
        options: &Options,
        checkpoint: &mut Option<Checkpoint>,
        print: &mut Print,
    ) -> Result<Outcome> {
        if let Some(optimum) = checkpoint.as_ref().map_or(Ok(None), |each| each.settled(program))? {
            print(program, &[optimum])?;
            return Ok(Outcome { solutions: 1, exhausted: true, ..Outcome::default() });
        }
        let (own_program, handle) = (program.clone(), Arc::<Handle>::default());
        let own_options = match &self.leader {
            Some(leader) => leader.enlist(program, options, &handle),
            None => options.clone(),
        };
        // One that is closed stays here, as it may have a failure to report.
        let mut lent = checkpoint.take_if(|each| !each.is_closed());
        let prepare = move || {
            let mut prepared = solve::prepare(&own_program, &own_options)?;
            lent.iter_mut().try_for_each(|each| prepared.resume(&own_program, each))?;
            Ok((prepared, lent))
        };
        let Some((prepared, lent)) = Patience(&|| self.should_stop()).runs(prepare)? else {
            return Ok(Outcome::default());
        };
        *checkpoint = lent.or(checkpoint.take());
        if let Some(job) = &prepared.job {
            log::info!("host threads: {}", job.parameters.threads);
        }
        let root = prepared.job.as_ref().map(|job| &job.task);
        if options.print_model {
            self.output.print(protocol::model(root))?;
        }
        let mut shown_bound = root.map(|task| task.model.figure(task.image.objective_bounds().1));
        *self.handle.lock().expect("nothing panics while holding this") = handle.clone();
        solve::solve_and_save(program, prepared, &handle, checkpoint.as_mut(), |batch| {
            if options.statistics
                && let Some(bound) = handle.objective_bound()
                && shown_bound.replace(bound) != Some(bound)
            {
                self.output.print(protocol::bound(bound))?;
            }
            print(program, batch)
        })
    }

    fn print_formatted(&self, text: String, formatter: &mut Option<Formatter>) -> Result<()> {
        Ok(match formatter {
            Some(formatter) if !text.is_empty() => self.output.print(formatter.format(&text)?),
            _ => self.output.print(text),
        }?)
    }
}
