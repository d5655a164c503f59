//! Lets rounded weights cancel across definitions, as in `c * x - i` where `x = i / c`.
//!
//! What they would leave is only their rounding, which a large integer turns into a value.

use super::{Definition, Float, Floats, Form};

/// A form with less noise than this is left as it is.
const HARMLESS_NOISE: f64 = 1e-9;
/// The most definitions within each other that are unfolded, and the most terms that each round adds.
const DEEPEST: usize = 8;
const MOST_NEW_TERMS: usize = 4096;

impl Floats {
    /// The form [merged](Form::merged), with its rounded sums unfolded if that ends most of its noise.
    pub fn cancelled(&self, form: Form) -> Form {
        let mut best = form.merged();
        let mut unfolded = best.clone();
        for _ in 0..DEEPEST {
            let noise = self.noise_of(&best);
            let Some(next) = (noise > HARMLESS_NOISE).then(|| self.unfolded(&unfolded)).flatten()
            else {
                break;
            };
            unfolded = next;
            if self.noise_of(&unfolded) < noise / 4.0 {
                best = unfolded.clone();
            }
        }
        best
    }

    /// With each rounded sum replaced by its terms. `None` if there is none, or they are too long.
    fn unfolded(&self, form: &Form) -> Option<Form> {
        let (mut unfolded, mut has_changed) = (Form::constant(form.constant.clone()), false);
        for (float, weight) in &form.terms {
            match self.rounded_sum(*float) {
                Some(sum) => (unfolded, has_changed) = (unfolded.plus(weight, sum), true),
                None => unfolded.terms.push((*float, weight.clone())),
            }
            if unfolded.terms.len() > form.terms.len() + MOST_NEW_TERMS {
                return None;
            }
        }
        has_changed.then(|| unfolded.merged())
    }

    fn rounded_sum(&self, float: Float) -> Option<&Form> {
        let quantity = self.quantity(float.decided()?);
        let Definition::Sum(form) = &quantity.definition else { return None };
        (quantity.noise > 0.0).then_some(form)
    }
}
