//! What a float literal stands for, and values that know whether they were rounded.

use std::cmp::Ordering;
use std::ops::{Add, Mul, Neg};

use super::{Rational, nearest};

/// A rounded value is uncertain by this share of itself.
pub const NOISE: f64 = 1e-13;
/// How far the compiler's own few operations and its printing move a literal, relative to it.
const ROUNDING: f64 = 4e-15;
/// And a difference of large numbers, as in `1000.1 - 1000.0`.
const CANCELLATION: f64 = 1e-12;
/// A fraction is believed if the odds that one so simple lies so near by chance are below this.
const COINCIDENCE: f64 = 1e-4;
/// A decimal is believed with so many digits as it stands, and with so many after rounding.
const WRITTEN_DIGITS: usize = 13;
const COMPUTED_DIGITS: usize = 11;
/// And with so many as a divisor, since the compiler turns `x / c` into a product.
const DIVISOR_DIGITS: usize = 10;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Number {
    pub value: Rational,
    /// Whatever lies this near counts as equal to it. It is 0 for an exact number.
    pub noise: f64,
}

/// Of a finite float.
pub fn exactly(value: f64) -> Rational {
    value.try_into().expect("the float is finite")
}

/// The simplest fraction within a share of a finite value, unless that may be a coincidence.
pub fn simplest_near(value: f64, share: f64) -> Option<Rational> {
    if value.fract() == 0.0 {
        return Some(exactly(value));
    }
    let (centre, radius) = (exactly(value), exactly(share * value.abs()));
    let fraction = Rational::simplest_in(&centre - &radius, centre + radius);
    let denominator = fraction.denominator().to_f64().value();
    (share * value.abs() * denominator * denominator < COINCIDENCE).then_some(fraction)
}

/// A finite value as a decimal of so many digits, if one lies within a share of it.
fn decimal_near(value: f64, length: usize, share: f64) -> Option<Rational> {
    let text = format!("{value:.*e}", length - 1);
    let (digits, exponent) = text.split_once('e')?;
    let digits: i64 = digits.replace('.', "").parse().ok()?;
    let exponent = exponent.parse::<isize>().ok()? + 1 - length as isize;
    let is_near = (text.parse::<f64>().ok()? - value).abs() <= share * value.abs();
    is_near.then(|| Rational::from(digits) * Rational::from(10).pow(exponent))
}

impl Number {
    pub const ZERO: Self = Self::exact(Rational::ZERO);
    pub const ONE: Self = Self::exact(Rational::ONE);

    pub const fn exact(value: Rational) -> Self {
        Self { value, noise: 0.0 }
    }

    /// The compiler prints 1/3 and 0.1 + 0.2 as long decimals, so a finite literal is read as the
    /// simple number within rounding of it, if there is one.
    pub fn of_literal(literal: f64) -> Self {
        let simple = decimal_near(literal, WRITTEN_DIGITS, 0.0)
            .or_else(|| simplest_near(literal, ROUNDING))
            .or_else(|| decimal_near(literal, COMPUTED_DIGITS, ROUNDING))
            .or_else(|| {
                Some(Rational::ONE / decimal_near(1.0 / literal, DIVISOR_DIGITS, ROUNDING)?)
            })
            .or_else(|| simplest_near(literal, CANCELLATION));
        let rounded = || Self { value: exactly(literal), noise: NOISE * literal.abs() };
        simple.map_or_else(rounded, Self::exact)
    }

    pub fn is_exact(&self) -> bool {
        self.noise == 0.0
    }

    pub fn nearest(&self) -> f64 {
        nearest(&self.value)
    }

    pub fn sign(&self) -> Ordering {
        match !self.is_exact() && self.nearest().abs() <= self.noise {
            true => Ordering::Equal,
            false => self.value.cmp(&Rational::ZERO),
        }
    }

    /// `None` for 0.
    pub fn reciprocal(&self) -> Option<Self> {
        let value = self.sign().is_ne().then(|| Rational::ONE / &self.value)?;
        let noise = if self.is_exact() { 0.0 } else { NOISE * nearest(&value).abs() };
        Some(Self { value, noise })
    }
}

impl From<i64> for Number {
    fn from(value: i64) -> Self {
        Self::exact(value.into())
    }
}

impl Neg for Number {
    type Output = Self;

    fn neg(self) -> Self {
        Self { value: -self.value, ..self }
    }
}

impl Add for Number {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { value: self.value + other.value, noise: self.noise + other.noise }
    }
}

impl Mul for &Number {
    type Output = Number;

    fn mul(self, other: Self) -> Number {
        let spread = |noisy: &Number, by: &Number| {
            if noisy.is_exact() { 0.0 } else { noisy.noise * by.nearest().abs() }
        };
        let noise = spread(self, other) + spread(other, self);
        Number { value: &self.value * &other.value, noise }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_literal_is_the_simple_number_that_it_was_rounded_from() {
        for (literal, fraction) in [
            (1.0 / 3.0, "1/3"),
            (0.333333333333333, "1/3"),
            (0.1 + 0.2, "3/10"),
            (1000.1 - 1000.0, "1/10"),
            (-123456.789012, "-123456789012/1000000"),
            (1.000000000001, "1000000000001/1000000000000"),
            (1e-20, "1/100000000000000000000"),
            (1.0 / 1.08374619, "100000000/108374619"),
            (-0.0, "0"),
        ] {
            assert_eq!(Number::of_literal(literal), Number::exact(fraction.parse().unwrap()));
        }
        for literal in [std::f64::consts::SQRT_2, std::f64::consts::PI] {
            let number = Number::of_literal(literal);
            assert!(number.nearest() == literal && !number.is_exact());
        }
    }
}
