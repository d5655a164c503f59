//! Strict, reified and piecewise constraints on two continuous floats, against brute force.
//!
//! Every boundary is a line `±x ± y = c`, `x = c` or `y = c` for a whole `c`. So each face, edge and
//! corner of their arrangement has a point whose coordinates are quarters.

use std::collections::BTreeSet;
use std::fmt::Write;

use fastrand::Rng;

use crate::options::Options;
use crate::tests::harness::{Case, pick, seeds};

const DECLARATIONS: &str = "\
    var 0.0..3.0: x; var 0.0..3.0: y; var 0..2: n :: output_var; var 1..2: k :: output_var;
    var bool: p :: output_var; var bool: q :: output_var;
    var float: m; var float: r; var float: s; var -2..4: w; var float: gain;
    constraint int2float(n,m); constraint float_lin_eq([1.0,-1.0,0.5,-1.0],[x,y,m,gain],0.0);\n";

#[derive(Clone, Copy)]
struct Point {
    x: f64,
    y: f64,
    n: i64,
    k: usize,
    switches: [bool; 2],
}

type Function = fn(Point) -> f64;

/// Calls that define `r`, each with its value. On every face that is whole, or `±x` or `±y` more.
const FUNCTIONS: &[(&str, Function)] = &[
    ("float_max(x,y,r)", |at| at.x.max(at.y)),
    ("float_min(x,m,r)", |at| at.x.min(at.n as f64)),
    ("array_float_minimum(r,[x,y,2.0])", |at| at.x.min(at.y).min(2.0)),
    ("array_float_maximum(r,[m,y,1.0])", |at| at.y.max(at.n as f64).max(1.0)),
    ("array_var_float_element(k,[y,x],r)", |at| [at.y, at.x][at.k - 1]),
    ("float_plus(x,-2.0,s); constraint float_abs(s,r)", |at| (at.x - 2.0).abs()),
    ("array_float_element(k,[0.0,-1.0],s); constraint float_times(y,s,r)", |at| {
        -at.y * (at.k - 1) as f64
    }),
    ("array_float_element(k,[1.0,-1.0],s); constraint float_div(x,s,r)", |at| {
        at.x * [1.0, -1.0][at.k - 1]
    }),
    ("float_floor(x,w); constraint int2float(w,r)", |at| at.x.floor()),
    ("float_ceil(y,w); constraint int2float(w,r)", |at| at.y.ceil()),
    ("float_plus(x,-1.5,s); constraint float_round(s,w); constraint int2float(w,r)", |at| {
        (at.x - 1.5).round()
    }),
];

/// A call, and whether it holds at a point.
fn comparison(random: &mut Rng, function: Function) -> (String, impl Fn(Point) -> bool + use<>) {
    let [a, b, c, d] = [(); 4].map(|()| random.i64(-1..=1) as f64);
    let ([a, b], total) = (if d == 0.0 { [a, b] } else { [0.0; 2] }, random.i64(-2..=3) as f64);
    let name = pick(random, &["eq", "ne", "le", "lt", "lt"]);
    let (form, switch) = (pick(random, &["", "_reif", "_reif", "_imp"]), random.usize(..2));
    let control = if form.is_empty() { "" } else { [",p", ",q"][switch] };
    let call =
        format!("float_lin_{name}{form}([{a:?},{b:?},{c:?},{d:?}],[x,y,m,r],{total:?}{control})");
    let holds = move |at: Point| {
        let sum = a * at.x + b * at.y + c * at.n as f64 + d * function(at);
        let is_true = match name {
            "eq" => sum == total,
            "ne" => sum != total,
            "le" => sum <= total,
            _ => sum < total,
        };
        match form {
            "" => is_true,
            "_reif" => is_true == at.switches[switch],
            _ => is_true || !at.switches[switch],
        }
    };
    (call, holds)
}

fn points() -> impl Iterator<Item = Point> {
    (0..13 * 13 * 3 * 8).map(|number: usize| Point {
        x: (number / 24 % 13) as f64 / 4.0,
        y: (number / 24 / 13) as f64 / 4.0,
        n: (number / 8 % 3) as i64,
        k: 1 + number / 4 % 2,
        switches: [number & 1 == 0, number & 2 == 0],
    })
}

#[test]
fn the_integers_that_leave_room_are_listed_and_the_supremum_is_approached() {
    let mut unsatisfiable = 0;
    for seed in seeds(150) {
        let mut random = Rng::with_seed(seed);
        let (definition, function) = pick(&mut random, FUNCTIONS);
        let mut text = format!("{DECLARATIONS}constraint {definition};\n");
        let mut solutions: Vec<_> = points().collect();
        for _ in 0..random.usize(2..=5) {
            let (call, holds) = comparison(&mut random, function);
            writeln!(text, "constraint {call};").unwrap();
            solutions.retain(|&point| holds(point));
        }
        unsatisfiable += usize::from(solutions.is_empty());
        let print = |Point { n, k, switches: [p, q], .. }: &Point| {
            format!("n = {n};\nk = {k};\np = {p};\nq = {q};\n")
        };
        let expected = Vec::from_iter(BTreeSet::from_iter(solutions.iter().map(print)));
        let options = super::options(&mut random);
        let all = Options { all_solutions: true, ..options.clone() };
        let mut run = Case::new(format!("{text}solve satisfy;")).run(&all);
        run.printed.sort();
        assert!(
            run.outcome.exhausted && run.printed == expected,
            "seed {seed}: {:?}\n{text}",
            run.printed
        );

        // The supremum is at a corner, where the gain is in halves, and a step from one of the points.
        let gains = solutions.iter().map(|at| at.x - at.y + 0.5 * at.n as f64);
        let outcome = Case::new(format!("{text}solve maximize gain;")).run(&options).outcome;
        let agrees = match (gains.reduce(f64::max), outcome.float_objective) {
            (Some(best), Some(found)) => {
                let corner = (2.0 * found.0).round() / 2.0;
                (found.0 - corner).abs() <= 1e-6 && (best..=best + 0.75).contains(&corner)
            }
            (best, found) => best.is_none() && found.is_none(),
        };
        assert!(agrees && outcome.exhausted, "seed {seed}: {outcome:?}\n{text}");
    }
    assert!(unsatisfiable >= 10, "only {unsatisfiable} have no solution");
}
