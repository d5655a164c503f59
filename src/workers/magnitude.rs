//! Settings drawn at random, where only their order of magnitude matters.

use std::ops::Range;

pub trait Magnitude {
    /// A number of the range, every order of magnitude being as likely.
    fn magnitude(&mut self, range: Range<f64>) -> f64;
}

impl Magnitude for fastrand::Rng {
    fn magnitude(&mut self, range: Range<f64>) -> f64 {
        range.start * (range.end / range.start).powf(self.f64())
    }
}
