//! MiniZinc's `on_restart` library, as the FlatZinc that it compiles to.

use std::collections::BTreeSet;

use crate::support::{COMPLETE, Folder, Printed, UNKNOWN, UNSATISFIABLE, run};

const STATUS: &str = "var 1..5: status; constraint fzn_on_restart_status(status);
    var bool: starts; constraint int_eq_reif(status, 1, starts);
    var bool: goes_on; constraint bool_not(starts, goes_on);
    var bool: done :: var_is_introduced; constraint fzn_on_restart_complete(done);\n";

/// The flags must make no difference to who searches.
fn solve(flags: &str, program: &str) -> Printed {
    let folder = Folder::with(&[("a.fzn", &format!("{STATUS}{program}"))]);
    let printed = folder.solve(&format!("{flags} a.fzn"));
    assert_eq!(folder.solve(&format!("{flags} -f -p 3 a.fzn")).output, printed.output);
    printed
}

fn values(printed: &Printed) -> Vec<i64> {
    let solutions = printed.solutions();
    solutions
        .iter()
        .flat_map(|each| each.split([' ', ';']))
        .filter_map(|word| word.parse().ok())
        .collect()
}

#[test]
fn each_run_sees_the_last_solution_until_one_is_marked() {
    let program = "var 0..20: x :: output_var; var 0..20: old; constraint fzn_on_restart_sol_int(x, old);
        constraint int_eq_imp(x, 2, starts); constraint int_lin_eq_imp([1, -1], [x, old], 3, goes_on);
        var bool: short :: var_is_introduced; constraint int_le_imp(x, 10, short);
        constraint bool_clause([short, done], []);
        solve :: bool_search([done], input_order, indomain_max, complete) satisfy;";
    let printed = solve("-a", program);
    assert_eq!((values(&printed), printed.status()), (vec![2, 5, 8, 11], Some(COMPLETE)));
    let first = solve("", program);
    assert_eq!((values(&first), first.status()), (vec![2], None));
}

#[test]
fn a_counter_moves_on_through_runs_without_a_solution() {
    let printed = solve(
        "-a",
        "var 0..9: round :: output_var; var 0..9: last; constraint fzn_on_restart_last_val_int(round, last);
        constraint int_eq_imp(round, 0, starts); constraint int_lin_eq_imp([1, -1], [round, last], 1, goes_on);
        var 0..9: a; var 0..9: b; constraint int_times(a, a, b); constraint int_le(b, round);
        constraint int_le(round, b); constraint int_eq_reif(round, 9, done); solve satisfy;",
    );
    assert_eq!((values(&printed), printed.status()), (vec![0, 1, 4, 9], Some(COMPLETE)));
}

#[test]
fn the_status_tells_how_the_last_run_ended() {
    // The first run is best at 3, the second has nothing better, and only the third reaches 5.
    let printed = solve(
        "",
        "var 0..9: x :: output_var; constraint int_le_imp(x, 3, starts);
        var bool: optimal; constraint int_eq_reif(status, 5, optimal); constraint int_le_imp(x, 1, optimal);
        var bool: failed; constraint int_eq_reif(status, 3, failed); constraint int_le_imp(x, 5, failed);
        constraint bool_eq(failed, done); solve maximize x;",
    );
    assert_eq!((values(&printed), printed.status()), (vec![5], Some(COMPLETE)));
}

#[test]
fn draws_cover_their_range_and_follow_the_seed() {
    let program = "var -9..9: x :: output_var; constraint fzn_on_restart_uniform_int(-2, 2, x); solve satisfy;";
    let [first, second] = ["-n 60 -r 1", "-n 60 -r 2"].map(|flags| values(&solve(flags, program)));
    assert_eq!(BTreeSet::from_iter(first.clone()), (-2..=2).collect());
    assert_ne!(first, second);
}

#[test]
fn a_search_that_nothing_marks_ends_when_no_run_can_find_more() {
    let neighbourhood = "var 0..9: x :: output_var; var 0..9: y; var 0..9: old;
        constraint int_lin_le([2, 3], [x, y], 15); constraint int_ne(x, 7); constraint int_lin_ne([1, -1], [x, y], 6);
        constraint fzn_on_restart_sol_int(y, old); constraint int_eq_imp(y, old, goes_on);";
    let printed = solve("", &format!("{neighbourhood} solve maximize x;"));
    assert_eq!((values(&printed), printed.status()), (vec![6], Some(COMPLETE)));
    let impossible = "var 0..1: x; var 0..1: y; var 0..1: z; constraint int_ne(x, y);
        constraint int_ne(y, z); constraint int_ne(x, z); solve satisfy;";
    assert_eq!(solve("", impossible).status(), Some(UNSATISFIABLE));
}

#[test]
fn a_script_that_is_stuck_claims_nothing() {
    let program = "var 0..9: x :: output_var; var bool: satisfied; constraint int_eq_reif(status, 4, satisfied);
        var bool: other; constraint bool_not(satisfied, other); constraint int_le_imp(x, 4, other);";
    let printed = solve("", &format!("{program} solve maximize x;"));
    assert_eq!((values(&printed), printed.status()), (vec![4], None));
    let printed = solve("", &format!("{program} constraint int_le(5, x); solve satisfy;"));
    assert_eq!(printed.status(), Some(UNKNOWN));
}

#[test]
fn a_script_that_goes_round_in_a_cycle_ends() {
    let printed = solve(
        "",
        "var 0..9: x :: output_var; var 0..2: turn; var 0..2: last; var 1..3: next;
        constraint fzn_on_restart_last_val_int(turn, last); constraint int_plus(last, 1, next);
        constraint int_mod(next, 3, turn); constraint int_eq_imp(turn, 0, starts);
        var bool: unknown; constraint int_eq_reif(status, 2, unknown); var bool: other;
        constraint bool_not(unknown, other); constraint int_le_imp(x, 4, other); solve maximize x;",
    );
    assert_eq!((values(&printed), printed.status()), (vec![4], None));
}

#[test]
fn faulty_calls_and_counting_are_refused() {
    for (call, flags, cause) in [
        ("fzn_on_restart_uniform_int(3, 2, x)", "", "no value to draw from 3..2"),
        ("fzn_on_restart_sol_int(x)", "", "takes 2 arguments, not 1"),
        ("fzn_on_restart_complete(x)", "", "must be var bool"),
        ("fzn_on_restart_status(x)", "--count", "--count cannot"),
    ] {
        let folder =
            Folder::with(&[("a.fzn", &format!("var 1..5: x; constraint {call}; solve satisfy;"))]);
        run(folder.pharos(&format!("{flags} a.fzn"))).assert_refused(cause);
    }
}
