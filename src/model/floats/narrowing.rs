//! The bounds that the rows and a graded objective imply for the integers.

use std::collections::BTreeMap;

use super::{Float, Floats, Form, Sense, threshold};
use crate::real::{Number, Span, exactly};

const PASSES: usize = 8;

impl Floats {
    /// Takes each source's bounds, the extreme integers standing for none. Gives ranges that some
    /// sources keep to in every solution within those; one may be empty.
    pub fn implied_ranges(&self, bounds: impl Fn(usize) -> (i64, i64)) -> Vec<(usize, (i64, i64))> {
        let mut forms = Vec::new();
        for row in self.rows.iter().filter(|row| bounds(row.guard).0 == 1) {
            forms.push(row.form.clone());
            forms.extend((row.sense == Sense::Zero).then(|| -&row.form));
        }
        forms.extend(self.graded().and_then(|(source, gain)| {
            let least = Some(threshold(bounds(source).0)).filter(|least| least.is_finite())?;
            Some(Form::constant(Number::exact(exactly(least))).minus(gain))
        }));
        let image = |float: Float| self.quantity(float.decided()?).exact_image();
        let start = |&(float, _): &(Float, Number)| {
            (float, image(float).map_or(self.span(float), |image| image.span(bounds(image.source))))
        };
        let mut spans: BTreeMap<_, _> =
            forms.iter().flat_map(|form| &form.terms).map(start).collect();
        for form in std::iter::repeat_n(&forms, PASSES).flatten() {
            narrow(form, self.noise_of(form), &mut spans);
        }
        let range = |(float, span): (Float, Span)| {
            let image = image(float)?;
            let multiples =
                (span - Span::around(&image.offset)) * Span::around(&image.unit).reciprocal();
            Some((image.source, (multiples.low.ceil() as i64, multiples.high.floor() as i64)))
        };
        spans.into_iter().filter_map(range).collect()
    }
}

/// By `form <= noise`. A span that this would empty is left as it is.
fn narrow(form: &Form, noise: f64, spans: &mut BTreeMap<Float, Span>) {
    let weights: Vec<_> = form.terms.iter().map(|term| Span::around(&term.1.value)).collect();
    let terms: Vec<_> =
        form.terms.iter().zip(&weights).map(|(term, &weight)| weight * spans[&term.0]).collect();
    // An infinite end cannot be taken out of a sum again, so sum from both ends.
    let mut later = vec![Span::point(0.0)];
    for &term in terms.iter().skip(1).rev() {
        later.push(later[later.len() - 1] + term);
    }
    let mut room = Span::new(f64::NEG_INFINITY, noise) - Span::around(&form.constant.value);
    for (position, &later) in later.iter().rev().enumerate().take(terms.len()) {
        let span = spans.get_mut(&form.terms[position].0).expect("each term has a span");
        let narrowed = span.intersection((room - later) * weights[position].reciprocal());
        *span = if narrowed.is_empty() { *span } else { narrowed };
        room = room - terms[position];
    }
}
