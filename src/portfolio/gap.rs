//! How far the best solution is from the objective's bound.

#[derive(Clone, Copy, Debug, Default)]
pub struct Gap {
    pub absolute: u64,
    /// Over the size of the best objective, or over 1 if that is 0.
    pub relative: f64,
}

impl Gap {
    pub fn between(best: i64, bound: i64) -> Self {
        let absolute = bound.abs_diff(best);
        Self { absolute, relative: absolute as f64 / best.unsigned_abs().max(1) as f64 }
    }

    /// By either measure.
    pub fn is_within(self, tolerated: Self) -> bool {
        self.absolute <= tolerated.absolute || self.relative <= tolerated.relative
    }
}
