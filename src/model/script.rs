//! What a model's `on_restart` calls ask of the search.

use super::View;

/// How the last run ended, numbered as MiniZinc's `STATUS` is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunStatus {
    Start = 1,
    Unknown,
    Unsatisfiable,
    Satisfied,
    Optimal,
}

/// At each restart, `result` takes a value that `input` has had.
#[derive(Clone, Copy, Debug)]
pub struct Recall {
    pub input: View,
    pub result: View,
}

/// At each restart, `result` takes a random value from `low` to `high`.
#[derive(Clone, Copy, Debug)]
pub struct Draw {
    pub low: i64,
    pub high: i64,
    pub result: View,
}

/// Variables that the search sets at each restart. The model's own constraints on them then decide
/// where the next run looks.
#[derive(Clone, Debug, Default)]
pub struct Script {
    /// Each takes the [`RunStatus`].
    pub statuses: Vec<View>,
    /// Of the latest solution.
    pub solutions: Vec<Recall>,
    /// Of the latest run that fixed the input.
    pub last_values: Vec<Recall>,
    pub draws: Vec<Draw>,
    /// The search is complete after a run in which one of these must be true.
    pub markers: Vec<View>,
}

impl Script {
    pub fn views_mut(&mut self) -> impl Iterator<Item = &mut View> {
        let recalls = self.solutions.iter_mut().chain(&mut self.last_values);
        recalls
            .flat_map(|recall| [&mut recall.input, &mut recall.result])
            .chain(self.draws.iter_mut().map(|draw| &mut draw.result))
            .chain(&mut self.statuses)
            .chain(&mut self.markers)
    }
}
