//! A search in progress: a thread for each core and for each OpenCL device.
//!
//! Nobody waits for the threads to end: a verdict is complete without them, and a kernel build
//! cannot be interrupted.

use std::cell::Cell;
use std::hash::BuildHasher;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};

use super::exchange::{Exchange, Verdict};
use super::hub::Hub;
use super::lineup::{self, Lineup};
use super::parameters::Job;
use super::roster::{Hire, Roster};
use super::scheduler::Scheduler;
use crate::kernel::device::Class;
use crate::kernel::device::opencl::{self, Found, Overrides};
use crate::kernel::specialised::{self, Kernel, Sizes};
use crate::memory;
use crate::options::Specialise;
use crate::workers::table::{Method, SPECIALISED, StandIn, WALKS};
use crate::workers::{Order, Specialised, Teams, Walks};

/// OpenCL takes up to a second to start, so a model solved sooner than this never waits for it.
const OPENCL_DELAY: Duration = Duration::from_millis(100);

pub const HOST: &str = "host";

#[derive(Clone, Debug)]
pub struct Search {
    pub job: Arc<Job>,
    pub hub: Arc<Hub>,
    crew: Arc<Mutex<Crew>>,
}

#[derive(Debug, Default)]
pub struct Crew {
    /// Threads that search, or may yet.
    pub threads: usize,
    /// The devices that have been warned about.
    pub dropped: Vec<Arc<str>>,
}

impl Search {
    pub fn new(job: Job) -> Self {
        let hub = Arc::new(Hub::new(Exchange::new(&job)));
        Self { job: Arc::new(job), hub, crew: Arc::default() }
    }

    pub fn crew(&self) -> MutexGuard<'_, Crew> {
        self.crew.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Starts the job's devices.
    pub fn start(&self) {
        let Job { task, parameters } = &*self.job;
        if parameters.specialise == Specialise::On {
            return self.spawn("OpenCL".into(), |search| {
                if let Err(error) = search.specialise_alone() {
                    let reason = format!("cannot specialise this model: {error:#}");
                    search.hub.end(Verdict::Failed(reason));
                }
                Ok(())
            });
        }
        if let Err(reason) = &parameters.plan {
            log::info!("no kernel is made for this model: {reason}");
        }
        let manner = match task.order {
            Order::Followed => "one worker follows the annotation",
            Order::Leftmost => {
                "all workers follow the annotation, and the leftmost solution comes first"
            }
            Order::Free if task.explores => "a portfolio of searches",
            Order::Free => "no searches that prove nothing",
        };
        let pace = if parameters.in_rounds { ", in rounds that repeat" } else { "" };
        log::info!("goal: {:?}; {manner}{pace}", task.goal);
        self.together(|| {
            self.start_host();
            parameters.devices.named.iter().for_each(|found| self.start_opencl(found.clone()));
            if parameters.plan.is_ok() || parameters.devices.automatic {
                self.spawn("OpenCL".into(), Self::start_late_devices);
            }
        });
    }

    /// Starts threads so that the early failure of one cannot look like that of all.
    pub(super) fn together(&self, start: impl FnOnce()) {
        self.crew().threads += 1;
        start();
        self.leave();
    }

    fn start_host(&self) {
        let parameters = &self.job.parameters;
        let schedulers = match parameters.in_rounds {
            true => Scheduler::ring(parameters.threads),
            false => (0..parameters.threads).map(|_| Scheduler::Free).collect(),
        };
        for (thread, scheduler) in schedulers.into_iter().enumerate() {
            self.spawn(HOST.into(), move |search| {
                let (lineup, seed) =
                    (lineup::for_host(&search.job, thread), search.seed(HOST, thread));
                let names: Vec<_> =
                    lineup.iter().map(|(settings, share)| (settings.name, share)).collect();
                log::info!("host thread {thread}: {names:?}");
                let hire: &Hire = &|settings| settings.hire(&search.job.task, seed);
                scheduler.run(&search.hub, Roster::new(HOST.into(), lineup, hire))
            });
        }
    }

    fn start_opencl(&self, found: Found) {
        let lineup = lineup::for_opencl(&self.job);
        if lineup.is_empty() {
            return;
        }
        let name: Arc<str> = found.label().into();
        self.spawn(name.clone(), move |search| {
            let Job { task, parameters } = &*search.job;
            // A shape that suits a GPU would cripple another device beside it.
            let beside_gpu = found.class != Class::Gpu
                && (parameters.devices.named.iter().any(|named| named.class == Class::Gpu)
                    || (parameters.devices.automatic && opencl::has_gpu()));
            let shape = if beside_gpu { Overrides::default() } else { parameters.shape };
            let (seed, walks) = (search.seed(&name, 0), lineup.iter().any(|each| each.0 == WALKS));
            thread::scope(|scope| {
                // The two kernels are built side by side.
                let open = || {
                    let image = task.walk_image()?;
                    Some((image, opencl::open_for_walks(&found, &image.words, shape)))
                };
                let spawn =
                    || thread::Builder::new().spawn_scoped(scope, move || memory::expendable(open));
                let prepared =
                    Cell::new(walks.then(spawn).transpose().context("cannot start a thread")?);
                search.run_freely(&name, lineup, &|settings| {
                    if let Method::Teams(duty) = settings.method {
                        return Ok(Box::new(Teams::new(
                            task,
                            opencl::open(&found, &task.image, shape)?,
                            duty,
                            seed,
                        )?));
                    }
                    Ok(
                        match prepared
                            .take()
                            .and_then(|thread| thread.join().expect("it does not panic"))
                        {
                            Some((image, device)) => {
                                Box::new(Walks::new(task, image, device?, seed)?)
                            }
                            None => Box::new(StandIn(None)),
                        },
                    )
                })
            })
        });
    }

    /// Starts what only pays on a search that lasts: the model's own kernel, and unnamed devices.
    fn start_late_devices(&self) -> Result<()> {
        if self.hub.wait_while(OPENCL_DELAY, |_| true).verdict.is_some() {
            return Ok(());
        }
        log::info!("still unsolved after {OPENCL_DELAY:?}: turning to OpenCL");
        let parameters = &self.job.parameters;
        let devices = parameters.devices.opencl();
        let chosen = match parameters.plan {
            Ok(_) => specialised::choose_devices(&devices, &parameters.devices.named),
            Err(_) => Vec::new(),
        };
        devices
            .iter()
            .filter(|found| !chosen.contains(found))
            .for_each(|found| self.start_late(found));
        for found in chosen {
            self.spawn(found.label().into(), move |search| {
                let outcome = search.specialise(&found);
                if search.hub.lock().verdict.is_none() {
                    if let Err(error) = outcome {
                        let label = found.label();
                        log::warn!("the model's own kernel is dropped from {label}: {error:#}");
                    }
                    // The general kernel's long build has waited, as it is seldom needed beside the other.
                    search.start_late(&found);
                }
                Ok(())
            });
        }
        Ok(())
    }

    fn start_late(&self, found: &Found) {
        if found.class != Class::Cpu && !self.job.parameters.devices.named.contains(found) {
            self.start_opencl(found.clone());
        }
    }

    fn specialise_alone(&self) -> Result<()> {
        let parameters = &self.job.parameters;
        parameters.plan.as_ref().map_err(|reason| anyhow!("{reason}"))?;
        let devices = parameters.devices.opencl();
        let chosen = specialised::choose_devices(&devices, &parameters.devices.named);
        ensure!(!chosen.is_empty(), "there is no OpenCL device");
        for found in chosen {
            self.spawn(found.label().into(), move |search| search.specialise(&found));
        }
        Ok(())
    }

    /// Searches with the model's own kernel, until there is a verdict or it drops out of the race.
    fn specialise(&self, found: &Found) -> Result<()> {
        let Job { task, parameters } = &*self.job;
        let plan = parameters.plan.as_ref().map_err(|reason| anyhow!("{reason}"))?;
        let sizes = Sizes {
            threads: parameters.threads,
            items: parameters.shape.teams,
            subproblems: parameters.subproblems,
        };
        self.run_freely(&found.label(), vec![(SPECIALISED, 1.0)], &|_| {
            let kernel = Kernel::build(&task.model, task.goal, plan, found, sizes)?;
            Ok(Box::new(Specialised::new(kernel)))
        })
    }

    pub(super) fn run_freely<'a>(
        &self,
        device: &str,
        lineup: Lineup,
        hire: &'a Hire<'a>,
    ) -> Result<()> {
        Scheduler::Free.run(&self.hub, Roster::new(device.into(), lineup, hire))
    }

    pub(super) fn seed(&self, name: &str, number: usize) -> u64 {
        rustc_hash::FxBuildHasher.hash_one((self.job.parameters.seed, name, number))
    }

    pub(super) fn spawn(
        &self,
        name: Arc<str>,
        run: impl FnOnce(&Self) -> Result<()> + Send + 'static,
    ) {
        self.crew().threads += 1;
        let (search, own_name) = (self.clone(), name.clone());
        let spawned = thread::Builder::new().name(name.to_string()).spawn(move || {
            match panic::catch_unwind(AssertUnwindSafe(|| run(&search))) {
                Ok(Ok(())) => search.leave(),
                Ok(Err(error)) => search.drop_device(own_name, &error),
                // Its subproblems are lost, so the search could never end.
                Err(_) => search.hub.end(Verdict::Failed(format!("internal error on {own_name}"))),
            }
        });
        if let Err(error) = spawned {
            log::warn!("not every thread for {name} could start: {error}");
            self.leave();
        }
    }

    fn drop_device(&self, name: Arc<str>, error: &anyhow::Error) {
        let mut crew = self.crew();
        if self.hub.lock().verdict.is_none() && !crew.dropped.contains(&name) {
            log::warn!("{name} is dropped: {error:#}");
            crew.dropped.push(name);
        }
        drop(crew);
        self.leave();
    }

    fn leave(&self) {
        let mut crew = self.crew();
        crew.threads -= 1;
        if crew.threads == 0 {
            self.hub.end(Verdict::Failed("every device has failed".to_owned()));
        }
    }
}
