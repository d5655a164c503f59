//! Seeded random FlatZinc, and a brute-force oracle to compare the solver with.
//!
//! Models are built backwards: first constants that satisfy a predicate (a *witness*), then
//! variables around them. So most models have a solution, whatever the predicate and the values.

mod annotations;
mod case;
pub mod classics;
pub mod linear;
mod long;
mod mixed;
mod oracle;
mod palette;
mod sketch;
mod tests;
pub mod witness;

use std::hash::BuildHasher;
use std::ops::Range;

use fastrand::Rng;
use rustc_hash::FxBuildHasher;

use crate::flatzinc::Predicate;
use crate::flatzinc::signature::Signature;
pub use case::{Case, Question, Run};
pub use long::{long, long_names};
pub use mixed::{Size, mixed};
pub use oracle::{for_each_solution, optimum, solutions};
use palette::Palette;
pub use sketch::Sketch;

/// The seeds of a random test: `count` of them, times `PHAROS_TEST_SCALE` if that is set.
pub fn seeds(count: u64) -> Range<u64> {
    let scale = std::env::var("PHAROS_TEST_SCALE").map_or(Ok(1), |scale| scale.parse());
    0..count * scale.expect("PHAROS_TEST_SCALE is a whole number")
}

/// Whether brute force can try all its arguments.
pub fn is_discrete(signature: &Signature) -> bool {
    !matches!(signature.predicate, Predicate::Float(_))
}

/// The name of every discrete predicate that the reader accepts.
pub fn names() -> impl Iterator<Item = &'static str> {
    let groups = Signature::all().chunk_by(|left, right| left.name == right.name);
    groups.filter(|group| is_discrete(&group[0])).map(|group| group[0].name.as_str())
}

/// A satisfaction problem with one call of the named predicate, and a few thousand assignments.
pub fn single(name: &str, seed: u64) -> String {
    const SPACE_BITS: f64 = 12.0;
    let mut random = Rng::with_seed(FxBuildHasher.hash_one((name, seed)));
    let signature = random.choice(Signature::named(name)).expect("an accepted predicate");
    let palette = Palette::draw(&mut random);
    let mut sketch = Sketch::new(random, palette, SPACE_BITS);
    let spoiled = sketch.chance(0.2);
    let witness = witness::draw(&mut sketch, signature, spoiled);
    sketch.constrain(signature, &witness);
    sketch.finish("solve satisfy;")
}

pub fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

pub fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(",")
}
