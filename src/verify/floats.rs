//! The meaning of the float predicates, in double precision and within a tolerance.

use super::arguments::Arguments;
use crate::flatzinc::{Comparison, FloatPredicate};
use crate::real::Function;

/// A constraint may be off by this, times its largest term if that is above 1.
const TOLERANCE: f64 = 1e-8;
/// The share of a sum's terms that their rounding, and that of their literals, can hide.
const BLUR: f64 = 1e-14;
/// From here on, floats no longer tell all integers apart.
const COARSE: f64 = (1u64 << 52) as f64;

/// Whether a predicate has the truth value `wanted`. Near a boundary, either may pass.
pub fn is(wanted: bool, predicate: FloatPredicate, arguments: Arguments<'_>) -> bool {
    use FloatPredicate::*;
    let float = |position| arguments.float(position);
    let floats = |position| arguments.floats(position);
    let within = |low: f64, high: f64| {
        let sides = [[low, -float(0)], [float(0), -high]];
        let mut sides = sides.into_iter().map(|side| compares(wanted, Comparison::AtMost, side));
        if wanted { sides.all(|is| is) } else { sides.any(|is| is) }
    };
    let equal = |left: f64, right: f64| {
        left.is_finite() && compares(true, Comparison::Equal, [left, -right])
    };
    // Whether the integer is the floor of the float times `sign`, plus `shift`.
    let is_floor = |sign: f64, shift: f64| {
        let (value, whole) = (sign * float(0), sign * arguments.int(1) as f64);
        compares(true, Comparison::AtMost, [whole, -value, -shift])
            && compares(true, Comparison::Less, [value, shift, -whole, -1.0])
    };
    match predicate {
        Compare(comparison) => compares(wanted, comparison, [float(0), -float(1)]),
        Linear(comparison) => {
            let terms = floats(0).zip(floats(1)).map(|(weight, value)| weight * value);
            compares(wanted, comparison, terms.chain([-float(2)]))
        }
        Within => within(float(1), float(2)),
        // The rest cannot be reified.
        Domain => {
            let ends: Vec<_> = floats(1).collect();
            ends.chunks_exact(2).any(|range| within(range[0], range[1]))
        }
        Plus => compares(true, Comparison::Equal, [float(0), float(1), -float(2)]),
        Abs => equal(float(0).abs(), float(1)),
        Min => equal(float(0).min(float(1)), float(2)),
        ArrayMaximum => equal(floats(1).fold(f64::NEG_INFINITY, f64::max), float(0)),
        ArrayMinimum => equal(floats(1).fold(f64::INFINITY, f64::min), float(0)),
        // Near 0 a root magnifies the rounding of its argument.
        Apply(Function::Sqrt) if float(1) == 0.0 => equal(float(0), 0.0),
        Apply(function) => equal(value(function, float), float(arguments.len() - 1)),
        FromInt => equal(arguments.int(0) as f64, float(1)),
        Element => {
            let item = arguments.array(1).at(arguments.int(0) - 1);
            item.is_some_and(|item| equal(item.float(0), float(2)))
        }
        Floor => is_floor(1.0, 0.0),
        Ceil => is_floor(-1.0, 0.0),
        Round => is_floor(float(0).signum(), 0.5),
    }
}

/// Whether doubles cannot settle a predicate: what it compares is equal in them, or overflows.
pub fn is_blurred(predicate: FloatPredicate, arguments: Arguments<'_>) -> bool {
    use FloatPredicate::*;
    let float = |position| arguments.float(position);
    let is_tie = |terms: &[f64]| {
        let size: f64 = terms.iter().map(|term| term.abs()).sum();
        size.is_infinite() || (size > 0.0 && terms.iter().sum::<f64>().abs() <= BLUR * size)
    };
    match predicate {
        Compare(_) => is_tie(&[float(0), -float(1)]),
        Linear(_) => {
            let terms = arguments.floats(0).zip(arguments.floats(1));
            is_tie(&Vec::from_iter(terms.map(|(weight, value)| weight * value).chain([-float(2)])))
        }
        Within => float(0) == float(1) || float(0) == float(2),
        Floor | Ceil | Round => is_tie(&[2.0 * float(0), -(2.0 * float(0)).round()]),
        _ => false,
    }
}

/// Whether the comparison of a sum with 0 has the truth value `wanted`. What is strict gets no
/// tolerance.
fn compares(wanted: bool, comparison: Comparison, terms: impl IntoIterator<Item = f64>) -> bool {
    let (mut sum, mut lost, mut largest) = (0.0_f64, 0.0, 1.0_f64);
    for term in terms {
        // Neumaier's compensated summation (ZAMM 1974).
        let next = sum + term;
        lost += if sum.abs() >= term.abs() { sum - next + term } else { term - next + sum };
        (sum, largest) = (next, largest.max(term.abs()));
    }
    let (sum, tolerance) =
        if sum.is_finite() { (sum + lost, TOLERANCE * largest) } else { (sum, 0.0) };
    let is_negative = |sum: f64| sum < 0.0 || (largest >= COARSE && sum <= tolerance);
    match (comparison, wanted) {
        (Comparison::Equal, true) | (Comparison::NotEqual, false) => sum.abs() <= tolerance,
        (Comparison::Equal, false) | (Comparison::NotEqual, true) => is_negative(-sum.abs()),
        (Comparison::AtMost, true) => sum <= tolerance,
        (Comparison::AtMost, false) => is_negative(-sum),
        (Comparison::Less, true) => is_negative(sum),
        (Comparison::Less, false) => -sum <= tolerance,
    }
}

fn value(function: Function, argument: impl Fn(usize) -> f64) -> f64 {
    use Function::*;
    let x = argument(0);
    match function {
        Product => x * argument(1),
        Quotient => x / argument(1),
        Power => x.powf(argument(1)),
        Maximum => x.max(argument(1)),
        Sqrt => x.sqrt(),
        Exp => x.exp(),
        Ln => x.ln(),
        Log2 => x.log2(),
        Log10 => x.log10(),
        Sin => x.sin(),
        Cos => x.cos(),
        Tan => x.tan(),
        Asin => x.asin(),
        Acos => x.acos(),
        Atan => x.atan(),
        Sinh => x.sinh(),
        Cosh => x.cosh(),
        Tanh => x.tanh(),
        Asinh => x.asinh(),
        Acosh => x.acosh(),
        Atanh => x.atanh(),
    }
}
