//! Cycles such as `x < y < x` that only decisions close, over domains too wide to creep across.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::harness::{Case, Question, seeds};
use super::one_worker;
use crate::options::{Options, Strategy};

const WIDE: i64 = 1 << 40;
/// Wide enough for three variables to keep every order and gap that the comparisons ask for.
const NARROW: i64 = 4;

/// Reified comparisons among three variables. Only their truths are shown.
fn comparisons(seed: u64, width: i64) -> Case {
    let mut random = Rng::with_seed(seed);
    let mut text = format!(
        "array [1..3] of var 0..{width}: x;
         array [1..4] of var bool: b :: output_array([1..4]);"
    );
    for truth in 1..=4 {
        let (left, turn, gap) = (random.usize(0..3), random.usize(1..3), random.i64(-2..=1));
        let (left, right) = (left + 1, (left + turn) % 3 + 1);
        let form = random.choice(["reif", "imp"]).unwrap();
        text += &format!(
            "constraint int_lin_le_{form}([1,-1], [x[{left}],x[{right}]], {gap}, b[{truth}]);"
        );
    }
    let order = random.choice(["input_order", "first_fail"]).unwrap();
    Case::new(text + &format!("solve :: bool_search(b, {order}, indomain_max, complete) satisfy;"))
}

#[test]
fn wide_domains_give_the_answers_of_narrow_ones() {
    for seed in seeds(60) {
        let (narrow, wide) = (comparisons(seed, NARROW), comparisons(seed, WIDE));
        for strategy in [Strategy::Complete, Strategy::Learn] {
            let options = Options { strategy, ..one_worker() };
            let first = Question::One.put_to(&options);
            assert_eq!(wide.run(&first).printed, narrow.run(&first).printed, "{}", wide.text);
        }
        let options = Options { threads: 2, ..one_worker() };
        let all = wide.run(&Question::All.put_to(&options));
        let wanted = narrow.check(Question::All, &options).printed;
        assert!(all.outcome.exhausted && all.printed.len() == wanted.len(), "{}", wide.text);
        assert_eq!(BTreeSet::from_iter(all.printed), BTreeSet::from_iter(wanted), "{}", wide.text);
    }
}

/// Each order of three variables is refuted by its own cycle, through a sum or a narrow offset.
#[test]
fn cycles_that_every_decision_closes_are_refuted() {
    let declarations = format!(
        "var 0..{WIDE}: x; var 0..{WIDE}: y; var 0..{WIDE}: z; var 1..9: gap; var bool: a; var bool: b;
         constraint bool_clause([a, b], []);"
    );
    for constraints in [
        "constraint int_lt(x, y); constraint int_lt(y, z);
         constraint int_le_reif(z, x, a); constraint int_le_reif(y, x, b);",
        "constraint int_plus(x, z, y); constraint int_lt_reif(y, x, a);
         constraint int_lin_le_reif([1, -1, -1], [y, x, z], -1, b);",
        "constraint int_lin_le([1, 1, -1], [x, gap, y], 0);
         constraint int_eq_reif(x, y, a); constraint int_le_reif(y, x, b);",
    ] {
        let case = Case::new(format!("{declarations} {constraints} solve satisfy;"));
        for strategy in [Strategy::Auto, Strategy::Learn] {
            let outcome = case.run(&Options { strategy, ..one_worker() }).outcome;
            assert_eq!((outcome.solutions, outcome.exhausted), (0, true), "{constraints}");
        }
    }
}

/// Under `b`, which is tried after a first solution, bounds creep down to the only others.
#[test]
fn a_stall_that_ends_in_solutions_loses_none() {
    let case = Case::new(
        "var bool: b :: output_var; var 0..3000000: x; var 0..3000000: y;
         constraint int_max(x, 5, y);
         constraint int_lt_imp(x, y, b);
         solve :: bool_search([b], input_order, indomain_min, complete) satisfy;"
            .to_owned(),
    );
    for question in [Question::Count, Question::All] {
        let outcome = case.run(&question.put_to(&one_worker())).outcome;
        assert_eq!((outcome.solutions, outcome.exhausted), (2, true));
    }
}
