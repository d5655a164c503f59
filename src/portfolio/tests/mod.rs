//! The portfolio, with real host devices that are made slow, late or failing.

mod census;
mod cubes;
mod faults;
mod ranks;
mod simulation;
mod specialised;
mod trading;
mod unreliable;

use super::Job;
use crate::options::{Options, Specialise};
use crate::tests::harness::{Case, Question};

/// As if several devices had been named. `None` if presolve finds that there is no solution.
fn shared_job(case: &Case, question: Question, options: &Options) -> Option<Job> {
    let options = question.put_to(&Options {
        devices: "host".to_owned(),
        threads: 2,
        specialise: Specialise::Off,
        ..options.clone()
    });
    case.prepare(&options).job
}
