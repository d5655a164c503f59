//! Runs in rounds repeat, whatever else the machine does.

use std::collections::BTreeMap;
use std::thread;

use super::harness::{Case, Question, classics};
use crate::options::Options;

/// All runs at once, so that each disturbs the others. Returns each worker's solutions.
fn assert_repeats(text: &str, options: &Options) -> BTreeMap<&'static str, u64> {
    const RUNS: usize = 4;
    let run = || {
        let run = Case::new(text.to_owned()).run(&Question::All.put_to(options));
        let rows = run.statistics.rows.into_iter();
        let rows = rows.map(|((_, name), row)| (name, row.counts.work, row.solutions, row.bounds));
        (run.printed, rows.collect::<Vec<_>>())
    };
    let runs = thread::scope(|scope| {
        [(); RUNS].map(|()| scope.spawn(run)).map(|each| each.join().unwrap())
    });
    assert!(runs.iter().all(|run| *run == runs[0]), "{options:?}: {runs:#?}");
    runs[0].1.iter().map(|row| (row.0, row.2)).collect()
}

fn deterministic(threads: usize, seed: u64) -> Options {
    let devices = "host".to_owned();
    Options { deterministic: true, free_search: true, threads, seed, devices, ..Options::default() }
}

#[test]
fn several_threads_improve_in_the_same_order() {
    for seed in 0..2 {
        let finders = assert_repeats(&classics::ruler(8), &deterministic(4, seed));
        assert!(finders.values().filter(|&&found| found > 0).count() > 1, "{finders:?}");
    }
}

#[test]
fn several_threads_list_in_the_same_order() {
    assert_repeats(&classics::queens(10, 10, "first_fail,indomain_min"), &deterministic(3, 0));
}

#[test]
fn one_thread_has_the_portfolio_and_repeats_if_there_is_no_annotation() {
    let text = classics::ruler(8);
    let (constraints, goal) =
        (&text[..text.rfind("solve").unwrap()], &text[text.rfind("minimize").unwrap()..]);
    let options = Options { threads: 1, devices: "host".to_owned(), ..Options::default() };
    let workers = assert_repeats(&format!("{constraints}solve {goal}"), &options);
    assert!(workers.contains_key("lns") && workers.contains_key("cdcl"), "{workers:?}");
}
