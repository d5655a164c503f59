//! Floats and unbounded objectives, as a modeller meets them.

use crate::support::{COMPLETE, Folder, Printed, UNSATISFIABLE, run};

const UNBOUNDED: &str = "=====UNBOUNDED=====";

fn attempt(flags: &str, model: &str) -> Printed {
    run(Folder::with(&[("model.mzn", model)]).pharos(&format!("--devices host {flags} model.mzn")))
}

fn solve(flags: &str, model: &str) -> Printed {
    attempt(flags, model).success()
}

/// Facilities with continuous flows, whose leaves are far too many to try.
const FACILITIES: &str = "
    set of int: F = 1..40; set of int: C = 1..12;
    array [F] of var bool: open; array [F, C] of var float: flow;
    constraint forall (f in F, c in C) (flow[f, c] >= 0.0);
    constraint forall (c in C) (sum (f in F) (flow[f, c]) = 10.5 + c / 4);
    constraint forall (f in F) (sum (c in C) (flow[f, c]) <= (30.5 + f mod 7) * open[f]);
    solve minimize sum (f in F) ((90.25 + f * f mod 23) * open[f])
      + sum (f in F, c in C) (sqrt(1 + (f * 17 + c * c * 5) mod 41) * flow[f, c]);";

#[test]
fn a_continuous_float_is_on_no_grid() {
    let third = solve("", "var 0.0..1.0: x; constraint 3 * x = 1;");
    assert_eq!(third.solutions(), ["x = 0.3333333333333333;"]);
    let narrow = "var float: x; var float: y; constraint y < x /\\ x < y + 1e-12 /\\ x = 2 * y;";
    assert_eq!(solve("", narrow).solutions().len(), 1);
    let cycle = "var float: x; var float: y; var float: z; constraint x < y /\\ y < z /\\ z <= x;";
    assert_eq!(solve("", cycle).status(), Some(UNSATISFIABLE));
}

#[test]
fn an_infimum_is_approached() {
    let printed = solve("-s", "var 0.0..9.0: x; constraint x > 3; solve minimize x;");
    let objective = printed.statistic("objective");
    assert!(3.0 < objective && objective <= 3.000001 && printed.status() == Some(COMPLETE));
}

#[test]
fn continuous_outputs_are_not_counted_and_their_list_is_not_complete() {
    let model = "var 1..4: n; var 0.0..3.0: x; constraint x >= n;";
    attempt("--count", model).assert_refused("continuous");
    let listed = solve("-a", model);
    assert_eq!((listed.solutions().len(), listed.status()), (3, None));
    assert!(listed.errors.contains("not complete"));
    let hidden = solve("--count", &format!("{model} output [show(n)];"));
    assert_eq!((hidden.statistic("solutions"), hidden.status()), (3.0, Some(COMPLETE)));
}

#[test]
fn a_rounded_output_is_listed_once_for_each_value() {
    let model = "var -3..3: n; var float: y; constraint y = cosh(int2float(n)); output [show(y)];";
    assert_eq!(solve("--count", model).statistic("solutions"), 4.0);
}

#[test]
fn conditionals_and_lists_of_values_are_decided_and_can_be_searched() {
    let model = "var {1.5, 2.5, 4.0}: x; var 1..3: n;
        constraint sqrt(if n > 1 then x * n else 100.0 endif) <= 2.5;
        solve :: float_search([x], 0.1, input_order, indomain_max) satisfy;";
    let printed = solve("-a -p 1", model);
    assert_eq!((printed.solutions().len(), &printed.errors[..]), (3, ""));
    assert_eq!(printed.solutions()[0], "x = 2.5; n = 2;");
}

#[test]
fn a_function_too_wide_for_a_table_is_bounded() {
    let model = "var 0..1000000000: x; constraint sqrt(x) >= 12345.678; solve minimize x;";
    assert_eq!(solve("", model).solutions(), ["x = 152415766;"]);
}

#[test]
fn bounds_and_gaps_are_in_the_units_of_the_model() {
    let proved = solve("-s --deterministic -p 1", FACILITIES);
    let optimum = proved.statistic("objective");
    assert_eq!((proved.status(), proved.statistic("objectiveBound")), (Some(COMPLETE), optimum));
    for (flag, gap) in [("--absolute-gap 40.5", 40.5), ("--relative-gap 0.1", 0.12 * optimum)] {
        let printed = solve(&format!("-s --deterministic -p 1 {flag}"), FACILITIES);
        let [best, bound] = ["objective", "objectiveBound"].map(|name| printed.statistic(name));
        assert!(bound < optimum && optimum <= best && best - bound <= gap, "{printed:#?}");
    }
}

#[test]
fn what_is_not_linear_is_refused_at_its_place() {
    let model = "array [1..3] of var 0.0..5.0: x;\nconstraint sum(x) = 4;\n\
        constraint forall (i in 1..2) (x[i] * x[i + 1] >= 1);";
    attempt("", model).assert_refused("model.mzn:3, i = 1: float_times");
    let flat = "var float: x; var float: y;\nconstraint float_sin(x, y);\nsolve satisfy;";
    let refused = run(Folder::with(&[("model.fzn", flat)]).pharos("model.fzn"));
    refused.assert_refused("line 2: float_sin: it is not linear in `x`");
}

#[test]
fn an_objective_with_a_ray_is_unbounded() {
    for model in [
        "var int: x; var int: y; constraint x >= 0 /\\ y >= 0 /\\ x - y <= 10; solve maximize 3 * x + 2 * y;",
        "var int: x; var int: y; constraint x != y /\\ 3 * x = 7 * y + 1; solve minimize max(x, y);",
        "var float: x; var float: y; var 0..3: n; constraint x - y < n /\\ y >= 0; solve maximize x;",
        "var int: n; var 0.0..1.0: y; constraint n >= y; solve maximize 0.5 * n + y;",
    ] {
        let printed = solve("", model);
        let answer = (printed.solutions().len(), printed.status(), &printed.errors[..]);
        assert_eq!(answer, (1, Some(UNBOUNDED), ""), "{model}");
    }
}

#[test]
fn a_ray_without_a_solution_or_with_an_end_is_no_ray() {
    let odd = "var int: x; var int: y; constraint 2 * x = 2 * y + 1; solve maximize x;";
    assert_eq!(solve("", odd).status(), Some(UNSATISFIABLE));
    let either = "var int: x; constraint x <= 70 \\/ 2 * x <= 300; solve maximize x;";
    let printed = solve("", either);
    assert_eq!((printed.solutions(), printed.status()), (vec!["x = 150;".into()], Some(COMPLETE)));
}

#[test]
fn bounds_that_cannot_matter_bring_no_warning() {
    for (model, best) in [
        (
            "var int: x; var int: y; constraint x >= 0 /\\ y >= 0 /\\ x + y >= 10; solve minimize 3 * x + 2 * y;",
            "x = 0; y = 10;",
        ),
        (
            "var int: n; var 50.0..99.0: y; constraint n >= 0 /\\ y <= 7.5 * n; solve minimize 12.5 * n + y;",
            "n = 7; y = 50.0;",
        ),
    ] {
        let printed = solve("", model);
        assert_eq!(printed.solutions(), [best]);
        assert_eq!((printed.status(), &printed.errors[..]), (Some(COMPLETE), ""));
    }
}

#[test]
fn rounding_decides_no_answer() {
    let column =
        "var 1..3: i; var 0.0..1.0: x; constraint x + sqrt(i) <= sqrt(2.0); solve maximize i;";
    assert_eq!(solve("-s", column).statistic("objective"), 2.0);
    for (model, count) in [
        ("var 1..3: r; var 0..3: k; constraint r * cos(k * 3.141592653589793 / 2.0) > 0.0;", 3),
        ("var 2..3: i; constraint sqrt(sqrt(i) * sqrt(i) - i) <= 0.5;", 2),
        ("var 0..2: a; var 0..2: b; constraint 0.36997379597 * a + 1e-11 * b = 0.36997379598;", 1),
        ("var 1..12: i; var 1..12: j; var float: y = ln(i) + ln(j); output [show(y)];", 59),
    ] {
        assert_eq!(solve("--count", model).statistic("solutions"), f64::from(count), "{model}");
    }
}

#[test]
fn an_exact_float_keeps_to_its_declared_range() {
    for greatest in ["2000000000000", "1000000000001"] {
        for (range, weight) in [("0.0..1e10", 0.01), ("-1e10..0.0", -0.01)] {
            let model = format!(
                "var 0..{greatest}: i; var {range}: x; constraint x = {weight} * i; solve maximize i;"
            );
            assert_eq!(solve("-s", &model).statistic("objective"), 1e12, "{model}");
        }
    }
}

/// The compiler rounds the end of `x` to 1e10, which is less than its greatest value.
#[test]
fn a_computed_range_loses_no_value() {
    let model = "var 0..1: a; var 0..1: b; var float: x = 1e10 * a + 1e-7 * b; output [show(x)];";
    assert_eq!(solve("--count", model).statistic("solutions"), 4.0);
}

/// The compiler prints `1 / c` rounded, and each optimum is 0.
#[test]
fn a_rounded_coefficient_makes_no_ray_and_no_optimum() {
    let decided = "var 0..infinity: y; var float: x = y / c;";
    for (c, variables, is_proved) in [
        ("1.08374619", decided, true),
        ("1.08374619", "var 0..infinity: y; var float: x; constraint x >= y / c;", true),
        ("1.08374619", "var 0.0..infinity: y; var float: x; constraint x >= y / c;", true),
        ("sqrt(2.0)", decided, true),
        ("sqrt(3.0)", decided, true),
        ("sqrt(2.0)", "var 0..infinity: y; var float: x; constraint x >= y / c;", false),
        ("sqrt(3.0)", "var 0..infinity: y; var float: x; constraint x >= y / c;", false),
        ("sqrt(3.0)", "var 0.0..infinity: y; var float: x; constraint x >= y / c;", false),
    ] {
        let model = format!("float: c = {c}; {variables} solve minimize c * x - y;");
        let printed = solve("-s", &model);
        match printed.status() {
            Some(COMPLETE) => assert!(printed.statistic("objective").abs() < 1e-6, "{model}"),
            None => assert!(!is_proved && printed.errors.contains("rounded"), "{model}"),
            Some(status) => panic!("{status} for {model}"),
        }
    }
}

#[test]
fn a_ray_that_rounding_cannot_explain_is_believed() {
    for model in [
        "var 0..infinity: i; solve maximize sqrt(2.0) * i;",
        "var 0..infinity: i; var float: x; constraint x <= sqrt(3.0) * i; solve maximize x - i;",
    ] {
        assert_eq!(solve("", model).status(), Some(UNBOUNDED), "{model}");
    }
}

#[test]
fn a_strict_inequality_holds_in_the_printed_doubles() {
    let pair = "var 1000.0..2000.0: x; var 1000.0..2000.0: y; constraint x > y;";
    for weight in [1e3, 1e7, 1e12] {
        let printed = solve("-s", &format!("{pair} solve minimize {weight:?} * (x - y);"));
        let (objective, most) = (printed.statistic("objective"), 1e-6 + 4e-12 * weight);
        assert!(0.0 < objective && objective <= most && printed.status() == Some(COMPLETE));
    }
    attempt("", &format!("{pair} constraint x < y + 1e-14;")).assert_refused("told apart");
}

#[test]
fn a_continuous_float_is_within_the_range_of_doubles() {
    let solve = |constant: &str, goal: &str| {
        let program = format!(
            "var float: x :: output_var; constraint float_lin_le([1e-300], [x], {constant});
            solve {goal};"
        );
        Folder::with(&[("a.fzn", &program)]).solve("a.fzn")
    };
    let greatest = solve("1e300", "maximize x");
    assert_eq!(greatest.solutions(), [format!("x = {:?};", f64::MAX)]);
    assert_eq!(greatest.status(), Some(COMPLETE));
    assert_eq!(solve("1e300", "minimize x").status(), Some(UNBOUNDED));
    assert_eq!(solve("-1e300", "satisfy").status(), Some(UNSATISFIABLE));
}
