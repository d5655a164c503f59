//! From a program to its verified solutions.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail, ensure};

use crate::flatzinc::{self, Assignment, Program};
use crate::kernel::layout::Goal;
use crate::options::Options;
use crate::portfolio::{Job, Parameters, Search, Unprinted, Verdict};
use crate::presolve::{Caveat, Claim, Clamps, presolve, probe, reduce};
use crate::workers::Task;
use crate::{kernel::stepper, lower, verify};

/// Improvements are printed no closer together than this, nor than a few times their own cost.
const IMPROVEMENT_GAP: Duration = Duration::from_millis(10);
const IMPROVEMENT_COST_FACTOR: u32 = 8;
/// Solutions are verified and printed in batches, between looks at the verdict. Batches grow to
/// this length while they take less than this time.
const LONGEST_BATCH: usize = 256;
const BATCH_TIME: Duration = Duration::from_millis(8);

/// How a run ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    /// Printed, or counted on the devices.
    pub solutions: u64,
    /// Whether the whole space was searched.
    pub exhausted: bool,
    /// No solution takes the model's objective above this.
    pub objective_bound: Option<i64>,
}

impl Outcome {
    /// Warns of a claim that rests on a clamp, and withholds it if that cut a bound of the program.
    fn within(self, clamps: &Clamps) -> Self {
        let claim = match self {
            Self { exhausted: true, solutions: 0, .. } => Claim::NoSolution,
            Self { objective_bound: Some(bound), .. } => Claim::NoneAbove(bound),
            Self { exhausted: true, .. } => Claim::NoOtherSolution,
            _ => return self,
        };
        let Some(caveat) = clamps.caveat(claim) else { return self };
        let is_cut = matches!(caveat, Caveat::Cut { .. });
        if is_cut || self.exhausted {
            log::warn!("{caveat}");
        }
        if is_cut { Self { exhausted: false, objective_bound: None, ..self } } else { self }
    }
}

/// Lets another thread watch a run, and stop it.
#[derive(Debug, Default)]
pub struct Handle {
    search: OnceLock<Search>,
    clamps: OnceLock<Clamps>,
    stopped: AtomicBool,
}

impl Handle {
    /// `None` while the model is being prepared.
    pub fn search(&self) -> Option<&Search> {
        self.search.get()
    }

    /// The objective's bound as the program states it, unless that rests on a bound that was cut.
    pub fn objective_bound(&self) -> Option<i64> {
        let search = self.search().filter(|search| search.job.task.goal == Goal::Optimise)?;
        let bound = search.hub.lock().objective_bound();
        let caveat = self.clamps.get()?.caveat(Claim::NoneAbove(bound));
        (!matches!(caveat, Some(Caveat::Cut { .. }))).then(|| search.job.task.model.stated(bound))
    }

    pub fn stop(&self) {
        self.stopped.store(true, Ordering::SeqCst);
        if let Some(search) = self.search() {
            search.hub.end(Verdict::Stopped);
        }
    }
}

/// A program after presolve.
pub struct Prepared {
    /// `None` if there is no solution.
    pub job: Option<Job>,
    clamps: Clamps,
}

pub fn prepare(program: &Program, options: &Options) -> Result<Prepared> {
    let is_optimisation = !matches!(program.goal, flatzinc::Goal::Satisfy);
    ensure!(
        !(options.count && is_optimisation),
        "--count needs a model that ends in `solve satisfy`"
    );
    let parameters = Parameters::new(options)?;
    let model = lower::lower(program)?;
    let keep = parameters.solutions_to_keep(&model, options);
    let presolved = reduce(model, keep, |model| probe(model, options.domains)).or_else(|_| {
        // Perhaps it was only a reduction that made the numbers too large.
        presolve(lower::lower(program)?, |model| stepper::root_domains(model, options.domains))
    })?;
    let job = presolved.model.map(|model| parameters.for_model(model, options));
    Ok(Prepared { job: job.transpose()?.flatten(), clamps: presolved.clamps })
}

/// Searches on the job's devices, and passes each batch of verified solutions to `print`. With
/// statistics, it also passes an empty batch when only the objective's bound has improved.
pub fn solve(
    program: &Program,
    prepared: Prepared,
    handle: &Handle,
    print: impl FnMut(&[Assignment]) -> Result<()>,
) -> Result<Outcome> {
    let Some(job) = prepared.job else {
        return Ok(Outcome { exhausted: true, ..Outcome::default() }.within(&prepared.clamps));
    };
    let clamps = handle.clamps.get_or_init(|| prepared.clamps);
    let search = handle.search.get_or_init(|| Search::new(job));
    if handle.stopped.load(Ordering::SeqCst) {
        handle.stop();
    }
    search.start();
    let outcome = collect(program, search, print);
    search.hub.end(Verdict::Stopped);
    let is_optimisation = search.job.task.goal == Goal::Optimise;
    let objective_bound = is_optimisation.then(|| search.hub.lock().objective_bound());
    Ok(Outcome { objective_bound, ..outcome? }.within(clamps))
}

/// Takes a running search's solutions until it has a verdict.
pub fn collect(
    program: &Program,
    search: &Search,
    mut print: impl FnMut(&[Assignment]) -> Result<()>,
) -> Result<Outcome> {
    let (Job { task, parameters }, hub) = (&*search.job, &*search.hub);
    let limit = task.solution_limit;
    let prints_early =
        task.goal == Goal::List || (task.goal == Goal::Optimise && parameters.prints_improvements);
    let (mut printed, mut room, mut bound) = (0, 1, task.image.objective_bounds().1);
    loop {
        drop(hub.wait_while(Duration::MAX, |exchange| {
            (!prints_early || exchange.output.queue.is_empty())
                && (!parameters.prints_bounds || exchange.bounds.objective == bound)
        }));
        let (batch, verdict, count) = hub.update(|exchange| {
            bound = exchange.bounds.objective;
            let room = if prints_early || exchange.verdict.is_some() { room } else { 0 };
            let queue = &mut exchange.output.queue;
            let length = queue.len().min(room).min((limit - printed).try_into().unwrap_or(room));
            // After a stop there is no time for a long list. Improvements are few.
            if exchange.verdict == Some(Verdict::Stopped) && task.goal != Goal::Optimise {
                queue.truncate(length);
            }
            let batch: Vec<_> = queue.drain(..length).collect();
            (batch, exchange.verdict.clone().filter(|_| queue.is_empty()), exchange.count())
        });
        let started = Instant::now();
        print(
            &batch
                .iter()
                .map(|solution| verified(program, task, solution))
                .collect::<Result<Vec<_>>>()?,
        )?;
        printed += batch.len() as u64;
        let affordable =
            if started.elapsed() < BATCH_TIME { 2 * batch.len() } else { batch.len() / 2 };
        room = affordable.clamp(1, LONGEST_BATCH);
        let solutions = if task.goal == Goal::Count { count } else { printed };
        match verdict {
            Some(Verdict::Failed(reason)) => bail!(reason),
            _ if printed == limit => return Ok(Outcome { solutions, ..Outcome::default() }),
            Some(verdict) => {
                return Ok(Outcome {
                    solutions,
                    exhausted: verdict == Verdict::Exhausted,
                    objective_bound: None,
                });
            }
            None if task.goal == Goal::Optimise && !parameters.in_rounds => {
                drop(hub.wait_while(
                    IMPROVEMENT_GAP.max(IMPROVEMENT_COST_FACTOR * started.elapsed()),
                    |_| true,
                ));
            }
            None => {}
        }
    }
}

/// Checks a solution against the program as it was read, with code that the search does not share.
fn verified(program: &Program, task: &Task, found: &Unprinted) -> Result<Assignment> {
    let Unprinted { solution, device } = found;
    let assignment = lower::assignment(program, &task.model, &solution.values);
    let wrong = |what: String| anyhow!("internal error: {device} found a wrong solution: {what}");
    verify::check(program, &assignment).map_err(|violation| wrong(violation.to_string()))?;
    if let Some(objective) = verify::objective(program, &assignment) {
        let claimed = task.model.stated(solution.objective);
        ensure!(
            objective == claimed,
            wrong(format!("its objective is {objective}, not {claimed}"))
        );
    }
    Ok(assignment)
}
