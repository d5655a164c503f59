//! Learning against plain search, on models that are beyond brute force.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use super::harness::{self, Case, Question, Size, seeds};
use crate::options::{Domains, Options, Strategy};
use crate::portfolio::Search;
use crate::solve::{self, Handle};
use crate::workers::Order;
use crate::{flatzinc, verify};

/// The last solution's objective (0 without one), or `None` if there is no solution. The run is
/// given up, with an `Err`, once it has failed more than `patience` times.
fn answer(text: &str, options: Options, patience: u64) -> Result<Option<i64>, ()> {
    let program = flatzinc::parse("random", text).unwrap();
    let options = Options { devices: "host".to_owned(), ..options };
    let (handle, mut last, mut stopped) = (&Handle::default(), None, false);
    let note = |batch: &[_]| {
        let objective = |assignment| verify::objective(&program, assignment).unwrap_or(0);
        last = batch.last().map(objective).or(last);
        Ok(())
    };
    std::thread::scope(|scope| {
        let (running, ended) = mpsc::channel::<()>();
        let stopped = &mut stopped;
        scope.spawn(move || {
            while ended.recv_timeout(Duration::from_millis(50)) == Err(RecvTimeoutError::Timeout) {
                let failures = |search: &Search| search.hub.lock().statistics.total().failures;
                if handle.search().is_some_and(|search| failures(search) > patience) {
                    *stopped = true;
                    handle.stop();
                }
            }
        });
        let solved = solve::prepare(&program, &options)
            .and_then(|prepared| solve::solve(&program, prepared, handle, note));
        drop(running);
        solved.unwrap_or_else(|error| panic!("{error:#}\n{text}"));
    });
    if stopped { Err(()) } else { Ok(last) }
}

#[test]
fn learning_agrees_with_plain_search() {
    // A rare model is out of plain search's reach, and then there is nothing to compare with.
    const PLAIN_FAILURES: u64 = 200_000;
    let (mut compared, mut solved) = (0, 0);
    for seed in seeds(400) {
        let text = harness::mixed(seed, Size::Large);
        let plain = Options { strategy: Strategy::Complete, threads: 1, ..Options::default() };
        let Ok(plain) = answer(&text, plain, PLAIN_FAILURES) else { continue };
        let domains = [Domains::Auto, Domains::Bitmap, Domains::Interval][seed as usize % 3];
        let (strategy, threads, free_search) = [
            (Strategy::Auto, 1, false),
            (Strategy::Learn, 1, true),
            (Strategy::Learn, 3, true),
            (Strategy::Auto, 3, true),
        ][seed as usize % 4];
        let workers = if seed % 8 == 4 { "cores,bound" } else { "" }.to_owned();
        let options = Options {
            strategy,
            threads,
            free_search,
            workers,
            domains,
            seed,
            ..Options::default()
        };
        assert_eq!(answer(&text, options, 50 * PLAIN_FAILURES), Ok(plain), "seed {seed}\n{text}");
        compared += 1;
        solved += u64::from(plain.is_some());
        if compared % 10_000 == 0 {
            println!("{compared} compared of {} models, {solved} with a solution", seed + 1);
        }
    }
    assert!(4 * solved > seeds(400).end, "only {solved} of {compared} models had a solution");
}

/// Under `a = 0` each value of `x` fails in turn, and every nogood is needed for the next.
#[test]
fn a_branch_that_needs_more_nogoods_than_are_kept_ends() {
    for width in [20_000, 300_000] {
        let case = Case::new(format!(
            "var 0..1: a :: output_var; var 0..{width}: x :: output_var; var int: y;
             constraint int_lin_eq([1,1,-1],[x,a,y],0); constraint int_ne(x,y);
             solve :: int_search([a,x],input_order,indomain_min,complete) satisfy;"
        ));
        let options = Options { devices: "host".to_owned(), threads: 1, ..Options::default() };
        assert_eq!(case.run(&Question::One.put_to(&options)).printed, ["a = 1;\nx = 0;\n"]);
    }
}

/// Depth first, `a = 0` is only refuted after every value of forty variables that do not matter.
#[test]
fn learning_finds_the_leftmost_solution_of_a_static_order_for_all_workers() {
    let idle: Vec<_> = (0..40).map(|number| format!("b{number}")).collect();
    let case = Case::new(format!(
        "var 0..1: a :: output_var; var 0..1: p :: output_var; var 0..1: q :: output_var; {}
         constraint int_lin_le([1,1,-1],[p,q,a],1); constraint int_lin_le([1,-1,-1],[p,q,a],0);
         constraint int_lin_le([-1,1,-1],[p,q,a],0); constraint int_lin_le([-1,-1,-1],[p,q,a],-1);
         solve :: int_search([a,{},p,q],input_order,indomain_min,complete) satisfy;",
        idle.iter().map(|name| format!("var 0..1: {name};")).collect::<String>(),
        idle.join(","),
    ));
    let mut prepared =
        case.prepare(&Options { devices: "host".to_owned(), threads: 3, ..Options::default() });
    let task = &mut prepared.job.as_mut().unwrap().task;
    (task.order, task.explores) = (Order::Leftmost, false);
    assert_eq!(case.run_prepared(prepared).printed, ["a = 1;\np = 0;\nq = 0;\n"]);
}
