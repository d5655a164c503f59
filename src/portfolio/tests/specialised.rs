//! Generated kernels against brute force.

use std::collections::BTreeSet;

use anyhow::Result;
use fastrand::Rng;

use crate::flatzinc::{self, Assignment, Program};
use crate::kernel::specialised::join;
use crate::options::{Options, Specialise};
use crate::solve::{self, Handle, Outcome};
use crate::tests::harness;

fn alone() -> Options {
    Options { specialise: Specialise::On, devices: "cpu".into(), ..Options::default() }
}

fn parse(text: &str) -> Program {
    flatzinc::parse("generated", text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn printer<'a>(
    program: &'a Program,
    printed: &'a mut Vec<String>,
) -> impl FnMut(&[Assignment]) -> Result<()> {
    |batch| {
        printed.extend(batch.iter().map(|solution| program.format_solution(solution)));
        Ok(())
    }
}

/// The solutions are sorted.
fn run(program: &Program, options: &Options) -> Result<(Vec<String>, Outcome)> {
    let (prepared, mut printed) = (solve::prepare(program, options)?, Vec::new());
    let outcome =
        solve::solve(program, prepared, &Handle::default(), printer(program, &mut printed))?;
    printed.sort();
    Ok((printed, outcome))
}

fn compare_with_brute_force(text: &str, options: &Options) -> usize {
    let program = parse(text);
    let run = |options| run(&program, &options).unwrap_or_else(|error| panic!("{error}\n{text}"));
    let expected = Vec::from_iter(harness::solutions(&program));
    let (listed, outcome) = run(Options { all_solutions: true, ..options.clone() });
    assert!(outcome.exhausted && listed == expected, "{text}");
    let (_, outcome) = run(Options { count: true, ..options.clone() });
    assert!(outcome.exhausted && outcome.solutions == expected.len() as u64, "{text}");
    let (first, _) = run(options.clone());
    assert_eq!(first.len(), expected.len().min(1), "{text}");
    expected.len()
}

/// Every kernel costs a build, so each of these models packs in many constraints. Most of them are
/// guarded or define a variable, which puts them to the test without ruling out every solution.
pub fn crowded(seed: u64) -> String {
    const INTEGERS: usize = 5;
    const GUARDED: usize = 9;
    let random = &mut Rng::with_seed(seed);
    // Gaps in the domains take them to the ends of 32-bit and of 64-bit words.
    let reach = [3, 3, 7, 15, 31][seed as usize % 5];
    let hidden_share = [0.0, 0.0, 0.4][seed as usize % 3];
    let (mut variables, mut constraints) = (String::new(), String::new());
    let mut declare = |random: &mut Rng, domain: &str, name: &str| {
        let shown = if random.f64() < hidden_share { "" } else { " :: output_var" };
        variables += &format!("var {domain}: {name}{shown};\n");
    };
    let mut post = |call: String| constraints += &format!("constraint {call};\n");
    let some = |random: &mut Rng, count| {
        let mut numbers = Vec::from_iter(0..INTEGERS);
        random.shuffle(&mut numbers);
        Vec::from_iter(numbers[..count].iter().map(|number| format!("x{number}")))
    };

    for number in 0..INTEGERS {
        let values = [-reach, reach, random.i64(-reach..=reach), random.i64(-2..=2), 0, 1];
        let domain = join(BTreeSet::from(values), ",", |value| value.to_string());
        declare(random, &format!("{{{domain}}}"), &format!("x{number}"));
    }
    for number in 0..GUARDED {
        let (count, constant) = (random.usize(2..=4), random.i64(-3..=3));
        let (names, largest) = (some(random, count), random.i64(1..=3));
        let weights = join(&names, ",", |_| {
            (random.i64(1..=largest) * if random.bool() { 1 } else { -1 }).to_string()
        });
        let relation = ["eq", "ne", "le"][random.usize(..3)];
        let (name, arguments) = match random.usize(..6) {
            0 => (format!("int_{relation}"), names[..2].join(",")),
            1 => (format!("int_{relation}"), format!("{},{constant}", names[0])),
            2 => ("set_in".to_owned(), format!("{},{{-1,1,{reach}}}", names[0])),
            _ => (
                format!("int_lin_{relation}"),
                format!("[{weights}],[{}],{constant}", names.join(",")),
            ),
        };
        let suffix = if number % 4 == 3 && name != "set_in" { "imp" } else { "reif" };
        declare(random, "bool", &format!("b{number}"));
        post(format!("{name}_{suffix}({arguments},b{number})"));
    }
    for _ in 0..2 {
        let [a, b, c] = [0, 3, 6].map(|first| first + random.usize(..3));
        post(format!("bool_clause([b{a},b{b}],[b{c}])"));
    }
    declare(random, &format!("0..{reach}"), "size");
    post(format!("int_abs({},size)", some(random, 1)[0]));

    // Sums and differences that only an all_different uses, and views that are shifted far away.
    let limit = (2 * reach).min(31);
    for number in 0..3 {
        let [a, b] = [(); 2].map(|()| if random.bool() { 1 } else { -1 });
        variables += &format!("var -{limit}..{limit}: d{number};\n");
        post(format!("int_lin_eq([{a},{b},-1],[{},d{number}],0)", some(random, 2).join(",")));
    }
    variables += &format!("var {}..{}: far :: output_var;\n", 40 - reach, 40 + reach);
    post(format!("int_lin_eq([1,1],[{},far],40)", some(random, 1)[0]));
    let except = ["1..0", "0..1"][random.usize(..2)];
    post(format!("pharos_all_different([d0,d1,d2],{except})"));
    post(format!("pharos_all_different([{},size,far,2],{except})", some(random, 2).join(",")));
    variables + &constraints + "solve satisfy;\n"
}

fn queens(size: usize) -> String {
    let mut text = String::new();
    for column in 0..size {
        text += &format!("var 1..{size}: row{column} :: output_var;\n");
        text += &format!("var int: up{column};\nvar int: down{column};\n");
    }
    for column in 0..size {
        text += &format!("constraint int_plus(row{column},{column},up{column});\n");
        text += &format!("constraint int_plus(down{column},{column},row{column});\n");
    }
    for line in ["row", "up", "down"] {
        let items = join(0..size, ",", |column| format!("{line}{column}"));
        text += &format!("constraint pharos_all_different([{items}],1..0);\n");
    }
    text + "solve satisfy;\n"
}

#[test]
fn crowded_models_agree_with_brute_force() {
    const SEEDS: u64 = 10;
    // With one subproblem, all but the first search live on what the others give away.
    let options = |seed| Options { teams: 5, subproblems: [1, 20][seed as usize % 2], ..alone() };
    let counts = (0..SEEDS).map(|seed| compare_with_brute_force(&crowded(seed), &options(seed)));
    let rich = counts.filter(|&count| count >= 100).count();
    assert!(rich >= 8, "only {rich} models have many solutions");
}

#[test]
fn mixed_models_that_fit_agree_with_brute_force() {
    const MODELS: usize = 5;
    let options = Options { free_search: true, subproblems: 1, ..alone() };
    let fits = |text: &String| {
        let listing = Options { all_solutions: true, ..options.clone() };
        let job = solve::prepare(&parse(text), &listing).ok().and_then(|prepared| prepared.job);
        job.is_some_and(|job| job.parameters.plan.is_ok() && job.task.model.constraints.len() >= 2)
    };
    for text in
        (0..).map(|seed| harness::mixed(seed, harness::Size::Small)).filter(fits).take(MODELS)
    {
        compare_with_brute_force(&text, &options);
    }
}

#[test]
fn a_list_longer_than_the_outbox_is_complete() {
    let text = join(0..3, "", |number| format!("var 1..40: x{number} :: output_var;\n"));
    let text = text + "constraint pharos_all_different([x0,x1,x2],1..0);\nsolve satisfy;\n";
    let options = Options { teams: 2000, ..alone() };
    assert_eq!(compare_with_brute_force(&text, &options), 40 * 39 * 38);
}

#[test]
fn a_refusal_says_why() {
    let refusal = |text: &str, options| run(&parse(text), &options).unwrap_err().to_string();
    let pair = "var 1..9: x :: output_var;\nvar 1..99: y :: output_var;\nconstraint int_ne(x,y);\n";
    for (rest, reason) in [
        ("solve satisfy;", "spans 99 values"),
        ("solve maximize x;", "optimisation"),
        ("constraint int_times(x,x,y);\nsolve satisfy;", "more than comparisons"),
        (
            "constraint int_le(y,x);\nsolve :: int_search([x],input_order,indomain_max) satisfy;",
            "-f lifts that",
        ),
    ] {
        let message = refusal(&format!("{pair}{rest}"), alone());
        assert!(message.contains(reason), "{message}");
    }
    let message = refusal(&queens(4), Options { devices: "host".into(), ..alone() });
    assert!(message.contains("no OpenCL device"), "{message}");
}
