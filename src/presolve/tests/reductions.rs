//! Each reduction, alone and with the others, against brute force.

use std::collections::BTreeSet;

use fastrand::Rng;
use strum::VariantArray;

use super::random::{printed, tangle};
use super::rows::rows;
use super::{assert_normal_form, enumerate, flatzinc, identity, parse};
use crate::int_set::IntSet;
use crate::kernel::stepper::root_domains;
use crate::lower::lower;
use crate::model::{
    Constraint, Cumulative, Linear, Model, Place, Recovery, Relation, Span, Term, VariableId, View,
};
use crate::options::{Domains, Options};
use crate::presolve::passes::{Pass, Passes};
use crate::presolve::{Claim, Keep, presolve_with, probe, reduce};
use crate::solve::prepare;
use crate::tests::harness::{self, Size, seeds};

const SEEDS: u64 = 1500;

/// The sources' values in each solution, with its objective.
type Answers = BTreeSet<(Option<i64>, Vec<i64>)>;

fn answers(model: Option<&Model>) -> Answers {
    let Some(model) = model else { return Answers::new() };
    let answer = |solution: Vec<i64>| {
        (model.objective.map(|view| view.value_in(&solution)), model.source_values(&solution))
    };
    enumerate(model).into_iter().map(answer).collect()
}

fn assert_keeps(keep: Keep, original: &Model, reduced: Option<&Model>) {
    reduced.into_iter().for_each(assert_normal_form);
    let (all, left) = (answers(Some(original)), answers(reduced));
    let best = |answers: &Answers| answers.last().map(|(objective, _)| *objective);
    let is_right = match keep {
        Keep::All => left == all,
        Keep::Best => left.is_subset(&all) && best(&left) == best(&all),
    };
    assert!(is_right, "{original}\nbecame\n{reduced:#?}");
}

fn named(mut model: Model) -> Model {
    model.names = (0..model.sources.len()).map(|index| format!("s{index}").into()).collect();
    let place = Place { line: 0, predicate: "row" };
    model.places = vec![place; model.constraints.len()].into();
    model
}

fn models() -> impl Iterator<Item = Model> {
    seeds(SEEDS).map(rows).map(named)
}

/// Checks only the models that the pass changes, and demands many of those.
fn assert_sound(pass: Pass, keep: Keep) {
    let (mut changed, mut with_huge_numbers) = (0, 0);
    for model in models() {
        let mut passes = Passes::new([pass]);
        let Ok(presolved) = presolve_with(model.clone(), &mut passes, identity) else { continue };
        if passes.changes(pass) > 0 || presolved.model.is_none() {
            assert_keeps(keep, &model, presolved.model.as_ref());
        }
        changed += usize::from(passes.changes(pass) > 0);
        with_huge_numbers += usize::from(passes.changes(pass) > 0 && has_huge_numbers(&model));
    }
    assert!(changed > 100 && with_huge_numbers > 5, "{pass:?}: {changed}, {with_huge_numbers}");
}

fn has_huge_numbers(model: &Model) -> bool {
    model.constraints.iter().any(|constraint| match constraint {
        Constraint::Linear(sum) => sum.terms.iter().any(|term| term.weight().abs() > 1 << 50),
        _ => false,
    })
}

#[test]
fn merging_parallel_sums_keeps_every_solution() {
    assert_sound(Pass::Parallel, Keep::All);
}

#[test]
fn rounding_by_divisibility_keeps_every_solution() {
    assert_sound(Pass::Divisibility, Keep::All);
}

#[test]
fn tightening_coefficients_keeps_every_solution() {
    assert_sound(Pass::Tightening, Keep::All);
}

#[test]
fn merging_cliques_keeps_every_solution() {
    assert_sound(Pass::Cliques, Keep::All);
}

#[test]
fn dropping_dominated_rows_keeps_every_solution() {
    assert_sound(Pass::Dominated, Keep::All);
}

#[test]
fn dual_reductions_keep_a_best_solution() {
    assert_sound(Pass::Dual, Keep::Best);
}

#[test]
fn the_postsolve_recovers_every_solution_after_substitution() {
    assert_sound(Pass::Substitution, Keep::All);
}

/// Two tasks with two options each, on one resource. The demands are tied to the presences in each
/// way that the pass knows, and in some that it must not mistake for them.
fn alternatives(seed: u64) -> Model {
    let mut random = Rng::with_seed(seed);
    let mut model = Model::default();
    let mut tasks = Vec::new();
    for _ in 0..2 {
        let (whole, first) = (model.add_variable(IntSet::range(0, 2)), model.add_boolean());
        for presence in [first, !first] {
            let own = model.add_variable(IntSet::range(0, 2));
            let own = random.choice([own, own + 1, -own + 2]).unwrap();
            let when = random.choice([presence, presence, presence, !presence]).unwrap();
            let equality = Constraint::Equal { when, unless: View::FALSE, left: own, right: whole };
            model.constraints.push(equality);
            let demand = match random.u32(..4) {
                0 | 1 => presence,
                way => {
                    let (result, least) =
                        (model.add_variable(IntSet::range(0, 3)), random.i64(0..2));
                    let right = if way == 2 { View::constant(2) } else { whole };
                    model.constraints.push(Constraint::Product { left: presence, right, result });
                    result + least
                }
            };
            tasks.push((Span { start: own, length: View::constant(random.i64(1..3)) }, demand));
        }
    }
    model.constraints.push(Cumulative { tasks, capacity: View::constant(random.i64(1..4)) }.into());
    model.sources = (1..model.domains.len()).map(|index| View::of(VariableId::at(index))).collect();
    named(model)
}

#[test]
fn sharing_the_starts_of_optional_tasks_keeps_every_solution() {
    let mut shared = 0;
    for model in seeds(200).map(alternatives) {
        let mut passes = Passes::new([Pass::Starts]);
        let presolved = presolve_with(model.clone(), &mut passes, identity).unwrap();
        assert_keeps(Keep::All, &model, presolved.model.as_ref());
        shared += passes.changes(Pass::Starts);
    }
    assert!(shared > 200, "only {shared} starts were shared");
}

/// Two variables that may be copies of a third, or of each other. Also whether a Boolean links one's
/// default to its absence, and so may be left with fewer values.
fn copies(seed: u64) -> (Model, bool) {
    let mut random = Rng::with_seed(seed);
    let mut model = Model::default();
    let (mut original, mut has_link) = (model.add_variable(IntSet::range(0, 4)), false);
    for _ in 0..2 {
        let own = model.add_variable(random.choose_multiple(-1..5, 4).into_iter().collect());
        let presence = model.add_boolean();
        let left = random.choice([own, own + 1, -own + 3]).unwrap();
        let copying =
            Constraint::Equal { when: presence, unless: View::FALSE, left, right: original };
        model.constraints.push(copying);
        let mut when = random.choice([!presence, !presence, !presence, presence]).unwrap();
        if random.u32(..3) == 0 {
            let link = model.add_boolean();
            model.constraints.push(Constraint::Clause(vec![!when, link]));
            (when, has_link) = (link, true);
        }
        let unless = random.choice([View::FALSE, !when]).unwrap();
        let right = View::constant(random.i64(0..3));
        model.constraints.push(Constraint::Equal { when, unless, left, right });
        original = random.choice([original, original, own]).unwrap();
    }
    model.sources = (1..model.domains.len()).map(|index| View::of(VariableId::at(index))).collect();
    (named(model), has_link)
}

#[test]
fn the_postsolve_recovers_the_copies() {
    let mut eliminated = [0; 2];
    for (model, has_link) in seeds(600).map(copies) {
        let mut passes = Passes::new([Pass::Copies]);
        let presolved = presolve_with(model.clone(), &mut passes, identity).unwrap();
        let keep = if has_link { Keep::Best } else { Keep::All };
        assert_keeps(keep, &model, presolved.model.as_ref());
        eliminated[usize::from(has_link)] += passes.changes(Pass::Copies);
    }
    assert!(eliminated.iter().all(|&count| count > 50), "{eliminated:?}");
}

#[test]
fn probing_keeps_every_solution() {
    let (mut narrowed, mut twinned) = (0, 0);
    for model in models() {
        let counted = |model: &Model| {
            let findings = probe(model, Domains::Auto)?;
            let propagated = root_domains(model, Domains::Auto);
            narrowed += usize::from(propagated.as_ref() != Some(&findings.domains));
            twinned += usize::from(!findings.twins.is_empty());
            Some(findings)
        };
        if let Ok(presolved) = presolve_with(model.clone(), &mut Passes::default(), counted) {
            assert_keeps(Keep::All, &model, presolved.model.as_ref());
        }
    }
    assert!(narrowed > 100 && twinned > 20, "{narrowed} narrowed, {twinned} with twins");
}

#[test]
fn all_reductions_together_keep_what_is_asked() {
    let programs =
        seeds(SEEDS / 5).flat_map(|seed| [harness::mixed(seed, Size::Small), tangle(seed)]);
    let lowered = programs.map(|text| lower(&parse(&text)).unwrap());
    let mut accepted = 0;
    for model in models().step_by(2).chain(lowered) {
        for keep in [Keep::All, Keep::Best] {
            if let Ok(reduced) = reduce(model.clone(), keep, |model| probe(model, Domains::Auto)) {
                assert_keeps(keep, &model, reduced.model.as_ref());
                accepted += 1;
            }
        }
    }
    assert!(accepted > SEEDS, "only {accepted} models were accepted");
}

#[test]
fn reduced_constraints_follow_from_their_origins() {
    let mut joint = 0;
    for model in models() {
        let run = |omitted: Option<Pass>| {
            let passes = Pass::VARIANTS.iter().copied().filter(|&pass| Some(pass) != omitted);
            presolve_with(model.clone(), &mut Passes::new(passes), identity).ok()?.model
        };
        // The second has the domains of the eliminated variables, which an origin takes as given.
        let (Some(reduced), Some(whole)) = (run(None), run(Some(Pass::Substitution))) else {
            continue;
        };
        let is_joint = |&(_, origin): &(_, _)| reduced.joints.calls(origin).len() > 1;
        for (constraint, origin) in reduced.constraints.with_origins().filter(is_joint) {
            joint += 1;
            for point in enumerate(&Model { constraints: Vec::new().into(), ..reduced.clone() }) {
                let values = [vec![0], reduced.source_values(&point)].concat();
                let mut calls = reduced.joints.calls(origin).into_iter();
                let is_allowed = |&Recovery { source, .. }: &Recovery| {
                    whole.domain(whole.sources[source]).contains(values[source + 1])
                };
                let is_premised = reduced.recoveries.iter().all(is_allowed)
                    && calls.all(|call| model.constraints[call.index()].holds(&values));
                assert!(!is_premised || constraint.holds(&point), "{model}\nbecame\n{reduced}");
            }
        }
    }
    assert!(joint > 30, "only {joint} constraints had a joint origin");
}

#[test]
fn remainders_combine_into_one_stated_step() {
    const LAST: i64 = 3000;
    let mut stated = 0;
    for mut random in seeds(200).map(Rng::with_seed) {
        let mut model = Model::default();
        let number = model.add_variable(IntSet::range(-LAST, LAST));
        model.sources = vec![number];
        let remainders = [(); 3].map(|()| (random.i64(4..=16), random.i64(0..4)));
        for (divisor, constant) in remainders {
            let quotient = model.add_variable(IntSet::range(-LAST, LAST));
            let terms = vec![Term::new(1, number), Term::new(-divisor, quotient)];
            let equation = Linear { guard: View::TRUE, terms, relation: Relation::Equal, constant };
            model.constraints.push(Constraint::Linear(equation));
        }
        let fits = |value: &i64| remainders.iter().all(|&(by, left)| value.rem_euclid(by) == left);
        let expected: Vec<_> = (-LAST..=LAST).filter(fits).collect();

        let reduced = presolve_with(model, &mut Passes::new([Pass::Divisibility]), identity);
        let Some(model) = reduced.unwrap().model else {
            assert!(expected.is_empty(), "{remainders:?}");
            continue;
        };
        assert_normal_form(&model);
        assert_eq!(model.bounds(model.sources[0]), (expected[0], expected[expected.len() - 1]));
        if model.constraints.len() > remainders.len() {
            let found = answers(Some(&model)).into_iter().map(|(_, values)| values[0]);
            assert_eq!(Vec::from_iter(found), expected);
            stated += 1;
        }
    }
    assert!(stated > 10, "only {stated} steps were stated");
}

#[test]
fn exclusive_pairs_become_one_row() {
    let items = "var bool: a :: output_var; var bool: b :: output_var; var bool: c :: output_var;
        bool_clause([],[a,b]); bool_clause([c],[a]); bool_clause([c],[b])";
    let program = parse(&flatzinc(items));
    let model = reduce(lower(&program).unwrap(), Keep::All, identity).unwrap().model.unwrap();
    let rows = model.constraints.iter().map(Constraint::to_string);
    assert_eq!(Vec::from_iter(rows), ["x1 + x2 - x3 <= 0"]);
    assert_eq!(printed(&program, &model), harness::solutions(&program));
}

#[test]
fn two_totals_of_one_sum_are_refuted_before_any_bound_is_invented() {
    let items = "var int: x; var int: y; var int: z;
        int_lin_eq([1,1,-1],[x,y,z],120); int_lin_eq([-2,2,-2],[y,z,x],-242)";
    let reduced = reduce(lower(&parse(&flatzinc(items))).unwrap(), Keep::All, identity).unwrap();
    assert!(reduced.model.is_none());
    assert_eq!(reduced.clamps.caveat(Claim::NoSolution), None);
}

#[test]
fn solutions_are_dropped_only_where_any_best_one_will_do() {
    let drops = |items: &str, options: Options| {
        let options = Options { devices: "host".to_owned(), ..options };
        let model = prepare(&parse(&flatzinc(items)), &options).unwrap().job.unwrap().task.model;
        model.sources[0].as_constant().is_some()
    };
    let plain = "var 0..9: x; var 0..9: y; int_lin_le([1,1],[x,y],12)";
    let annotated =
        &format!("{plain}; solve :: int_search([x],input_order,indomain_max,complete) satisfy");
    let options = Options::default;
    assert!(drops(plain, options()));
    assert!(drops(annotated, Options { free_search: true, ..options() }));
    assert!(!drops(annotated, options()));
    assert!(!drops(annotated, Options { threads: 1, ..options() }));
    assert!(!drops(plain, Options { all_solutions: true, ..options() }));
    assert!(!drops(plain, Options { solution_limit: Some(2), ..options() }));
    assert!(!drops(plain, Options { count: true, ..options() }));
    assert!(!drops(&format!("var int: unbounded; {plain}"), options()));
}
