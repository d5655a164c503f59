//! Puts the devices to work on one task, a thread for each core and for each OpenCL device.
//!
//! The threads meet only at the [`Board`]. Nobody waits for them to end: a verdict is complete
//! without them, and a kernel build cannot be interrupted.

mod board;
mod findings;
mod holdings;
mod ledger;
mod seats;
mod squad;
mod statistics;
mod subproblem;
mod tactics;
mod task;
#[cfg(test)]
mod tests;
mod worker;

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

pub use self::board::{Board, State, Verdict};
pub use self::findings::Solution;
use self::seats::{Hire, Role};
pub use self::seats::{Turn, Worker};
pub use self::statistics::Counts;
#[cfg(test)]
pub use self::statistics::Statistics;
pub use self::subproblem::Subproblem;
pub use self::tactics::Tactics;
pub use self::task::Task;
use self::worker::{Duty, KernelWorker};
use crate::cdcl::{Improver, Prover};
use crate::kernel::device::opencl::{self, Found, Overrides};
use crate::kernel::device::{self, Class};
use crate::kernel::specialised;
use crate::options::Specialise;

/// OpenCL takes up to a second to start, so a model solved sooner than this never waits for it.
const OPENCL_DELAY: Duration = Duration::from_millis(100);

pub const HOST: &str = "host";

/// A search in progress.
#[derive(Clone, Debug)]
pub struct Search {
    pub task: Arc<Task>,
    pub board: Arc<Board>,
}

impl Search {
    pub fn new(task: Task) -> Self {
        Self { board: Arc::new(Board::new(&task)), task: Arc::new(task) }
    }

    /// Starts the task's devices.
    pub fn start(&self) {
        let task = &self.task;
        if task.options.specialise == Specialise::On {
            return self.spawn("OpenCL".into(), |search| {
                if let Err(error) = search.specialise_alone() {
                    search
                        .board
                        .end(Verdict::Failed(format!("cannot specialise this model: {error:#}")));
                }
                Ok(())
            });
        }
        if let Err(reason) = &task.plan {
            log::info!("no kernel is made for this model: {reason}");
        }
        log::info!(
            "goal: {:?}; {}",
            task.goal,
            match () {
                _ if task.repeatable => "one worker follows the annotation",
                _ if task.ordered =>
                    "all workers follow the annotation, and the leftmost solution comes first",
                _ if task.may_explore() => "a portfolio of searches",
                _ => "no searches that prove nothing",
            }
        );
        // While this counts as a thread, the early failure of one cannot look like that of all.
        self.board.lock().threads += 1;
        for thread in 0..task.threads {
            self.spawn(HOST.into(), move |search| search.run_host(thread));
        }
        for found in &task.devices.named {
            self.start_opencl(found.clone());
        }
        if task.plan.is_ok() || (task.devices.automatic && !task.repeatable) {
            self.spawn("OpenCL".into(), Self::start_late_devices);
        }
        self.leave();
    }

    /// Starts what only pays on a search that lasts: the model's own kernel, and unnamed devices.
    fn start_late_devices(&self) -> Result<()> {
        if self.board.wait_while(OPENCL_DELAY, |_| true).verdict.is_some() {
            return Ok(());
        }
        log::info!("still unsolved after {OPENCL_DELAY:?}: turning to OpenCL");
        let (task, devices) = (&*self.task, self.task.devices.opencl());
        let start = |found: &Found| {
            if found.class != Class::Cpu && !task.devices.named.contains(found) {
                self.start_opencl(found.clone());
            }
        };
        let chosen = task.plan.as_ref().ok().zip(specialised::choose_device(&devices));
        devices.iter().filter(|&found| chosen.is_none_or(|(_, own)| own != found)).for_each(start);
        let outcome = chosen
            .map(|(plan, found)| (found, specialised::search(task, plan, &self.board, found)));
        let is_unsolved = self.board.update(|state| {
            state.race.withdraw();
            state.verdict.is_none()
        });
        if let Some((found, outcome)) = outcome.filter(|_| is_unsolved) {
            if let Err(error) = outcome {
                log::warn!("the model's own kernel is dropped from {}: {error:#}", found.label());
            }
            // The general kernel's long build has waited, as it is seldom needed beside the other.
            start(found);
        }
        Ok(())
    }

    fn specialise_alone(&self) -> Result<()> {
        let plan = self.task.plan.as_ref().map_err(|reason| anyhow!("{reason}"))?;
        let devices = self.task.devices.opencl();
        let found = specialised::choose_device(&devices).context("there is no OpenCL device")?;
        specialised::search(&self.task, plan, &self.board, found).with_context(|| found.label())
    }

    /// Runs a device's thread. Should it fail, its workers return what they held as they drop.
    fn spawn(&self, name: Arc<str>, run: impl FnOnce(&Self) -> Result<()> + Send + 'static) {
        self.board.lock().threads += 1;
        let (search, own_name) = (self.clone(), name.clone());
        let spawned = thread::Builder::new().name(name.to_string()).spawn(move || {
            match panic::catch_unwind(AssertUnwindSafe(|| run(&search))) {
                Ok(Ok(())) => search.leave(),
                Ok(Err(error)) => search.drop_device(own_name, &error),
                // It may have stopped halfway through moving subproblems, so no verdict would be safe.
                Err(_) => {
                    search.board.end(Verdict::Failed(format!("internal error on {own_name}")))
                }
            }
        });
        if let Err(error) = spawned {
            self.drop_device(name, &anyhow!(error).context("cannot start a thread"));
        }
    }

    fn drop_device(&self, name: Arc<str>, error: &anyhow::Error) {
        let mut state = self.board.lock();
        if state.verdict.is_none() && !state.dropped.contains(&name) {
            log::warn!("{name} is dropped: {error:#}");
            state.dropped.push(name);
        }
        drop(state);
        self.leave();
    }

    fn leave(&self) {
        self.board.update(|state| {
            state.threads -= 1;
            if state.threads == 0 {
                state.end(Verdict::Failed("every device has failed".to_owned()));
            }
        });
    }

    fn take_turns(&self, name: &Arc<str>, roles: Vec<(Role, f64)>, hire: &Hire) -> Result<()> {
        let note_time = |state: &mut State, present| {
            state.count_effort(name, &Counts { present, ..Counts::default() })
        };
        seats::take_turns(&self.task, &self.board, roles, hire, note_time)
    }

    fn seed(&self, name: &str, number: usize) -> u64 {
        use std::hash::BuildHasher;
        rustc_hash::FxBuildHasher.hash_one((self.task.options.seed, name, number))
    }

    fn run_host(&self, thread: usize) -> Result<()> {
        let (task, board, name): (_, _, Arc<str>) = (&*self.task, &*self.board, HOST.into());
        let (roles, seed) = (seats::host_roles(task, thread), self.seed(HOST, thread));
        log::info!("host thread {thread}: {roles:?}");
        let kernel = |duty| {
            KernelWorker::new(task, board, name.clone(), device::host(&task.image), duty, seed)
        };
        let hire: Hire = Box::new(|role| {
            Ok(match role {
                Role::Complete => Box::new(kernel(Duty::Complete)?),
                Role::Explore => Box::new(kernel(Duty::Explore)?),
                Role::Learn(_) | Role::LearnNearby => match (task.learning_image()?, role) {
                    (Some(image), Role::Learn(way)) => {
                        Box::new(Prover::new(task, board, image, way, seed))
                    }
                    (Some(image), _) => Box::new(Improver::new(task, board, image, seed)),
                    // Its stronger root propagation has already settled the matter.
                    (None, _) => {
                        board.end(Verdict::Exhausted);
                        Box::new(kernel(Duty::Complete)?)
                    }
                },
            })
        });
        self.take_turns(&name, roles, &hire)
    }

    fn start_opencl(&self, found: Found) {
        let name: Arc<str> = found.label().into();
        self.spawn(name.clone(), move |search| {
            let (task, options) = (&*search.task, &search.task.options);
            // A shape that suits a GPU would cripple another device beside it.
            let beside_gpu = found.class != Class::Gpu
                && (task.devices.named.iter().any(|named| named.class == Class::Gpu)
                    || (task.devices.automatic && opencl::has_gpu()));
            let overrides = match beside_gpu {
                true => Overrides::default(),
                false => Overrides {
                    teams: options.teams,
                    team_size: options.team_size,
                    memory: options.memory,
                },
            };
            let hire: Hire = Box::new(|_| {
                let device = opencl::open(&found, &task.image, overrides)?;
                let duty = if task.may_explore() { Duty::Mixed } else { Duty::Complete };
                Ok(Box::new(KernelWorker::new(
                    task,
                    &search.board,
                    name.clone(),
                    device,
                    duty,
                    search.seed(&name, 0),
                )?))
            });
            search.take_turns(&name, vec![(Role::Complete, 1.0)], &hire)
        });
    }
}
