//! A proof that is divided into cubes gives the answers of brute force.

use std::time::Duration;

use fastrand::Rng;

use crate::model::Restart;
use crate::options::Options;
use crate::tests::harness::{self, Case, Question, Size, classics, list, seeds};
use crate::workers::table::Method;
use crate::workers::{Conquest, Settings};

/// Splits and vivifies at the first chance, as small models give few.
const EAGER: &Settings = &Settings {
    name: "cubes",
    method: Method::Cubes(Conquest {
        restart: Restart::Luby(1),
        failures_before_split: 1,
        vivifying_batch: 0,
    }),
};

/// Returns whether a cube was refuted on the way.
fn check(case: &Case, seed: u64) -> bool {
    let options = Options {
        devices: "host".to_owned(),
        workers: EAGER.name.to_owned(),
        threads: 1 + seed as usize % 4,
        deterministic: true,
        seed,
        ..Options::default()
    };
    let Some(mut job) = case.prepare(&options).job else { return false };
    job.parameters.workers = vec![EAGER];
    let mut hub = None;
    let run = case.run_on(job, |search| {
        hub = Some(search.hub.clone());
        search.start();
    });
    case.assert_answers(Question::One, &run.unwrap(), &options);
    hub.unwrap().lock().outlook(Duration::ZERO).conquering
}

/// A weighted sum of values, many of whose differences are forbidden. Presolve gains little on it.
fn frequencies(seed: u64) -> String {
    const SENDERS: usize = 7;
    let random = &mut Rng::with_seed(seed);
    let names = Vec::from_iter((0..SENDERS).map(|sender| format!("x{sender}")));
    let mut text = String::from_iter(names.iter().map(|name| format!("var 0..4: {name};\n")));
    text += "var 0..250: cost :: output_var;\n";
    for _ in 0..random.usize(30..70) {
        let (pair, gap) = (list(random.choose_multiple(&names, 2)), random.i64(-2..=2));
        text += &format!("constraint int_lin_ne([1, -1], [{pair}], {gap});\n");
    }
    let weights = list(names.iter().map(|_| random.i64(1..9)).chain([-1]));
    let terms = list(names.iter().map(String::as_str).chain(["cost"]));
    text + &format!("constraint int_lin_eq([{weights}], [{terms}], 0);\nsolve minimize cost;\n")
}

#[test]
fn random_models_get_the_right_answers() {
    let mut divided = 0;
    for seed in seeds(200) {
        for text in [harness::mixed(seed, Size::Small), frequencies(seed)] {
            divided += usize::from(check(&Case::new(text), seed));
        }
    }
    assert!(divided > 50, "only {divided} proofs were divided");
}

#[test]
fn rulers_are_proved_in_parts() {
    let case = Case::with_optimum(classics::ruler(8), classics::SHORTEST_RULERS[8]);
    assert!(seeds(8).all(|seed| check(&case, seed)));
}
