//! Random programs against brute force on the solution checker.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::{assert_normal_form, enumerate, identity, parse};
use crate::flatzinc::{self, Assignment, Goal, Program, Type, Value};
use crate::int_set::IntSet;
use crate::kernel::stepper::{Progress, refutes, rounded_bounds};
use crate::lower::{assignment, for_learning, lower};
use crate::model::Model;
use crate::presolve::{Claim, presolve};
use crate::tests::harness::{self, Size};
use crate::verify;

const SEEDS_PER_PREDICATE: u64 = 40;
const MIXED_SEEDS: u64 = 1500;

#[test]
fn every_predicate_keeps_its_solutions() {
    for name in harness::names() {
        (0..SEEDS_PER_PREDICATE).for_each(|seed| assert_equivalent(&harness::single(name, seed)));
    }
}

#[test]
fn mixed_models_keep_their_solutions() {
    (0..MIXED_SEEDS).for_each(|seed| assert_equivalent(&harness::mixed(seed, Size::Small)));
}

#[test]
fn aliases_and_repeated_reifications_keep_their_solutions() {
    (0..MIXED_SEEDS).for_each(|seed| assert_equivalent(&tangle(seed)));
}

#[test]
fn inferred_bounds_cut_off_no_solution() {
    let mut inferred = 0;
    for text in samples() {
        let mut program = parse(&text);
        let solutions = brute_force(&program);
        let mut random = Rng::with_seed(text.len() as u64);
        for variable in program.variables.iter_mut().filter(|variable| variable.kind == Type::Int) {
            let (low, high) = variable.domain.bounds();
            let widened = [(i64::MIN, i64::MAX), (low, i64::MAX), (i64::MIN, high)];
            let ranges = widened.get(random.usize(..2 * widened.len())).copied();
            variable.domain = variable.domain.union(&IntSet::from_ranges(ranges));
        }
        let Ok(presolved) = presolve(lower(&program).unwrap(), identity) else { continue };
        presolved.model.iter().for_each(assert_normal_form);
        if presolved.clamps.caveat(Claim::NoOtherSolution).is_none() {
            inferred += 1;
            for solution in solutions.iter().step_by(solutions.len() / 8 + 1) {
                let model = presolved.model.as_ref().unwrap_or_else(|| panic!("{text}"));
                assert!(admits(model, &program, solution), "{solution:?} of\n{text}\n{model}");
            }
        }
    }
    assert!(inferred > 500, "only {inferred} models needed no clamp");
}

#[test]
fn help_for_creeping_bounds_cuts_off_no_solution() {
    for text in samples() {
        let presolved = presolve(lower(&parse(&text)).unwrap(), identity).unwrap();
        let Some(model) = presolved.model else { continue };
        let mut random = Rng::with_seed(text.len() as u64);
        let solutions = enumerate(&model);
        for solution in solutions.iter().step_by(solutions.len() / 4 + 1) {
            let around = |(domain, &value): (&IntSet, &i64)| {
                let (low, high) = domain.bounds();
                let bounds = (random.i64(low..=value), random.i64(value..=high));
                Progress { bounds, creeps: low < high && random.u8(..4) > 0 }
            };
            let progress: Vec<_> = model.domains.iter().zip(solution).map(around).collect();
            assert!(!refutes(&model, &progress), "{solution:?} of\n{model}");
            for (view, least) in rounded_bounds(&model, &progress) {
                assert!(least <= view.value_in(solution).into(), "{solution:?} of\n{model}");
            }
        }
    }
}

#[test]
fn extreme_literals_are_solved_or_refused() {
    let mut solved = 0;
    for text in samples() {
        let (declarations, rest) = text.split_at(text.find("constraint").unwrap_or(0));
        let mut random = Rng::with_seed(text.len() as u64);
        let rest = with_extremes(rest, &mut random);
        let presolved = |text: &str| {
            let program = flatzinc::parse("test", text).ok()?;
            let presolved = presolve(lower(&program).ok()?, identity).ok()?;
            if let Some(model) = &presolved.model {
                assert_normal_form(model);
                assert_normal_form(&for_learning(model));
            }
            Some((program, presolved))
        };
        if let Some((program, presolved)) = presolved(&format!("{declarations}{rest}")) {
            let found = presolved.model.map(|model| printed(&program, &model)).unwrap_or_default();
            assert_eq!(found, harness::solutions(&program), "{declarations}{rest}");
            solved += 1;
        }
        // Such domains are too wide to enumerate, and too wide for sets.
        if !declarations.contains("set of") {
            presolved(&(with_extremes(declarations, &mut random) + &rest));
        }
    }
    assert!(solved > 500, "only {solved} models were accepted");
}

/// Each form of the model has exactly the program's solutions.
fn assert_equivalent(text: &str) {
    let program = parse(text);
    let expected = harness::solutions(&program);
    let lowered = lower(&program).unwrap();
    assert_eq!(printed(&program, &lowered), expected, "{text}\n{lowered}");
    for propagate in [identity, supported_values] {
        let checked = |model: &Model| {
            assert_normal_form(model);
            propagate(model)
        };
        let presolved =
            presolve(lowered.clone(), checked).unwrap_or_else(|error| panic!("{error}\n{text}"));
        assert_eq!(presolved.clamps.caveat(Claim::NoOtherSolution), None, "{text}");
        let Some(model) = presolved.model else {
            assert!(expected.is_empty(), "{text}");
            continue;
        };
        let learning = for_learning(&model);
        assert!(learning.domains.starts_with(&model.domains) && learning.sources == model.sources);
        for model in [&model, &learning] {
            assert_normal_form(model);
            assert_eq!(printed(&program, model), expected, "{text}\n{model}");
        }
    }
}

/// The model's solutions as printed, after checking them, the objective and the outputs.
pub fn printed(program: &Program, model: &Model) -> BTreeSet<String> {
    let (mut texts, mut outputs) = (BTreeSet::new(), BTreeSet::new());
    for solution in enumerate(model) {
        let assignment = assignment(program, model, &solution, None);
        assert_eq!(verify::check(program, &assignment), Ok(()), "{model}");
        let sign = if matches!(program.goal, Goal::Minimize(_)) { -1 } else { 1 };
        let objective = model.objective.map(|view| sign * view.value_in(&solution));
        assert_eq!(objective, verify::objective(program, &assignment));
        texts.insert(program.format_solution(&assignment));
        outputs
            .insert(model.outputs.iter().map(|view| view.value_in(&solution)).collect::<Vec<_>>());
    }
    assert_eq!(texts.len(), outputs.len(), "{model}");
    texts
}

/// A propagation that leaves only values that some solution has.
fn supported_values(model: &Model) -> Option<Vec<IntSet>> {
    let solutions = enumerate(model);
    let values = |index| solutions.iter().map(|solution| solution[index]).collect();
    (!solutions.is_empty()).then(|| (0..model.domains.len()).map(values).collect())
}

fn brute_force(program: &Program) -> Vec<Assignment> {
    let mut solutions = Vec::new();
    harness::for_each_solution(program, |solution| solutions.push(solution.clone()));
    solutions
}

pub fn admits(model: &Model, program: &Program, solution: &Assignment) -> bool {
    let values =
        program.variables.iter().zip(&solution.0).flat_map(|(variable, value)| match value {
            Value::Int(value) => vec![*value],
            Value::Float(_) => Vec::new(),
            Value::Set(set) => {
                variable.domain.values().map(|element| set.contains(element).into()).collect()
            }
        });
    let mut fixed = model.clone();
    for (&source, value) in model.sources.iter().zip(values) {
        let domain = &mut fixed.domains[source.variable.index()];
        *domain = domain.intersection(&IntSet::from_iter([source.invert(value)]));
    }
    !enumerate(&fixed).is_empty()
}

pub fn samples() -> impl Iterator<Item = String> {
    let singles = harness::names()
        .flat_map(|name| (0..SEEDS_PER_PREDICATE / 2).map(move |seed| harness::single(name, seed)));
    singles.chain((0..MIXED_SEEDS / 2).map(|seed| harness::mixed(seed, Size::Small)))
}

/// Replaces some of the numbers in a text by ones near the limits.
fn with_extremes(text: &str, random: &mut Rng) -> String {
    const EDGES: [i64; 7] = [1 << 31, 1 << 59, 1 << 60, 1 << 61, 1 << 62, i64::MAX, i64::MIN];
    let is_separator = |character: char| !(character.is_alphanumeric() || "_-".contains(character));
    let pieces = text.split_inclusive(is_separator).map(|piece| {
        let word = piece.trim_end_matches(is_separator);
        if word.parse::<i64>().is_err() || random.u8(..6) > 0 {
            return piece.to_owned();
        }
        let edge = EDGES[random.usize(..EDGES.len())];
        let extreme = edge.saturating_mul(if random.bool() { 1 } else { -1 });
        format!("{}{}", extreme.saturating_add(random.i64(-1..=1)), &piece[word.len()..])
    });
    pieces.collect()
}

/// Many small constraints on a few variables, so that one rewrite enables another.
pub fn tangle(seed: u64) -> String {
    // `I` is an integer variable, `B` a Boolean one, `S` a sign and `C` a constant.
    const TEMPLATES: &[&str] = &[
        "int_lin_eq([S,S],[I,I],C)",
        "bool2int(B,I)",
        "bool_not(B,B)",
        "bool_clause([B],[B])",
        "int_eq_reif(I,1,B)",
        "int_ne_reif(I,1,B)",
        "int_eq_reif(I,I,B)",
        "int_ne_imp(I,I,B)",
        "int_eq_imp(I,I,B)",
        "int_le_reif(I,0,B)",
        "int_lt_reif(0,I,B)",
        "int_le_imp(I,0,B)",
        "int_lin_eq_reif([2,-2],[I,I],0,B)",
        "int_lin_ne([S,S,S],[I,I,I],C)",
        "bool_lin_le([S,S,2],[B,B,B],C)",
        "set_in_reif(I,{C,C},B)",
        "pharos_count([I,I,I],1,I)",
        "pharos_all_different([I,I,C],{C})",
        "pharos_cumulative([I,I,I],[1,2,I],[2,2,I],3)",
        "array_var_int_element(I,[I,C,I],I)",
    ];
    let mut random = Rng::with_seed(seed);
    let mut text = String::new();
    for index in 0..4 {
        let low = random.i64(-2..=0);
        text += &format!("var {low}..{}: i{index} :: output_var;\n", low + random.i64(1..=4));
        text += &format!("var bool: b{index} :: output_var;\n");
    }
    for _ in 0..random.usize(3..=7) {
        let template = TEMPLATES[random.usize(..TEMPLATES.len())];
        let call = template.chars().map(|character| match character {
            'I' => format!("i{}", random.u8(..4)),
            'B' => format!("b{}", random.u8(..4)),
            'S' => (if random.bool() { "1" } else { "-1" }).to_owned(),
            'C' => random.i64(-1..=2).to_string(),
            other => other.to_string(),
        });
        text += &format!("constraint {};\n", call.collect::<String>());
    }
    text + "solve satisfy;"
}
