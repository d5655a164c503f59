//! A model's constraints, each with its origin.

use std::ops::Deref;
use std::slice;

use super::{Constraint, Global};
use crate::model::Origin;

/// Reads as a slice of constraints. The origins lie apart, as few readers want them.
#[derive(Clone, Debug, Default)]
pub struct Constraints {
    items: Vec<Constraint>,
    origins: Vec<Origin>,
}

impl Constraints {
    pub fn from_parts(items: Vec<Constraint>, origins: Vec<Origin>) -> Self {
        assert_eq!(items.len(), origins.len());
        Self { items, origins }
    }

    pub fn into_parts(self) -> (Vec<Constraint>, Vec<Origin>) {
        (self.items, self.origins)
    }

    pub fn add(&mut self, constraint: Constraint, origin: Origin) {
        self.items.push(constraint);
        self.origins.push(origin);
    }

    /// Adds a constraint that comes from no program.
    #[cfg(test)]
    pub fn push(&mut self, constraint: Constraint) {
        self.add(constraint, Origin::default());
    }

    pub fn with_origins(&self) -> impl Iterator<Item = (&Constraint, Origin)> {
        self.items.iter().zip(self.origins.iter().copied())
    }

    pub fn globals(&self) -> impl Iterator<Item = &Global> {
        self.items.iter().filter_map(|constraint| match constraint {
            Constraint::Global(global) => Some(global),
            _ => None,
        })
    }

    pub fn iter_mut(&mut self) -> slice::IterMut<'_, Constraint> {
        self.items.iter_mut()
    }
}

impl Deref for Constraints {
    type Target = [Constraint];

    fn deref(&self) -> &[Constraint] {
        &self.items
    }
}

impl<'a> IntoIterator for &'a Constraints {
    type Item = &'a Constraint;
    type IntoIter = slice::Iter<'a, Constraint>;

    fn into_iter(self) -> Self::IntoIter {
        self.items.iter()
    }
}

/// Adds constraints that come from no program.
impl Extend<Constraint> for Constraints {
    fn extend<I: IntoIterator<Item = Constraint>>(&mut self, constraints: I) {
        constraints.into_iter().for_each(|constraint| self.add(constraint, Origin::default()));
    }
}

/// Constraints that come from no program.
impl From<Vec<Constraint>> for Constraints {
    fn from(items: Vec<Constraint>) -> Self {
        Self { origins: vec![Origin::default(); items.len()], items }
    }
}
