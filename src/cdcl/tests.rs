//! Explanations and nogoods against brute force, and learning against plain search.

use std::collections::BTreeSet;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use fastrand::Rng;

use strum::VariantArray;

use super::Literal;
use super::activity::Grain;
use super::analysis::{Conflict, explain, explain_conflict, literals_of};
use super::nogoods::Nogoods;
use super::solver::{Branching, Halt, Solver};
use super::state::{Need, State};
use crate::int_set::IntSet;
use crate::kernel::image::{self, Image, Purpose};
use crate::kernel::layout::{Atom, CAUSE_DECISION, KIND_LIMIT, Kind, Outcome, Test};
use crate::model::{Constraint, Model};
use crate::options::{Domains, Options, Strategy};
use crate::portfolio::Search;
use crate::presolve::presolve;
use crate::solve::{self, Handle};
use crate::tests::harness::{self, Case, Question, Size, seeds};
use crate::{flatzinc, kernel::stepper, lower, verify};

/// Brute force gives up after this many partial assignments.
const EFFORT: usize = 60_000;

/// Without root propagation, which would leave the propagators less to do.
fn learning_model(text: &str) -> Option<Model> {
    let model = lower::lower(&flatzinc::parse("random", text).unwrap()).ok()?;
    Some(lower::for_learning(&presolve(model, |model| Some(model.domains.clone())).ok()?.model?))
}

fn image_of(model: &Model, seed: u64) -> Option<Image> {
    let domains = [Domains::Auto, Domains::Bitmap, Domains::Interval][seed as usize % 3];
    let purpose = Purpose {
        domains,
        learning: true,
        planning: Some(image::Planning::default()),
        neighbourhoods: false,
    };
    let mut image = Image::build(model, purpose).unwrap();
    stepper::settle(&mut image).then_some(image)
}

/// Every solution over `variables`, with the others at their least; `None` if there are too many.
fn brute_force(model: &Model, variables: &[usize]) -> Option<Vec<Vec<i64>>> {
    let mut due = vec![Vec::new(); variables.len()];
    for constraint in &model.constraints {
        let mut last = 0;
        constraint.for_each_view(|view| {
            last = last.max(variables.binary_search(&view.variable.index()).unwrap_or(0))
        });
        due[last].push(constraint);
    }
    let mut partial =
        vec![model.domains.iter().map(|domain| domain.bounds().0).collect::<Vec<_>>()];
    for (&variable, due) in variables.iter().zip(due) {
        let domain = &model.domains[variable];
        if (partial.len() as u64).saturating_mul(domain.size()) > EFFORT as u64 {
            return None;
        }
        let extend = |values: Vec<i64>| {
            domain.values().map(move |value| {
                let mut values = values.clone();
                values[variable] = value;
                values
            })
        };
        partial = partial
            .into_iter()
            .flat_map(extend)
            .filter(|values| due.iter().all(|each| each.holds(values)))
            .collect();
    }
    Some(partial)
}

fn all_hold(literals: impl IntoIterator<Item = Literal>, values: &[i64]) -> bool {
    literals.into_iter().all(|literal| literal.holds_for(values[literal.variable()]))
}

/// Checks that atoms held before an entry, and that every solution which has them has `implied`.
fn check_explanation(
    state: &State,
    entry: usize,
    atoms: &[Atom],
    implied: Option<Literal>,
    solutions: &[Vec<i64>],
    case: &str,
) {
    let literals = || atoms.iter().map(|&atom| Literal::from(atom));
    for literal in literals() {
        assert!(state.is_true(literal), "{literal:?} does not hold in {case}");
        assert!(
            state.locate(literal).is_none_or(|need| need.entry < entry),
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
    let mut state = State::new(image, image.first_capacity().trail, 0);
    let nogoods = Nogoods::new(&state);
    let mut outcome = Outcome::Fixpoint;
    for _ in 0..3 * variables.len() {
        let variable = variables[random.usize(..variables.len())];
        let (low, high) = state.bounds(variable);
        let test = Test::VARIANTS[random.usize(..if state.has_bitmap(variable) { 4 } else { 2 })];
        let literal = Literal::new(
            variable,
            test,
            random.i64(low..=high) * if test == Test::NegatedAtLeast { -1 } else { 1 },
        );
        if outcome == Outcome::Fixpoint && state.is_open(literal) {
            state.stepper.impose(literal.into(), CAUSE_DECISION, 0);
            outcome = state.stepper.propagate(i32::MAX / 2, i32::MAX as usize);
        }
    }
    for entry in 0..state.stepper.trail().len() {
        let (change, reason) = state.stepper.entry(entry);
        if reason.record == CAUSE_DECISION {
            continue;
        }
        kinds.extend(usize::try_from(reason.record).map(|record| image.words[record] % KIND_LIMIT));
        let amounts = match state.is_bound_slot(change.slot) {
            true => vec![change.after, random.i64(change.before + 1..=change.after)],
            false => vec![change.before ^ change.after],
        };
        for needed in amounts
            .into_iter()
            .flat_map(|amount| literals_of(&state, Need { entry, amount }))
            .collect::<Vec<_>>()
        {
            let mut atoms = Vec::new();
            explain(&mut state, &nogoods, entry, needed, &mut atoms);
            check_explanation(&state, entry, &atoms, Some(needed), solutions, case);
        }
    }
    if outcome == Outcome::Failed {
        let mut atoms = Vec::new();
        explain_conflict(&mut state, &nogoods, Conflict::Refused, &mut atoms);
        check_explanation(&state, usize::MAX, &atoms, None, solutions, case);
    }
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
            if let Constraint::Circuit { successors, .. } = constraint {
                constraints.push(Constraint::AllDifferent {
                    items: successors.clone(),
                    except: IntSet::default(),
                    hall: false,
                });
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
    let lowered_away = [Kind::Count, Kind::Apart, Kind::EdgeFinding, Kind::KeepOrder];
    for kind in Kind::VARIANTS.iter().copied().filter(|kind| !lowered_away.contains(kind)) {
        assert!(kinds.contains(&(kind as i64)), "{kind:?} explained nothing");
    }
}

/// Lists the solutions by forbidding each in turn, which makes for many more conflicts than one.
#[test]
fn no_solution_violates_a_nogood() {
    let mut checked = 0;
    for seed in seeds(600) {
        let Some(model) = learning_model(&harness::mixed(seed, Size::Small)) else { continue };
        let variables: Vec<_> = (0..model.domains.len()).collect();
        let (Some(image), Some(mut left)) =
            (image_of(&model, seed), brute_force(&model, &variables))
        else {
            continue;
        };
        // A short trail has to grow on the way.
        let mut solver = Solver::new(
            &image,
            [16, 4096][seed as usize % 2],
            [Grain::Atoms, Grain::Variables][seed as usize / 2 % 2],
            seed,
        );
        solver.failures_left = u64::MAX;
        solver.branch_by([Branching::Annotation, Branching::Activity][seed as usize / 4 % 2]);
        let mut found = 0;
        while found < 150 {
            let mut halt = solver.step(u64::MAX).err();
            if halt.is_none() && solver.take_counts().nogoods > 0 {
                let nogood = solver.last_nogood();
                assert!(
                    !left.iter().any(|values| all_hold(nogood.iter().copied(), values)),
                    "seed {seed}: {nogood:?}\n{model}"
                );
                checked += 1;
            }
            if halt == Some(Halt::Solved) {
                let values = solver.take_solution().to_vec();
                left.swap_remove(
                    left.iter()
                        .position(|each| *each == values)
                        .unwrap_or_else(|| panic!("seed {seed}: {values:?}\n{model}")),
                );
                let bounds = values.iter().enumerate().flat_map(|(variable, &value)| {
                    [
                        Literal::at_least(2 * variable, value),
                        Literal::at_least(2 * variable + 1, -value),
                    ]
                });
                solver.return_to(0);
                solver.forbid(&bounds.collect::<Vec<_>>());
                halt = solver.settle().err();
                found += 1;
            }
            if let Some(halt) = halt {
                assert_eq!((halt, left.len()), (Halt::Refuted, 0), "seed {seed}\n{model}");
                break;
            }
        }
    }
    assert!(checked > 1000, "only {checked} nogoods were learnt");
}

/// The last solution's objective (0 without one), or `None` if there is no solution. The run is
/// given up, with an `Err`, once it has failed more than `patience` times.
fn answer(text: &str, options: Options, patience: u64) -> Result<Option<i64>, ()> {
    let program = flatzinc::parse("random", text).unwrap();
    let options = Options { devices: "host".to_owned(), ..options };
    let (handle, mut last, mut stopped) = (&Handle::default(), None, false);
    let note = |batch: &[_]| {
        let objective = |assignment| verify::objective(&program, assignment).unwrap_or(0);
        last = batch.last().map(objective).or(last);
        Ok(())
    };
    std::thread::scope(|scope| {
        let (running, ended) = mpsc::channel::<()>();
        let stopped = &mut stopped;
        scope.spawn(move || {
            while ended.recv_timeout(Duration::from_millis(50)) == Err(RecvTimeoutError::Timeout) {
                let failures = |search: &Search| search.board.lock().statistics.total().failures;
                if handle.search().is_some_and(|search| failures(search) > patience) {
                    *stopped = true;
                    handle.stop();
                }
            }
        });
        let solved = solve::prepare(&program, &options)
            .and_then(|prepared| solve::solve(&program, prepared, handle, note));
        drop(running);
        solved.unwrap_or_else(|error| panic!("{error:#}\n{text}"));
    });
    if stopped { Err(()) } else { Ok(last) }
}

#[test]
fn learning_agrees_with_plain_search() {
    // A rare model is out of plain search's reach, and then there is nothing to compare with.
    const PLAIN_FAILURES: u64 = 200_000;
    let (mut compared, mut solved) = (0, 0);
    for seed in seeds(400) {
        let text = harness::mixed(seed, Size::Large);
        let plain = Options { strategy: Strategy::Complete, threads: 1, ..Options::default() };
        let Ok(plain) = answer(&text, plain, PLAIN_FAILURES) else { continue };
        let domains = [Domains::Auto, Domains::Bitmap, Domains::Interval][seed as usize % 3];
        let (strategy, threads, free_search) = [
            (Strategy::Auto, 1, false),
            (Strategy::Learn, 1, true),
            (Strategy::Learn, 3, true),
            (Strategy::Auto, 3, true),
        ][seed as usize % 4];
        let options =
            Options { strategy, threads, free_search, domains, seed, ..Options::default() };
        assert_eq!(answer(&text, options, 50 * PLAIN_FAILURES), Ok(plain), "seed {seed}\n{text}");
        compared += 1;
        solved += u64::from(plain.is_some());
        if compared % 10_000 == 0 {
            println!("{compared} compared of {} models, {solved} with a solution", seed + 1);
        }
    }
    assert!(4 * solved > seeds(400).end, "only {solved} of {compared} models had a solution");
}

/// Under `a = 0` each value of `x` fails in turn, and every nogood is needed for the next.
#[test]
fn a_branch_that_needs_more_nogoods_than_are_kept_ends() {
    for width in [20_000, 300_000] {
        let case = Case::new(format!(
            "var 0..1: a :: output_var; var 0..{width}: x :: output_var; var int: y;
             constraint int_lin_eq([1,1,-1],[x,a,y],0); constraint int_ne(x,y);
             solve :: int_search([a,x],input_order,indomain_min,complete) satisfy;"
        ));
        let options = Options { devices: "host".to_owned(), threads: 1, ..Options::default() };
        assert_eq!(case.run(&Question::One.put_to(&options)).printed, ["a = 1;\nx = 0;\n"]);
    }
}

/// Depth first, `a = 0` is only refuted after every value of forty variables that do not matter.
#[test]
fn learning_finds_the_leftmost_solution_of_a_static_order_for_all_workers() {
    let idle: Vec<_> = (0..40).map(|number| format!("b{number}")).collect();
    let case = Case::new(format!(
        "var 0..1: a :: output_var; var 0..1: p :: output_var; var 0..1: q :: output_var; {}
         constraint int_lin_le([1,1,-1],[p,q,a],1); constraint int_lin_le([1,-1,-1],[p,q,a],0);
         constraint int_lin_le([-1,1,-1],[p,q,a],0); constraint int_lin_le([-1,-1,-1],[p,q,a],-1);
         solve :: int_search([a,{},p,q],input_order,indomain_min,complete) satisfy;",
        idle.iter().map(|name| format!("var 0..1: {name};")).collect::<String>(),
        idle.join(","),
    ));
    let mut prepared =
        case.prepare(&Options { devices: "host".to_owned(), threads: 3, ..Options::default() });
    prepared.task.as_mut().unwrap().ordered = true;
    assert_eq!(case.run_prepared(prepared).printed, ["a = 1;\np = 0;\nq = 0;\n"]);
}
