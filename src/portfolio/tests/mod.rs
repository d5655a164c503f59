//! The coordinator, with real host devices that are made slow, late or failing.

mod faults;
mod trading;
mod unreliable;

use super::Task;
use crate::options::{Options, Specialise};
use crate::tests::harness::{Case, Question};

/// As if several devices had been named. `None` if presolve finds that there is no solution.
fn shared_task(case: &Case, question: Question, options: &Options) -> Option<Task> {
    let options = question.put_to(&Options {
        devices: "host".to_owned(),
        threads: 2,
        specialise: Specialise::Off,
        ..options.clone()
    });
    case.prepare(&options).task
}
