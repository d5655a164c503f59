//! Takes damaged FlatZinc as far as it goes: through the reader, lowering and presolve to an image.
//!
//! `PHAROS_FUZZ_ROUNDS` sets the number of texts. With `--nocapture` the test tells how far they got.

mod damage;
mod distortion;
mod findings;

use std::collections::BTreeMap;

use fastrand::Rng;

use self::damage::{RARE_FORMS, damaged};
use self::distortion::distorted;
use super::{Assignment, Program, Type, Value, parse};
use crate::lower::lower;
use crate::model::Model;
use crate::options::{Domains, Options};
use crate::presolve::presolve;
use crate::tests::harness::{self, Size, pick};
use crate::{kernel::stepper, solve, verify};

const DEFAULT_ROUNDS: u64 = 10_000;
/// Root propagation that needs more work than this is given up, as it may need years.
const WORK_LIMIT: i64 = 1 << 22;
/// No text of the fuzzer's describes a model that needs a larger image.
const WORD_LIMIT: usize = 1 << 22;

/// Where the way of a text ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    Unreadable,
    TooLarge,
    Refuted,
    Creeping,
    Built,
}

fn text(seed: u64, random: &mut Rng) -> String {
    let source = match random.u8(..8) {
        0 => return damaged(RARE_FORMS, random),
        1 => return damaged(&harness::mixed(seed, Size::Small), random),
        2 | 3 => harness::single(pick(random, &harness::names().collect::<Vec<_>>()), seed),
        4 => harness::mixed(seed, Size::Large),
        _ => harness::mixed(seed, Size::Small),
    };
    distorted(&source, random)
}

fn options(random: &mut Rng) -> Options {
    Options {
        devices: "host".into(),
        threads: random.usize(1..=2),
        all_solutions: random.bool(),
        free_search: random.bool(),
        domains: pick(random, &[Domains::Auto, Domains::Auto, Domains::Bitmap, Domains::Interval]),
        ..Options::default()
    }
}

/// Later stages index what the reader accepts without checks of their own.
fn exercise(program: &Program) {
    let values = program.variables.iter().map(|variable| match variable.kind {
        Type::Float => Value::Float(0.5.into()),
        Type::Set => Value::Set(variable.domain.clone()),
        Type::Bool | Type::Int => Value::Int(variable.domain.bounds().0),
    });
    let assignment = Assignment(values.collect());
    let broken = program.constraints.iter().filter(|call| !verify::holds(call, &assignment));
    assert!(broken.count() == 0 || verify::check(program, &assignment).is_err());
    assert_eq!(program.format_solution(&assignment).lines().count(), program.outputs.len());
}

/// Whether [`solve::prepare`] would take too long over root propagation.
fn creeps(program: &Program, domains: Domains) -> bool {
    let mut creeps = false;
    let mut propagate = |model: &Model| {
        let narrowed = stepper::root_domains_within(model, domains, WORK_LIMIT);
        creeps |= narrowed.is_err();
        narrowed.unwrap_or(None)
    };
    let presolved = lower(program).and_then(|model| presolve(model, &mut propagate));
    if let Some(model) = presolved.ok().and_then(|presolved| presolved.model) {
        propagate(&model);
    }
    creeps
}

fn fate(text: &str, options: &Options) -> Fate {
    let program = match parse("fuzz", text) {
        Ok(program) => program,
        Err(error) => {
            let line: usize = error.to_string().split(':').nth(1).unwrap().parse().unwrap();
            assert!((1..=text.lines().count() + 1).contains(&line));
            return Fate::Unreadable;
        }
    };
    exercise(&program);
    if creeps(&program, options.domains) {
        return Fate::Creeping;
    }
    match solve::prepare(&program, options).map(|prepared| prepared.job.map(|job| job.task)) {
        Ok(Some(task)) => {
            assert!(task.image.words.len() <= WORD_LIMIT);
            Fate::Built
        }
        Ok(None) => Fate::Refuted,
        Err(error) => {
            let message = format!("{error:#}");
            assert!(message.contains("too large") || message.contains("float"), "{message}");
            Fate::TooLarge
        }
    }
}

#[test]
fn damaged_text_is_built_or_refused_with_a_cause() {
    let rounds = std::env::var("PHAROS_FUZZ_ROUNDS")
        .map_or(DEFAULT_ROUNDS, |rounds| rounds.parse().expect("a number of rounds"));
    exercise(&parse("fuzz", RARE_FORMS).unwrap());
    let mut fates = BTreeMap::<_, u64>::new();
    for seed in 0..rounds {
        let mut random = Rng::with_seed(!seed);
        let (text, options) = (text(seed, &mut random), options(&mut random));
        let outcome = std::panic::catch_unwind(|| fate(&text, &options));
        let Ok(fate) = outcome else { panic!("seed {seed}:\n{text}") };
        *fates.entry(fate).or_default() += 1;
    }
    println!("{fates:?}");
    let built = fates.get(&Fate::Built).copied().unwrap_or(0);
    assert!(built >= rounds / 10, "too few texts get as far as an image");
}
