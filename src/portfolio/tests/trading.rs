//! One worker, driven a turn at a time, against a work pool that is set up by hand.

use std::time::Duration;

use anyhow::Result;

use super::shared_job;
use crate::kernel::device::{self, Buffer, Device, Traits};
use crate::kernel::layout::{ATOM_TESTS, STEP_FLAGS, STEP_HIDDEN, STEP_OPEN, Step, Test};
use crate::kernel::teams::Subproblem;
use crate::options::Options;
use crate::portfolio::exchange::{Address, Exchange};
use crate::portfolio::scheduler::TURN_WORK;
use crate::portfolio::stores::AccountId;
use crate::portfolio::{HOST, Job, Verdict};
use crate::tests::harness::{Case, Question, classics};
use crate::workers::table::TREE;
use crate::workers::{Account, Duty, Order, Teams, Worker};

/// Far more than any of these searches needs.
const TURNS: usize = 500;

/// Creeping through this many values takes many launches, with nothing to split off meanwhile.
const SLOW_WIDTH: u64 = 300_000;

fn job_for(text: &str, question: Question, order: Order) -> Job {
    let mut job = shared_job(&Case::new(text.to_owned()), question, &Options::default()).unwrap();
    job.task.order = order;
    job
}

struct Bench<'a> {
    exchange: Exchange,
    address: Address,
    worker: Box<dyn Worker + 'a>,
    time: Duration,
}

impl<'a> Bench<'a> {
    fn new(job: &'a Job) -> Self {
        let mut exchange = Exchange::new(job);
        let address = exchange.register(HOST.into(), TREE);
        Self { exchange, address, worker: TREE.hire(&job.task, 0).unwrap(), time: Duration::ZERO }
    }

    fn turn(&mut self) {
        let inbox = self.exchange.inbox(&mut self.address, TURN_WORK, self.time);
        self.time += Duration::from_millis(1);
        let outbox = self.worker.turn(inbox).unwrap();
        self.exchange.post(&self.address, outbox, Duration::ZERO, self.time);
    }

    fn finish(&mut self) -> Option<Verdict> {
        (0..TURNS).find_map(|_| {
            self.turn();
            self.exchange.verdict.clone()
        })
    }

    fn add_idle_gpu(&mut self) -> AccountId {
        let id = self.exchange.work_pool.open_account();
        let account = Account { hungry: true, wanted: 1000, speed: 1e15, ..Account::default() };
        self.exchange.work_pool.update(id, account);
        id
    }
}

#[test]
fn the_leftmost_subproblem_is_not_offered_to_a_device_that_may_not_take_it() {
    let job = job_for(&classics::creeping(SLOW_WIDTH), Question::One, Order::Leftmost);
    let mut bench = Bench::new(&job);
    bench.add_idle_gpu();
    assert_eq!(bench.finish(), Some(Verdict::Satisfied));
}

#[test]
fn a_subproblem_given_to_a_faster_device_is_left_for_it() {
    let job = job_for(&classics::creeping(10 * SLOW_WIDTH), Question::Count, Order::Free);
    let mut bench = Bench::new(&job);
    (0..2).for_each(|_| bench.turn());
    let gpu = bench.add_idle_gpu();
    bench.turn();
    assert_eq!(bench.exchange.work_pool.grant(gpu).len(), 1, "the other branch");
    bench.turn();
    let before = bench.exchange.statistics.total().prunings;
    bench.turn();
    assert_eq!(bench.exchange.statistics.total().prunings, before);
    assert_eq!(bench.exchange.work_pool.grant(gpu).len(), 1, "the slow branch");
}

#[test]
fn a_subproblem_on_its_way_to_a_worker_is_still_to_be_searched() {
    let job =
        job_for(&classics::queens(6, 6, "input_order,indomain_min"), Question::Count, Order::Free);
    let mut bench = Bench::new(&job);
    let gpu = bench.add_idle_gpu();
    assert_eq!(bench.exchange.work_pool.grant(gpu).len(), 1);
    assert_eq!(bench.finish(), None);
}

/// A replay need not prune all that the first descent did, which can leave an output open.
#[test]
fn one_completion_is_enough_below_a_hidden_step() {
    let job = job_for(
        "var bool: hidden; var bool: shown :: output_var; var 0..1: a; var 0..1: b; var 0..1: c;
         constraint int_ne_imp(a, b, shown);
         constraint int_ne_imp(b, c, shown);
         constraint int_ne_imp(c, a, shown);
         solve satisfy;",
        Question::Count,
        Order::Free,
    );
    let hidden = job.task.model.sources[0].variable.index() as i64;
    let code = (hidden * ATOM_TESTS + Test::AtLeast as i64) * STEP_FLAGS + STEP_OPEN + STEP_HIDDEN;
    let mut bench = Bench::new(&job);
    let gpu = bench.add_idle_gpu();
    let pool = &mut bench.exchange.work_pool;
    let root = pool.grant(gpu).remove(0);
    pool.put([Subproblem { path: vec![Step { code, value: 1 }], ..root }]);
    pool.update(gpu, Account::default());
    assert_eq!(bench.finish(), Some(Verdict::Exhausted));
    assert_eq!(bench.exchange.count(), 1);
}

/// Panics between the moment a launch is adopted and the moment its solutions are handed in.
struct Treacherous<'a> {
    host: Box<dyn Device + 'a>,
    has_launched: bool,
}

impl Device for Treacherous<'_> {
    fn traits(&self) -> Traits {
        assert!(!self.has_launched, "a planted panic");
        self.host.traits()
    }

    fn reserve(&mut self, buffer: Buffer, words: usize) -> Result<()> {
        self.host.reserve(buffer, words)
    }

    fn write(&mut self, buffer: Buffer, words: &[i64]) -> Result<()> {
        self.host.write(buffer, words)
    }

    fn read(&mut self, buffer: Buffer, offset: usize, words: &mut [i64]) -> Result<()> {
        self.host.read(buffer, offset, words)
    }

    fn launch(&mut self, teams: usize) -> Result<()> {
        self.has_launched = true;
        self.host.launch(teams)
    }
}

#[test]
fn a_panic_is_never_taken_for_exhaustion() {
    let text = classics::queens(6, 6, "input_order,indomain_min");
    let job = job_for(&text, Question::Count, Order::Free);
    let outcome = Case::new(text).run_on(job, |search| {
        search.spawn(HOST.into(), |search| {
            let task = &search.job.task;
            search.run_freely(HOST, vec![(TREE, 1.0)], &|_| {
                let device = Treacherous { host: device::host(&task.image), has_launched: false };
                Ok(Box::new(Teams::new(task, Box::new(device), Duty::Tree, 0)?))
            })
        });
    });
    assert_eq!(outcome.unwrap_err().to_string(), "internal error on host");
}
