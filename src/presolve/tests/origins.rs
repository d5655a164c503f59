//! Each constraint says what the calls that it names say, by the solution checker.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::random::{admits, tangle};
use super::{flatzinc, identity, parse};
use crate::flatzinc::{Assignment, Program};
use crate::int_set::IntSet;
use crate::lower::{assignment, for_learning, lower};
use crate::model::{CallId, Constraint, Model, Origin};
use crate::presolve::presolve;
use crate::tests::harness::{self, Size, seeds};
use crate::verify;

const POINTS: usize = 12;

fn programs() -> impl Iterator<Item = (String, Rng)> {
    let texts = |seed| [harness::mixed(seed, Size::Small), tangle(seed)];
    seeds(400).flat_map(move |seed| texts(seed).map(|text| (text, Rng::with_seed(seed))))
}

/// The model with only the constraints of one origin.
fn part(model: &Model, origin: Origin) -> Model {
    let own = model.constraints.with_origins().filter(|&(_, other)| other == origin);
    let constraints: Vec<_> = own.map(|(constraint, _)| constraint.clone()).collect();
    Model { constraints: constraints.into(), ..model.clone() }
}

/// Values for the program's variables that the model's domains and aliases allow.
fn point(program: &Program, model: &Model, random: &mut Rng) -> Assignment {
    let value = |domain: &IntSet| {
        let (low, high) = harness::pick(random, domain.ranges());
        random.i64(low..=high)
    };
    assignment(program, model, &model.domains.iter().map(value).collect::<Vec<_>>(), None)
}

/// As [`admits`], without a search through the added variables that no constraint has.
fn part_admits(part: &Model, program: &Program, point: &Assignment) -> bool {
    let mut used: BTreeSet<_> = part.sources.iter().map(|view| view.variable.index()).collect();
    for constraint in &part.constraints {
        constraint.for_each_view(|view| used.extend([view.variable.index()]));
    }
    let mut part = part.clone();
    for (_, domain) in part.domains.iter_mut().enumerate().filter(|pair| !used.contains(&pair.0)) {
        *domain = IntSet::from_iter([domain.bounds().0]);
    }
    admits(&part, program, point)
}

#[test]
fn the_constraints_lowered_from_a_call_mean_that_call() {
    let mut verdicts = [0; 2];
    for (text, mut random) in programs() {
        let program = parse(&text);
        let model = lower(&program).unwrap();
        if model.constraints.iter().any(|constraint| constraint.to_string() == "false") {
            continue;
        }
        assert!(
            model.constraints.with_origins().all(|(_, origin)| matches!(origin, Origin::Call(_)))
        );
        for (index, call) in program.constraints.iter().enumerate() {
            let part = part(&model, CallId::at(index).into());
            for _ in 0..POINTS {
                let point = point(&program, &model, &mut random);
                let holds = verify::holds(call, &point);
                assert_eq!(
                    part_admits(&part, &program, &point),
                    holds,
                    "{point:?}\n{text}\n{part}"
                );
                verdicts[usize::from(holds)] += 1;
            }
        }
    }
    assert!(verdicts.iter().all(|&count| count > 5000), "{verdicts:?}");
}

/// The calls for which lowering adds variables. Presolve may tie those to the other calls.
fn calls_with_variables(lowered: &Model) -> BTreeSet<CallId> {
    let mut calls = BTreeSet::new();
    for (constraint, origin) in lowered.constraints.with_origins() {
        constraint.for_each_view(|view| {
            if view.variable.index() > lowered.sources.len() {
                calls.extend(lowered.joints.calls(origin));
            }
        });
    }
    calls
}

/// The calls that define the Booleans which a decomposition may use again.
fn lenders(model: &Model) -> Vec<CallId> {
    let definitions = model.constraints.with_origins().filter(
        |pair| matches!(*pair.0, Constraint::Equal { when, unless, .. } if when == !unless),
    );
    definitions.flat_map(|(_, origin)| model.joints.calls(origin)).collect()
}

#[test]
fn presolved_and_decomposed_constraints_follow_from_their_origins() {
    let mut checked = 0;
    for (text, mut random) in programs() {
        let program = parse(&text);
        let lowered = lower(&program).unwrap();
        let excused = calls_with_variables(&lowered);
        let Some(presolved) = presolve(lowered, identity).unwrap().model else { continue };
        for (model, lent) in
            [(&for_learning(&presolved), lenders(&presolved)), (&presolved, Vec::new())]
        {
            for (_, origin) in model.constraints.with_origins() {
                let calls = model.joints.calls(origin);
                assert!(!calls.is_empty(), "{text}\n{model}");
                let premises = || calls.iter().chain(&lent).copied();
                if premises().any(|call| excused.contains(&call)) {
                    continue;
                }
                let part = part(model, origin);
                for _ in 0..POINTS {
                    let point = point(&program, model, &mut random);
                    let holds =
                        |call: CallId| verify::holds(&program.constraints[call.index()], &point);
                    if premises().all(holds) {
                        assert!(part_admits(&part, &program, &point), "{point:?}\n{text}\n{part}");
                        checked += 1;
                    }
                }
            }
        }
    }
    assert!(checked > 5000, "only {checked} points were checked");
}

fn places(model: &Model) -> Vec<String> {
    model.constraints.with_origins().filter_map(|(_, origin)| model.place_of(origin)).collect()
}

#[test]
fn joined_halves_name_both_calls() {
    let items = "var 0..9: x; var 0..9: y; var bool: a; var bool: b;
        bool_not(a,b); int_eq_imp(x,y,a); int_ne_imp(x,y,b)";
    let model =
        presolve(lower(&parse(&flatzinc(items))).unwrap(), identity).unwrap().model.unwrap();
    assert_eq!(places(&model), ["line 6: int_eq_imp, line 7: int_ne_imp"]);
}

#[test]
fn a_failure_in_lowering_names_the_first_impossible_call() {
    let items = "var 5..9: i; int_le(i,8); array_int_element(i,[1,2],1); pharos_circuit([i],0)";
    assert_eq!(places(&lower(&parse(&flatzinc(items))).unwrap()), ["line 3: array_int_element"]);
}
