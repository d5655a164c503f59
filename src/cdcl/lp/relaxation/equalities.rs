//! The reified equalities between variables, as a graph.

use std::collections::BTreeMap;

use crate::cdcl::lp::rows::Expression;
use crate::model::{VariableId, View};

/// For each variable, the views that it may equal.
#[derive(Default)]
pub struct Equalities(pub BTreeMap<VariableId, BTreeMap<View, Guards>>);

/// What is 1 only if the two are equal, and what is 1 only if they differ.
#[derive(Clone)]
pub struct Guards {
    pub when: Expression,
    pub unless: Expression,
}

impl Equalities {
    pub fn insert(&mut self, left: View, right: View, guards: Guards) {
        for (own, other) in [(left, right), (right, left)] {
            self.0.entry(own.variable).or_default().insert(own.solve_for(other), guards.clone());
        }
    }

    pub fn between(&self, left: View, right: View) -> Option<&Guards> {
        self.0.get(&left.variable)?.get(&left.solve_for(right))
    }
}
