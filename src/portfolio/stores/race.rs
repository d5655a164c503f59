//! How a model's kernel and the general engine share a task: they race.
//!
//! Each searches the whole tree and keeps its own count, so whichever finishes first has the whole
//! answer, and either can drop out at any time. Handing over only means that the general workers
//! stand back. A list is the union of what both find.

use std::time::Duration;

use rustc_hash::FxHashSet;

use crate::kernel::layout::Goal;
use crate::model::View;
use crate::workers::Lap;

/// The kernel is judged after the shorter time, and withdraws if not faster by the longer.
const SHORTEST_TRIAL: Duration = Duration::from_millis(20);
const LONGEST_TRIAL: Duration = Duration::from_secs(1);
/// With this many solutions each, the engines are compared by those, and not by their nodes.
const TELLING_SOLUTIONS: u64 = 100;
/// A search for one solution is expected to go on for this many times as long as it has lasted.
const FIRST_SOLUTION_ODDS: f64 = 10.0;
/// The kernel withdraws from a list this long, which is held up by printing rather than by search.
const MOST_REMEMBERED: usize = 1 << 20;

#[derive(Debug, Default)]
pub struct Race {
    /// Whether the kernel has taken over.
    pub kernel_leads: bool,
    pub has_withdrawn: bool,
    /// The kernel's estimate of how far it is.
    pub share_done: f64,
    pub kernel: Record,
    /// As of the kernel's first launch, before the two took each other's time.
    general: Option<Record>,
    outputs: Vec<View>,
    /// The outputs of the solutions listed. A domain is narrow, so a value's low byte identifies it.
    listed: FxHashSet<Box<[u8]>>,
    shares_list: bool,
    is_remembering: bool,
}

/// What an engine has done so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct Record {
    pub nodes: u64,
    pub solutions: u64,
    pub time: Duration,
}

impl Race {
    pub fn without_rival() -> Self {
        Self { kernel_leads: true, ..Self::default() }
    }

    /// Both engines add to one list of solutions, which these outputs tell apart.
    pub fn for_list(outputs: Vec<View>) -> Self {
        Self { outputs, shares_list: true, is_remembering: true, ..Self::default() }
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

    /// Whether another solution from the kernel could be told from the general engine's.
    pub fn has_room(&mut self) -> bool {
        if self.shares_list && !self.is_remembering && !self.has_withdrawn {
            log::info!("the list is too long to share: the general engine finishes it");
            self.withdraw();
        }
        !self.has_withdrawn
    }

    /// Leaves the task to the general engine for good.
    pub fn withdraw(&mut self) {
        (self.kernel_leads, self.is_remembering, self.has_withdrawn) = (false, false, true);
        if self.kernel.solutions == 0 {
            self.listed = FxHashSet::default();
        }
    }

    /// Notes one launch of the kernel, which takes over if it looks like finishing first.
    pub fn judge(&mut self, goal: Goal, lap: Lap, nodes: u64, general: impl FnOnce() -> Record) {
        // Some drivers finish the build in the first launch, so that one is not timed.
        self.kernel.time += if self.general.is_some() { lap.lasted } else { Duration::ZERO };
        self.kernel.nodes += nodes;
        self.kernel.solutions += lap.found;
        self.share_done = lap.share_done;
        let general = *self.general.get_or_insert_with(|| {
            let general = general();
            Record { solutions: general.solutions.max(self.listed.len() as u64), ..general }
        });
        if self.kernel_leads || self.has_withdrawn || self.kernel.time < SHORTEST_TRIAL {
            return;
        }
        let [own_left, general_left] = seconds_left(goal, self.share_done, self.kernel, general);
        let change = if own_left < general_left {
            self.kernel_leads = true;
            "takes over"
        } else if self.kernel.time >= LONGEST_TRIAL {
            self.withdraw();
            "withdraws"
        } else {
            return;
        };
        log::info!(
            "the model's kernel {change}: it needs about {own_left:.2e} s more, the general \
             engine {general_left:.2e} s"
        );
    }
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
