//! From the user's options to the decisions about how a model is searched.

use std::num::NonZero;
use std::thread;

use anyhow::{Result, ensure};

use super::gap::Gap;
use super::stores::{Attained, Snapshot};
use crate::kernel::device::Selection;
use crate::kernel::device::opencl::{self, Overrides};
use crate::kernel::image::Planning;
use crate::kernel::layout::Goal;
use crate::kernel::specialised::Plan;
use crate::model::Model;
use crate::options::{Options, Specialise, Strategy};
use crate::place::Place;
use crate::presolve::Keep;
use crate::workers::table::{
    self, CDCL, CDCL_VARIABLES, LISTER, LNS, LNS_LP, LP, SCRIPTED, SPECIALISED, TREE,
};
use crate::workers::{Order, Request, Settings, Task};

/// Of a deterministic run without `-p`, which must not depend on the machine's cores.
const DETERMINISTIC_THREADS: usize = 8;

/// A task, and who is to work on it.
#[derive(Debug)]
pub struct Job {
    pub task: Task,
    pub parameters: Parameters,
}

#[derive(Debug)]
pub struct Parameters {
    pub devices: Selection,
    /// The host's threads; 0 if it does not search.
    pub threads: usize,
    /// `None` unless other MPI ranks take part.
    pub place: Option<Place>,
    /// Whether the host searches alone and in rounds, so that the run repeats.
    pub in_rounds: bool,
    pub strategy: Strategy,
    /// Those that the user chose, if any.
    pub workers: Vec<&'static Settings>,
    pub seed: u64,
    pub subproblems: usize,
    pub shape: Overrides,
    pub specialise: Specialise,
    /// For a kernel made for the model, or why there is to be none.
    pub plan: Result<Plan, String>,
    pub prints_improvements: bool,
    pub prints_bounds: bool,
    pub tolerated_gap: Gap,
    /// Where it begins, if it is being saved.
    pub resumption: Option<(Snapshot, Attained)>,
}

impl Parameters {
    /// All that can be decided, or refused, without the model.
    pub fn new(options: &Options) -> Result<Self> {
        let mut devices = Selection::parse(&options.devices)?;
        let names = options.workers.split(',').map(str::trim).filter(|name| !name.is_empty());
        let workers = names.map(table::named).collect::<Result<Vec<_>>>()?;
        ensure!(
            workers.is_empty() || options.strategy == Strategy::Auto,
            "--workers and --strategy both choose the workers; give only one"
        );
        ensure!(
            devices.host || options.strategy != Strategy::Learn,
            "--strategy learn needs the host among the devices"
        );
        let place = options.place.clone();
        if let Some(place) = &place {
            ensure!(
                !options.deterministic,
                "--deterministic needs a single rank: the messages of several come in no fixed order"
            );
            devices.withhold(&place.withheld);
        }
        let threads = match place.as_ref().map_or(options.threads, |place| place.threads.len()) {
            _ if !devices.host => 0,
            0 if options.deterministic => DETERMINISTIC_THREADS,
            0 => thread::available_parallelism().map_or(1, NonZero::get),
            threads => threads,
        };
        let has_company = || {
            place.is_some() || !devices.named.is_empty() || (devices.automatic && opencl::has_gpu())
        };
        if options.deterministic {
            ensure!(
                devices.host && options.specialise != Specialise::On,
                "--deterministic needs the host to search: no OpenCL device repeats its work"
            );
            if has_company() {
                log::warn!(
                    "--deterministic: the OpenCL devices sit out, as their work does not repeat"
                );
            }
        }
        let in_rounds =
            options.deterministic || (!is_free(options) && threads == 1 && !has_company());
        if in_rounds && options.specialise != Specialise::On {
            devices = Selection { host: true, ..Selection::default() };
        }
        Ok(Self {
            devices,
            threads,
            place,
            in_rounds,
            strategy: options.strategy,
            workers,
            seed: options.seed,
            subproblems: options.subproblems,
            shape: Overrides {
                teams: options.teams,
                team_size: options.team_size,
                memory: options.memory,
            },
            specialise: options.specialise,
            plan: Err(String::new()),
            resumption: None,
            prints_bounds: options.statistics,
            tolerated_gap: Gap { absolute: options.absolute_gap, relative: options.relative_gap },
            prints_improvements: options.all_solutions
                || options.intermediate_solutions
                || options.solution_limit.is_some(),
        })
    }

    /// The host's threads, and those of the other ranks.
    pub fn threads_in_all(&self) -> usize {
        self.place.as_ref().map_or(self.threads, |place| place.threads_in_all)
    }

    /// `None` if root propagation shows that there is no solution.
    pub fn for_model(mut self, model: Model, options: &Options) -> Result<Option<Job>> {
        let is_scripted = model.search.script.is_some();
        ensure!(
            !(is_scripted && options.count),
            "--count cannot count a model that uses on_restart"
        );
        let mut request = self.request(&model, options);
        if request.order == Order::Leftmost && Task::would_complete(&model, request.goal) {
            // There is no shared tree to find the leftmost solution in.
            request.order = Order::Followed;
        }
        let Some(task) = Task::new(model, request)? else { return Ok(None) };
        if is_scripted {
            return Ok(Some(Job { task, parameters: self.for_script() }));
        }
        if task.completes() {
            self.suit_floats(&task)?;
        }
        self.vet_workers(&task);
        if self.workers.contains(&LISTER) {
            // A second would list everything again.
            self.workers = vec![LISTER];
        }
        self.plan = self.plan_kernel(&task).map_err(|reason| reason.to_string());
        if let Err(reason) = &self.plan
            && self.workers.contains(&SPECIALISED)
        {
            log::warn!("{} is left out: {reason}", SPECIALISED.name);
        }
        Ok(Some(Job { task, parameters: self }))
    }

    /// Takes the model before presolve, which only shortens annotations: a free order stays free.
    pub fn solutions_to_keep(&self, model: &Model, options: &Options) -> Keep {
        match self.request(model, options) {
            // A relaxation's best solution may be none of the program's.
            _ if model.is_relaxation() => Keep::All,
            // The run that resumes might drop the very solutions that this one keeps.
            _ if options.checkpoint().is_some() => Keep::All,
            Request { goal: Goal::First | Goal::Optimise, order: Order::Free, .. } => Keep::Best,
            _ => Keep::All,
        }
    }

    fn request(&self, model: &Model, options: &Options) -> Request {
        let lists = options.solution_limit.map_or(options.all_solutions, |limit| limit != 1);
        let goal = match () {
            _ if model.objective.is_some() => Goal::Optimise,
            _ if options.count => Goal::Count,
            _ if lists => Goal::List,
            _ => Goal::First,
        };
        let search = &model.search;
        let is_annotated = !(search.phases.is_empty() && search.warm_start.is_empty())
            || search.restart.is_some()
            || search.reconstruction.is_some()
            || options.variable_order.is_some()
            || options.value_order.is_some();
        let has_leftmost = !search.phases.is_empty()
            && (goal == Goal::List || (goal == Goal::First && search.restart.is_none()));
        let order = match () {
            _ if search.script.is_some() => Order::Followed,
            _ if is_free(options) || !is_annotated => Order::Free,
            _ if self.in_rounds && self.threads == 1 => Order::Followed,
            _ if options.threads <= 1 && has_leftmost => Order::Leftmost,
            _ => Order::Free,
        };
        let enumerates = goal.enumerates();
        let limit = options.solution_limit.filter(|&limit| limit > 0 && goal != Goal::Count);
        Request {
            goal,
            order,
            explores: order == Order::Free
                && !enumerates
                && matches!(self.strategy, Strategy::Auto | Strategy::Lns),
            solution_limit: limit.unwrap_or(u64::MAX),
            domains: options.domains,
            planning: Planning {
                outputs_first: enumerates,
                departs: !enumerates && self.strategy != Strategy::Complete,
                variable_order: options.variable_order,
                value_order: options.value_order,
            },
        }
    }

    /// Leaves the search to the host's learning workers, as only those can complete a solution.
    fn suit_floats(&mut self, task: &Task) -> Result<()> {
        const CAUSE: &str = "this model's floats need the host's learning workers";
        ensure!(self.devices.host, "{CAUSE}, so the host must be among the devices");
        ensure!(self.specialise != Specialise::On, "{CAUSE}, so it cannot be specialised");
        ensure!(task.suits_learning, "{CAUSE}, and it is too large for them");
        if !self.devices.named.is_empty() {
            log::warn!("{CAUSE}: the OpenCL devices sit out");
        }
        self.devices = Selection { host: true, ..Selection::default() };
        if task.goal.enumerates() || task.order != Order::Free {
            self.keep_to_one_thread(CAUSE);
        }
        let suits = |settings: &&Settings| settings.objection(task).is_none();
        if !self.workers.iter().any(|settings| suits(settings) && settings.begins()) {
            let usual: &[_] = match () {
                _ if task.goal.enumerates() => &[LISTER],
                _ if task.order != Order::Free => &[CDCL],
                _ if task.needs_relaxation() => &[LP, LNS_LP],
                _ => &[CDCL, LNS, LP, CDCL_VARIABLES],
            };
            self.workers.extend(usual.iter().copied().filter(suits));
        }
        Ok(())
    }

    /// Each of a script's runs depends on the last, and any other worker would ignore it.
    fn for_script(mut self) -> Self {
        const CAUSE: &str = "the model steers its own restarts";
        self.keep_to_one_thread(CAUSE);
        Self {
            devices: Selection { host: true, ..Selection::default() },
            in_rounds: true,
            workers: vec![SCRIPTED],
            specialise: Specialise::Off,
            plan: Err(CAUSE.into()),
            ..self
        }
    }

    fn keep_to_one_thread(&mut self, cause: &str) {
        self.threads = 1;
        if self.place.take().is_some() {
            log::warn!("{cause}, and this search takes one thread: the other ranks sit out");
        }
    }

    /// Leaves the user's choice with workers that suit the task, and one that can begin it.
    fn vet_workers(&mut self, task: &Task) {
        if self.workers.is_empty() {
            return;
        }
        self.workers.retain(|settings| {
            let objection = match settings.is_for_host_alone() && !self.devices.host {
                true => Some("it runs only on the host"),
                false => settings.objection(task),
            };
            objection.inspect(|why| log::warn!("{} is left out: {why}", settings.name)).is_none()
        });
        if !self.workers.iter().any(|settings| settings.begins()) {
            log::warn!("{} is added, to begin the search", TREE.name);
            self.workers.push(TREE);
        }
    }

    /// The error says why the task is not one for a kernel of its own.
    fn plan_kernel(&self, task: &Task) -> Result<Plan> {
        ensure!(self.specialise != Specialise::Off, "--specialise is off");
        ensure!(!task.completes(), "the floats need completing");
        let is_automatic = self.specialise == Specialise::Auto;
        if is_automatic {
            ensure!(!self.in_rounds, "the run is to repeat");
            ensure!(
                matches!(self.strategy, Strategy::Auto | Strategy::Complete),
                "--strategy asks for another kind of search"
            );
            ensure!(
                self.workers.is_empty() || self.workers.contains(&SPECIALISED),
                "--workers does not name it"
            );
        }
        ensure!(
            self.devices.automatic || !self.devices.named.is_empty(),
            "--devices names no OpenCL device"
        );
        let plan = Plan::new(&task.model, task.goal != Goal::First)?;
        let wants_leftmost = task.order != Order::Free
            && !task.model.search.phases.is_empty()
            && task.goal != Goal::Count;
        // Beside the general engine, the kernel can join a list once its first solution is known.
        ensure!(
            !wants_leftmost || (task.goal == Goal::List && is_automatic),
            "the annotation's first solution must come first; -f lifts that"
        );
        Ok(plan)
    }
}

/// Whether the search may ignore the annotation, even on one thread.
fn is_free(options: &Options) -> bool {
    options.free_search || options.strategy == Strategy::Lns || !options.workers.trim().is_empty()
}
