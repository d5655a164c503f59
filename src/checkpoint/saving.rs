//! When and how a running search is saved.
//!
//! The thread that prints does this between two batches, and prints nothing meanwhile. So a list's
//! checkpoint accounts for exactly the solutions that are out.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::record::record;
use super::state::{Solution, State};
use super::{Checkpoint, file};
use crate::flatzinc::Program;
use crate::kernel::layout::Goal;
use crate::model::floats::Figure;
use crate::portfolio::{Attained, Hub, Job, Search, Snapshot};
use crate::{lower, verify};

/// The automatic interval is the run's age or so many times what the last save took, within these
/// limits. Only slow writing lifts the upper one: waiting for a busy worker costs the search nothing.
const SHORTEST_INTERVAL: Duration = Duration::from_secs(1);
const LONGEST_INTERVAL: Duration = Duration::from_secs(60);
const COST_FACTOR: u32 = 100;
/// How long a run that is to stop waits for its workers' subproblems.
pub const LAST_WAIT: Duration = Duration::from_secs(10);
/// How long any save waits for workers that have only nogoods to add.
const LEARNERS_WAIT: Duration = Duration::from_millis(500);

impl Checkpoint {
    pub fn time_to_next_save(&self) -> Duration {
        match self.is_closed {
            true => Duration::MAX,
            false => self.due.saturating_duration_since(Instant::now()),
        }
    }

    pub(super) fn plan_next_save(&mut self, waiting: Duration, writing: Duration) {
        let wished = self.opened.elapsed().max(COST_FACTOR * (waiting + writing));
        let usual = wished.clamp(SHORTEST_INTERVAL, LONGEST_INTERVAL).max(COST_FACTOR * writing);
        self.due = Instant::now() + self.interval.unwrap_or(usual);
    }

    /// Saves the search if that is due. One that is to stop is saved, and then stopped.
    pub fn attend(&mut self, program: &Program, search: &Search) {
        let exchange = search.hub.lock();
        let is_due = exchange.is_stopping || self.time_to_next_save().is_zero();
        if is_due && exchange.verdict.is_none() {
            drop(exchange);
            self.save(program, search);
            if let Some(failure) = self.failure.as_ref().filter(|_| !self.is_closed) {
                log::warn!("{failure:#}");
            }
        }
    }

    /// Saves the search for the last time, once nothing more of it will be printed.
    pub fn finish(&mut self, program: &Program, search: &Search) {
        search.stop();
        self.save(program, search);
    }

    fn save(&mut self, program: &Program, search: &Search) {
        let Some(state) = self.state.as_mut().filter(|_| !self.is_closed) else { return };
        let began = Instant::now();
        await_census(&search.hub);
        let waiting = began.elapsed();
        let (work, attained) = search.hub.update(|exchange| {
            let taken = (exchange.end_census(), exchange.attained());
            self.is_closed = exchange.stop_if_asked();
            taken
        });
        if work.is_none() && self.is_closed {
            log::warn!(
                "a worker did not answer, so the search since the last save will be repeated"
            );
        }
        let result = update(state, program, &search.job, work, attained)
            .and_then(|()| file::write(&self.path, state, &self.flatzinc));
        self.failure = result.with_context(|| self.cannot_save()).err();
        let writing = began.elapsed() - waiting;
        log::info!("saved in {writing:?}, after waiting {waiting:?} for the workers");
        self.plan_next_save(waiting, writing);
    }
}

fn await_census(hub: &Hub) {
    hub.update(|exchange| exchange.begin_census());
    drop(hub.wait_while(Duration::MAX, |each| !each.census.is_complete() && !each.is_stopping));
    drop(hub.wait_while(LAST_WAIT, |exchange| !exchange.census.is_complete()));
    drop(hub.wait_while(LEARNERS_WAIT, |exchange| !exchange.census.has_all_nogoods()));
}

/// Without a snapshot, the parts that were saved last still cover all that is left.
fn update(
    state: &mut State,
    program: &Program,
    Job { task, parameters }: &Job,
    work: Option<Snapshot>,
    Attained { best, bound }: Attained,
) -> Result<()> {
    let (model, optimises) = (&task.model, task.goal == Goal::Optimise);
    if let Some(best) = &best {
        let assignment = lower::assignment(program, model, &best.values, best.completion.as_ref());
        verify::check(program, &assignment).context("internal error: a solution is wrong")?;
        state.solution = Some(Solution::of(program, &assignment));
    }
    state.bound = match bound.map(|bound| model.figure(bound)) {
        Some(Figure::Int(bound)) => Some(bound),
        _ => None,
    };
    if let Some(mut work) = work {
        if task.goal.enumerates() && work.counted > 0 {
            // They only served to show that there is no solution.
            work.nogoods.clear();
        } else if work.nogoods.is_empty() {
            // No learner has had a turn yet.
            work.nogoods
                .extend(parameters.resumption.iter().flat_map(|each| each.0.nogoods.clone()));
        }
        record(state, program, task, work, best.filter(|_| optimises).map(|best| best.objective));
    }
    Ok(())
}
