//! What the relaxation asks of a solver in floating point. No answer of it is ever trusted.

use super::rows::{ColumnId, Row};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Optimal,
    /// The objective cannot reach the cutoff.
    CutOff,
    Infeasible,
    Unfinished,
    Failed,
}

#[derive(Clone, Debug, Default)]
pub struct Answer {
    /// By column.
    pub point: Vec<f64>,
    /// By row. The rows times these should add up to a bound on the objective or, with one sign or
    /// the other, to a contradiction.
    pub multipliers: Vec<f64>,
    pub iterations: u64,
}

/// It maximises at most one column, and starts from its last basis.
pub trait Simplex {
    /// The columns ascend.
    fn set_bounds(&mut self, bounds: &[(ColumnId, f64, f64)]);

    fn add_rows(&mut self, rows: &[&Row]);

    /// The others keep their order.
    fn remove_rows(&mut self, is_removed: &[bool]);

    /// They are 0 from now on, whatever rows and bounds they are given.
    fn remove_columns(&mut self, is_removed: &[bool]);

    /// Makes these columns basic, each in place of a row's slack.
    fn start_from(&mut self, basic: &[(ColumnId, usize)]);

    /// It may stop once the objective is sure to be below `cutoff`.
    fn solve(&mut self, cutoff: f64, iterations: u64, answer: &mut Answer) -> Status;

    /// For each row of the tableau, its basic column unless that is a slack.
    fn basis(&mut self) -> Vec<Option<ColumnId>>;

    /// The multipliers of the rows that add up to that row of the tableau.
    fn tableau_row(&mut self, position: usize) -> Vec<f64>;
}
