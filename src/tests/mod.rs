//! The whole solver against brute force and plain references, from FlatZinc to printed solutions.

mod buffers;
mod compilers;
pub mod consistency;
mod cycles;
mod floats;
pub mod harness;
mod large;
mod layers;
mod learning;
mod order;
mod repeatable;
pub mod runtimes;
mod workers;

use crate::options::{Domains, Options, Specialise, Strategy};

const DOMAINS: [Domains; 3] = [Domains::Auto, Domains::Bitmap, Domains::Interval];

/// One thread of the search kernel, following the annotation.
pub fn one_worker() -> Options {
    Options {
        devices: "host".to_owned(),
        threads: 1,
        strategy: Strategy::Complete,
        specialise: Specialise::Off,
        ..Options::default()
    }
}
