//! Each global constraint means to Pharos what its standard decomposition means to Gecode, both
//! as a constraint and reified. The domains overshoot, and few arrays start at 1.

use std::collections::BTreeSet;
use std::io::Write;

use assert_cmd::Command;
use tempfile::NamedTempFile;

const WIDE: &str = "array [0..3] of var -1..3: x;";
const NARROW: &str = "array [2..4] of var 0..2: x; var -1..3: n; var 0..1: m;";
const OPTIONAL: &str = "array [1..3] of var opt 0..2: x; var -1..2: n; var 0..2: m;";
const FLAGS: &str = "array [1..3] of var bool: x; array [0..2] of var bool: y;";

/// The lines that give the variables their values.
type Solution = BTreeSet<String>;

fn pharos() -> Command {
    Command::new(env!("CARGO_BIN_EXE_pharos"))
}

fn gecode() -> Command {
    let mut command = Command::new("minizinc");
    command.args(["--solver", "gecode", "-G", "std"]);
    command
}

fn solutions(mut solver: Command, model: &str) -> BTreeSet<Solution> {
    let mut file = NamedTempFile::with_suffix(".mzn").unwrap();
    write!(file, "include \"globals.mzn\"; {model}").unwrap();
    let run = solver.arg("-a").arg(file.path()).assert();
    let run = run.append_context("model", model.to_owned()).success();
    let output = String::from_utf8_lossy(&run.get_output().stdout);
    let mut blocks: Vec<&str> = output.split("----------\n").collect();
    let status = blocks.pop().unwrap().trim();
    assert!(matches!(status, "==========" | "=====UNSATISFIABLE====="), "{model}: {status}");
    blocks.iter().map(|block| block.lines().map(str::to_owned).collect()).collect()
}

fn assert_agrees(variables: &str, constraints: &[&str]) {
    let assignments = solutions(gecode(), variables);
    for constraint in constraints {
        let plain = format!("{variables} constraint {constraint};");
        let wanted = solutions(gecode(), &plain);
        assert_same(&solutions(pharos(), &plain), &wanted, &plain);

        let reified = format!("{variables} var bool: holds; constraint holds <-> ({constraint});");
        let with_truth = |assignment: &Solution| {
            let truth = format!("holds = {};", wanted.contains(assignment));
            assignment.iter().cloned().chain([truth]).collect()
        };
        let wanted = assignments.iter().map(with_truth).collect();
        assert_same(&solutions(pharos(), &reified), &wanted, &reified);
    }
}

fn assert_same(found: &BTreeSet<Solution>, wanted: &BTreeSet<Solution>, model: &str) {
    assert_eq!(found.difference(wanted).next(), None, "not a solution of {model}");
    assert_eq!(wanted.difference(found).next(), None, "a missed solution of {model}");
}

#[test]
fn permutations() {
    assert_agrees(
        WIDE,
        &["all_different(x)", "all_different_except(x, {0, 2})", "circuit(x)", "subcircuit(x)"],
    );
    assert_agrees("array [2..2] of var 1..3: x;", &["circuit(x)", "subcircuit(x)"]);
    assert_agrees("array [0..1] of var 1..4: x; array [2..3] of var -1..1: y;", &["inverse(x, y)"]);
}

#[test]
fn scheduling_and_packing() {
    assert_agrees(
        NARROW,
        &[
            "cumulative(array1d(x), [m, 1, 2], [1, m, 1], n)",
            "disjunctive(array1d(x), [n, 0, 2])",
            "disjunctive_strict(array1d(x), [n, 0, 2])",
            "diffn(array1d(x), [m, 0, 1], [n, m, 2], [2, 2, 1])",
            "diffn_nonstrict(array1d(x), [m, 0, 1], [n, m, 2], [2, 2, 1])",
        ],
    );
}

#[test]
fn optional_tasks() {
    assert_agrees(
        OPTIONAL,
        &[
            "cumulative(x, [m, 1, 2], [1, m, 1], n)",
            "disjunctive(x, [n, 0, 2])",
            "disjunctive_strict(x, [n, 0, 2])",
            "alternative(x[1], n, [x[2], x[3]], [m, 1])",
            "alternative(m, n, x, [1, -1, m])",
            "span(x[1], n, [x[2], x[3]], [m, 1])",
            "span(m, n, x, [1, -1, m])",
        ],
    );
}

/// Gecode is no oracle here: MiniZinc 2.6 mistranslates the standard decompositions.
#[test]
fn alternatives_that_are_negated_or_known_to_be_absent() {
    const TASKS: &str = "var opt 1..2: s; var 0..3: d; var opt 1..2: a; var opt 2..3: b;";
    const ASSIGNMENTS: usize = 3 * 4 * 3 * 3;
    for (constraint, count) in [
        ("alternative(s, d, [a, b], [2, 3])", 4),
        ("not alternative(s, d, [a, b], [2, 3])", ASSIGNMENTS - 4),
        ("span(s, d, [a, b], [2, 3])", 5),
        ("not span(s, d, [a, b], [2, 3])", ASSIGNMENTS - 5),
        ("alternative(s, d, [a, <>], [2, 3])", 3 * 3),
        ("alternative(<>, d, [a, b], [2, 3])", 3),
    ] {
        let model = format!("{TASKS} constraint {constraint};");
        assert_eq!(solutions(pharos(), &model).len(), count, "{constraint}");
    }
}

#[test]
fn tables_and_elements() {
    assert_agrees(
        NARROW,
        &[
            "table(array1d(x), [|0, 1, 2|1, 1, 1|2, 5, 0|0, 1, 0|])",
            "n = array2d(0..1, 1..2, [x[4], 3, m, -1])[x[2], x[3]]",
            "array2d(0..1, 1..2, [m = 1, true, n > 0, false])[x[2], x[3]]",
            "n in array2d(0..1, 1..2, [{m}, {1}, {2, 3}, {}])[x[2], x[3]]",
        ],
    );
    assert_agrees(FLAGS, &["table(x, [|true, false, true|false, false, true|])"]);
}

#[test]
fn automata() {
    assert_agrees(
        WIDE,
        &[
            "regular(x, 2, 2, [|1, 2|0, 1|], 1, {1})",
            "regular(x, 2, 0..1, array2d(1..2, 0..1, [1, 2, 0, 1]), 1, {2})",
        ],
    );
}

#[test]
fn counts() {
    assert_agrees(
        NARROW,
        &[
            "count_eq(x, m, n)",
            "count_neq(x, m, n)",
            "count_leq(x, m, n)",
            "count_lt(x, m, n)",
            "count_geq(x, m, n)",
            "count_gt(x, m, n)",
            "among(n, x, {0, 2})",
            "among(n + 2, x ++ x ++ x, {0, 2})",
        ],
    );
}

#[test]
fn cardinalities() {
    assert_agrees(
        NARROW,
        &[
            "global_cardinality(x, [0, 2], [n, m])",
            "global_cardinality(x, [1, 1], [n, n])",
            "global_cardinality_closed(x, [0, 2], [n, m])",
            "global_cardinality(x, [1, 1, 2], [2, 2, -1], [2, 3, 2])",
            "global_cardinality_closed(x, [1, 1, 2], [1, 0, 1], [2, 3, 2])",
            "global_cardinality_closed(x, [1, 1, 2], [2, 2, 1], [2, 3, 2])",
        ],
    );
}

#[test]
fn bins() {
    assert_agrees(
        NARROW,
        &[
            "bin_packing(4, array1d(x), [3, 2, 2])",
            "bin_packing_capa(array1d(0..1, [3, 4]), array1d(x), [3, 2, 1])",
            "bin_packing_load([n, m], array1d(x), [2, 1, 0])",
        ],
    );
}

#[test]
fn lexicographic_order() {
    assert_agrees(
        NARROW,
        &[
            "lex_less(x, [m, n, 1])",
            "lex_lesseq(x, [m, n, 1])",
            "lex_less([m, n], x)",
            "lex_lesseq(x, [m, n])",
        ],
    );
    assert_agrees(FLAGS, &["lex_less(x, y)", "lex_lesseq(x, y)"]);
}

#[test]
fn value_precedence() {
    assert_agrees(
        WIDE,
        &[
            "value_precede(2, 0, x)",
            "value_precede(2, 2, x)",
            "seq_precede_chain(x)",
            "value_precede_chain([2, 3], x)",
            "value_precede_chain([3, 0, 1], x)",
        ],
    );
    assert_agrees(
        "array [1..3] of var {0, 1, 5000}: x;",
        &["value_precede_chain([5000, 0, 1], x)"],
    );
}
