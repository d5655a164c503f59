//! A presolved model with the decisions about how to search it.

use std::num::NonZero;
use std::sync::OnceLock;
use std::thread;

use anyhow::{Result, ensure};

use crate::kernel::device::Selection;
use crate::kernel::image::{Capacity, Image, Planning, Purpose};
use crate::kernel::layout::Goal;
use crate::kernel::specialised::{self, Plan};
use crate::model::{Model, Phase, ValueOrder, VariableOrder};
use crate::options::{Options, Strategy};
use crate::{kernel::stepper, lower};

#[derive(Debug)]
pub struct Task {
    pub model: Model,
    /// Its root is a fixpoint.
    pub image: Image,
    pub options: Options,
    pub devices: Selection,
    pub goal: Goal,
    /// The host's threads; 0 if it does not search.
    pub threads: usize,
    /// Whether the first solution must be the annotation's leftmost.
    pub ordered: bool,
    /// Whether one thread follows the annotation, and nothing it does depends on the clock.
    pub repeatable: bool,
    pub prints_improvements: bool,
    /// Of the teams' buffers at first.
    pub capacity: Capacity,
    /// For a kernel made for the model, or why there is to be none.
    pub plan: Result<Plan, String>,
    learning_image: OnceLock<Result<Option<Image>, String>>,
}

fn goal(is_optimisation: bool, options: &Options) -> Goal {
    let lists = options.solution_limit.map_or(options.all_solutions, |limit| limit != 1);
    match () {
        _ if is_optimisation => Goal::Optimise,
        _ if options.count => Goal::Count,
        _ if lists => Goal::List,
        _ => Goal::First,
    }
}

fn purpose(goal: Goal, options: &Options) -> Purpose {
    let planning = Planning {
        outputs_first: matches!(goal, Goal::List | Goal::Count),
        departs: matches!(goal, Goal::First | Goal::Optimise)
            && options.strategy != Strategy::Complete,
        variable_order: options.variable_order,
        value_order: options.value_order,
    };
    Purpose { domains: options.domains, planning: Some(planning), ..Purpose::default() }
}

/// `None` if root propagation shows that there is no solution.
fn settled_image(model: &Model, purpose: Purpose) -> Result<Option<Image>> {
    let mut image = Image::build(model, purpose)?;
    Ok(stepper::settle(&mut image).then_some(image))
}

impl Task {
    /// `None` if root propagation shows that there is no solution.
    pub fn new(model: Model, options: &Options, devices: Selection) -> Result<Option<Self>> {
        ensure!(
            devices.host || options.strategy != Strategy::Learn,
            "--strategy learn needs the host among the devices"
        );
        let goal = goal(model.objective.is_some(), options);
        let threads = match options.threads {
            _ if !devices.host => 0,
            0 => thread::available_parallelism().map_or(1, NonZero::get),
            threads => threads,
        };
        let follows = !options.free_search && options.strategy != Strategy::Lns;
        let repeatable = follows
            && threads == 1
            && devices.named.is_empty()
            && (!devices.automatic || !crate::kernel::device::opencl::has_gpu());
        let ordered = follows
            && !repeatable
            && options.threads <= 1
            && !model.search.phases.is_empty()
            && (goal == Goal::List || (goal == Goal::First && model.search.restart.is_none()));
        let explores = !repeatable && matches!(options.strategy, Strategy::Auto | Strategy::Lns);
        let purpose = Purpose {
            neighbourhoods: goal == Goal::Optimise && explores,
            ..purpose(goal, options)
        };
        let Some(image) = settled_image(&model, purpose)? else { return Ok(None) };
        let mut task = Self {
            capacity: image.first_capacity(),
            model,
            image,
            options: options.clone(),
            devices,
            goal,
            threads,
            ordered,
            repeatable,
            prints_improvements: options.all_solutions
                || options.intermediate_solutions
                || options.solution_limit.is_some(),
            plan: Err(String::new()),
            learning_image: OnceLock::new(),
        };
        task.plan = specialised::plan(&task).map_err(|reason| reason.to_string());
        Ok(Some(task))
    }

    /// Whether searches that prove nothing may take part.
    pub fn may_explore(&self) -> bool {
        let is_free =
            !self.repeatable && !self.ordered && matches!(self.goal, Goal::First | Goal::Optimise);
        is_free && matches!(self.options.strategy, Strategy::Auto | Strategy::Lns)
    }

    /// Whether the annotation orders the solutions alike, however much propagation prunes.
    pub fn has_static_order(&self) -> bool {
        use ValueOrder::*;
        let (search, options) = (&self.model.search, &self.options);
        let is_static = |phase: &Phase| {
            options.variable_order.unwrap_or(phase.variable_order) == VariableOrder::InputOrder
                && matches!(
                    options.value_order.unwrap_or(phase.value_order),
                    IndomainMin | IndomainMax | IndomainSplit | IndomainReverseSplit
                )
        };
        search.warm_start.is_empty() && search.phases.iter().all(is_static)
    }

    /// The image whose propagators all explain themselves. It has the same variables, then more.
    /// `None` if its root propagation shows that there is no solution.
    pub fn learning_image(&self) -> Result<Option<&Image>> {
        if self.learns_on_own_image() {
            return Ok(Some(&self.image));
        }
        let build = || {
            let purpose = Purpose {
                learning: true,
                neighbourhoods: self.goal == Goal::Optimise
                    && (self.may_explore() || self.model.search.reconstruction.is_some()),
                ..purpose(self.goal, &self.options)
            };
            let decomposed =
                lower::changes_for_learning(&self.model).then(|| lower::for_learning(&self.model));
            settled_image(decomposed.as_ref().unwrap_or(&self.model), purpose)
                .map_err(|error| error.to_string())
        };
        self.learning_image
            .get_or_init(build)
            .as_ref()
            .map(Option::as_ref)
            .map_err(|error| anyhow::anyhow!("{error}"))
    }

    /// Whether an image built for learning would only be a copy.
    fn learns_on_own_image(&self) -> bool {
        !self.image.with_globals
            && (self.may_explore() || self.model.search.reconstruction.is_none())
            && !lower::changes_for_learning(&self.model)
    }

    pub fn objective_of(&self, values: &[i64]) -> i64 {
        self.model.objective.map_or(0, |objective| objective.value_in(values))
    }
}
