//! What the real MiniZinc compiler makes of each global constraint with Pharos's library.

use assert_cmd::Command;
use assert_cmd::assert::Assert;

const CONFIGURATION: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/msc/pharos.msc");

/// The variables that every test's constraint may use.
const DECLARATIONS: &str = r#"
    include "globals.mzn";
    array [1..3] of var 0..4: x;
    array [1..3] of var 1..4: y;
    array [0..2] of var 0..9: from_zero;
    array [5..7] of var 0..9: from_five;
    array [1..3] of var opt 0..4: optional;
    array [1..3] of var bool: flags;
    var -1..3: n;
    var bool: b;
"#;

fn compile(constraint: &str) -> Assert {
    Command::new("minizinc")
        .args(["--solver", CONFIGURATION, "--compile", "--input-from-stdin"])
        .args(["--output-fzn-to-stdout", "--no-output-ozn"])
        .write_stdin(format!("{DECLARATIONS} constraint {constraint}; solve satisfy;"))
        .assert()
}

/// The calls in the FlatZinc, without their spaces or annotations.
fn calls(constraint: &str) -> Vec<String> {
    let compiled =
        compile(constraint).append_context("constraint", constraint.to_owned()).success();
    String::from_utf8_lossy(&compiled.get_output().stdout)
        .lines()
        .filter_map(|line| line.strip_prefix("constraint ")?.split_inclusive(')').next())
        .map(|call| call.replace(' ', ""))
        .collect()
}

/// Each row is a constraint, a predicate, and how many calls to it the constraint becomes.
fn assert_arrives(rows: &[(&str, &str, usize)]) {
    for &(constraint, predicate, times) in rows {
        let calls = calls(constraint);
        let found = calls.iter().filter(|call| call.split('(').next() == Some(predicate)).count();
        assert_eq!(found, times, "{predicate} from {constraint}: {calls:#?}");
    }
}

#[test]
fn permutations_arrive_whole() {
    assert_arrives(&[
        ("all_different(x)", "pharos_all_different", 1),
        ("all_different_except_0(x)", "pharos_all_different", 1),
        ("all_different_except(x, {1, 3})", "pharos_all_different", 1),
        ("inverse(x, y)", "pharos_inverse", 1),
        ("circuit(x)", "pharos_circuit", 1),
        ("subcircuit(x)", "pharos_subcircuit", 1),
    ]);
}

#[test]
fn scheduling_and_packing_arrive_whole() {
    assert_arrives(&[
        ("cumulative(x, y, [1, 2, 1], n)", "pharos_cumulative", 1),
        ("cumulative(optional, y, [1, 2, 1], n)", "pharos_cumulative", 1),
        ("disjunctive(y, x)", "pharos_disjunctive", 1),
        ("disjunctive_strict(y, x)", "pharos_disjunctive", 1),
        ("disjunctive(optional, x)", "pharos_cumulative", 1),
        ("disjunctive_strict(optional, x)", "pharos_cumulative", 1),
        ("alternative(from_zero[0], n, optional, y)", "array_var_int_element", 1),
        ("diffn(x, y, [1, 0, 2], y)", "pharos_diffn", 1),
        ("diffn_nonstrict(x, y, [1, 0, 2], y)", "pharos_diffn", 1),
    ]);
}

#[test]
fn tables_and_elements_arrive_whole() {
    assert_arrives(&[
        ("table(x, [|1, 2, 3|3, 2, 0|])", "pharos_table_int", 1),
        ("table(flags, [|true, false, true|false, true, true|])", "pharos_table_bool", 1),
        ("regular(x, 2, 2, [|1, 2|0, 1|], 1, {1})", "pharos_table_int", 3),
        ("regular(x, 2, 0..1, array2d(1..2, 0..1, [1, 2, 0, 1]), 1, {1})", "pharos_table_int", 3),
        ("n = [|y[1], 2|3, y[2]|][x[1], x[2]]", "pharos_element_2d_int", 1),
        ("[|b, false|true, flags[1]|][x[1], x[2]]", "pharos_element_2d_bool", 1),
        ("n = max(x)", "array_int_maximum", 1),
        ("n = min(x)", "array_int_minimum", 1),
    ]);
}

#[test]
fn every_count_reaches_the_counting_propagator() {
    assert_arrives(&[
        ("count_eq(x, y[1], n)", "pharos_count", 1),
        ("count_neq(x, y[1], n)", "pharos_count", 1),
        ("count_leq(x, y[1], n)", "pharos_count", 1),
        ("count_lt(x, y[1], n)", "pharos_count", 1),
        ("count_geq(x, y[1], n)", "pharos_count", 1),
        ("count_gt(x, y[1], n)", "pharos_count", 1),
        ("count(x, 1) <= 2", "pharos_count", 1),
        ("at_least(2, x, 1)", "pharos_count", 1),
        ("at_most(2, x, 1)", "pharos_count", 1),
        ("exactly(2, x, 1)", "pharos_count", 1),
        ("among(n, x ++ x ++ x, {1, 3})", "pharos_among", 1),
        ("global_cardinality(x, [1, 3], [n, y[1]])", "pharos_count", 2),
        ("global_cardinality(x, [1, 3], [0, 1], [2, 2])", "pharos_count", 2),
        ("global_cardinality_closed(x, [1, 3], [n, y[1]])", "pharos_count", 2),
        ("global_cardinality_closed(x, [1, 3], [0, 1], [2, 2])", "pharos_count", 2),
    ]);
}

#[test]
fn decompositions_keep_their_size() {
    assert_arrives(&[
        ("lex_lesseq(x, y)", "int_lin_le_reif", 2),
        ("seq_precede_chain(from_zero)", "int_max", 2),
        ("value_precede_chain([1, 2, 3, 4], x)", "array_int_element", 0),
        ("value_precede_chain([3, 1, 2], x)", "array_int_element", 3),
        ("bin_packing(4, y, [3, 2, 2])", "int_lin_eq", 5),
    ]);
}

#[test]
fn a_disjunction_is_half_reified() {
    assert_arrives(&[
        (r"x[1] + 2 <= x[2] \/ x[2] + 3 <= x[1]", "int_lin_le_imp", 2),
        (r"x[1] in {1, 3} \/ x[2] in {0, 4}", "set_in_imp", 2),
    ]);
}

#[test]
fn bases_and_strictness_are_passed_on() {
    let is_constant = |word: &&str| word.parse::<i64>().is_ok() || word.parse::<bool>().is_ok();
    for (constraint, wanted) in [
        ("circuit(from_five)", "5"),
        ("subcircuit(from_zero)", "0"),
        ("inverse(from_zero, from_five)", "0,5"),
        ("disjunctive(y, x)", "false"),
        ("disjunctive_strict(y, x)", "true"),
        ("diffn(x, y, x, y)", "true"),
        ("diffn_nonstrict(x, y, x, y)", "false"),
        ("n = array2d(5..6, 0..2, x ++ y)[from_five[5], from_zero[0]]", "5,0,3"),
    ] {
        let calls = calls(constraint);
        let native = calls.iter().find(|call| call.starts_with("pharos_")).expect(constraint);
        let constants: Vec<_> = native.split(['(', ',', ')']).filter(is_constant).collect();
        assert_eq!(constants.join(","), wanted, "{native} from {constraint}");
    }
}
