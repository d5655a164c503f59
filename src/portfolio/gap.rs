//! How far the best solution is from the objective's bound.

use crate::model::floats::Figure;

/// In the units of the program's objective.
#[derive(Clone, Copy, Debug, Default)]
pub struct Gap {
    pub absolute: f64,
    /// Over the size of the best objective, or over 1 if that is 0.
    pub relative: f64,
}

impl Gap {
    pub fn between(best: Figure, bound: Figure) -> Self {
        let (absolute, size) = (best.distance(bound), best.as_float().abs());
        Self { absolute, relative: absolute / if size == 0.0 { 1.0 } else { size } }
    }

    /// By either measure.
    pub fn is_within(self, tolerated: Self) -> bool {
        // Floats that differ may still round to the same.
        self.absolute > 0.0
            && (self.absolute <= tolerated.absolute || self.relative <= tolerated.relative)
    }
}
