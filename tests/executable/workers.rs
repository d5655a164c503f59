//! Choosing workers, and runs that repeat.

use std::fs;

use crate::support::{COMPLETE, Folder, LONG_RULER, PAIRS, PROJECT, run};

#[test]
fn only_the_named_workers_run_and_each_has_a_row() {
    let folder = Folder::with(&[("golomb.mzn", include_str!("../../examples/golomb.mzn"))]);
    let printed = folder.solve("--workers lns,cdcl_variables --devices host -p 1 -s golomb.mzn");
    let rows = printed.output.lines().filter_map(|line| line.strip_prefix("%%%mzn-stat: host_"));
    let names: Vec<_> = rows.map(|row| row.split_once("=\"time ").unwrap().0).collect();
    assert_eq!((&names[..], printed.status()), (&["cdcl_variables", "lns"][..], Some(COMPLETE)));
}

#[test]
fn a_worker_that_cannot_help_gives_way() {
    let printed = Folder::with(&[("model.fzn", PAIRS)]).solve("--workers cores -a model.fzn");
    assert_eq!((printed.solutions().len(), printed.status()), (6, Some(COMPLETE)));
    assert!(printed.errors.contains("cores is left out: it cannot list"), "{printed:#?}");
}

#[test]
fn flags_that_cannot_be_met_are_refused() {
    let folder = Folder::with(&[("model.fzn", PAIRS)]);
    for (flags, cause) in [
        ("--workers tree,simplex", "no worker `simplex`"),
        ("--workers tree --strategy learn", "give only one"),
        ("--deterministic --devices cpu", "needs the host"),
        ("--deterministic --specialise on", "needs the host"),
    ] {
        run(folder.pharos(&format!("{flags} model.fzn"))).assert_refused(cause);
    }
}

#[test]
fn a_deterministic_run_says_that_a_device_sits_out() {
    let folder = Folder::with(&[("model.fzn", PAIRS)]);
    let printed = folder.solve("--deterministic --devices host,cpu -a -s model.fzn");
    assert!(printed.errors.contains("sit out") && !printed.output.contains("cpu0"), "{printed:#?}");
}

/// Wherever the clock stops it.
#[test]
fn a_deterministic_run_that_is_stopped_has_printed_the_start_of_a_longer_one() {
    let folder = Folder::with(&[("ruler.mzn", LONG_RULER)]);
    folder.write("ruler.fzn", folder.solve("--compile-only ruler.mzn").output);
    let solutions = |limit: &str| {
        folder.solve(&format!("--deterministic -f -p 4 -i {limit} ruler.fzn")).solutions()
    };
    let first = solutions("-n 4");
    assert_eq!(first.len(), 4);
    let runs = [first, solutions("-t 150"), solutions("-t 400"), solutions("-t 1200")];
    let longest = runs.iter().max_by_key(|run| run.len()).unwrap();
    assert!(runs.iter().all(|run| longest.starts_with(run)), "{runs:#?}");
}

/// With no input left free, the loads and times all follow from the route.
#[test]
fn local_search_finds_the_best_route_however_it_is_written() {
    let folder = Folder::with(&[]);
    for (name, structure) in [
        ("loads_by_positions", "as Positions with Inner costs"),
        ("loads_by_successors", "as Successors with Exact costs"),
        ("optional_stops", "as OptionalSuccessors with Exact costs"),
        ("windows_by_positions", "as Positions with Inner costs"),
        ("windows_by_predecessors", "as Successors with Exact costs"),
        ("windows_by_successors", "as Successors with Exact costs"),
    ] {
        let model = ["places", name]
            .map(|file| fs::read_to_string(format!("{PROJECT}/bench/routes/{file}.mzn")).unwrap());
        folder.write("places.mzn", &model[0]);
        folder.write("model.mzn", format!("N = 9;\n{}", model[1]));
        let proved = folder.solve("--devices host -p 1 -s --workers cdcl model.mzn");
        assert_eq!(proved.status(), Some(COMPLETE));
        let optimum = proved.statistic("objective");

        folder.write("model.mzn", format!("N = 9;\n{}constraint cost <= {optimum};", model[1]));
        let walked = folder
            .solve("--devices host -p 1 -s -a -n 1 -t 60000 --workers local_search model.mzn");
        assert_eq!(walked.statistic("objective"), optimum, "{name}");

        folder.write("model.mzn", format!("N = 20;\n{}", model[1]));
        let log = folder
            .solve("--devices host -p 1 -v -a -n 1 -t 60000 --workers local_search model.mzn")
            .errors;
        assert!(log.contains(" 0 free inputs") && log.contains(structure), "{name}: {log}");
    }
}
