//! Before a kernel's results count, it solves small problems whose answers are known.
//!
//! A solution that a device reports is verified, but one that it misses would go unnoticed, and
//! make a count or a proof wrong. So each variant is tested on each device, through the worker that
//! will use it. A pass is [remembered](Found::note_pass); a device that fails is
//! [condemned](Found::condemn).

pub mod problems;
#[cfg(test)]
mod tests;

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, anyhow, bail, ensure};
use rustc_hash::FxHashSet;

use self::problems::{Answer, Problem};
use crate::kernel::device::opencl::{Built, Found};
use crate::kernel::device::{Buffer, Device, Traits};
use crate::kernel::layout::Goal;
use crate::kernel::specialised::{Kernel, Plan, Sizes};
use crate::kernel::teams::Subproblem;
use crate::workers::{Duty, Inbox, Solution, Specialised, Task, Teams, Walks, Worker};

/// Enough to share these problems, which then take a few short launches each.
const MOST_TEAMS: usize = 128;
const WALKING_TEAMS: usize = 8;
const SPECIALISED_SIZES: Sizes = Sizes { threads: 0, items: 128, subproblems: 16 };
/// The slowest device that is right needs far fewer.
const MOST_TURNS: usize = 3000;
/// A worker that is right may merge or report without a launch, but seldom.
const MOST_EMPTY_TURNS: usize = 100;
/// Of an optimisation after its proof, in which the teams search neighbourhoods.
const EXTRA_TURNS: usize = 2;
const SEED: u64 = 1;

/// Tests the search kernel. It needs an image again afterwards.
pub fn search(found: &Found, built: &mut Built) -> Result<()> {
    let variant = built.variant;
    once(found, format!("search, {variant}"), || {
        problems::for_search(variant.wide, variant.with_globals).into_iter().try_for_each(
            |problem| {
                let mut task = problem.task()?;
                task.image.wide = variant.wide;
                built.load_search(&task.image)?;
                let device = Box::new(Loan { device: built, teams: MOST_TEAMS });
                check_search(&problem, &task, device).context(problem.name)
            },
        )
    })
}

/// Tests the local search kernel. It needs an image again afterwards.
pub fn walk(found: &Found, built: &mut Built) -> Result<()> {
    once(found, format!("local search, teams of {}", built.variant.team_size), || {
        let problem = problems::for_walks();
        let task = problem.task()?;
        let image = task.walk_image().context("it has no image")?;
        built.load_walk(&image.words)?;
        let device = Box::new(Loan { device: built, teams: WALKING_TEAMS });
        check_walks(&problem, &task, Walks::new(&task, image, device, SEED)?)
    })
}

/// Tests a kernel that is made like those for models with domains of this width.
pub fn specialised(found: &Found, width: u32) -> Result<()> {
    once(found, format!("a model's own kernel, {width} bits"), || {
        let problem = problems::for_specialised(width);
        let task = problem.task()?;
        let plan = Plan::new(&task.model, true)?;
        let kernel = Kernel::build(&task.model, task.goal, &plan, found, SPECIALISED_SIZES)?;
        check_tree(&problem, &task, &mut Specialised::new(kernel))
    })
}

fn once(found: &Found, variant: String, test: impl FnOnce() -> Result<()>) -> Result<()> {
    #[cfg(test)]
    if tests::is_waived(found) {
        return Ok(());
    }
    if found.has_passed(&variant) {
        return Ok(());
    }
    let started = Instant::now();
    // The workers take a device's word for much.
    let outcome = panic::catch_unwind(AssertUnwindSafe(test));
    if let Err(error) = outcome.unwrap_or_else(|_| Err(anyhow!("its report makes no sense"))) {
        return Err(found.condemn(format!("it fails its self-test ({variant}): {error:#}")));
    }
    log::info!("{}: passed its self-test in {:.2?} ({variant})", found.label(), started.elapsed());
    found.note_pass(&variant);
    Ok(())
}

fn check_search<'a>(problem: &Problem, task: &'a Task, device: Box<dyn Device + 'a>) -> Result<()> {
    let optimises = task.goal == Goal::Optimise;
    let duty = if optimises { Duty::Both { tree: [0.5; 3] } } else { Duty::Tree };
    check_tree(problem, task, &mut Teams::new(task, device, duty, SEED)?)
}

fn check_tree(problem: &Problem, task: &Task, worker: &mut dyn Worker) -> Result<()> {
    let (mut findings, mut subproblems) = (Findings::new(task), vec![Subproblem::default()]);
    let mut extra_turns = if task.goal == Goal::Optimise { EXTRA_TURNS } else { 0 };
    for _ in 0..MOST_TURNS {
        if !findings.take_turn(worker, std::mem::take(&mut subproblems))? {
            if extra_turns == 0 {
                return findings.compare(problem.answer);
            }
            extra_turns -= 1;
        }
    }
    bail!("it does not finish")
}

fn check_walks(problem: &Problem, task: &Task, mut walks: Walks) -> Result<()> {
    let mut findings = Findings::new(task);
    for _ in 0..MOST_TURNS {
        findings.take_turn(&mut walks, Vec::new())?;
        if findings.compare(problem.answer).is_ok() {
            return Ok(());
        }
    }
    findings.compare(problem.answer)
}

/// What a kernel has reported of a problem.
struct Findings<'a> {
    task: &'a Task,
    counted: u64,
    empty_turns: usize,
    listed: FxHashSet<Vec<i64>>,
    best: Option<Arc<Solution>>,
}

impl<'a> Findings<'a> {
    fn new(task: &'a Task) -> Self {
        Self { task, counted: 0, empty_turns: 0, listed: FxHashSet::default(), best: None }
    }

    /// Returns whether the worker still holds part of the tree.
    fn take_turn(&mut self, worker: &mut dyn Worker, subproblems: Vec<Subproblem>) -> Result<bool> {
        /// Of a device that does not pace itself.
        const BUDGET: u64 = 10_000;
        let best = self.best.clone().filter(|_| self.task.goal == Goal::Optimise);
        let solutions = best.map(|best| vec![best]);
        let outbox =
            worker.turn(Inbox { budget: BUDGET, solutions, subproblems, ..Inbox::default() })?;
        self.empty_turns += usize::from(outbox.counts.work == 0);
        ensure!(self.empty_turns <= MOST_EMPTY_TURNS, "its launches do nothing");
        self.counted += outbox.counted;
        outbox.finds.into_iter().try_for_each(|find| self.add(find.solution))?;
        Ok(outbox.account.leftmost.is_some())
    }

    fn add(&mut self, solution: Solution) -> Result<()> {
        ensure!(self.task.model.holds(&solution.values), "it reports a wrong solution");
        let is_new = self.listed.insert(solution.values.clone());
        ensure!(is_new || self.task.goal == Goal::Optimise, "it reports a solution twice");
        if self.best.as_ref().is_none_or(|best| solution.objective > best.objective) {
            self.best = Some(Arc::new(solution));
        }
        Ok(())
    }

    fn compare(&self, answer: Answer) -> Result<()> {
        match answer {
            Answer::Solutions(known) | Answer::Count(known) => {
                let listed =
                    if answer == Answer::Count(known) { known } else { self.listed.len() as u64 };
                let wrong = [listed, self.counted].into_iter().find(|&found| found != known);
                wrong.map_or(Ok(()), |found| Err(anyhow!("it finds {found} of {known} solutions")))
            }
            Answer::Optimum(known) => {
                let best = self.best.as_ref().map(|best| self.task.model.stated(best.objective));
                (best == Some(known)).then_some(()).context("it misses the optimum")
            }
        }
    }
}

/// A device for a while, with few of its teams.
struct Loan<'a> {
    device: &'a mut dyn Device,
    teams: usize,
}

impl Device for Loan<'_> {
    fn traits(&self) -> Traits {
        let traits = self.device.traits();
        Traits { teams: traits.teams.min(self.teams), ..traits }
    }

    fn reserve(&mut self, buffer: Buffer, words: usize) -> Result<()> {
        self.device.reserve(buffer, words)
    }

    fn write(&mut self, buffer: Buffer, words: &[i64]) -> Result<()> {
        self.device.write(buffer, words)
    }

    fn read(&mut self, buffer: Buffer, offset: usize, words: &mut [i64]) -> Result<()> {
        self.device.read(buffer, offset, words)
    }

    fn launch(&mut self, teams: usize) -> Result<()> {
        self.device.launch(teams)
    }
}
