//! Workers of both engines share a tree, with their turns interleaved by a seed. Some fail, and a
//! census is taken now and then. No solution may be lost or repeated, in the search or in a snapshot.

use std::time::Duration;

use fastrand::Rng;

use super::specialised::crowded;
use super::unreliable::{self, Habits};
use crate::kernel::layout::Step;
use crate::kernel::specialised::{Kernel, Sizes};
use crate::options::{Options, Specialise};
use crate::portfolio::exchange::{Address, Exchange};
use crate::portfolio::stores::Snapshot;
use crate::portfolio::{HOST, Job, Verdict};
use crate::tests::harness::{Case, Question, classics, pick, seeds};
use crate::workers::table::{SPECIALISED, TREE};
use crate::workers::{Duty, Order, Outbox, Specialised, Teams, Worker};

/// The odds against each of these in one step.
const CENSUS_ODDS: usize = 6;
const FAILURE_ODDS: usize = 40;

struct Member<'a> {
    worker: Box<dyn Worker + 'a>,
    address: Address,
    /// Of a turn that is over, and not yet posted.
    outbox: Option<Outbox>,
}

/// What the runs went through, to show that they tested something.
#[derive(Debug, Default)]
struct Tally {
    snapshots: usize,
    failures: usize,
    /// Turns in which a model's kernel gave subproblems away.
    gifts: usize,
}

fn general<'a>(job: &'a Job, exchange: &mut Exchange, random: &mut Rng) -> Member<'a> {
    let habits = Habits { slowness: Duration::ZERO, ..Habits::draw(random) };
    let teams = Teams::new(&job.task, unreliable::open(&job.task.image, habits), Duty::Tree, 0);
    let address = exchange.register(HOST.into(), TREE);
    Member { worker: Box::new(teams.unwrap()), address, outbox: None }
}

fn specialised<'a>(job: &'a Job, exchange: &mut Exchange, random: &mut Rng) -> Member<'a> {
    let Job { task, parameters } = job;
    let (items, subproblems) = (random.usize(1..6), pick(random, &[1, 1, 30, 500]));
    let (plan, found) = (parameters.plan.as_ref().unwrap(), &parameters.devices.named[0]);
    let sizes = Sizes { items, subproblems, ..Sizes::default() };
    let mut kernel = Kernel::build(&task.model, task.goal, plan, found, sizes).unwrap();
    kernel.most_sweeps = pick(random, &[3, 20, 100]);
    let address = exchange.register("kernel".into(), SPECIALISED);
    Member { worker: Box::new(Specialised::new(kernel)), address, outbox: None }
}

/// Returns each solution that was listed, the count, and the snapshots.
fn search(
    job: &Job,
    kernels: usize,
    random: &mut Rng,
    tally: &mut Tally,
) -> (Vec<Vec<i64>>, u64, Vec<Snapshot>) {
    let (mut exchange, mut listed, mut snapshots) = (Exchange::new(job), Vec::new(), Vec::new());
    let mut members: Vec<_> = (0..2).map(|_| general(job, &mut exchange, random)).collect();
    members.extend((0..kernels).map(|_| specialised(job, &mut exchange, random)));
    let mut time = Duration::ZERO;
    while exchange.verdict.is_none() {
        time += Duration::from_millis(1);
        let number = random.usize(..members.len());
        let Member { worker, address, outbox } = &mut members[number];
        if let Some(outbox) = outbox.take() {
            tally.gifts += usize::from(outbox.lap.is_some() && !outbox.subproblems.is_empty());
            exchange.post(address, outbox, Duration::ZERO, time);
        } else if number > 0 && random.usize(..FAILURE_ODDS) == 0 {
            exchange.deregister(address, worker.leave());
            members.remove(number);
            tally.failures += 1;
        } else {
            *outbox = Some(worker.turn(exchange.inbox(address, 2000, time)).unwrap());
        }
        if random.bool() {
            listed.extend(exchange.output.queue.drain(..).map(|each| each.solution.values.clone()));
        }
        if exchange.census.id().is_some() && exchange.census.is_complete() {
            snapshots.extend(exchange.census.end());
        } else if exchange.census.id().is_none() && random.usize(..CENSUS_ODDS) == 0 {
            exchange.begin_census();
        }
    }
    assert_eq!(exchange.verdict, Some(Verdict::Exhausted));
    listed.extend(exchange.output.queue.drain(..).map(|each| each.solution.values.clone()));
    tally.snapshots += snapshots.len();
    (listed, exchange.count(), snapshots)
}

/// How often each solution lies in a snapshot's subproblems.
pub fn coverage<'a>(snapshot: &Snapshot, solutions: &'a [Vec<i64>]) -> impl Iterator<Item = usize> {
    let leaves: Vec<_> = snapshot.subproblems.iter().flat_map(|each| each.leaves()).collect();
    let holds = |step: &Step, values: &[i64]| step.atom().holds_for(values[step.atom().variable()]);
    let cover = move |values: &'a Vec<i64>| {
        leaves.iter().filter(|leaf| leaf.iter().all(|step| holds(step, values))).count()
    };
    solutions.iter().map(cover)
}

fn check(case: &Case, kernels: usize, seed: u64, tally: &mut Tally) {
    let random = &mut Rng::with_seed(seed);
    let (devices, specialise) = match kernels {
        0 => ("host", Specialise::Off),
        _ => ("host,cpu", Specialise::Auto),
    };
    let options = Options { devices: devices.into(), threads: 2, specialise, ..Options::default() };
    let job = |question: Question| case.prepare(&question.put_to(&options)).job;
    let Some(mut listing) = job(Question::All) else { return };
    if kernels == 0 && random.bool() {
        listing.task.order = Order::Leftmost;
    }
    let (solutions, _, snapshots) = search(&listing, kernels, random, tally);
    let outputs = &listing.task.model.outputs;
    let key = |values: &[i64]| Vec::from_iter(outputs.iter().map(|view| view.value_in(values)));
    let mut keys: Vec<_> = solutions.iter().map(|values| key(values)).collect();
    for snapshot in &snapshots {
        let finds: Vec<_> = snapshot.finds.iter().map(|(_, found)| key(&found.values)).collect();
        for (place, covered) in coverage(snapshot, &solutions).enumerate() {
            let is_taken = place < snapshot.counted as usize;
            let waiting = finds.iter().filter(|&found| *found == keys[place]).count();
            assert_eq!(usize::from(is_taken) + waiting + covered, 1, "{seed}\n{}", case.text);
        }
    }
    keys.sort();
    keys.dedup();
    let expected = crate::tests::harness::solutions(&case.program).len();
    assert_eq!((keys.len(), solutions.len()), (expected, expected), "{seed}\n{}", case.text);

    let (_, count, snapshots) = search(&job(Question::Count).unwrap(), kernels, random, tally);
    assert_eq!(count, expected as u64, "{seed}\n{}", case.text);
    for snapshot in &snapshots {
        let open: usize = coverage(snapshot, &solutions).sum();
        assert_eq!(snapshot.counted + open as u64, count, "{seed}\n{}", case.text);
    }
}

/// With queens hidden, an assignment of the others has several completions.
fn queens() -> [Case; 2] {
    [(7, "first_fail,indomain_median"), (3, "input_order,indomain_split")]
        .map(|(shown, choices)| Case::new(classics::queens(7, shown, choices)))
}

#[test]
fn a_snapshot_accounts_for_each_solution_once() {
    let (cases, mut tally) = (queens(), Tally::default());
    seeds(40).for_each(|seed| check(&cases[seed as usize % 2], 0, seed, &mut tally));
    assert!(tally.snapshots > 200 && tally.failures > 20, "{tally:?}");
}

#[test]
fn kernels_made_for_the_model_trade_subproblems_with_the_general_engine() {
    let ([shown, hidden], mut tally) = (queens(), Tally::default());
    let cases = [shown, hidden, Case::new(crowded(2)), Case::new(crowded(4))];
    seeds(24).for_each(|seed| check(&cases[seed as usize % 4], 2, seed, &mut tally));
    assert!(tally.snapshots > 100 && tally.failures > 20 && tally.gifts > 50, "{tally:?}");
}
