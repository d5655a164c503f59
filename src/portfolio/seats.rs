//! Which kinds of search run where, and how a thread divides its time among its own.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::board::{Board, State};
use super::task::Task;
use crate::kernel::layout::Goal;
use crate::options::Strategy;

/// The search has stalled once it has gone without improvement for this share of its time.
const STALLED: f64 = 0.5;
/// How much more time a role gets right after it improved the best solution, and for how long.
const SUCCESS_BONUS: f64 = 3.0;
const SUCCESS_MEMORY: Duration = Duration::from_millis(400);
/// An idle thread is woken when work appears; this only bounds the wait.
const IDLE_WAIT: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turn {
    Worked {
        improved: bool,
    },
    /// It has nothing to do until it is given a subproblem or a solution.
    Idle,
    /// It can be of no more use.
    Retired,
}

/// A search that runs for a few milliseconds at a time.
pub trait Worker {
    fn turn(&mut self) -> Result<Turn>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Depth first, on the shared tree.
    Complete,
    /// Dives and neighbourhoods, in the kernel.
    Explore,
    /// Clause learning on the whole problem, in the way that has this number.
    Learn(usize),
    /// Neighbourhoods, with clause learning.
    LearnNearby,
}

/// The roles of one host thread, with their usual shares of its time.
pub fn host_roles(task: &Task, thread: usize) -> Vec<(Role, f64)> {
    use Role::*;
    let strategy = task.options.strategy;
    if strategy == Strategy::Complete || matches!(task.goal, Goal::List | Goal::Count) {
        return vec![(Complete, 1.0)];
    }
    if !crate::lower::suits_learning(&task.model) {
        return if task.may_explore() {
            vec![(Complete, 0.3), (Explore, 0.7)]
        } else {
            vec![(Complete, 1.0)]
        };
    }
    if task.ordered {
        // Learning may prove that there is no solution and, in a static order, find the leftmost.
        return if thread + 1 == task.threads {
            vec![(Complete, 0.5), (Learn(0), 0.5)]
        } else {
            vec![(Complete, 1.0)]
        };
    }
    if task.repeatable && task.goal == Goal::Optimise && task.model.search.reconstruction.is_some()
    {
        return vec![(Learn(0), 0.2), (LearnNearby, 0.8)];
    }
    if task.repeatable || strategy == Strategy::Learn {
        return vec![(Learn(thread), 1.0)];
    }
    let nearby =
        if task.goal == Goal::Optimise { LearnNearby } else { Learn(task.threads + thread) };
    match (strategy, task.threads, thread) {
        (Strategy::Lns, _, _) => vec![(Explore, 0.5), (nearby, 0.45), (Complete, 0.05)],
        (_, 1, _) => vec![(Complete, 0.04), (Learn(0), 0.6), (nearby, 0.22), (Explore, 0.14)],
        (_, _, 0) => vec![(Complete, 0.15), (Explore, 0.35), (nearby, 0.5)],
        _ => match thread % 4 {
            1 | 3 => vec![(Learn(thread / 2), 1.0)],
            2 => vec![(nearby, 1.0)],
            _ => vec![(Explore, 0.45), (nearby, 0.45), (Complete, 0.1)],
        },
    }
}

fn is_stalled(board: &Board, state: &State) -> bool {
    state.findings.last_improved.elapsed().as_secs_f64()
        > STALLED * board.started.elapsed().as_secs_f64()
}

/// Whether complete search has done so much of the tree that it may soon be through.
fn is_closing(state: &State) -> bool {
    state.ledger.share_left() < 0.5
}

/// How many of an OpenCL device's teams search the shared tree.
pub fn complete_teams(task: &Task, board: &Board, state: &State, teams: usize) -> usize {
    let share = match (is_stalled(board, state), is_closing(state)) {
        _ if !task.may_explore() => 1.0,
        _ if task.options.strategy == Strategy::Lns => 1.0 / 32.0,
        (true, true) => 0.75,
        (false, false) => 0.125,
        _ => 0.375,
    };
    (share * teams as f64).ceil() as usize
}

/// Makes a worker when its role first gets a turn.
pub type Hire<'a> = Box<dyn Fn(Role) -> Result<Box<dyn Worker + 'a>> + 'a>;

struct Seat<'a> {
    role: Role,
    share: f64,
    worker: Option<Box<dyn Worker + 'a>>,
    /// Its time so far over its share. The least goes next.
    charge: f64,
    last_success: Option<Instant>,
    idle: bool,
}

impl Seat<'_> {
    fn current_share(&self, board: &Board, state: &State) -> f64 {
        let success = self
            .last_success
            .map_or(0.0, |time| (-time.elapsed().div_duration_f64(SUCCESS_MEMORY)).exp());
        let need = match self.role {
            Role::Learn(_) if is_stalled(board, state) => 2.0,
            Role::Complete if is_stalled(board, state) && is_closing(state) => 4.0,
            _ => 1.0,
        };
        self.share * need * (1.0 + SUCCESS_BONUS * success)
    }
}

/// Lets the roles take turns until there is a verdict. `on_turn` is told each turn's length.
pub fn take_turns(
    task: &Task,
    board: &Board,
    roles: Vec<(Role, f64)>,
    hire: &Hire,
    mut on_turn: impl FnMut(&mut State, Duration),
) -> Result<()> {
    let seat = |(role, share)| Seat {
        role,
        share,
        worker: None,
        charge: 0.0,
        last_success: None,
        idle: false,
    };
    let mut seats: Vec<_> = roles.into_iter().map(seat).collect();
    let mut pooled = 0;
    let mut last_turn = Instant::now();
    loop {
        let all_idle = seats.iter().all(|seat| seat.idle);
        let state = board.wait_while(IDLE_WAIT, |state| {
            state.is_backlogged() || (all_idle && state.ledger.pooled_so_far == pooled)
        });
        if state.verdict.is_some() {
            return Ok(());
        } else if state.is_backlogged() {
            continue;
        }
        pooled = state.ledger.pooled_so_far;
        drop(state);

        let index = (0..seats.len())
            .min_by(|&left, &right| seats[left].charge.total_cmp(&seats[right].charge))
            .expect("a thread has a role");
        let latest = seats.iter().map(|seat| seat.charge).fold(0.0, f64::max);
        let (shared, seat) = (seats.len() > 1, &mut seats[index]);
        let started = Instant::now();
        let worker = match &mut seat.worker {
            Some(worker) => worker,
            vacant => {
                let worker = vacant.insert(hire(seat.role)?);
                last_turn = Instant::now();
                worker
            }
        };
        let turn = worker.turn()?;
        let mut state = board.lock_after_turn(started.elapsed());
        on_turn(&mut state, std::mem::replace(&mut last_turn, Instant::now()).elapsed());
        seat.idle = turn == Turn::Idle;
        match turn {
            Turn::Worked { .. } | Turn::Idle if task.repeatable => seat.charge += 1.0 / seat.share,
            Turn::Worked { improved } if shared => {
                seat.last_success = improved.then(Instant::now).or(seat.last_success);
                seat.charge += started.elapsed().as_secs_f64() / seat.current_share(board, &state);
            }
            Turn::Worked { .. } => {}
            Turn::Idle => {
                seat.charge = (seat.charge + IDLE_WAIT.as_secs_f64() / 4.0).min(latest + 1e-6)
            }
            Turn::Retired => {
                drop(state);
                seats.remove(index);
                // The thread is not lost: the shared tree can always use it.
                if seats.iter().all(|seat| seat.role != Role::Complete) {
                    seats.push(Seat {
                        role: Role::Complete,
                        share: 1.0,
                        worker: None,
                        charge: latest,
                        last_success: None,
                        idle: false,
                    });
                }
            }
        }
    }
}
