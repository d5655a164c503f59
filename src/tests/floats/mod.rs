//! Models with floats, against oracles that share nothing with their lowering.

mod cells;
mod decided;
mod highs;
mod mixed_integer;

use fastrand::Rng;

use super::harness::pick;
use crate::options::Options;

/// Of the host alone, in one of the ways that it can search.
fn options(random: &mut Rng) -> Options {
    Options {
        devices: "host".into(),
        threads: random.usize(1..=2),
        free_search: random.bool(),
        deterministic: random.bool(),
        workers: pick(random, &["", "", "", "lp", "cdcl,lns"]).into(),
        seed: random.u64(..),
        ..Options::default()
    }
}
