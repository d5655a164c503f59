//! Constraints so long that presolve and the root leave some of their work undone.

use super::harness::{Case, list};
use super::one_worker;
use crate::options::{Options, Strategy};

const ITEMS: i64 = 1100;

/// For a program whose outputs are `x` and `y`.
fn assert_lists(items: &str, wanted: &[(i64, i64)]) {
    let case = Case::new(format!("{items} solve satisfy;"));
    let options = Options { all_solutions: true, strategy: Strategy::Complete, ..one_worker() };
    let mut printed = case.run(&options).printed;
    printed.sort();
    assert_eq!(
        printed,
        Vec::from_iter(wanted.iter().map(|(x, y)| format!("x = {x};\ny = {y};\n")))
    );
}

#[test]
fn constants_that_stay_in_an_all_different_are_still_avoided() {
    let given = list((1..ITEMS).map(|half| 2 * half + 1));
    let others = list((1..=100).map(|index| format!("others[{index}]")));
    assert_lists(
        &format!(
            "var 2..4: x :: output_var; var 3..6: y :: output_var;
             array [1..100] of var 1000..5000: others;
             constraint pharos_all_different([x,y,{others},{given}], {{}});"
        ),
        &[(2, 4), (2, 6), (4, 6)],
    );
}

/// Only an empty task keeps a strict constraint from being a time table.
#[test]
fn loose_tasks_among_very_many_still_avoid_each_other() {
    let spread = (0..ITEMS).map(|task| if task % 2 == 0 { 10 + task / 2 } else { 4 - task });
    let (starts, lengths) = (list(spread), list((0..ITEMS).map(|_| 1)));
    for strict in [true, false] {
        let mut wanted = vec![(5, 7), (5, 8), (6, 8), (7, 5), (8, 5), (8, 6)];
        wanted.retain(|&(x, y)| !strict || (x != 6 && y != 6));
        assert_lists(
            &format!(
                "var 5..11: x :: output_var; var 5..11: y :: output_var;
                 constraint pharos_disjunctive([x,y,7,{starts}], [2,2,0,{lengths}], {strict});"
            ),
            &wanted,
        );
    }
}
