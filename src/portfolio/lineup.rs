//! Which workers run where.

use super::parameters::Job;
use crate::kernel::layout::Goal;
use crate::options::Strategy;
use crate::workers::table::*;
use crate::workers::{Greedy, Order, Settings, Task};

/// The workers of one thread, with their usual shares of its time.
pub type Lineup = Vec<(&'static Settings, f64)>;

/// The learning workers, in the order in which more threads bring them in.
const LEARNERS: [&Settings; 6] =
    [CDCL, CDCL_VARIABLES, CDCL_OPTIMISTIC, CDCL_ANNOTATED, CDCL_RESTLESS, CDCL_PATIENT];

/// The workers on probation, each with its share of one thread: the one with this number or, with
/// fewer threads, the last that has the same kind of work.
const GUESTS: [(&Settings, usize, f64); 5] =
    [(LP, 3, 1.5), (CORES, 5, 1.0), (LNS_LP, 6, 0.7), (BOUND, 7, 0.4), (WALKS, 4, 1.5)];
/// With fewer threads than this, the guests crowd onto the same ones, and each gets less.
const CROWDED_BELOW: f64 = 4.0;

/// From this many threads on, all but the first give this share to a proof that they divide.
const CUBES_THREADS: usize = 4;
const CUBES_SHARE: f64 = 0.4;
/// That takes one more solver on each, so the model's image must be no larger than this.
const CUBES_WORDS: usize = 1 << 22;

fn learner(number: usize) -> &'static Settings {
    LEARNERS[number % LEARNERS.len()]
}

/// The thread's number is that among all ranks' threads.
pub fn for_host(job: &Job, thread: usize) -> Lineup {
    let mut lineup = lasting(job, thread);
    let Job { task, parameters } = job;
    if thread == 0 && parameters.workers.is_empty() && Greedy::suits(task) {
        // It has the thread to itself for its one pass.
        lineup.insert(0, (GREEDY, f64::INFINITY));
    }
    lineup
}

/// The workers that may stay for the whole search.
fn lasting(Job { task, parameters }: &Job, thread: usize) -> Lineup {
    let (strategy, threads) = (parameters.strategy, parameters.threads_in_all());
    if !parameters.workers.is_empty() {
        return dealt(&parameters.workers, thread, threads);
    }
    // Until a first solution shows otherwise, learning may prove that there is none to list.
    if task.goal.enumerates()
        && task.suits_learning
        && strategy != Strategy::Complete
        && thread + 1 == threads
    {
        return vec![(TREE, 1.0), (CDCL, 0.3), (LP, 0.3)];
    }
    if strategy == Strategy::Complete || CDCL.objection(task).is_some() {
        return if task.explores { vec![(TREE, 0.3), (DIVES, 0.7)] } else { vec![(TREE, 1.0)] };
    }
    let reconstructs = task.goal == Goal::Optimise && task.model.search.reconstruction.is_some();
    match task.order {
        // Learning may prove that there is no solution and, in a static order, find the leftmost.
        Order::Leftmost if thread + 1 == threads => vec![(TREE, 0.5), (CDCL, 0.5)],
        Order::Leftmost => vec![(TREE, 1.0)],
        Order::Followed if reconstructs => vec![(CDCL, 0.2), (LNS, 0.8)],
        Order::Followed => vec![(CDCL, 1.0)],
        Order::Free if strategy == Strategy::Learn => vec![(learner(thread), 1.0)],
        Order::Free => portfolio(task, strategy, thread, threads),
    }
}

fn portfolio(task: &Task, strategy: Strategy, thread: usize, threads: usize) -> Lineup {
    let nearby = if task.goal == Goal::Optimise { LNS } else { learner(threads + thread) };
    let mut lineup = match (threads, thread, thread % 4) {
        _ if strategy == Strategy::Lns => vec![(DIVES, 0.5), (nearby, 0.45), (TREE, 0.05)],
        (1, _, _) => vec![(TREE, 0.04), (CDCL, 0.5), (nearby, 0.25), (DIVES, 0.14)],
        (_, 0, _) => vec![(TREE, 0.15), (DIVES, 0.35), (nearby, 0.5)],
        (_, _, 1 | 3) => vec![(learner(thread / 2), 1.0)],
        (_, _, 2) => vec![(nearby, 1.0)],
        _ => vec![(DIVES, 0.45), (nearby, 0.45), (TREE, 0.1)],
    };
    if thread > 0 && strategy == Strategy::Auto && divides_proofs(task, threads) {
        lineup.push((CUBES, CUBES_SHARE));
    }
    for (settings, home, share) in GUESTS {
        let host = (0..threads.min(home + 1)).rev().find(|each| each % 2 == home % 2).unwrap_or(0);
        if host == thread && strategy == Strategy::Auto && settings.objection(task).is_none() {
            lineup.push((settings, share * (threads as f64 / CROWDED_BELOW).clamp(0.2, 1.0)));
        }
    }
    lineup
}

fn divides_proofs(task: &Task, threads: usize) -> bool {
    threads >= CUBES_THREADS
        && task.image.words.len() <= CUBES_WORDS
        && CUBES.objection(task).is_none()
}

/// Deals the user's choice out to the threads like cards, until each has one and none is left.
fn dealt(chosen: &[&'static Settings], thread: usize, threads: usize) -> Lineup {
    let on_host: Vec<_> = chosen.iter().copied().filter(|&each| each != SPECIALISED).collect();
    let deck = on_host.iter().cycle().take(on_host.len().max(threads));
    deck.skip(thread).step_by(threads).map(|&settings| (settings, 1.0)).collect()
}

/// An OpenCL device runs one kind of teams and local search, or those of them that are chosen.
pub fn for_opencl(Job { task, parameters }: &Job) -> Lineup {
    let chosen = &parameters.workers;
    let wished = match parameters.strategy {
        _ if chosen.contains(&TREE) && chosen.contains(&DIVES) => &[TREE_AND_DIVES],
        _ if !chosen.is_empty() => chosen.as_slice(),
        _ if !task.explores => &[TREE],
        Strategy::Lns => &[MOSTLY_DIVES],
        _ => &[TREE_AND_DIVES],
    };
    let teams = wished.iter().copied().find(|settings| matches!(settings.method, Method::Teams(_)));
    let is_portfolio =
        task.explores && task.order == Order::Free && parameters.strategy == Strategy::Auto;
    let walks = if chosen.is_empty() {
        is_portfolio && WALKS.objection(task).is_none()
    } else {
        chosen.contains(&WALKS)
    };
    teams.into_iter().chain(walks.then_some(WALKS)).map(|settings| (settings, 1.0)).collect()
}
