//! Searches that are stopped again and again, and go on after another presolve, against brute force.

use std::thread;
use std::time::Duration;

use fastrand::Rng;
use tempfile::TempDir;

use super::state::Relation;
use super::{Checkpoint, file};
use crate::kernel::stepper::root_domains;
use crate::lower;
use crate::model::Model;
use crate::options::{Domains, Options, Specialise};
use crate::portfolio::{HOST, Job, Parameters, Search};
use crate::presolve::presolve;
use crate::solve::{self, Outcome, Prepared};
use crate::tests::harness::{Case, Run, Size, classics, mixed, pick, seeds};
use crate::workers::Status;
use crate::workers::table::{CDCL, TREE};

/// Of a turn: a few nodes.
const BUDGET: u64 = 300;

/// What the files have held, to show that the runs tested something.
#[derive(Debug, Default)]
struct Tally {
    unfinished: usize,
    nogoods: usize,
    holes: usize,
    clamped: usize,
}

/// As usual, or without reductions, or without propagation either.
fn prepare(case: &Case, options: &Options, random: &mut Rng) -> Prepared {
    let propagates = match random.usize(..3) {
        0 => return case.prepare(options),
        variant => variant == 1,
    };
    let propagate = |model: &Model| match propagates {
        true => root_domains(model, options.domains),
        false => Some(model.domains.clone()),
    };
    let presolved = presolve(lower::lower(&case.program).unwrap(), propagate).unwrap();
    Prepared::of(presolved, Parameters::new(options).unwrap(), options).unwrap()
}

/// Gives some workers so many turns and asks the search to stop. Then it only answers the census.
fn work(search: &Search, mut turns: usize, random: &mut Rng) {
    let (Job { task, .. }, hub) = (&*search.job, &search.hub);
    let lineup = [TREE, TREE, CDCL].into_iter().take(random.usize(1..=3));
    let hire = |settings| (hub.lock().register(HOST.into(), settings), settings);
    let mut workers = Vec::from_iter(
        lineup.map(hire).map(|(address, each)| (address, each.hire(task, 0).unwrap())),
    );
    loop {
        if turns == 0 {
            search.stop();
            drop(hub.wait_while(Duration::MAX, |exchange| exchange.census.id().is_none()));
        }
        let number = random.usize(..workers.len());
        let (address, worker) = &mut workers[number];
        let mut exchange = hub.lock();
        if exchange.verdict.is_some() {
            return;
        } else if turns == 0 && !exchange.awaits(address) {
            continue;
        }
        turns = turns.saturating_sub(1);
        let inbox = exchange.inbox(address, BUDGET, Duration::ZERO);
        drop(exchange);
        let outbox = worker.turn(inbox).unwrap();
        let has_retired = outbox.status == Status::Retired;
        hub.update(|exchange| exchange.post(address, outbox, Duration::ZERO, Duration::ZERO));
        if has_retired {
            hub.update(|exchange| exchange.deregister(address, worker.leave()));
            workers.remove(number);
        }
    }
}

fn leg(case: &Case, options: &Options, turns: usize, random: &mut Rng) -> Run {
    let (program, mut run) = (&case.program, Run::default());
    let mut checkpoint = Checkpoint::open(options, &case.text, program).unwrap().unwrap();
    let mut prepared = prepare(case, options, random);
    prepared.resume(program, &mut checkpoint).unwrap();
    let Some(job) = prepared.job else {
        return Run { outcome: Outcome { exhausted: true, ..Outcome::default() }, ..run };
    };
    let search = Search::new(job);
    let outcome = thread::scope(|scope| {
        scope.spawn(|| work(&search, turns, random));
        solve::collect(program, &search, Some(&mut checkpoint), |batch| run.print(program, batch))
    });
    checkpoint.close().unwrap();
    Run { outcome: outcome.unwrap(), ..run }
}

/// The last run, with all that a list has printed before it.
fn search_in_legs(case: &Case, options: &Options, seed: u64, tally: &mut Tally) -> Run {
    let (folder, random) = (TempDir::new().unwrap(), &mut Rng::with_seed(seed));
    let (path, mut listed) = (folder.path().join("search"), Vec::new());
    for number in 1.. {
        let options = Options {
            checkpoint: path.to_str().unwrap().into(),
            domains: pick(random, &[Domains::Auto, Domains::Bitmap, Domains::Interval]),
            devices: "host".into(),
            specialise: Specialise::Off,
            ..options.clone()
        };
        let mut run = leg(case, &options, random.usize(1..=4 + number * number), random);
        let state = file::read(&path).unwrap().map(|(state, _)| state);
        if options.all_solutions && run.objectives.is_empty() {
            listed.append(&mut run.printed);
        }
        let Some(state) = state.filter(|state| !state.parts.is_empty() && !run.outcome.exhausted)
        else {
            run.printed.append(&mut listed);
            return run;
        };
        let conditions = state.parts.iter().flat_map(|part| &part.path);
        tally.holes += conditions.filter(|each| each.1 == Relation::NotEqual).count();
        tally.nogoods += state.nogoods.len();
        tally.clamped += state.within.len();
        tally.unfinished += 1;
    }
    unreachable!("the legs grow until one suffices")
}

fn check(case: &Case, seed: u64, tally: &mut Tally) {
    // Two threads share the tree, and without `-p` they seek its leftmost solution first.
    let options = Options { threads: [0, 2][seed as usize % 2], ..Options::default() };
    for &question in case.questions() {
        let run = search_in_legs(case, &question.put_to(&options), seed, tally);
        case.assert_answers(question, &run, &seed);
    }
}

#[test]
fn random_models_get_their_answers_in_legs() {
    let mut tally = Tally::default();
    seeds(150).for_each(|seed| check(&Case::new(mixed(seed, Size::Small)), seed, &mut tally));
    assert!(tally.unfinished > 100, "{tally:?}");
}

#[test]
fn holes_survive_the_loss_of_their_bitmaps() {
    let choices = ["first_fail,indomain_median", "anti_first_fail,outdomain_median"];
    let cases = choices.map(|each| [6, 3].map(|shown| Case::new(classics::queens(6, shown, each))));
    let mut tally = Tally::default();
    for seed in seeds(24) {
        check(&cases.as_flattened()[seed as usize / 2 % 4], seed, &mut tally);
    }
    assert!(tally.unfinished > 100 && tally.holes > 100, "{tally:?}");
}

#[test]
fn proofs_go_on_with_their_nogoods() {
    let cases = [
        Case::with_optimum(classics::ruler(6), classics::SHORTEST_RULERS[6]),
        Case::with_optimum(classics::job_shop(30), classics::SHORTEST_JOB_SHOP),
    ];
    let mut tally = Tally::default();
    for seed in seeds(20) {
        check(&cases[seed as usize / 2 % 2], seed, &mut tally);
        check(&Case::new(classics::weighted_cover(seed)), seed, &mut tally);
    }
    assert!(tally.unfinished > 100 && tally.nogoods > 1000, "{tally:?}");
}

#[test]
fn an_objective_without_bounds_is_saved_with_those_that_it_was_given() {
    let text = classics::ruler(6).replace("minimize m5", "minimize cost");
    let text = text.replace("solve ::", "constraint int_le(m5, cost);\nsolve ::");
    let case = Case::with_optimum(format!("var int: cost;\n{text}"), classics::SHORTEST_RULERS[6]);
    let mut tally = Tally::default();
    seeds(4).for_each(|seed| check(&case, seed, &mut tally));
    assert!(tally.clamped > 0, "{tally:?}");
}

#[test]
fn the_leftmost_solution_still_comes_first() {
    let case = Case::new(classics::queens(8, 8, "input_order,indomain_max"));
    let leftmost = "q0 = 8;\nq1 = 4;\nq2 = 1;\nq3 = 3;\nq4 = 6;\nq5 = 2;\nq6 = 7;\nq7 = 5;\n";
    let mut tally = Tally::default();
    // That makes it several threads, whatever the machine has.
    let options = Options { deterministic: true, ..Options::default() };
    for seed in seeds(20) {
        assert_eq!(search_in_legs(&case, &options, seed, &mut tally).printed, [leftmost], "{seed}");
    }
    assert!(tally.unfinished > 20, "{tally:?}");
}

#[test]
fn presolve_keeps_every_solution_of_a_search_that_is_saved() {
    let case = Case::new(
        "var 0..9: x :: output_var; var 0..9: y :: output_var;
         constraint int_lin_le([1, 1], [x, y], 12); solve maximize x;"
            .into(),
    );
    let values_of_y = |checkpoint: &str| {
        let options = Options { checkpoint: checkpoint.into(), ..Options::default() };
        let model = case.prepare(&options).job.unwrap().task.model;
        model.domain(model.sources[1]).size()
    };
    assert_eq!((values_of_y(""), values_of_y("search")), (1, 10));
}
