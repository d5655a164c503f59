//! How a model's integer objective stands for a float.

use std::fmt;

use dashu_base::Approximation::Exact;

use super::{Floats, Form, Image};
use crate::real::nearest;

/// A grade drops this many of a float's last bits, so that it is a value that a model can hold.
const DROPPED_BITS: u32 = 4;

#[derive(Clone, Debug)]
pub enum Objective {
    /// The model optimises the image, whose error is too small to matter.
    Scaled(Image),
    /// The model maximises the source, which may not exceed the [`grade`] of the form. That
    /// rounds no column: it only numbers the floats, so that workers can compare and bound them.
    Graded { source: usize, gain: Form },
}

/// A value of the objective, in the program's units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Figure {
    Int(i64),
    Float(f64),
}

/// A number that grows with the float.
pub fn grade(value: f64) -> i64 {
    let size = value.abs().to_bits() as i64;
    (if value < 0.0 { -size } else { size }) >> DROPPED_BITS
}

/// The least float of a grade.
pub fn threshold(grade: i64) -> f64 {
    let size = (grade.unsigned_abs() << DROPPED_BITS).min(f64::INFINITY.to_bits());
    f64::from_bits(size).copysign(grade as f64)
}

impl Floats {
    /// The numerator and denominator of an exact objective, if doubles hold them.
    pub fn exact_objective(&self, stated: i64) -> Option<[f64; 2]> {
        let Some(Objective::Scaled(image)) = &self.objective else { return None };
        let value = (image.error == 0.0).then(|| image.value_at(stated))?;
        match [value.numerator().to_f64(), value.denominator().to_f64()] {
            [Exact(numerator), Exact(denominator)] => Some([numerator, denominator]),
            _ => None,
        }
    }
}

impl Figure {
    /// Of a model's `objective`, which the program states with some sign.
    pub fn of(objective: i64, sign: i64, floats: Option<&Floats>) -> Self {
        match floats.and_then(|floats| floats.objective.as_ref()) {
            None => Self::Int(sign * objective),
            Some(Objective::Scaled(image)) => {
                Self::Float(nearest(&image.value_at(sign * objective)))
            }
            Some(Objective::Graded { .. }) => Self::Float(sign as f64 * threshold(objective)),
        }
    }

    pub fn as_float(self) -> f64 {
        match self {
            Self::Int(value) => value as f64,
            Self::Float(value) => value,
        }
    }

    pub fn distance(self, other: Self) -> f64 {
        match (self, other) {
            (Self::Int(left), Self::Int(right)) => left.abs_diff(right) as f64,
            _ => (self.as_float() - other.as_float()).abs(),
        }
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(value) => write!(out, "{value}"),
            Self::Float(value) => write!(out, "{:?}", value + 0.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::VALUE_LIMIT;

    #[test]
    fn a_float_lies_between_the_thresholds_of_its_grade_and_the_next() {
        for size in [0.0, 5e-324, 1e-9, 0.1, 1.0, 350.74, 1e300] {
            for value in [size, -size] {
                assert!(threshold(grade(value)) <= value && value < threshold(grade(value) + 1));
            }
        }
        assert!(grade(f64::INFINITY) < VALUE_LIMIT);
        assert_eq!(threshold(grade(f64::NEG_INFINITY)), f64::NEG_INFINITY);
    }
}
