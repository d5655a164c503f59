//! Sets a job to begin where the checkpoint ends.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::restore::Restorer;
use super::state::{Goal, Relation, State, Variable};
use super::{Checkpoint, glossary};
use crate::cdcl::Literal;
use crate::flatzinc::{Assignment, DeclarationId, Program, Type};
use crate::model::floats::grade;
use crate::portfolio::{Attained, Job, Snapshot};
use crate::presolve::{Clamps, SourceClamp};
use crate::workers::{Solution, Task};
use crate::{lower, verify};

/// A float objective that is found again may be worse by this much, and by this share of its size.
/// The tolerance of an optimum has room for that.
const FLOAT_SLACK: (f64, f64) = (5e-8, 1e-13);

impl Checkpoint {
    /// If an earlier run has settled this goal of a hierarchy: an optimal solution.
    pub fn settled(&self, program: &Program) -> Result<Option<Assignment>> {
        let Some(state) = self.state.as_ref().filter(|state| state.stage > self.stage) else {
            return Ok(None);
        };
        let solution = checked_solution(state, program)
            .and_then(|solution| solution.context("it is damaged: a goal has no solution"));
        solution.map(Some).with_context(|| self.refusal())
    }

    pub fn resume(&mut self, program: &Program, job: &mut Job, clamps: &Clamps) -> Result<()> {
        let (task, goal) = (&job.task, Goal::from(job.task.goal));
        let within = limits(program, clamps).context(
            "--checkpoint cannot save this model, as an intermediate result has no bound that fits: \
             declare tighter bounds",
        )?;
        let is_float = |id: DeclarationId| program.variables[id.0 as usize].kind == Type::Float;
        ensure!(
            !(task.goal.enumerates() && program.printed().any(is_float)),
            "--checkpoint cannot save a list or a count of a model that prints a float"
        );
        let mut state = match self.state.take() {
            Some(state) if state.stage == self.stage => state,
            earlier => State::whole(goal, self.stage, earlier.and_then(|state| state.solution)),
        };
        let resumption = resumption(&mut state, program, task).with_context(|| self.refusal())?;
        state.within = within;
        (job.parameters.resumption, self.state) = (Some(resumption), Some(state));
        self.plan_next_save(Duration::ZERO, Duration::ZERO);
        Ok(())
    }
}

fn resumption(state: &mut State, program: &Program, task: &Task) -> Result<(Snapshot, Attained)> {
    let goal = Goal::from(task.goal);
    let (saved, wanted) = (state.goal.describe(), goal.describe());
    ensure!(state.goal == goal, "it holds {saved}, and this run is {wanted}");
    let best = match checked_solution(state, program)? {
        Some(assignment) => rebuild(program, task, &assignment)?,
        None => None,
    };
    let is_lost = best.is_none() && state.solution.is_some() && !task.goal.enumerates();
    let doubt = match () {
        _ if is_lost => Some("its solution could not be found again"),
        _ if !keeps_within(state, program, task)? => Some("it was searched within narrower bounds"),
        _ => None,
    };
    if let Some(doubt) = doubt {
        log::warn!("the search does not go on from the checkpoint, but starts anew: {doubt}");
        *state = State::whole(goal, state.stage, state.solution.take());
    }
    let cutoff = best.as_ref().map(|best| best.objective).filter(|_| goal == Goal::Optimise);
    let restored = Restorer::new(state, program, task)
        .and_then(|restorer| Ok((restorer.subproblems()?, restorer.nogoods(cutoff)?)));
    let (subproblems, nogoods) = restored.context("it is damaged")?;
    log::info!(
        "beginning with {} subproblems, {} nogoods and a count of {}",
        subproblems.len(),
        nogoods.len(),
        state.counted,
    );
    let bound = state.bound.map(|bound| bound.saturating_mul(task.model.stated(1)));
    let snapshot = Snapshot { subproblems, counted: state.counted, nogoods, ..Snapshot::default() };
    Ok((snapshot, Attained { best: best.map(Arc::new), bound }))
}

/// `None` if a variable that Pharos has introduced is clamped.
fn limits(program: &Program, clamps: &Clamps) -> Option<Vec<(Variable, Relation, i64)>> {
    let subjects = Vec::from_iter(lower::subjects(program));
    let limit = |SourceClamp { source, is_upper, limit }| {
        let relation = if is_upper { Relation::AtMost } else { Relation::AtLeast };
        Some((glossary::name(program, *subjects.get(source)?), relation, limit))
    };
    clamps.on_sources()?.into_iter().map(limit).collect()
}

/// Whether every solution of the task is one that the state speaks of.
fn keeps_within(state: &State, program: &Program, task: &Task) -> Result<bool> {
    let entries = lower::subjects(program).zip(task.model.sources.iter().copied());
    let views = glossary::look_up(program, entries, state.within.iter().map(|limit| &limit.0));
    let is_implied = |(&(_, relation, value), view)| {
        glossary::literal(&task.model, view, relation, value) == !Literal::FALSE
    };
    Ok(state.within.iter().zip(views.context("it is damaged")?).all(is_implied))
}

fn checked_solution(state: &State, program: &Program) -> Result<Option<Assignment>> {
    let Some(solution) = &state.solution else { return Ok(None) };
    let assignment = solution.assignment(program).context("it is damaged: a value is missing")?;
    verify::check(program, &assignment).context("it is damaged: its solution is wrong")?;
    Ok(Some(assignment))
}

/// With values for the variables that Pharos has introduced. `None` unless it is as good.
fn rebuild(program: &Program, task: &Task, assignment: &Assignment) -> Result<Option<Solution>> {
    let model = &task.model;
    let values = lower::subjects(program)
        .zip(&model.sources)
        .map(|(subject, view)| (view.variable.index(), view.invert(subject.value_in(assignment))));
    let mut values = Vec::from_iter(values);
    values.sort_unstable();
    values.dedup();
    let gain = |assignment: &Assignment| {
        verify::float_objective(program, assignment).map(|value| model.stated(1) as f64 * value)
    };
    let least = gain(assignment).map(|gain| gain - FLOAT_SLACK.0 - FLOAT_SLACK.1 * gain.abs());
    let is_graded = model.floats.as_ref().is_some_and(|floats| floats.graded().is_some());
    let solution = task.solution_with(&values, least.filter(|_| is_graded).map(grade))?;
    Ok(solution.filter(|Solution { values, completion, objective }| {
        let has_ray = model.figure(*objective).as_float().is_infinite();
        has_ray || gain(&lower::assignment(program, model, values, completion.as_ref())) >= least
    }))
}
