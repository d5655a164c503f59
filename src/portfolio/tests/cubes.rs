//! A proof that is divided into cubes gives the answers of brute force.

use std::time::Duration;

use crate::model::Restart;
use crate::options::Options;
use crate::tests::harness::{self, Case, Question, Size, classics, seeds};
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

#[test]
fn random_models_get_the_right_answers() {
    let texts = |seed| [harness::mixed(seed, Size::Small), classics::weighted_cover(seed)];
    let divided =
        |seed| texts(seed).into_iter().filter(move |text| check(&Case::new(text.clone()), seed));
    let divided = seeds(300).flat_map(divided).count();
    assert!(divided > 0, "only {divided} proofs were divided");
}

#[test]
fn rulers_are_proved_in_parts() {
    let case = Case::with_optimum(classics::ruler(8), classics::SHORTEST_RULERS[8]);
    assert!(seeds(8).all(|seed| check(&case, seed)));
}
