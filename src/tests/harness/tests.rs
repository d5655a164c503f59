//! The generators must give models worth solving, and the oracle the known answers.

use std::path::Path;

use super::oracle::{choice_count, for_each_solution};
use super::*;
use crate::flatzinc::{self, Goal, Program};
use crate::verify;

fn parse(text: &str) -> Program {
    flatzinc::parse("generated", text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn assignments(program: &Program) -> f64 {
    program.variables.iter().map(choice_count).product()
}

/// Whether some assignments are solutions and some are not, and whether none is.
fn classify(program: &Program) -> (bool, bool) {
    let mut count = 0.0;
    for_each_solution(program, |solution| {
        assert_eq!(verify::check(program, solution), Ok(()));
        count += 1.0;
    });
    (0.0 < count && count < assignments(program), count == 0.0)
}

#[test]
fn most_instances_of_each_predicate_are_not_trivial() {
    const SEEDS: usize = 60;
    let mut unsatisfiable = 0;
    for name in names() {
        let mut interesting = 0;
        for seed in 0..SEEDS {
            let program = parse(&single(name, seed as u64));
            assert_eq!(program.constraints[0].name, name);
            let (mixed, empty) = classify(&program);
            interesting += usize::from(mixed);
            unsatisfiable += usize::from(empty);
        }
        assert!(interesting >= SEEDS * 2 / 5, "{name}: only {interesting} of {SEEDS}");
    }
    assert!(unsatisfiable >= names().count(), "only {unsatisfiable} are unsatisfiable");
}

#[test]
fn small_mixed_models_vary_in_goal_and_outcome() {
    let programs: Vec<_> = (0..200).map(|seed| parse(&mixed(seed, Size::Small))).collect();
    let count =
        |test: fn(&Program) -> bool| programs.iter().filter(|program| test(program)).count();
    assert!(count(|program| classify(program).0) >= 150);
    assert!(count(|program| classify(program).1) >= 5);
    assert!(count(|program| optimum(program).is_some()) >= 80);
    assert!(count(|program| matches!(program.goal, Goal::Satisfy)) >= 40);
    assert!(count(|program| !program.annotations.is_empty()) >= 100);
}

#[test]
fn large_mixed_models_have_the_promised_size() {
    for seed in 0..200 {
        let variables = parse(&mixed(seed, Size::Large)).variables.len();
        assert!((10..=25).contains(&variables), "seed {seed} has {variables} variables");
    }
}

#[test]
fn a_seed_always_gives_the_same_text() {
    assert_eq!(single("pharos_diffn", 7), single("pharos_diffn", 7));
    assert_eq!(mixed(7, Size::Large), mixed(7, Size::Large));
    assert_ne!(mixed(7, Size::Large), mixed(8, Size::Large));
}

#[test]
fn the_oracle_agrees_with_each_case_that_it_can_enumerate() {
    const MOST_ASSIGNMENTS: f64 = 3e6;
    let mut compared = 0;
    for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").read_dir().unwrap() {
        let path = entry.unwrap().path();
        let text = std::fs::read_to_string(&path).unwrap();
        let expected = text.lines().next().unwrap().split_once("expect: ").unwrap().1;
        if path.extension().unwrap() != "fzn" || expected.starts_with("error") {
            continue;
        }
        let program = flatzinc::read(&path).unwrap();
        let has_floats = program.variables.iter().any(|each| each.kind == flatzinc::Type::Float);
        if has_floats || assignments(&program) > MOST_ASSIGNMENTS {
            continue;
        }
        let found = match (optimum(&program), solutions(&program).len()) {
            (Some(best), _) => format!("optimum {best}"),
            (None, 0) => "unsatisfiable".to_owned(),
            (None, count) => format!("solutions {count}"),
        };
        assert_eq!(found, expected, "{}", path.display());
        compared += 1;
    }
    assert!(compared >= 20, "only {compared} cases were compared");
}
