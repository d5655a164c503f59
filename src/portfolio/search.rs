//! A search in progress: a thread for each core and for each OpenCL device.
//!
//! Nobody waits for the threads to end: a verdict is complete without them, and a kernel build
//! cannot be interrupted.

use std::hash::BuildHasher;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use anyhow::Result;

use super::exchange::{Exchange, Verdict};
use super::hub::Hub;
use super::lineup::{self, Lineup};
use super::parameters::{Job, Parameters};
use super::roster::{Hire, Roster};
use super::scheduler::Scheduler;
use crate::options::Specialise;
use crate::workers::Order;

mod devices;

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

    /// One that is being saved goes on until that is done.
    pub fn stop(&self) {
        match self.job.parameters.resumption {
            Some(_) => self.hub.update(|exchange| exchange.is_stopping = true),
            None => self.hub.end(Verdict::Stopped),
        }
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
        let first = parameters.place.as_ref().map_or(0, |place| place.threads.start);
        for (thread, scheduler) in (first..).zip(schedulers) {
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

    pub(super) fn run_freely<'a>(
        &self,
        device: &str,
        lineup: Lineup,
        hire: &'a Hire<'a>,
    ) -> Result<()> {
        Scheduler::Free.run(&self.hub, Roster::new(device.into(), lineup, hire))
    }

    pub(super) fn seed(&self, name: &str, number: usize) -> u64 {
        let Parameters { seed, ref place, .. } = self.job.parameters;
        let member = place.as_ref().map_or(0, |place| place.member.0 as u64);
        rustc_hash::FxBuildHasher.hash_one((seed ^ member.reverse_bits(), name, number))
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
        self.warn_about(name.clone(), &format!("{name} is dropped: {error:#}"));
        self.leave();
    }

    /// A device gets one warning, however many of its kernels fail.
    fn warn_about(&self, device: Arc<str>, warning: &str) {
        let mut crew = self.crew();
        if self.hub.lock().verdict.is_none() && !crew.dropped.contains(&device) {
            log::warn!("{warning}");
            crew.dropped.push(device);
        }
    }

    fn leave(&self) {
        let mut crew = self.crew();
        crew.threads -= 1;
        if crew.threads == 0 {
            self.hub.end(Verdict::Failed("every device has failed".to_owned()));
        }
    }
}
