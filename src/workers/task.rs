//! A presolved model and the question about it: all that workers share, and none of them changes.

use std::hash::BuildHasher;
use std::sync::OnceLock;

use anyhow::{Result, anyhow};

use super::messages::Solution;
use crate::cdcl::{Grain, Solver, add_floats};
use crate::kernel::image::{Capacity, Image, Planning, Purpose};
use crate::kernel::layout::Goal;
use crate::kernel::stepper;
use crate::kernel::walk::WalkImage;
use crate::lower;
use crate::model::{Model, Phase, ValueOrder, VariableId, VariableOrder};
use crate::options::Domains;

/// A model is large with more variables than this, or with more arguments in one constraint.
const MANY_VARIABLES: usize = 2048;
const MANY_ARGUMENTS: usize = 256;

/// How closely the search keeps to the model's annotation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Free,
    /// Many workers share the annotation's tree, and its leftmost solution comes first.
    Leftmost,
    /// One thread does as the annotation says, restarts and neighbourhoods included.
    Followed,
}

/// What a task is made from, beside its model.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    pub goal: Goal,
    pub order: Order,
    /// Whether searches that prove nothing take part.
    pub explores: bool,
    pub solution_limit: u64,
    pub domains: Domains,
    pub planning: Planning,
}

#[derive(Debug)]
pub struct Task {
    pub model: Model,
    /// Its root is a fixpoint.
    pub image: Image,
    pub goal: Goal,
    pub order: Order,
    pub explores: bool,
    pub solution_limit: u64,
    pub suits_learning: bool,
    /// Of the teams' buffers at first.
    pub capacity: Capacity,
    purpose: Purpose,
    /// Kept only once a learner has asked for it.
    learning_model: OnceLock<Option<Model>>,
    walk_image: OnceLock<Option<WalkImage>>,
    occurrences: OnceLock<Vec<Vec<u32>>>,
    learning_image: OnceLock<Result<Option<Image>, String>>,
}

/// `None` if root propagation shows that there is no solution.
fn settled_image(model: &Model, purpose: Purpose) -> Result<Option<Image>> {
    let mut image = Image::build(model, purpose)?;
    Ok(stepper::settle(model, &mut image).then_some(image))
}

impl Task {
    /// `None` if root propagation shows that there is no solution.
    pub fn new(model: Model, request: Request) -> Result<Option<Self>> {
        let Request { goal, order, explores, solution_limit, domains, planning } = request;
        let purpose = Purpose {
            domains,
            planning: Some(planning),
            neighbourhoods: goal == Goal::Optimise && explores,
            learning: false,
        };
        Ok(settled_image(&model, purpose)?.map(|image| Self {
            capacity: image.first_capacity(),
            suits_learning: lower::suits_learning(&model),
            model,
            image,
            goal,
            order,
            explores,
            solution_limit,
            purpose,
            learning_model: OnceLock::new(),
            walk_image: OnceLock::new(),
            occurrences: OnceLock::new(),
            learning_image: OnceLock::new(),
        }))
    }

    /// Equal for tasks in which every subproblem, bound and nogood means the same.
    pub fn fingerprint(&self) -> u64 {
        let question = (self.goal as u8, self.order as u8, self.model.sources.len() as u64);
        rustc_hash::FxBuildHasher.hash_one((&self.image.words, question))
    }

    /// Whether one dive may take long even if it never fails, as each decision scans so much.
    pub fn is_large(&self) -> bool {
        self.model.domains.len() > MANY_VARIABLES
            || self.model.constraints.iter().any(|each| each.argument_count() > MANY_ARGUMENTS)
    }

    /// Whether no flag replaces the annotation's choice of variables or values.
    pub fn keeps_annotated_orders(&self) -> bool {
        let planning = self.purpose.planning.unwrap_or_default();
        planning.variable_order.is_none() && planning.value_order.is_none()
    }

    /// Whether the annotation orders the solutions alike, however much propagation prunes.
    pub fn has_static_order(&self) -> bool {
        use ValueOrder::*;
        let (search, planning) = (&self.model.search, self.purpose.planning.unwrap_or_default());
        let is_static = |phase: &Phase| {
            planning.variable_order.unwrap_or(phase.variable_order) == VariableOrder::InputOrder
                && matches!(
                    planning.value_order.unwrap_or(phase.value_order),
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
                    && (self.explores || self.model.search.reconstruction.is_some()),
                ..self.purpose
            };
            settled_image(self.decomposed().as_ref().unwrap_or(&self.model), purpose)
                .map_err(|error| error.to_string())
        };
        let image = self.learning_image.get_or_init(build);
        image.as_ref().map(Option::as_ref).map_err(|error| anyhow!("{error}"))
    }

    /// A solver of the learning image, whose solutions are complete.
    pub fn solver<'a>(&'a self, image: &'a Image, grain: Grain, seed: u64) -> Solver<'a> {
        let mut solver = Solver::new(image, grain, seed).refuting_cycles(|| {
            self.learning_model.get_or_init(|| self.decomposed()).as_ref().unwrap_or(&self.model)
        });
        add_floats(&mut solver, &self.model);
        solver
    }

    /// The model of the learning image, if that is another.
    fn decomposed(&self) -> Option<Model> {
        lower::changes_for_learning(&self.model).then(|| lower::for_learning(&self.model))
    }

    /// Whether an image built for learning would only be a copy.
    fn learns_on_own_image(&self) -> bool {
        !self.image.with_globals
            && (self.explores || self.model.search.reconstruction.is_none())
            && !lower::changes_for_learning(&self.model)
    }

    /// `None` if the model does not suit local search.
    pub fn walk_image(&self) -> Option<&WalkImage> {
        let build = || {
            WalkImage::build(&self.model)
                .inspect(|image| log::info!("local search: {}", image.describe()))
                .inspect_err(|reason| log::info!("local search is left out: {reason}"))
                .ok()
        };
        self.walk_image.get_or_init(build).as_ref()
    }

    /// By their positions in the model.
    pub fn constraints_of(&self, variable: VariableId) -> &[u32] {
        let list = || {
            let mut lists = vec![Vec::new(); self.model.domains.len()];
            for (position, constraint) in (0..).zip(&self.model.constraints) {
                constraint.for_each_view(|view| lists[view.variable.index()].push(position));
            }
            lists
        };
        &self.occurrences.get_or_init(list)[variable.index()]
    }

    /// Leaves out the values of the variables that only some workers have.
    pub fn solution(&self, values: impl Into<Vec<i64>>) -> Solution {
        let mut values = values.into();
        values.truncate(self.image.variable_count());
        let objective = self.model.objective.map_or(0, |objective| objective.value_in(&values));
        Solution { values, objective, completion: None }
    }
}
