//! An improvement, apart from the solution on which it was made.

use crate::model::VariableId;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// Of the objective; positive.
    pub gain: i64,
    /// What was added to each variable that changed.
    pub changes: Vec<(VariableId, i64)>,
}

impl Difference {
    pub fn between(before: &[i64], after: &[i64], gain: i64) -> Self {
        let changes = before.iter().zip(after).enumerate().filter(|(_, (old, new))| old != new);
        Self {
            gain,
            changes: changes
                .map(|(index, (old, new))| (VariableId::at(index), new - old))
                .collect(),
        }
    }

    /// From an outbox, as `send_difference` in `kernels/search/solution.h` fills it.
    pub fn read_all(mut words: &[i64]) -> Vec<Self> {
        let mut differences = Vec::new();
        while let [count, gain, ref rest @ ..] = *words
            && count > 0
        {
            let (pairs, rest) = rest.split_at(2 * count as usize);
            let changes = pairs.chunks(2).map(|pair| (VariableId::at(pair[0] as usize), pair[1]));
            differences.push(Self { gain, changes: changes.collect() });
            words = rest;
        }
        differences
    }
}
