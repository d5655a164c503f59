//! One worker, driven a turn at a time, against a ledger that is set up by hand.

use std::panic::{self, AssertUnwindSafe};

use anyhow::Result;

use super::shared_task;
use crate::kernel::device::{self, Buffer, Device, Traits};
use crate::kernel::layout::{ATOM_TESTS, STEP_FLAGS, STEP_HIDDEN, STEP_OPEN, Step, Test};
use crate::options::Options;
use crate::portfolio::ledger::{Account, AccountId};
use crate::portfolio::subproblem::Subproblem;
use crate::portfolio::worker::{Duty, KernelWorker};
use crate::portfolio::{Search, Verdict, Worker};
use crate::tests::harness::{Case, Question, classics};

/// Far more than any of these searches needs.
const TURNS: usize = 500;

/// Creeping through this many values takes many launches, with nothing to split off meanwhile.
const SLOW_WIDTH: u64 = 300_000;

fn search_for(text: &str, question: Question, ordered: bool) -> Search {
    let task = shared_task(&Case::new(text.to_owned()), question, &Options::default());
    let mut task = task.unwrap();
    task.ordered = ordered;
    Search::new(task)
}

fn worker_on<'a>(search: &'a Search, device: Box<dyn Device + 'a>) -> KernelWorker<'a> {
    KernelWorker::new(&search.task, &search.board, "host".into(), device, Duty::Complete, 0)
        .unwrap()
}

fn finish(search: &Search) -> Option<Verdict> {
    let mut worker = worker_on(search, device::host(&search.task.image));
    (0..TURNS).find_map(|_| {
        worker.turn().unwrap();
        search.board.lock().verdict.clone()
    })
}

fn add_idle_gpu(search: &Search) -> AccountId {
    let ledger = &mut search.board.lock().ledger;
    let id = ledger.open_account();
    ledger.update(id, Account { hungry: true, speed: 1e15, ..Account::default() });
    id
}

#[test]
fn the_leftmost_subproblem_is_not_offered_to_a_device_that_may_not_take_it() {
    let search = search_for(&classics::creeping(SLOW_WIDTH), Question::One, true);
    add_idle_gpu(&search);
    assert_eq!(finish(&search), Some(Verdict::Satisfied));
}

#[test]
fn a_subproblem_given_to_a_faster_device_is_left_for_it() {
    let search = search_for(&classics::creeping(SLOW_WIDTH), Question::Count, false);
    let gpu = add_idle_gpu(&search);
    let mut worker = worker_on(&search, device::host(&search.task.image));
    let take = || search.board.lock().ledger.take(gpu, 1).len();
    worker.turn().unwrap();
    assert_eq!(take(), 1, "the other branch");
    worker.turn().unwrap();
    let prunings = || search.board.lock().statistics.total().prunings;
    let before = prunings();
    worker.turn().unwrap();
    assert_eq!((prunings(), take()), (before, 1), "the slow branch");
}

/// A replay need not prune all that the first descent did, which can leave an output open.
#[test]
fn one_completion_is_enough_below_a_hidden_step() {
    let search = search_for(
        "var bool: hidden; var bool: shown :: output_var; var 0..1: a; var 0..1: b; var 0..1: c;
         constraint int_ne_imp(a, b, shown);
         constraint int_ne_imp(b, c, shown);
         constraint int_ne_imp(c, a, shown);
         solve satisfy;",
        Question::Count,
        false,
    );
    let hidden = search.task.model.sources[0].variable.index() as i64;
    let code = (hidden * ATOM_TESTS + Test::AtLeast as i64) * STEP_FLAGS + STEP_OPEN + STEP_HIDDEN;
    let mut state = search.board.lock();
    let id = state.ledger.open_account();
    let root = state.ledger.take(id, 1).remove(0);
    state.ledger.put([Subproblem { path: vec![Step { code, value: 1 }], ..root }]);
    drop(state);
    assert_eq!(finish(&search), Some(Verdict::Exhausted));
    assert_eq!(search.board.lock().findings.count, 1);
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
    let search = search_for(&text, Question::Count, false);
    let device =
        Box::new(Treacherous { host: device::host(&search.task.image), has_launched: false });
    assert!(panic::catch_unwind(AssertUnwindSafe(|| worker_on(&search, device).turn())).is_err());
    let verdict = search.board.lock().verdict.clone();
    assert!(matches!(verdict, Some(Verdict::Failed(_))), "{verdict:?}");
}
