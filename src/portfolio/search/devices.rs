//! Puts the OpenCL devices to work. A kernel is built and tested before its workers join the
//! search, so no work ever waits for a build.

use std::cell::Cell;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};

use super::Search;
use crate::kernel::device::Class;
use crate::kernel::device::opencl::{Built, Found, Overrides};
use crate::kernel::specialised::{self, Kernel, Sizes};
use crate::kernel::walk::WalkImage;
use crate::portfolio::lineup::{self, Lineup};
use crate::portfolio::parameters::Job;
use crate::workers::table::{Method, SPECIALISED, StandIn, WALKS};
use crate::workers::{Specialised, Teams, Walks};
use crate::{memory, selftest};

/// OpenCL takes up to a second to start, so a model solved sooner than this never waits for it.
const OPENCL_DELAY: Duration = Duration::from_millis(100);

/// Builds take long, and use one core each.
fn side_by_side<A, B: Send>(
    first: impl FnOnce() -> Result<A>,
    second: impl FnOnce() -> Result<B> + Send,
) -> Result<(A, B)> {
    thread::scope(|scope| {
        let thread = thread::Builder::new().spawn_scoped(scope, || memory::expendable(second));
        let thread = thread.context("cannot start a thread")?;
        let first = memory::expendable(first);
        let second = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        Ok((first?, second?))
    })
}

impl Search {
    pub(super) fn start_opencl(&self, found: Found) {
        let lineup = lineup::for_opencl(&self.job);
        if !lineup.is_empty() {
            self.spawn(found.label().into(), move |search| search.run_opencl(&found, lineup));
        }
    }

    fn run_opencl(&self, found: &Found, lineup: Lineup) -> Result<()> {
        let (task, shape) = (&self.job.task, self.shape_for(found));
        let walks = lineup.iter().any(|each| each.0 == WALKS);
        let searches = lineup.iter().any(|each| each.0 != WALKS);
        let (search_kernel, walk_kernel) = side_by_side(
            || searches.then(|| self.search_kernel(found, shape)).transpose(),
            || {
                let image = walks.then(|| task.walk_image()).flatten();
                image.map(|image| Ok((image, self.walk_kernel(found, shape, image)?))).transpose()
            },
        )?;
        let (search_kernel, walk_kernel) = (Cell::new(search_kernel), Cell::new(walk_kernel));
        let seed = self.seed(&found.label(), 0);
        self.run_freely(&found.label(), lineup, &|settings| {
            if let Method::Teams(duty) = settings.method {
                let built =
                    search_kernel.take().map_or_else(|| self.search_kernel(found, shape), Ok)?;
                return Ok(Box::new(Teams::new(task, Box::new(built), duty, seed)?));
            }
            Ok(match walk_kernel.take() {
                Some((image, built)) => Box::new(Walks::new(task, image, Box::new(built), seed)?),
                None => Box::new(StandIn(None)),
            })
        })
    }

    /// A shape that suits a GPU would cripple another device beside it.
    fn shape_for(&self, found: &Found) -> Overrides {
        let parameters = &self.job.parameters;
        let is_gpu = |found: &Found| found.class == Class::Gpu;
        let is_beside_gpu = !is_gpu(found) && parameters.devices.opencl().iter().any(is_gpu);
        if is_beside_gpu { Overrides::default() } else { parameters.shape }
    }

    fn search_kernel(&self, found: &Found, shape: Overrides) -> Result<Built> {
        let image = &self.job.task.image;
        let mut built = Built::for_search(found, image, shape)?;
        selftest::search(found, &mut built)?;
        built.load_search(image)?;
        Ok(built)
    }

    fn walk_kernel(&self, found: &Found, shape: Overrides, image: &WalkImage) -> Result<Built> {
        let mut built = Built::for_walks(found, shape)?;
        selftest::walk(found, &mut built)?;
        built.load_walk(&image.words)?;
        Ok(built)
    }

    /// Starts what only pays on a search that lasts: the model's own kernel, and unnamed devices.
    pub(super) fn start_late_devices(&self) -> Result<()> {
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
        let others = devices.iter().filter(|found| !chosen.contains(found));
        others.for_each(|found| self.start_late(found));
        for found in chosen {
            self.spawn(found.label().into(), move |search| {
                match search.specialise(&found) {
                    Err(error) if found.is_lost() => return Err(error),
                    Err(error) => {
                        let name = found.label();
                        let warning =
                            format!("the model's own kernel is dropped from {name}: {error:#}");
                        search.warn_about(name.into(), &warning);
                    }
                    Ok(()) => {}
                }
                // The general kernel's long build has waited, as it is seldom needed beside the other.
                if search.hub.lock().verdict.is_none() {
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

    pub(super) fn specialise_alone(&self) -> Result<()> {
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
        let (kernel, ()) = side_by_side(
            || Kernel::build(&task.model, task.goal, plan, found, sizes),
            || selftest::specialised(found, plan.width),
        )?;
        let kernel = Cell::new(Some(kernel));
        self.run_freely(&found.label(), vec![(SPECIALISED, 1.0)], &|_| {
            Ok(Box::new(Specialised::new(kernel.take().expect("it never retires"))))
        })
    }
}
