//! Every worker by its name, with its settings. `--workers` and the statistics use these names.

use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::cores::{Approach, Cores};
use super::cubes::{Conquest, Cubes};
use super::greedy::Greedy;
use super::learner::{Learner, Strategy};
use super::lister::Lister;
use super::lns::{Episodes, Lns};
use super::messages::{Inbox, Limit, Outbox, Status, Worker};
use super::scripted::Scripted;
use super::task::Task;
use super::teams::{Duty, Teams};
use super::walks::Walks;
use crate::cdcl::Advice::*;
use crate::cdcl::Branching::*;
use crate::cdcl::{Grain, VIVIFYING_BATCH};
use crate::kernel::device;
use crate::kernel::image::Image;
use crate::kernel::layout::Goal;
use crate::model::Restart;

#[derive(Debug, PartialEq)]
pub struct Settings {
    pub name: &'static str,
    pub method: Method,
}

#[derive(Debug, PartialEq)]
pub enum Method {
    Teams(Duty),
    Learner(Strategy),
    Lns(Episodes),
    Cores(Approach),
    Cubes(Conquest),
    Greedy,
    Walks,
    Specialised,
    Scripted,
    Lister,
    Remote,
}

/// Declares a constant for each worker, and lists them all.
macro_rules! workers {
    ($($constant:ident $name:literal = $method:expr;)*) => {
        $(pub const $constant: &Settings = &Settings { name: $name, method: $method };)*
        pub const ALL: &[&Settings] = &[$($constant),*];
    };
}

const USUAL: Strategy = Strategy {
    grain: Grain::Atoms,
    restart: Restart::Luby(100),
    cycle: &[Activity],
    optimistic: false,
    relaxes: false,
};
const CORE_GUIDED: Approach = Approach { opens_sums: true, restart: Restart::Luby(100) };

workers! {
    TREE "tree" = Method::Teams(Duty::Tree);
    DIVES "dives" = Method::Teams(Duty::Dives);
    TREE_AND_DIVES "tree_and_dives" = Method::Teams(Duty::Both { tree: [0.125, 0.375, 0.75] });
    MOSTLY_DIVES "mostly_dives" = Method::Teams(Duty::Both { tree: [1.0 / 32.0; 3] });
    GREEDY "greedy" = Method::Greedy;
    WALKS "local_search" = Method::Walks;
    SPECIALISED "specialised" = Method::Specialised;
    CDCL "cdcl" = Method::Learner(Strategy {
        cycle: &[Annotation, Activity, Objective, Activity, Annotation, Activity, Activity],
        ..USUAL
    });
    CDCL_VARIABLES "cdcl_variables" = Method::Learner(Strategy {
        grain: Grain::Variables,
        restart: Restart::Luby(50),
        ..USUAL
    });
    CDCL_OPTIMISTIC "cdcl_optimistic" = Method::Learner(Strategy { optimistic: true, ..USUAL });
    CDCL_ANNOTATED "cdcl_annotated" = Method::Learner(Strategy {
        restart: Restart::Geometric(1.5, 1000),
        cycle: &[Annotation],
        ..USUAL
    });
    CDCL_RESTLESS "cdcl_restless" = Method::Learner(Strategy {
        restart: Restart::Luby(25),
        cycle: &[Activity, Objective, Activity, GuidedAnnotation],
        ..USUAL
    });
    CDCL_PATIENT "cdcl_patient" = Method::Learner(Strategy {
        grain: Grain::Variables,
        restart: Restart::Luby(200),
        cycle: &[Annotation, Activity],
        optimistic: true,
        ..USUAL
    });
    LNS "lns" = Method::Lns(Episodes { failure_factor: 3, plateau_odds: 3, relaxes: false });
    LNS_LP "lns_lp" = Method::Lns(Episodes { failure_factor: 1, plateau_odds: 8, relaxes: true });
    LP "lp" = Method::Learner(Strategy {
        restart: Restart::Luby(30),
        cycle: &[Advised(Dive), Advised(Prove), Advised(Agree), Advised(Prove)],
        relaxes: true,
        ..USUAL
    });
    CUBES "cubes" = Method::Cubes(Conquest {
        restart: Restart::Luby(100),
        failures_before_split: 1000,
        vivifying_batch: VIVIFYING_BATCH,
    });
    LISTER "lister" = Method::Lister;
    CORES "cores" = Method::Cores(CORE_GUIDED);
    BOUND "bound" = Method::Cores(Approach { opens_sums: false, ..CORE_GUIDED });
}

/// The only worker for a model that uses `on_restart`, and so none that the user can choose.
pub const SCRIPTED: &Settings = &Settings { name: "scripted", method: Method::Scripted };

/// Another MPI rank, with all its workers.
pub const REMOTE: &Settings = &Settings { name: "workers", method: Method::Remote };

pub fn named(name: &str) -> Result<&'static Settings> {
    ALL.iter().copied().find(|settings| settings.name == name).with_context(|| {
        let names: Vec<_> = ALL.iter().map(|settings| settings.name).collect();
        format!("there is no worker `{name}`; --workers takes {}", names.join(", "))
    })
}

impl Settings {
    /// Why it is of no use on a task, if so.
    pub fn objection(&self, task: &Task) -> Option<&'static str> {
        match self.method {
            Method::Lister if task.completes() && task.goal.enumerates() => None,
            Method::Lister => {
                Some("it only lists or counts solutions whose floats need completing")
            }
            _ if task.completes()
                && !matches!(self.method, Method::Learner(_) | Method::Lns(_)) =>
            {
                Some("it cannot complete this model's floats")
            }
            Method::Teams(Duty::Tree) | Method::Specialised => None,
            _ if task.goal.enumerates() => Some("it cannot list or count"),
            Method::Teams(_) | Method::Greedy | Method::Walks => None,
            _ if !task.suits_learning => Some("the model is too large for learning"),
            Method::Lns(_) | Method::Cores(_) if task.goal != Goal::Optimise => {
                Some("it needs an objective")
            }
            _ => None,
        }
    }

    /// Whether it can begin before any solution is known.
    pub fn begins(&self) -> bool {
        !matches!(self.method, Method::Lns(_) | Method::Specialised)
    }

    /// Whether it would end the search by itself, given the time.
    pub fn proves(&self) -> bool {
        !matches!(
            self.method,
            Method::Lns(_) | Method::Teams(Duty::Dives) | Method::Greedy | Method::Walks
        )
    }

    pub fn is_for_host_alone(&self) -> bool {
        !matches!(self.method, Method::Teams(_) | Method::Walks | Method::Specialised)
    }

    /// For one that pays on some models only, and has to earn its share of a thread: about how long
    /// it needs to show that.
    pub fn probation(&self) -> Option<Duration> {
        let milliseconds = match &self.method {
            Method::Learner(strategy) if strategy.relaxes => 250,
            Method::Lns(episodes) if episodes.relaxes => 60,
            Method::Cores(_) => 40,
            Method::Walks => 250,
            _ => return None,
        };
        Some(Duration::from_millis(milliseconds))
    }

    pub fn reads_nogoods(&self) -> bool {
        matches!(
            self.method,
            Method::Learner(_) | Method::Cores(_) | Method::Cubes(_) | Method::Remote
        )
    }

    /// Makes the worker, to run on the calling thread.
    pub fn hire<'a>(&'a self, task: &'a Task, seed: u64) -> Result<Box<dyn Worker + 'a>> {
        let learning = |make: &dyn Fn(&'a Image) -> Option<Box<dyn Worker + 'a>>| {
            Ok(match task.learning_image() {
                Ok(Some(image)) => make(image).unwrap_or_else(|| {
                    log::info!("{} is left out: the model has no relaxation", self.name);
                    Box::new(StandIn(None))
                }),
                Ok(None) => Box::new(StandIn(Some(Limit::NoSolution))),
                Err(error) if task.completes() => return Err(error),
                Err(error) => {
                    log::info!("{} is left out: {error:#}", self.name);
                    Box::new(StandIn(None))
                }
            })
        };
        match &self.method {
            // A thread whose workers have retired asks for the tree.
            Method::Teams(_) if task.completes() => LP.hire(task, seed),
            Method::Lister => learning(&|image| Some(Box::new(Lister::new(task, image, seed)))),
            Method::Teams(duty) => {
                Ok(Box::new(Teams::new(task, device::host(&task.image), *duty, seed)?))
            }
            Method::Learner(way) => {
                learning(&|image| Some(Box::new(Learner::new(task, image, way, seed)?)))
            }
            Method::Lns(way) => {
                learning(&|image| Some(Box::new(Lns::new(task, image, way, seed)?)))
            }
            Method::Cores(way) => {
                learning(&|image| Some(Box::new(Cores::new(task, image, way, seed))))
            }
            Method::Cubes(way) => {
                learning(&|image| Some(Box::new(Cubes::new(task, image, way, seed))))
            }
            Method::Walks => Ok(match task.walk_image() {
                Some(image) => {
                    Box::new(Walks::new(task, image, device::host_for_walks(&image.words), seed)?)
                }
                None => Box::new(StandIn(None)),
            }),
            Method::Greedy => Ok(Box::new(Greedy::new(task))),
            Method::Scripted => {
                let script =
                    task.model.search.script.as_ref().context("the model has no script")?;
                Ok(match task.learning_image()? {
                    Some(image) => Box::new(Scripted::new(task, script, image, seed)),
                    None => Box::new(StandIn(Some(Limit::NoSolution))),
                })
            }
            Method::Specialised => bail!("the model's own kernel needs an OpenCL device"),
            Method::Remote => bail!("another rank hires its own workers"),
        }
    }
}

/// For a worker that lacks its image or its relaxation. Either would be too large, or the
/// root has no solution.
pub struct StandIn(pub Option<Limit>);

impl Worker for StandIn {
    fn turn(&mut self, _: Inbox) -> Result<Outbox> {
        Ok(Outbox { status: Status::Retired, limit: self.0, ..Outbox::default() })
    }
}
