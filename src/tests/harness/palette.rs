//! The region of the integers that one random model lives in.

use fastrand::Rng;

use super::pick;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Palette {
    Natural,
    AroundZero,
    /// Around the places where a bitmap passes from one 32-bit word to the next.
    WordEdges,
    /// A few values across two billion.
    Sparse,
    /// On both sides of what 32 bits can hold.
    Huge,
}

impl Palette {
    pub fn draw(random: &mut Rng) -> Self {
        use Palette::*;
        pick(
            random,
            &[Natural, Natural, AroundZero, AroundZero, AroundZero, WordEdges, Sparse, Huge],
        )
    }

    pub fn value(self, random: &mut Rng) -> i64 {
        match self {
            Self::Natural => random.i64(0..=5),
            Self::AroundZero => random.i64(-4..=4),
            Self::WordEdges => pick(random, &[-32, 0, 32, 32, 64]) + random.i64(-1..=1),
            Self::Sparse => {
                pick(random, &[-1_000_000_000, -65_536, -1, 0, 2, 65_535, 1_000_000_000])
            }
            Self::Huge => pick(random, &[-(1 << 31), 0, 1 << 31, 1 << 32]) + random.i64(-2..=2),
        }
    }
}
