//! Whether a model's own kernel or the general engine makes better use of the devices.
//!
//! Both search the shared tree, so either can drop out at any time. If the kernel leads, the general
//! workers stand back. If it does not, it withdraws, and its devices run the general kernel.

use std::time::Duration;

use crate::kernel::layout::Goal;
use crate::workers::Lap;

/// The kernel is judged after the shorter time, and withdraws if not faster by the longer.
const SHORTEST_TRIAL: Duration = Duration::from_millis(20);
const LONGEST_TRIAL: Duration = Duration::from_secs(1);
/// With this many solutions each, the engines are compared by those, and not by their nodes.
const TELLING_SOLUTIONS: u64 = 100;
/// A search for one solution is expected to go on for this many times as long as it has lasted.
const FIRST_SOLUTION_ODDS: f64 = 10.0;

#[derive(Debug, Default)]
pub struct Race {
    /// Whether the kernel has taken over.
    pub kernel_leads: bool,
    pub has_withdrawn: bool,
    /// The devices that run the kernel.
    entrants: usize,
    /// Its time is that of one device, on average.
    kernel: Record,
    /// The share of the tree that the kernel has finished.
    share_done: f64,
    /// Until the kernel's first launch, before the two took each other's time.
    general: Record,
    has_begun: bool,
}

/// What an engine has done so far.
#[derive(Clone, Copy, Debug, Default)]
struct Record {
    nodes: u64,
    solutions: u64,
    time: Duration,
}

impl Race {
    pub fn without_rival() -> Self {
        Self { kernel_leads: true, ..Self::default() }
    }

    pub fn enter(&mut self) {
        self.entrants += 1;
    }

    pub fn leave(&mut self) {
        self.entrants -= 1;
        self.kernel_leads &= self.entrants > 0;
    }

    /// Notes a turn of the general engine, which ended at this time.
    pub fn note_general(&mut self, nodes: u64, solutions: u64, time: Duration) {
        if !self.has_begun {
            self.general.nodes += nodes;
            self.general.solutions += solutions;
            self.general.time = time;
        }
    }

    /// Notes one launch of the kernel, which takes over if it looks like the faster.
    pub fn judge(&mut self, goal: Goal, lap: Lap, nodes: u64, share_left: f64) {
        self.has_begun = true;
        self.kernel.time += lap.lasted / self.entrants.max(1) as u32;
        self.kernel.nodes += nodes;
        self.kernel.solutions += lap.found;
        self.share_done += lap.share;
        if self.kernel_leads || self.has_withdrawn || self.kernel.time < SHORTEST_TRIAL {
            return;
        }
        let [own_left, general_left] =
            seconds_left(goal, [self.share_done, share_left], self.kernel, self.general);
        let change = if own_left < general_left {
            self.kernel_leads = true;
            "takes over"
        } else if self.kernel.time >= LONGEST_TRIAL {
            self.has_withdrawn = true;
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

/// For the kernel and for the general engine, given the share of the tree that the former has done
/// and the share that is left. Only the kernel samples the tree evenly, so its estimate of the work
/// serves for both.
fn seconds_left(goal: Goal, [done, left]: [f64; 2], own: Record, general: Record) -> [f64; 2] {
    const LEAST_SHARE: f64 = 1e-9;
    let by_solutions = own.solutions.min(general.solutions) >= TELLING_SOLUTIONS;
    let work = |record: Record| if by_solutions { record.solutions } else { record.nodes }.max(1);
    let work_left = work(own) as f64 * left.max(LEAST_SHARE) / done.max(LEAST_SHARE);
    let left = |record: Record| record.time.as_secs_f64() * work_left / work(record) as f64;
    match goal {
        _ if general.time.is_zero() => [left(own), f64::INFINITY],
        Goal::First => [left(own), FIRST_SOLUTION_ODDS * general.time.as_secs_f64()],
        _ => [left(own), left(general)],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_faster(goal: Goal, share_done: f64, own: (u64, u64), general: (u64, u64)) -> bool {
        let record = |(nodes, solutions)| Record { nodes, solutions, time: Duration::from_secs(1) };
        let [own, general] =
            seconds_left(goal, [share_done, 1.0 - share_done], record(own), record(general));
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
