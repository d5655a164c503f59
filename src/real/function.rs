//! The non-linear functions of floats: their values at points, and their bounds over intervals.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use super::{NOISE, Number, Span, exactly};

/// A whole power up to this is taken exactly.
const LARGEST_EXACT_POWER: u64 = 64;
/// The library's functions are monotone but for less than this share of their values.
const LIBRARY_ERROR: f64 = 1e-14;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Product,
    Quotient,
    Power,
    /// Of one or more arguments.
    Maximum,
    Sqrt,
    Exp,
    Ln,
    Log2,
    Log10,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
}

impl Function {
    /// For a function of one argument: the library's, and the closure of its domain.
    fn library(self) -> (fn(f64) -> f64, Span) {
        use Function::*;
        let (from, unit) = (|low| Span::new(low, f64::INFINITY), Span::new(-1.0, 1.0));
        match self {
            Sqrt => (f64::sqrt, from(0.0)),
            Exp => (f64::exp, Span::ALL),
            Ln => (f64::ln, from(0.0)),
            Log2 => (f64::log2, from(0.0)),
            Log10 => (f64::log10, from(0.0)),
            Sin => (f64::sin, Span::ALL),
            Cos => (f64::cos, Span::ALL),
            Tan => (f64::tan, Span::ALL),
            Asin => (f64::asin, unit),
            Acos => (f64::acos, unit),
            Atan => (f64::atan, Span::ALL),
            Sinh => (f64::sinh, Span::ALL),
            Cosh => (f64::cosh, Span::ALL),
            Tanh => (f64::tanh, Span::ALL),
            Asinh => (f64::asinh, Span::ALL),
            Acosh => (f64::acosh, from(1.0)),
            Atanh => (f64::atanh, unit),
            Product | Quotient | Power | Maximum => unreachable!("it has several arguments"),
        }
    }

    /// The most noise that a result of this size has. Some functions cross 0 at an argument that
    /// can only be written rounded, such as π.
    pub fn noise(self, size: f64) -> f64 {
        let is_periodic = matches!(self, Self::Sin | Self::Cos | Self::Tan);
        NOISE * if is_periodic { size.max(1.0) } else { size }
    }

    /// `None` where it is undefined, or too large for a float. A maximum has the noise of an
    /// argument, and any other result at most [`noise`](Self::noise).
    pub fn apply(self, arguments: &[Number]) -> Option<Number> {
        let is_small_whole = |exponent: &Number| {
            exponent.value.is_int() && exponent.nearest().abs() <= LARGEST_EXACT_POWER as f64
        };
        // What counts as 0 must not become a clear value, as in a multiple of cos(π/2).
        let settled = |each: &Number| if each.sign().is_eq() { Number::ZERO } else { each.clone() };
        let arguments = &Vec::from_iter(arguments.iter().map(settled))[..];
        let library = |value: f64| value.is_finite().then(|| (exactly(value), false));
        let (value, is_exact) = match (self, arguments) {
            (Self::Maximum, _) => return arguments.iter().max_by_key(|each| &each.value).cloned(),
            (Self::Product, [left, right]) => (&left.value * &right.value, true),
            (Self::Quotient, [left, right]) => (&left.value * right.reciprocal()?.value, true),
            (Self::Power, [base, exponent]) if is_small_whole(exponent) => {
                let exponent = exponent.nearest() as isize;
                let base = if exponent < 0 { &base.reciprocal()? } else { base };
                (base.value.pow(exponent.abs()), true)
            }
            (Self::Power, [base, exponent]) => library(base.nearest().powf(exponent.nearest()))?,
            _ => library(self.library().0(arguments[0].nearest()))?,
        };
        let size = super::nearest(&value).abs();
        let is_exact = is_exact && arguments.iter().all(Number::is_exact);
        let noise = if is_exact { 0.0 } else { self.noise(size) };
        size.is_finite().then_some(Number { value, noise })
    }

    /// Encloses what [`apply`](Self::apply) gives. It may be empty.
    pub fn enclose(self, arguments: &[Span]) -> Span {
        let values = match (self, arguments) {
            (Self::Maximum, _) => {
                let greater = |a: Span, b: Span| Span::new(a.low.max(b.low), a.high.max(b.high));
                return arguments.iter().copied().reduce(greater).expect("it has an argument");
            }
            (Self::Product, &[left, right]) => return left * right,
            (Self::Quotient, &[_, right]) if right == Span::point(0.0) => return NOTHING,
            (Self::Quotient, &[left, right]) => return left * right.reciprocal(),
            (Self::Power, &[base, exponent]) => power(base, exponent),
            _ => self.enclose_unary(arguments[0]),
        };
        if values.is_empty() || values.low == f64::INFINITY || values.high == f64::NEG_INFINITY {
            return NOTHING;
        }
        let up = |end: f64| (end + LIBRARY_ERROR * end.abs()).next_up();
        Span::new(-up(-values.low), up(values.high))
    }

    fn enclose_unary(self, argument: Span) -> Span {
        let (function, domain) = self.library();
        let argument = argument.intersection(domain);
        if argument.is_empty() {
            return NOTHING;
        }
        let at = |place: f64| Span::point(function(place));
        let ends = at(argument.low).hull(at(argument.high));
        // Whether it holds `phase` plus a multiple of `period`, erring towards yes.
        let passes = |phase: f64, period: f64| {
            let turns = (argument - Span::point(phase)) * Span::point(1.0 / period);
            let turns = turns.widened(LIBRARY_ERROR * (1.0 + turns.magnitude()));
            argument.low < argument.high && turns.low.ceil() <= turns.high
        };
        let wave = |crest: f64| {
            let low = if passes(crest + PI, TAU) { -1.0 } else { ends.low };
            Span::new(low, if passes(crest, TAU) { 1.0 } else { ends.high })
        };
        match self {
            Self::Sin => wave(FRAC_PI_2),
            Self::Cos => wave(0.0),
            Self::Tan if passes(FRAC_PI_2, PI) => Span::ALL,
            Self::Cosh if argument.contains(0.0) => ends.hull(at(0.0)),
            _ => ends,
        }
    }
}

const NOTHING: Span = Span::new(f64::INFINITY, f64::NEG_INFINITY);

/// For bases that are not negative, the extremes lie at the corners.
fn power(base: Span, exponent: Span) -> Span {
    let of_sizes = |sizes: Span| {
        let at = |size: f64, exponent: f64| Span::point(size.abs().powf(exponent));
        let edge = |size: f64| at(size, exponent.low).hull(at(size, exponent.high));
        let sizes = sizes.intersection(Span::new(0.0, f64::INFINITY));
        if sizes.is_empty() { NOTHING } else { edge(sizes.low).hull(edge(sizes.high)) }
    };
    let (whole, mirrored) = (exponent.low.ceil(), of_sizes(-base));
    let of_negatives = match () {
        _ if base.low >= 0.0 || whole > exponent.high => NOTHING,
        _ if whole + 1.0 <= exponent.high => mirrored.hull(-mirrored),
        _ if whole % 2.0 == 0.0 => mirrored,
        _ => -mirrored,
    };
    of_sizes(base).hull(of_negatives)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::real::Rational;

    #[test]
    fn every_value_lies_in_the_enclosure_of_every_interval_around_it() {
        use Function::*;
        let functions = [
            Product, Quotient, Power, Maximum, Sqrt, Exp, Ln, Log2, Log10, Sin, Cos, Tan, Asin,
            Acos, Atan, Sinh, Cosh, Tanh, Asinh, Acosh, Atanh,
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for (place, function) in functions.into_iter().enumerate() {
            let mut defined = 0;
            for _ in 0..3000 {
                let draw = |_| {
                    let divisor = random.choice([1, 1, 3, 10, 40]).unwrap();
                    let value = Rational::from(random.i64(-40..=40)) / Rational::from(divisor);
                    let mut reach = || random.choice([0.0, 0.0, 0.3, 4.0, f64::INFINITY]).unwrap();
                    let span = Span::around(&value) + Span::new(-reach(), reach());
                    (Number::exact(value), span)
                };
                let (point, spans): (Vec<_>, Vec<_>) =
                    (0..if place < 4 { 2 } else { 1 }).map(draw).unzip();
                let Some(result) = function.apply(&point) else { continue };
                let enclosure = function.enclose(&spans);
                assert!(enclosure.contains(result.nearest()), "{function:?} {point:?} {spans:?}");
                defined += 1;
            }
            assert!(defined > 300, "{function:?}");
        }
    }
}
