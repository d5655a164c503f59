//! The postsolve: the values of the program's variables that presolve eliminated.

use super::Term;

/// A source equals `constant` plus the sum or product of the terms, whose variables are in the model.
#[derive(Clone, Debug)]
pub struct Recovery {
    /// A position in [`Model::sources`](super::Model::sources), which holds 0 there.
    pub source: usize,
    pub multiplies: bool,
    pub terms: Vec<Term>,
    pub constant: i64,
}

impl Recovery {
    pub fn value_in(&self, solution: &[i64]) -> i64 {
        let value = |term: &Term| term.coefficient * term.view.value_in(solution);
        let values = self.terms.iter().map(value);
        self.constant + if self.multiplies { values.product::<i64>() } else { values.sum() }
    }
}
