//! What particular programs become: the simplifications that speed depends on, and the limits.

use std::sync::Arc;

use anyhow::Result;

use super::{assert_normal_form, flatzinc, identity, parse};
use crate::lower::{for_learning, lower, suits_learning};
use crate::model::{Constraint, Global, Model, Restart, View};
use crate::presolve::{Caveat, Claim, Presolved, presolve};

fn outcome(items: &str) -> Result<Presolved> {
    presolve(lower(&parse(&flatzinc(items)))?, identity)
}

fn presolved(items: &str) -> Model {
    let model = outcome(items).unwrap().model.unwrap();
    assert_normal_form(&model);
    model
}

fn constraints(model: &Model) -> Vec<String> {
    model.constraints.iter().map(Constraint::to_string).collect()
}

#[test]
fn aliases_and_constants_disappear() {
    let model = presolved(
        "var 0..9: x; var 5..20: y; var 3..4: z; var bool: b; var 0..5: count; var 7..7: seven;
         int_lin_eq([1,1],[x,y],12); bool2int(b,count); int_lin_le([2,4,2,1],[y,z,count,seven],42);
         solve :: int_search([seven,y,x,z],first_fail,indomain_max,complete) minimize x",
    );
    let expected = "\
        variable x1 in {0..7}  % x = x1, y = -x1+12\n\
        variable x2 in {0..1}  % z = x2+3\n\
        variable x3 in {0..1}  % b = x3, count = x3\n\
        constraint -x1 + 2*x2 + x3 <= -1  % line 9: int_lin_le\n\
        search first_fail, indomain_max: [-x1+12, x2+3]\n\
        minimize x1\n";
    assert_eq!(model.to_string(), expected);
}

#[test]
fn booleans_with_one_meaning_are_merged() {
    let declarations = "var 0..9: x; var 0..9: y; var bool: a; var bool: b";
    for (items, count) in [
        ("int_eq_reif(x,3,a); int_lin_ne_reif([2],[x],6,b)", 1),
        ("int_eq_reif(x,y,a); int_ne_reif(y,x,b)", 1),
        ("int_le_reif(x,3,a); int_le_reif(4,x,b)", 2),
        ("bool_clause([a,b],[]); bool_clause([],[a,b])", 0),
    ] {
        let model = presolved(&format!("{declarations}; {items}"));
        assert_eq!(
            (model.sources[2], model.constraints.len()),
            (!model.sources[3], count),
            "{items}"
        );
    }
}

#[test]
fn constraints_become_their_simplest_kind() {
    let declarations =
        "var 1..3: x; var 1..3: y; var 1..9: z; var bool: a; var bool: b; var bool: c";
    for (items, expected) in [
        ("bool_lin_le([-2,-3,1],[a,b,c],0)", "x4 | x5 | !x6"),
        ("int_lin_eq_reif([3,-3,1],[x,y,2],5,a)", "x4 <-> x1 = x2+1"),
        ("set_in_imp(z,-5..4,a)", "x4 -> x3 <= 4"),
        ("int_times(x,3,z)", "3*x1 - x3 = 0"),
        ("int_eq(y,2); array_var_int_element(x,[7,y,4],z)", "lookup(x1-1, [7, 2, 4]) = x2"),
        ("pharos_all_different([x,y,z,9],{})", "all_different([x1, x2, x3])"),
        (
            "pharos_cumulative([x,y,z],[2,2,0],[2,3,1],4)",
            "disjunctive([x1 for 2, x2 for 2], strict)",
        ),
    ] {
        assert_eq!(constraints(&presolved(&format!("{declarations}; {items}"))), [expected]);
    }
}

#[test]
fn index_arithmetic_is_looked_up_by_its_result() {
    let model = presolved(
        "var 0..2: row; var 0..2: column; var 0..99: cell; int_lin_eq([3,1,-1],[row,column,cell],0) :: domain",
    );
    let expected = [
        "lookup(x3, [0, 0, 0, 1, 1, 1, 2, 2, 2]) = x1",
        "lookup(x3, [0, 1, 2, 0, 1, 2, 0, 1, 2]) = x2",
    ];
    assert_eq!(constraints(&model), expected);
}

#[test]
fn equal_arrays_share_an_allocation() {
    let model = presolved(
        "var 1..3: i; var 1..3: j; var 0..9: x; array_int_element(i,[5,2,7],x); array_int_element(j,[5,2,7],x)",
    );
    let [Constraint::Lookup { values: first, .. }, Constraint::Lookup { values: second, .. }] =
        &model.constraints[..]
    else {
        panic!("{model}")
    };
    assert!(Arc::ptr_eq(first, second));
}

#[test]
fn slow_convergence_is_left_to_the_engine() {
    for domain in ["0..1000000000", "0..1000000000000000", "int"] {
        let model =
            presolved(&format!("var {domain}: x; var {domain}: y; int_lt(x,y); int_lt(y,x)"));
        assert_eq!(model.constraints.len(), 2);
    }
}

#[test]
fn wide_constant_sets_are_not_walked() {
    let model = presolved(
        "var set of 1..3: s; var int: size; set_subset(s,2..4000000000000); set_lt(s,3..4000000000000);
         set_card(1..4000000000000,size)",
    );
    assert_eq!(
        [model.sources[0], model.sources[3]],
        [View::FALSE, View::constant(4_000_000_000_000)]
    );
}

#[test]
fn bounds_are_inferred_against_the_order_of_the_file() {
    let links = 1..200;
    let declarations: String = links.clone().map(|link| format!("var int: x{link}; ")).collect();
    let chain: String = links
        .rev()
        .map(|link| format!("int_lin_eq([1,1,-1],[x{},step,x{link}],0); ", link - 1))
        .collect();
    let items = format!(
        "var 0..9223372036854775807: x0; var 0..2: step; {declarations} {chain} int_le(x0,5)"
    );
    let model = presolved(&items);
    assert!(model.clamped.is_empty());
    assert_eq!(model.bounds(model.sources[200]), (0, 5 + 2 * 199));
}

#[test]
fn only_what_stays_unbounded_is_clamped() {
    let model = presolved(
        "var int: x; var int: y; var int: z; int_lin_le([1000,-3],[x,y],0); int_le(0,y); int_abs(z,4)",
    );
    assert_eq!(model.clamped, model.sources[..2]);
    assert!(matches!(model.bounds(model.sources[1]), (0, high) if high > 1 << 50));
}

#[test]
fn only_a_failure_after_a_clamp_is_marked() {
    let before = outcome("var int: x; int_lin_eq([2],[x],1)").unwrap();
    assert!(before.model.is_none() && before.clamps.caveat(Claim::NoSolution).is_none());
    let program =
        parse("var int: x; var int: y; constraint int_lin_le([2,-3],[x,y],0); solve satisfy;");
    let after = presolve(lower(&program).unwrap(), |_| None).unwrap();
    assert!(after.model.is_none());
    assert_eq!(after.clamps.caveat(Claim::NoSolution), Some(Caveat::Invented));
}

#[test]
fn what_cannot_fit_is_refused_by_name() {
    for (items, expected) in [
        ("var 4000000000000000000..4000000000000000009: far", "`far`"),
        (
            "var int: power; int_pow(10,30,power)",
            "line 2: int_pow: numbers too large around `power`",
        ),
        (
            "var 0..99: a; var 0..99: b; int_lin_ne([900000000000000001,-900000000000000000],[a,b],7)",
            "line 3: int_lin_ne: numbers too large around `a`, `b`",
        ),
        ("var 0..9: a; int_times(a,a,9223372036854775807)", "line 2: int_times"),
    ] {
        let message = format!("{:#}", outcome(items).unwrap_err());
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn annotations_are_read_in_order() {
    let model = presolved(
        "var set of 1..2: s; var 0..9: x; var 0..9: y;
         solve :: restart_luby(50) :: no_such_search(x) :: seq_search([
             warm_start_array([warm_start([y,x,y],[4,10,5])]),
             set_search([s],input_order,indomain_max,complete),
             int_search([y,x],no_such_order,indomain_split,complete)]) satisfy",
    );
    let phases = "search input_order, indomain_max: [x2, x1]\nsearch input_order, indomain_split: [x4, x3]\n";
    assert!(model.to_string().contains(phases), "{model}");
    assert_eq!(model.search.warm_start, [(model.sources[3], 4)]);
    assert_eq!(model.search.restart, Some(Restart::Luby(50)));
}

#[test]
fn learning_orders_each_pair_by_one_boolean() {
    let model = presolved("var 0..9: x; var 0..9: y; pharos_disjunctive([x,y],[2,3],true)");
    assert_eq!(
        constraints(&for_learning(&model)),
        ["x3 -> x1 - x2 <= -2", "!x3 -> -x1 + x2 <= -3"]
    );
}

#[test]
fn learning_counts_with_the_booleans_that_exist() {
    let model = presolved(
        "var 0..9: x; var 0..9: y; var 0..2: count; var bool: b; int_eq_reif(x,4,b); pharos_count([x,y],4,count)",
    );
    assert_eq!(
        constraints(&for_learning(&model)),
        ["x4 <-> x1 = 4", "x5 <-> x2 = 4", "-x3 + x4 + x5 = 0"]
    );
}

#[test]
fn learning_leaves_many_tasks_to_a_time_table() {
    let starts: Vec<String> = (0..200).map(|task| format!("start{task}")).collect();
    let declarations: String =
        starts.iter().map(|start| format!("var 0..999: {start}; ")).collect();
    let model = presolved(&format!(
        "{declarations} pharos_disjunctive([{}],{:?},true)",
        starts.join(","),
        [2; 200]
    ));
    assert!(matches!(
        for_learning(&model).constraints[..],
        [Constraint::Global(Global::Cumulative(_))]
    ));
}

#[test]
fn nothing_learns_on_many_strict_tasks_that_may_be_empty() {
    for (shortest, suits) in [(0, false), (1, true)] {
        let model = presolved(&format!(
            "array [1..400] of var 0..9999: starts; array [1..400] of var {shortest}..3: lengths; \
             pharos_disjunctive(starts,lengths,true)"
        ));
        assert_eq!(suits_learning(&model), suits);
    }
}
