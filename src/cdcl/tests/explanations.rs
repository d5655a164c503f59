//! The kernels' explanations.

use std::collections::BTreeSet;

use fastrand::Rng;
use strum::VariantArray;

use super::{all_hold, brute_force, image_of, learning_model};
use crate::cdcl::Literal;
use crate::cdcl::engine::{Conflict, Engine};
use crate::cdcl::trail::Trail;
use crate::int_set::IntSet;
use crate::kernel::image::{Image, Purpose};
use crate::kernel::layout::{Atom, CAUSE_DECISION, KIND_LIMIT, Kind, Outcome, Tactic, Test, WHOLE};
use crate::model::{AllDifferent, Constraint, Cumulative, Global, Model, Span, View};
use crate::tests::harness::{self, seeds};

/// Checks that atoms held before an entry, and that every solution which has them has `implied`.
pub fn check_explanation(
    trail: &Trail,
    entry: usize,
    atoms: &[Atom],
    implied: Option<Literal>,
    solutions: &[Vec<i64>],
    case: &str,
) {
    let literals = || atoms.iter().map(|&atom| Literal::from(atom));
    for literal in literals() {
        assert!(trail.is_true(literal), "{literal:?} does not hold in {case}");
        assert!(
            trail.locate(literal).is_none_or(|need| need.entry < entry),
            "{literal:?} is too late in {case}"
        );
    }
    let wrong = solutions.iter().find(|values| {
        all_hold(literals(), values) && implied.is_none_or(|implied| !all_hold([implied], values))
    });
    assert_eq!(wrong, None, "{atoms:?} does not imply {implied:?} in {case}");
}

/// Makes random decisions up to a failure, checks every explanation, and notes whose they were.
fn dive(
    image: &Image,
    variables: &[usize],
    solutions: &[Vec<i64>],
    random: &mut Rng,
    case: &str,
    kinds: &mut BTreeSet<i64>,
) {
    let mut engine = Engine::new(image, image.first_capacity().trail, 0);
    let outcome = decide_at_random(&mut engine.trail, variables, random);
    for entry in 0..engine.trail.stepper.trail().len() {
        let record = engine.trail.stepper.reason(entry).record;
        if record == CAUSE_DECISION {
            continue;
        }
        kinds.extend(usize::try_from(record).map(|record| image.words[record] % KIND_LIMIT));
        for needed in some_needs(&engine.trail, entry, random) {
            let mut atoms = Vec::new();
            engine.explain(entry, needed, &mut atoms);
            check_explanation(&engine.trail, entry, &atoms, Some(needed), solutions, case);
        }
    }
    if outcome == Outcome::Failed {
        let mut atoms = Vec::new();
        engine.explain_conflict(Conflict::Refused, &mut atoms);
        check_explanation(&engine.trail, usize::MAX, &atoms, None, solutions, case);
    }
}

/// Stops at a failure.
fn decide_at_random(trail: &mut Trail, variables: &[usize], random: &mut Rng) -> Outcome {
    let mut outcome = Outcome::Fixpoint;
    for _ in 0..3 * variables.len() {
        let variable = variables[random.usize(..variables.len())];
        let (low, high) = trail.bounds(variable);
        let test = Test::VARIANTS[random.usize(..if trail.has_bitmap(variable) { 4 } else { 2 })];
        let literal = Literal::new(
            variable,
            test,
            random.i64(low..=high) * if test == Test::NegatedAtLeast { -1 } else { 1 },
        );
        if outcome == Outcome::Fixpoint && trail.is_open(literal) {
            trail.stepper.impose(literal.into(), CAUSE_DECISION, 0);
            outcome = trail.stepper.propagate(i32::MAX / 2, i32::MAX as usize);
        }
    }
    outcome
}

/// All that an entry made true, and for a bound something weaker too.
pub fn some_needs(trail: &Trail, entry: usize, random: &mut Rng) -> Vec<Literal> {
    let change = trail.stepper.trail()[entry];
    let amounts = match trail.is_bound_slot(change.slot) {
        true => vec![change.after, random.i64(change.before + 1..=change.after)],
        false => vec![change.before ^ change.after],
    };
    amounts.into_iter().flat_map(|amount| trail.literals_of(trail.need(entry, amount))).collect()
}

#[test]
fn every_explanation_held_earlier_and_implies_its_pruning() {
    let mut kinds = BTreeSet::new();
    let texts = seeds(30)
        .flat_map(|seed| harness::names().map(move |name| (harness::single(name, seed), seed)));
    for (model, seed) in texts.filter_map(|(text, seed)| Some((learning_model(&text)?, seed))) {
        let mut random = Rng::with_seed(seed);
        for constraint in random.choose_multiple(&model.constraints, 3) {
            let mut constraints = vec![constraint.clone()];
            if let Constraint::Global(Global::Circuit(circuit)) = constraint {
                constraints.push(AllDifferent::plain(circuit.successors.clone()).into());
            }
            let alone = Model { constraints: constraints.into(), ..model.clone() };
            let mut variables = BTreeSet::new();
            constraint.for_each_view(|view| _ = variables.insert(view.variable.index()));
            let variables: Vec<_> = variables.into_iter().collect();
            let (Some(image), Some(solutions)) =
                (image_of(&alone, seed), brute_force(&alone, &variables))
            else {
                continue;
            };
            let case = format!("seed {seed}\n{alone}");
            (0..6)
                .for_each(|_| dive(&image, &variables, &solutions, &mut random, &case, &mut kinds));
        }
    }
    // The last has a test of its own, and the others are decomposed.
    let lowered_away = [Kind::Count, Kind::Apart, Kind::EdgeFinding, Kind::KeepOrder];
    for kind in Kind::VARIANTS.iter().copied().filter(|kind| !lowered_away.contains(kind)) {
        assert!(kinds.contains(&(kind as i64)), "{kind:?} explained nothing");
    }
}

/// Whichever pairs of tasks a neighbourhood keeps in order, each step must follow from one of them.
#[test]
fn an_order_that_is_kept_explains_by_one_pair_of_the_solution() {
    const TASKS: usize = 4;
    let mut explained = [0; 2];
    for seed in seeds(300) {
        let (mut random, mut model) = (Rng::with_seed(seed), Model::default());
        let mut span = |_| {
            let start = model.add_variable(IntSet::range(0, 7));
            let start = if random.bool() { start } else { -start + 7 };
            Span { start, length: model.add_variable(IntSet::range(1, 3)) }
        };
        let spans: [Span; TASKS] = std::array::from_fn(&mut span);
        let tasks = spans.map(|span| (span, View::constant(1))).into();
        model.constraints.push(Cumulative { tasks, capacity: View::constant(TASKS as i64) }.into());
        model.decisions = spans.map(|span| span.start).into();
        let image = Image::build(
            &model,
            Purpose { neighbourhoods: true, learning: true, ..Purpose::default() },
        )
        .unwrap();
        let centre: Vec<_> = model
            .domains
            .iter()
            .map(|domain| random.i64(domain.bounds().0..=domain.bounds().1))
            .collect();
        let precedes = |first: Span, second: Span, values: &[i64]| {
            first.start.value_in(values) + first.length.value_in(values)
                <= second.start.value_in(values)
        };
        let mut pairs = Vec::new();
        for (first, second) in spans.iter().flat_map(|&first| spans.map(|second| (first, second))) {
            if precedes(first, second, &centre) {
                let mut variables =
                    [first.start, first.length, second.start].map(|view| view.variable.index());
                variables.sort_unstable();
                let free = Model { constraints: Vec::new().into(), ..model.clone() };
                let mut solutions = brute_force(&free, &variables).unwrap();
                solutions.retain(|values| precedes(first, second, values));
                pairs.push((variables, solutions));
            }
        }

        let mut engine = Engine::new(&image, image.first_capacity().trail, seed as u32);
        let stepper = &mut engine.trail.stepper;
        stepper.set_solution(&centre);
        stepper.fix_neighbourhood(Tactic::TimeWindow, WHOLE / 8);
        if stepper.propagate(i32::MAX / 2, i32::MAX as usize) == Outcome::Fixpoint {
            decide_at_random(&mut engine.trail, &Vec::from_iter(1..=2 * TASKS), &mut random);
        }
        for entry in 0..engine.trail.stepper.trail().len() {
            let record = usize::try_from(engine.trail.stepper.reason(entry).record);
            if !record
                .is_ok_and(|record| image.words[record] % KIND_LIMIT == Kind::KeepOrder as i64)
            {
                continue;
            }
            for needed in some_needs(&engine.trail, entry, &mut random) {
                let mut atoms = Vec::new();
                engine.explain(entry, needed, &mut atoms);
                let pair = pairs.iter().find(|(variables, solutions)| {
                    let cited = || atoms.iter().map(|&atom| Literal::from(atom));
                    cited().chain([needed]).all(|literal| variables.contains(&literal.variable()))
                        && !solutions
                            .iter()
                            .any(|values| all_hold(cited().chain([!needed]), values))
                });
                let (_, solutions) =
                    pair.unwrap_or_else(|| panic!("seed {seed}: {atoms:?} for {needed:?}"));
                check_explanation(
                    &engine.trail,
                    entry,
                    &atoms,
                    Some(needed),
                    solutions,
                    &format!("seed {seed}"),
                );
                let is_length =
                    spans.iter().any(|span| span.length.variable.index() == needed.variable());
                explained[usize::from(is_length)] += 1;
            }
        }
    }
    assert!(explained.iter().all(|&count| count > 100), "starts and lengths: {explained:?}");
}
