//! How a model's kernel and the general engine share a task: they race.
//!
//! Each searches the whole tree and keeps its own count, so whichever finishes first has the whole
//! answer, and either can drop out at any time. Handing over only means that the general workers
//! stand back. A list is the union of what both find.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::kernel::Harvest;
use crate::kernel::layout::Goal;
use crate::model::View;
use crate::options::Specialise;
use crate::portfolio::{Board, Solution, State, Task, Verdict};

/// The kernel is judged after the shorter time, and withdraws if not faster by the longer.
const SHORTEST_TRIAL: Duration = Duration::from_millis(20);
const LONGEST_TRIAL: Duration = Duration::from_secs(1);
/// With this many solutions each, the engines are compared by those, and not by their nodes.
const TELLING_SOLUTIONS: u64 = 100;
/// A search for one solution is expected to go on for this many times as long as it has lasted.
const FIRST_SOLUTION_ODDS: f64 = 10.0;
/// The kernel withdraws from a list this long, which is held up by printing rather than by search.
const MOST_REMEMBERED: usize = 1 << 20;

/// What the coordinator knows of the race.
#[derive(Debug, Default)]
pub struct Race {
    /// Whether the kernel has taken over.
    pub kernel_leads: bool,
    /// The kernel's count of solutions, and its estimate of how far it is.
    pub count: u64,
    pub share_done: f64,
    outputs: Vec<View>,
    /// The outputs of the solutions listed. A domain is narrow, so a value's low byte identifies it.
    listed: FxHashSet<Box<[u8]>>,
    is_remembering: bool,
}

impl Race {
    pub fn new(task: &Task) -> Self {
        if !shares_list(task) || task.plan.is_err() {
            return Self {
                kernel_leads: task.options.specialise == Specialise::On,
                ..Self::default()
            };
        }
        Self { outputs: task.model.outputs.clone(), is_remembering: true, ..Self::default() }
    }

    /// Whether a solution is new to the list, and not one that the other engine has found.
    pub fn admits(&mut self, values: &[i64]) -> bool {
        if !self.is_remembering && self.listed.is_empty() {
            return true;
        }
        let key = self.outputs.iter().map(|output| output.value_in(values) as u8).collect();
        if !self.is_remembering {
            return !self.listed.contains(&key);
        }
        self.is_remembering = self.listed.len() < MOST_REMEMBERED;
        self.listed.insert(key)
    }

    /// Leaves the task to the general engine for good.
    pub fn withdraw(&mut self) {
        (self.kernel_leads, self.is_remembering, self.share_done) = (false, false, 0.0);
        if self.count == 0 {
            self.listed = FxHashSet::default();
        }
    }
}

fn shares_list(task: &Task) -> bool {
    task.goal == Goal::List && task.options.specialise == Specialise::Auto
}

/// What an engine has done so far.
#[derive(Clone, Copy, Debug, Default)]
struct Record {
    nodes: u64,
    solutions: u64,
    time: Duration,
}

/// Launches the kernel until there is a verdict, or until it is better to do without it.
pub fn run(
    task: &Task,
    board: &Board,
    device: &Arc<str>,
    mut launch: impl FnMut() -> Result<Harvest>,
) -> Result<()> {
    let (mut general, mut own) = (None, Record::default());
    loop {
        // The leftmost solution, where that must head the list, is the general engine's to find.
        let is_held_up = |state: &State| state.ledger.ordered || state.is_backlogged();
        if board.wait_while(Duration::MAX, is_held_up).verdict.is_some() {
            return Ok(());
        }
        let harvest = launch()?;
        // Some drivers finish the build in the first launch, so that one is not timed.
        own.time += if general.is_some() { harvest.counts.present } else { Duration::ZERO };
        own.nodes += harvest.counts.nodes();
        own.solutions += harvest.found;
        let goes_on = board.update(|state| {
            let general = *general.get_or_insert_with(|| Record {
                nodes: state.statistics.total().nodes(),
                solutions: state.findings.count.max(state.race.listed.len() as u64),
                time: board.started.elapsed(),
            });
            commit(task, state, device, harvest) && contend(task, state, own, general)
        });
        if !goes_on {
            return Ok(());
        }
    }
}

/// Returns whether the kernel can go on.
fn commit(task: &Task, state: &mut State, device: &Arc<str>, harvest: Harvest) -> bool {
    state.count_effort(device, &harvest.counts);
    state.race.count += harvest.found;
    state.race.share_done = harvest.share_done;
    for values in harvest.solutions {
        if shares_list(task) && !state.race.is_remembering {
            log::info!("the list is too long to share: the general engine finishes it");
            return false;
        }
        let solution = Solution { values, objective: 0, device: device.clone() };
        state.add_solution(solution, Vec::new(), "Specialised");
    }
    // A search for one solution is satisfied by it, even if it was also the last.
    if harvest.exhausted && (task.goal != Goal::First || harvest.found == 0) {
        state.end(Verdict::Exhausted);
    }
    state.verdict.is_none()
}

/// Takes over if the kernel looks like finishing first. Returns whether it stays in the race.
fn contend(task: &Task, state: &mut State, own: Record, general: Record) -> bool {
    if state.race.kernel_leads || own.time < SHORTEST_TRIAL {
        return true;
    }
    let [own_left, general_left] = seconds_left(task.goal, state.race.share_done, own, general);
    state.race.kernel_leads = own_left < general_left;
    if !state.race.kernel_leads && own.time < LONGEST_TRIAL {
        return true;
    }
    log::info!(
        "the model's kernel {}: it needs about {own_left:.2e} s more, the general engine \
         {general_left:.2e} s",
        if state.race.kernel_leads { "takes over" } else { "withdraws" }
    );
    state.race.kernel_leads
}

/// For the kernel and for the general engine. Only the kernel samples the tree evenly, so its
/// estimate of the whole serves for both.
fn seconds_left(goal: Goal, share_done: f64, own: Record, general: Record) -> [f64; 2] {
    const LEAST_SHARE: f64 = 1e-9;
    let by_solutions = own.solutions.min(general.solutions) >= TELLING_SOLUTIONS;
    let work = |record: Record| if by_solutions { record.solutions } else { record.nodes }.max(1);
    let whole = work(own) as f64 / share_done.max(LEAST_SHARE);
    let left = |record: Record| record.time.as_secs_f64() * (whole / work(record) as f64 - 1.0);
    match goal {
        Goal::First => [left(own), FIRST_SOLUTION_ODDS * general.time.as_secs_f64()],
        _ => [left(own), left(general)],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_faster(goal: Goal, share_done: f64, own: (u64, u64), general: (u64, u64)) -> bool {
        let record = |(nodes, solutions)| Record { nodes, solutions, time: Duration::from_secs(1) };
        let [own, general] = seconds_left(goal, share_done, record(own), record(general));
        own < general
    }

    #[test]
    fn the_kernel_takes_over_only_if_it_would_finish_first() {
        assert!(is_faster(Goal::Count, 0.0, (9000, 0), (1000, 0)));
        assert!(!is_faster(Goal::Count, 0.1, (1000, 0), (9000, 0)));
        // More nodes are no help if they hold fewer solutions.
        assert!(!is_faster(Goal::Count, 0.1, (9000, 200), (1000, 400)));
        // Nor where learning or a restart may end the search long before the tree does.
        assert!(!is_faster(Goal::First, 1e-6, (9000, 0), (1000, 0)));
        assert!(is_faster(Goal::First, 0.5, (9000, 0), (1000, 0)));
    }
}
