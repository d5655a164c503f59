//! From a program to its verified solutions.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail, ensure};
use ordered_float::OrderedFloat;

use crate::checkpoint::Checkpoint;
use crate::flatzinc::{self, Assignment, Program};
use crate::kernel::layout::Goal;
use crate::model::Model;
use crate::model::floats::Figure;
use crate::options::Options;
use crate::portfolio::{Job, Parameters, Search, Unprinted, Verdict};
use crate::presolve::{Caveat, Claim, Clamps, Presolved, Reduced, presolve, probe, reduce};
use crate::ray::{self, Ray};
use crate::verify::{self, Violation};
use crate::workers::Task;
use crate::{kernel::stepper, lower};

/// Improvements are printed no closer together than this, nor than a few times their own cost.
const IMPROVEMENT_GAP: Duration = Duration::from_millis(10);
const IMPROVEMENT_COST_FACTOR: u32 = 8;
/// Solutions are verified and printed in batches, between looks at the verdict. Batches grow to
/// this length while they take less than this time.
const LONGEST_BATCH: usize = 256;
const BATCH_TIME: Duration = Duration::from_millis(8);
/// An objective whose bound is beyond this may owe that bound to a clamp.
const DISTANT_OBJECTIVE: i64 = 1 << 24;
/// The model's figure for a float objective is off by less than this, times its size if above 1.
const FIGURE_TOLERANCE: f64 = 2e-6;

/// How a run ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    /// Printed, or counted on the devices.
    pub solutions: u64,
    /// Whether the whole space was searched.
    pub exhausted: bool,
    /// Whether that space ends at a bound that presolve invented, and may hide solutions.
    pub rests_on_invented_bound: bool,
    /// No solution takes the model's objective above this.
    pub objective_bound: Option<i64>,
    /// Of the last solution printed.
    pub float_objective: Option<OrderedFloat<f64>>,
    /// Its numerator and denominator, if it is exact and doubles hold them.
    pub exact_objective: Option<[OrderedFloat<f64>; 2]>,
    /// Whether a ray of ever better solutions starts at that one.
    pub is_unbounded: bool,
}

impl Outcome {
    /// Warns of a claim that rests on a clamp, and withholds it if that cut a bound of the program.
    fn within(self, clamps: &Clamps) -> Self {
        let claim = match self {
            Self { exhausted: false, .. } if !clamps.has_cut() => return self,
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
        match is_cut {
            true => Self { exhausted: false, objective_bound: None, ..self },
            false => Self { rests_on_invented_bound: true, ..self },
        }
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
    pub fn objective_bound(&self) -> Option<Figure> {
        let search = self.search().filter(|search| search.job.task.goal == Goal::Optimise)?;
        let bound = search.hub.lock().objective_bound();
        let (clamps, figure) = (self.clamps.get()?, search.job.task.model.figure(bound));
        let is_cut = clamps.has_cut()
            && matches!(clamps.caveat(Claim::NoneAbove(bound)), Some(Caveat::Cut { .. }));
        (!is_cut && figure.as_float().is_finite()).then_some(figure)
    }

    /// Sets the job's devices to work.
    pub fn start(&self, job: Job) -> &Search {
        let search = self.search.get_or_init(|| Search::new(job));
        if self.stopped.load(Ordering::SeqCst) {
            self.stop();
        }
        search.start();
        search
    }

    pub fn stop(&self) {
        self.stopped.store(true, Ordering::SeqCst);
        self.search().into_iter().for_each(Search::stop);
    }
}

/// A program after presolve.
pub struct Prepared {
    /// `None` if there is no solution.
    pub job: Option<Job>,
    clamps: Clamps,
}

impl Prepared {
    pub fn of(presolved: Presolved, parameters: Parameters, options: &Options) -> Result<Self> {
        let job = presolved.model.map(|model| parameters.for_model(model, options));
        Ok(Self { job: job.transpose()?.flatten(), clamps: presolved.clamps })
    }

    /// Makes it begin where the checkpoint ends. It must then be [saved](solve_and_save) there.
    pub fn resume(&mut self, program: &Program, checkpoint: &mut Checkpoint) -> Result<()> {
        self.job.as_mut().map_or(Ok(()), |job| checkpoint.resume(program, job, &self.clamps))
    }
}

pub fn prepare(program: &Program, options: &Options) -> Result<Prepared> {
    let is_optimisation = !matches!(program.goal, flatzinc::Goal::Satisfy);
    ensure!(
        !(options.count && is_optimisation),
        "--count needs a model that ends in `solve satisfy`"
    );
    let parameters = Parameters::new(options)?;
    let model = lower::lower(program)?;
    ensure!(
        !(options.count && has_continuous_output(&model)),
        "--count cannot count the values of a continuous float, and this model prints one"
    );
    let keep = parameters.solutions_to_keep(&model, options);
    let presolved = match reduce(model, keep, |model| probe(model, options.domains)) {
        Err(error) if error.is::<Reduced>() => {
            presolve(lower::lower(program)?, |model| stepper::root_domains(model, options.domains))?
        }
        reduced => reduced?,
    };
    Prepared::of(presolved, parameters, options)
}

fn has_continuous_output(model: &Model) -> bool {
    model.floats.as_ref().is_some_and(|floats| floats.have_continuous_output())
}

/// Searches on the job's devices, and passes each batch of verified solutions to `print`. With
/// statistics, it also passes an empty batch when only the objective's bound has improved.
pub fn solve(
    program: &Program,
    prepared: Prepared,
    handle: &Handle,
    print: impl FnMut(&[Assignment]) -> Result<()>,
) -> Result<Outcome> {
    solve_and_save(program, prepared, handle, None, print)
}

pub fn solve_and_save(
    program: &Program,
    prepared: Prepared,
    handle: &Handle,
    checkpoint: Option<&mut Checkpoint>,
    mut print: impl FnMut(&[Assignment]) -> Result<()>,
) -> Result<Outcome> {
    let Some(mut job) = prepared.job else {
        return Ok(Outcome { exhausted: true, ..Outcome::default() }.within(&prepared.clamps));
    };
    let clamps = handle.clamps.get_or_init(|| prepared.clamps);
    let seeks_ray = job.task.goal == Goal::Optimise
        && !clamps.is_empty()
        && job.task.image.objective_bounds().1 > DISTANT_OBJECTIVE;
    // The search would take its time to reach the clamps, so rays are sought on the way.
    let holds_back = seeks_ray && !std::mem::replace(&mut job.parameters.prints_improvements, true);
    let search = handle.start(job);
    let task = &search.job.task;
    let (mut best, mut taken, mut ray) = (None, 0_u64, Ray::NotFound);
    // Then a search would follow a doubtful ray one leaf at a time.
    let crawls = task.model.floats.as_ref().is_some_and(|floats| floats.have_boundless_noise());
    let outcome = collect(program, search, checkpoint, |batch| {
        let batch = if ray == Ray::NotFound { batch } else { &[] };
        if let Some(last) = batch.last().filter(|_| task.goal == Goal::Optimise) {
            let before = taken;
            (best, taken) = (Some(last.clone()), taken + batch.len() as u64);
            if seeks_ray && before.leading_zeros() > taken.leading_zeros() {
                match ray::starting_at(program, last) {
                    Ray::NotFound => {}
                    Ray::Doubtful if !crawls => {}
                    found => {
                        ray = found;
                        search.hub.end(Verdict::Stopped);
                    }
                }
            }
        }
        print(if holds_back { &[] } else { batch })
    });
    search.hub.end(Verdict::Stopped);
    let mut outcome = outcome?;
    if task.goal == Goal::List && outcome.solutions > 0 && has_continuous_output(&task.model) {
        log::warn!(
            "a continuous float is printed with one value for each assignment of the other outputs, so the list is not complete"
        );
        outcome.exhausted = false;
    }
    if task.goal == Goal::Optimise {
        outcome.objective_bound = Some(search.hub.lock().objective_bound());
    }
    let Some(best) = best else { return Ok(outcome.within(clamps)) };
    if holds_back {
        print(std::slice::from_ref(&best))?;
    }
    outcome.solutions = if holds_back { 1 } else { taken };
    outcome.float_objective = verify::float_objective(program, &best).map(OrderedFloat);
    let found = search.hub.lock().solutions.pool.first().cloned().expect("one was printed");
    outcome.exact_objective = (task.model.floats.as_ref())
        .and_then(|floats| floats.exact_objective(task.model.stated(found.objective)))
        .map(|fraction| fraction.map(OrderedFloat));
    let noise = found.completion.as_ref().map_or(0.0, |completion| completion.noise);
    let ray = match () {
        _ if ray != Ray::NotFound => ray,
        // A leaf's linear program finds the rays that change only continuous floats.
        _ if noise.is_infinite() => Ray::Doubtful,
        _ if task.model.figure(found.objective).as_float().is_infinite() => Ray::Shown,
        _ if seeks_ray && outcome.exhausted => ray::starting_at(program, &best),
        _ => Ray::NotFound,
    };
    let unproved = Outcome { exhausted: false, objective_bound: None, ..outcome };
    let rests_on_clamp = || clamps.caveat(Claim::NoneAbove(found.objective)).is_some();
    if ray == Ray::Shown {
        return Ok(Outcome { is_unbounded: true, ..unproved });
    } else if ray == Ray::Doubtful && (noise.is_infinite() || crawls || rests_on_clamp()) {
        log::warn!(
            "the objective seems to have no bound, but that may rest on a rounded coefficient"
        );
        return Ok(unproved);
    } else if outcome.float_objective.is_some_and(|objective| noise > tolerance(objective.0)) {
        log::warn!(
            "rounded numbers may move the objective by {noise:.1e}, so no optimum is claimed"
        );
        return Ok(unproved);
    }
    Ok(outcome.within(clamps))
}

fn tolerance(objective: f64) -> f64 {
    FIGURE_TOLERANCE * objective.abs().max(1.0)
}

/// Takes a running search's solutions until it has a verdict.
pub fn collect(
    program: &Program,
    search: &Search,
    mut checkpoint: Option<&mut Checkpoint>,
    mut print: impl FnMut(&[Assignment]) -> Result<()>,
) -> Result<Outcome> {
    let (Job { task, parameters }, hub) = (&*search.job, &*search.hub);
    let limit = task.solution_limit;
    let prints_early =
        task.goal == Goal::List || (task.goal == Goal::Optimise && parameters.prints_improvements);
    let earlier = parameters.resumption.as_ref().filter(|_| task.goal == Goal::List);
    let mut printed = earlier.map_or(0, |(snapshot, _)| snapshot.counted);
    let (mut room, mut bound) = (1, task.image.objective_bounds().1);
    let outcome = loop {
        if printed >= limit {
            break Outcome { solutions: printed, ..Outcome::default() };
        }
        let next_save = checkpoint.as_deref().map_or(Duration::MAX, Checkpoint::time_to_next_save);
        drop(hub.wait_while(next_save, |exchange| {
            !exchange.is_stopping
                && (!prints_early || exchange.output.queue.is_empty())
                && (!parameters.prints_bounds || exchange.bounds.objective == bound)
        }));
        if let Some(checkpoint) = &mut checkpoint {
            checkpoint.attend(program, search);
        }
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
            _ if printed == limit => {}
            Some(verdict) => {
                let exhausted = verdict == Verdict::Exhausted;
                break Outcome { solutions, exhausted, ..Outcome::default() };
            }
            None if task.goal == Goal::Optimise && !parameters.in_rounds => {
                drop(hub.wait_while(
                    IMPROVEMENT_GAP.max(IMPROVEMENT_COST_FACTOR * started.elapsed()),
                    |exchange| !exchange.is_stopping,
                ));
            }
            None => {}
        }
    };
    if let Some(checkpoint) = checkpoint {
        checkpoint.finish(program, search);
    }
    Ok(outcome)
}

/// Checks a solution against the program as it was read, with code that the search does not share.
fn verified(program: &Program, task: &Task, found: &Unprinted) -> Result<Assignment> {
    let Unprinted { solution, device } = found;
    let assignment =
        lower::assignment(program, &task.model, &solution.values, solution.completion.as_ref());
    let wrong = |what: String| anyhow!("internal error: {device} found a wrong solution: {what}");
    verify::check(program, &assignment).map_err(|violation| match violation {
        Violation::Blurred { .. } => anyhow!("a solution cannot be printed: {violation}"),
        _ => wrong(violation.to_string()),
    })?;
    if let Some(objective) = verify::objective(program, &assignment) {
        let claimed = task.model.stated(solution.objective);
        ensure!(
            objective == claimed,
            wrong(format!("its objective is {objective}, not {claimed}"))
        );
    }
    if let Some(objective) = verify::float_objective(program, &assignment) {
        let claimed = task.model.figure(solution.objective).as_float();
        let doubt = solution.completion.as_ref().map_or(0.0, |each| each.noise + each.shortfall);
        ensure!(
            claimed.is_infinite() || (objective - claimed).abs() <= tolerance(objective) + doubt,
            wrong(format!("its objective is {objective}, not {claimed}"))
        );
    }
    Ok(assignment)
}
