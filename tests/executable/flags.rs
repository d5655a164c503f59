//! The flags, and the output protocol.

use serde_json::Value;

use crate::support::{COMPLETE, Folder, LONG_RULER, PAIRS, Printed, UNKNOWN, UNSATISFIABLE, run};

/// The annotation meets the worst solution first.
const CLIMB: &str = "\
var 1..5: x :: output_var;
var 1..5: y;
constraint int_ne(x, y);
solve :: int_search([x, y], input_order, indomain_min, complete) maximize x;
";
const ONE_THREAD: &str = "--devices host -p 1 --strategy complete";
const SIZED: &str = r#"int: n; var 1..n: x; constraint x > n - 1; output ["x is \(x)\n"];"#;

fn solve(flags: &str, flatzinc: &str) -> Printed {
    Folder::with(&[("model.fzn", flatzinc)]).solve(&format!("{flags} model.fzn"))
}

#[test]
fn a_plain_run_prints_the_leftmost_solution_and_nothing_else() {
    let printed = solve("", PAIRS);
    assert_eq!((&*printed.output, &*printed.errors), ("x = 1;\ny = 2;\n----------\n", ""));
}

#[test]
fn a_list_is_called_complete_only_if_the_search_ran_out() {
    for (flags, count, status) in [
        ("-a", 6, Some(COMPLETE)),
        ("-a -f -p 3 -r -1", 6, Some(COMPLETE)),
        ("-n 0", 6, Some(COMPLETE)),
        ("-n 9", 6, Some(COMPLETE)),
        ("-n 4", 4, None),
        ("-a -n 4", 4, None),
        ("-n 1", 1, None),
        ("-i", 1, None),
    ] {
        let printed = solve(flags, PAIRS);
        assert_eq!((printed.solutions().len(), printed.status()), (count, status), "{flags}");
    }
}

#[test]
fn improvements_are_printed_only_on_request() {
    let folder = Folder::with(&[("golomb.mzn", include_str!("../../examples/golomb.mzn"))]);
    // One thread that follows the annotation finds the same solutions every time.
    let solve = |flag| folder.solve(&format!("{flag} {ONE_THREAD} golomb.mzn"));
    let lengths = |printed: &Printed| -> Vec<u32> {
        let lines = printed.output.lines().filter_map(|line| line.strip_prefix("length "));
        lines.map(|line| line.split(',').next().unwrap().parse().unwrap()).collect()
    };
    let all = lengths(&solve("-i"));
    assert!(all.len() > 2 && all.is_sorted_by(|earlier, later| earlier > later), "{all:?}");
    for (flag, wanted, status) in
        [("", &[44][..], Some(COMPLETE)), ("-a", &all, Some(COMPLETE)), ("-n 2", &all[..2], None)]
    {
        let printed = solve(flag);
        assert_eq!((&lengths(&printed)[..], printed.status()), (wanted, status), "{flag}");
    }
}

#[test]
fn no_solution_is_a_status_and_not_an_error() {
    let impossible = PAIRS.replace("solve", "constraint int_lt(y, x);\nsolve");
    assert_eq!(solve("-a", &impossible).output, format!("{UNSATISFIABLE}\n"));
    let counted = solve("--count", &impossible);
    assert_eq!((counted.statistic("solutions"), counted.status()), (0.0, Some(UNSATISFIABLE)));
}

#[test]
fn statistics_have_the_standard_names() {
    let printed = solve("-s --devices host --strategy complete", CLIMB);
    for name in ["failures", "propagations", "peakDepth", "initTime", "solveTime", "prunings"] {
        assert!(printed.statistic(name) >= 0.0, "{name}");
    }
    let [nodes, decisions, backtracks, on_host, objective, bound] =
        ["nodes", "decisions", "backtracks", "hostNodes", "objective", "objectiveBound"]
            .map(|name| printed.statistic(name));
    assert!(nodes > 0.0 && nodes == decisions + backtracks && nodes == on_host, "{printed:#?}");
    assert_eq!((objective, bound), (5.0, 5.0));
    assert!(printed.output.ends_with("%%%mzn-stat-end\n==========\n"), "{printed:#?}");
}

#[test]
fn a_count_prints_one_solution_and_the_number() {
    let printed = solve("--count", PAIRS);
    assert_eq!((printed.solutions().len(), printed.statistic("solutions")), (1, 6.0));
    assert_eq!(printed.status(), Some(COMPLETE));
    run(Folder::with(&[("model.fzn", CLIMB)]).pharos("--count model.fzn"))
        .assert_refused("solve satisfy");
}

#[test]
fn an_expired_time_limit_claims_nothing() {
    let folder = Folder::with(&[("ruler.mzn", LONG_RULER)]);
    assert_eq!(folder.solve("-t -5 ruler.mzn").status(), Some(UNKNOWN));
}

#[test]
fn the_model_and_the_log_leave_the_solutions_alone() {
    let printed = solve("--print-model -v", PAIRS);
    assert!(printed.output.starts_with("% ") && printed.output.contains("1..3"), "{printed:#?}");
    assert!(printed.errors.contains("read 2 variables"), "{printed:#?}");
    assert_eq!(printed.solutions(), ["x = 1; y = 2;"]);
}

#[test]
fn a_model_takes_its_data_from_a_flag_or_a_file() {
    let folder =
        Folder::with(&[("sized.mzn", SIZED), ("n.dzn", "n = 7;"), ("n.json", r#"{"n": 7}"#)]);
    for data in ["-D n=7", "n.dzn", "n.json"] {
        let printed = folder.solve(&format!("-a sized.mzn {data}"));
        assert_eq!(printed.output, "x is 7\n----------\n==========\n", "{data}");
    }
    run(folder.pharos("sized.mzn")).assert_refused("`n'");
}

#[test]
fn compiled_flatzinc_solves_like_its_model() {
    let model =
        r#"include "circuit.mzn"; array [1..5] of var 1..5: next; constraint circuit(next);"#;
    let folder = Folder::with(&[("tour.mzn", model)]);
    let flatzinc = folder.solve("--compile-only tour.mzn").output;
    assert!(flatzinc.contains("constraint pharos_circuit("), "{flatzinc}");
    assert_eq!(solve("--count", &flatzinc).statistic("solutions"), 24.0);
}

#[test]
fn devices_are_listed_for_people_and_for_programs() {
    let folder = Folder::with(&[]);
    let listed: Vec<Value> = serde_json::from_str(&folder.solve("devices --json").output).unwrap();
    let labels: Vec<_> = listed.iter().map(|device| device["device"].as_str().unwrap()).collect();
    assert!(labels[0] == "host" && labels.contains(&"cpu:0"), "{labels:?}");
    let table = folder.solve("devices").output;
    assert!(table.lines().map(|line| line.split(' ').next().unwrap()).eq(labels), "{table}");
}

#[test]
fn an_absent_device_is_an_error() {
    let folder = Folder::with(&[("model.fzn", PAIRS)]);
    run(folder.pharos("--devices host,gpu:99 model.fzn")).assert_refused("no device gpu:99");
}

#[test]
fn a_claim_that_rests_on_an_invented_bound_is_warned_about() {
    let unbounded = "var int: x :: output_var;\nconstraint int_mod(x, 2, 1);\n\
        solve :: int_search([x], input_order, indomain_max, complete) maximize x;";
    assert!(solve("", unbounded).errors.contains("warning: a variable has no bound"));
    let bounded = unbounded.replace("solve", "constraint set_in(x, 1..9);\nsolve");
    assert_eq!(solve("", &bounded).errors, "");
}

#[test]
fn an_unknown_annotation_is_warned_about_once() {
    let printed = solve("", &PAIRS.replace("solve", "solve :: seq_search([hunch(x), hunch(y)])"));
    assert_eq!(printed.errors, "pharos: warning: ignoring the unknown search annotation `hunch`\n");
    assert_eq!(printed.solutions(), ["x = 1; y = 2;"]);
}
