//! What a search claims, and why that may not hold of the program.

use std::fmt;

use super::messages::LIMITS;

/// What a search says about the solutions that it has not printed or counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    NoSolution,
    NoOtherSolution,
    /// No solution takes the model's objective above this.
    NoneAbove(i64),
}

/// Why a claim that is true of the presolved model may be false of the program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Caveat {
    /// The claim is made, with this warning.
    Invented,
    /// The claim must be withheld.
    Cut { names: String, limit: i64 },
}

impl fmt::Display for Caveat {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invented => write!(
                out,
                "a variable has no bound, so one was invented: the result only holds within it"
            ),
            Self::Cut { names, limit } => write!(
                out,
                "the search kept {names} within ±{limit}, but the model allows more, so nothing \
                 is claimed about other solutions: {LIMITS}"
            ),
        }
    }
}
