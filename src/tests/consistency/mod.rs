//! Each propagator prunes what its head claims, and its watches wake it whenever it could.

pub mod claims;
pub mod draw;

use fastrand::Rng;

use super::{DOMAINS, one_worker};
use crate::int_set::IntSet;
use crate::kernel::image::{Image, Purpose};
use crate::kernel::layout::{ATOM_TESTS, Atom, CAUSE_DECISION, Outcome, Test};
use crate::kernel::stepper::Stepper;
use crate::model::Model;
use crate::options::{Domains, Options};
use crate::tests::harness::{self, Case, Size, seeds};

const TRAIL: i64 = 1 << 12;
const DECISIONS: usize = 24;

fn domains_of(stepper: &Stepper) -> Vec<IntSet> {
    (0..stepper.image.variable_count()).map(|variable| stepper.domain(variable)).collect()
}

/// A decision that removes some of a variable's values, if any is left open.
fn draw_decision(random: &mut Rng, stepper: &Stepper) -> Option<Atom> {
    let domains = domains_of(stepper).into_iter().enumerate();
    let open: Vec<_> = domains.filter(|(_, domain)| domain.size() > 1).collect();
    let (variable, domain) = random.choice(open)?;
    let (low, high) = domain.bounds();
    let (test, value) = match random.u8(..6) {
        0 => (Test::AtLeast, random.i64(low + 1..=high)),
        1 => (Test::NegatedAtLeast, -random.i64(low..high)),
        2 => (Test::Equal, random.i64(low..=high)),
        3 => (Test::NotEqual, harness::pick(random, &[low, high])),
        _ => (Test::NotEqual, random.i64(low..=high)),
    };
    Some(Atom { code: variable as i64 * ATOM_TESTS + test as i64, value })
}

/// Visits the root and the fixpoints of a random walk through the tree, down and back up.
fn walk(image: &Image, random: &mut Rng, mut visit: impl FnMut(&mut Stepper)) {
    let mut stepper = Stepper::new(image, TRAIL, 0);
    if !stepper.propagate_all() {
        return;
    }
    visit(&mut stepper);
    let mut marks = Vec::new();
    for _ in 0..DECISIONS {
        let Some(decision) = draw_decision(random, &stepper) else {
            let Some(&mark) = marks.first() else { return };
            stepper.undo(mark);
            marks.clear();
            continue;
        };
        marks.push(stepper.trail().len());
        stepper.impose(decision, CAUSE_DECISION, 0);
        match stepper.propagate(i32::MAX, i32::MAX as usize) {
            Outcome::Fixpoint => visit(&mut stepper),
            _ => stepper.undo(marks.pop().unwrap()),
        }
    }
}

/// Runs every propagator again, which finds whatever a missing watch has left undone.
fn assert_is_fixpoint(stepper: &Stepper, model: &Model, purpose: Purpose) {
    let mut image = Image::build(model, purpose).unwrap();
    image.set_root(stepper.store());
    let mut afresh = Stepper::new(&image, TRAIL, 0);
    let domains = domains_of(stepper);
    assert!(afresh.propagate_all(), "{purpose:?} overlooks a failure in {domains:?}\n{model}");
    assert_eq!(domains_of(&afresh), domains, "{purpose:?}\n{model}");
}

#[test]
fn each_propagator_prunes_what_its_head_claims() {
    for (family, draw) in draw::families().enumerate() {
        let mut visited = 0;
        let seeds = seeds(200);
        for seed in seeds.clone() {
            let mut random = Rng::with_seed(seed);
            let has_bitmaps = random.bool();
            let model = draw::model(&mut random, draw, has_bitmaps);
            let domains = if has_bitmaps { Domains::Bitmap } else { Domains::Interval };
            let purpose = Purpose { domains, ..Purpose::default() };
            walk(&Image::build(&model, purpose).unwrap(), &mut random, |stepper| {
                visited += 1;
                assert_is_fixpoint(stepper, &model, purpose);
                let node = claims::Node { domains: domains_of(stepper), has_bitmaps };
                for constraint in &model.constraints {
                    assert!(node.meets_claim(constraint), "{node:?}\n{model}");
                }
            });
        }
        assert!(visited > seeds.end * 4, "family {family} has only {visited} fixpoints");
    }
}

#[test]
fn the_watches_wake_every_propagator_that_can_prune() {
    let short = harness::names().flat_map(|name| seeds(6).map(|seed| harness::single(name, seed)));
    let long =
        harness::long_names().flat_map(|name| seeds(3).map(|seed| harness::long(name, seed)));
    let mixed = seeds(150).map(|seed| harness::mixed(seed, Size::Large));
    let mut visited = 0;
    for (seed, text) in (0..).zip(short.chain(long).chain(mixed)) {
        let mut random = Rng::with_seed(seed);
        let domains = harness::pick(&mut random, &DOMAINS);
        let options = Options { domains, ..one_worker() };
        let Some(task) = Case::new(text).prepare(&options).job.map(|job| job.task) else {
            continue;
        };
        let purpose = Purpose { domains, ..Purpose::default() };
        walk(&Image::build(&task.model, purpose).unwrap(), &mut random, |stepper| {
            visited += 1;
            assert_is_fixpoint(stepper, &task.model, purpose);
        });
    }
    assert!(visited > 5000, "only {visited} fixpoints");
}
