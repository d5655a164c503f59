//! `goal_hierarchy`, against brute force.

use fastrand::Rng;

use crate::support::{COMPLETE, Folder, UNSATISFIABLE, run};

const VARIABLES: &str = "var 0..4: a :: output_var; var 0..4: b :: output_var;
    var 0..4: c :: output_var; var bool: big; constraint int_le_reif(3, c, big);\n";

type Point = [i64; 3];
type Score = fn(Point) -> i64;

/// Each with what it maximises.
const GOALS: [(&str, Score); 6] = [
    ("int_min_goal(a)", |[a, _, _]| -a),
    ("max_goal(a)", |[a, _, _]| a),
    ("min_goal(b)", |[_, b, _]| -b),
    ("int_max_goal(b)", |[_, b, _]| b),
    ("sat_goal(big)", |[_, _, c]| (c >= 3).into()),
    ("min_goal(7)", |_| 0),
];

fn point(solution: &str) -> Point {
    let values = solution.split([' ', ';']).filter_map(|word| word.parse().ok());
    values.collect::<Vec<_>>().try_into().unwrap()
}

#[test]
fn the_solutions_improve_in_order_up_to_the_best() {
    for seed in 0..30 {
        let mut random = Rng::with_seed(seed);
        let rows = [(); 3].map(|()| ([(); 3].map(|()| random.i64(-3..=3)), random.i64(-4..=6)));
        let goals = [(); 3].map(|()| GOALS[random.usize(..GOALS.len())]);
        let (objective, first): (_, Score) =
            if random.bool() { ("satisfy", |_| 0) } else { ("minimize c", |[_, _, c]| -c) };
        let sums = rows.map(|(weights, limit)| {
            format!("constraint int_lin_le({weights:?}, [a, b, c], {limit});\n")
        });
        let names = goals.map(|goal| goal.0).join(", ");
        let program =
            format!("{VARIABLES}{}solve :: goal_hierarchy([{names}]) {objective};", sums.concat());

        let score = |point| (first(point), goals.map(|goal| goal.1(point)));
        let holds = |point: &Point| {
            rows.iter().all(|(weights, limit)| {
                (0..3).map(|at| weights[at] * point[at]).sum::<i64>() <= *limit
            })
        };
        let best =
            (0..125).map(|code| [code % 5, code / 5 % 5, code / 25]).filter(holds).map(score).max();
        let folder = Folder::with(&[("a.fzn", &program)]);
        for flags in ["-a -p 1", "-p 2"] {
            let printed = folder.solve(&format!("{flags} --devices host a.fzn"));
            let scores: Vec<_> =
                printed.solutions().iter().map(|each| score(point(each))).collect();
            assert!(scores.is_sorted_by(|left, right| left < right), "{program}\n{printed:#?}");
            assert!(flags.contains("-a") || scores.len() <= 1, "{program}\n{printed:#?}");
            assert_eq!(scores.last(), best.as_ref(), "{program}");
            assert_eq!(
                printed.status(),
                Some(if best.is_some() { COMPLETE } else { UNSATISFIABLE })
            );
        }
    }
}

#[test]
fn an_exact_float_goal_gives_up_nothing() {
    let program = "var 1000000000000..1000000000100: cents :: output_var; var float: whole;
        var float: cost; constraint int2float(cents, whole); constraint float_times(0.01, whole, cost);
        solve :: goal_hierarchy([min_goal(cost), max_goal(cents)]) satisfy;";
    let printed = Folder::with(&[("a.fzn", program)]).solve("--devices host a.fzn");
    assert_eq!(printed.solutions(), ["cents = 1000000000000;"]);
    assert_eq!(printed.status(), Some(COMPLETE));
}

#[test]
fn a_continuous_goal_with_a_round_value_gives_up_nothing() {
    let program = "var 0..5: a :: output_var; var 0.0..5.0: b :: output_var; var float: whole;
        var 0.0..7.5: sum; constraint int2float(a, whole); constraint float_plus(whole, b, sum);
        solve :: goal_hierarchy([max_goal(sum), max_goal(a), min_goal(b)]) satisfy;";
    let printed = Folder::with(&[("a.fzn", program)]).solve("--devices host a.fzn");
    assert_eq!(printed.solutions(), ["a = 5; b = 2.5;"]);
    assert_eq!(printed.status(), Some(COMPLETE));
}

#[test]
fn a_limit_on_solutions_spans_the_goals() {
    let search = "int_search([a, b, c], input_order, indomain_min, complete)";
    let goals = "goal_hierarchy([max_goal(a), max_goal(b)])";
    let folder =
        Folder::with(&[("a.fzn", &format!("{VARIABLES}solve :: {search} :: {goals} satisfy;"))]);
    let all = folder.solve("-a -p 1 --devices host a.fzn").solutions();
    assert!(all.len() >= 2 && point(&all[all.len() - 1])[..2] == [4, 4], "{all:?}");
    for limit in 1..all.len() {
        let printed = folder.solve(&format!("-n {limit} -p 1 --devices host a.fzn"));
        assert_eq!((&printed.solutions()[..], printed.status()), (&all[..limit], None));
    }
}

#[test]
fn what_is_no_goal_is_refused() {
    for (goals, flags, cause) in [
        ("[best_goal(a)]", "", "`best_goal` is not a goal"),
        ("[min_goal([a, b])]", "", "takes one variable"),
        ("[a]", "", "a list of goals"),
        ("[min_goal(a)]", "--count", "--count needs a model without goals"),
    ] {
        let folder = Folder::with(&[(
            "a.fzn",
            &format!("{VARIABLES}solve :: goal_hierarchy({goals}) satisfy;"),
        )]);
        run(folder.pharos(&format!("{flags} a.fzn"))).assert_refused(cause);
    }
}
