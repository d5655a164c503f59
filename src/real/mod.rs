//! Arithmetic on the reals: exact fractions, intervals rounded outward, and the float functions.

mod function;
mod number;
mod span;

pub use dashu_ratio::RBig as Rational;
pub use function::Function;
pub use number::{NOISE, Number, exactly, simplest_near};
pub use span::Span;

use dashu_base::Gcd;
use dashu_int::UBig;

/// A common unit whose denominator has more bits than this is of no use to anyone.
const LONGEST_DENOMINATOR: usize = 128;

pub fn nearest(value: &Rational) -> f64 {
    value.to_f64().value()
}

/// The size is below 2 to this power, which is moderate even for 0 and infinity.
pub fn bits(size: f64) -> i32 {
    size.log2().clamp(-900.0, 1100.0).floor() as i32 + 1
}

pub fn total(values: impl Iterator<Item = Rational>) -> Rational {
    values.fold(Rational::ZERO, |sum, value| sum + value)
}

pub fn power_of_two(exponent: i32) -> Rational {
    Rational::from(2).pow(exponent as isize)
}

/// The greatest fraction of which all the values are multiples, or 1 if they are all 0.
pub fn common_unit<'a>(values: impl IntoIterator<Item = &'a Rational>) -> Option<Rational> {
    use dashu_base::{BitTest, UnsignedAbs};
    let (mut above, mut below) = (UBig::ZERO, UBig::ONE);
    for value in values.into_iter().filter(|value| !value.is_zero()) {
        above = above.gcd(value.numerator().unsigned_abs());
        below = &below / (&below).gcd(value.denominator()) * value.denominator();
        if below.bit_len() > LONGEST_DENOMINATOR {
            return None;
        }
    }
    Some(Rational::from_parts(above.max(UBig::ONE).into(), below))
}
