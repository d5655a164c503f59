//! A variable or its negation, as an index.

use std::ops::{Index, IndexMut, Neg};

use crate::model::{VariableId, View};

/// A view without its offset. For a Boolean, that is a literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Side(u32);

impl Side {
    pub fn of(view: View) -> Self {
        Self(2 * view.variable.index() as u32 + u32::from(view.negated))
    }

    /// `x` or `-x`.
    pub fn view(self) -> View {
        let variable = VariableId::at(self.0 as usize / 2);
        View { variable, negated: self.0 % 2 == 1, offset: 0 }
    }

    /// `x` or `1 - x`.
    pub fn literal(self) -> View {
        self.view() + i64::from(self.0 % 2)
    }
}

impl Neg for Side {
    type Output = Self;

    fn neg(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// A value for each side.
pub struct BySide<T>(Vec<T>);

impl<T: Clone> BySide<T> {
    pub fn new(variables: usize, value: T) -> Self {
        Self(vec![value; 2 * variables])
    }
}

impl<T> Index<Side> for BySide<T> {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        &self.0[side.0 as usize]
    }
}

impl<T> IndexMut<Side> for BySide<T> {
    fn index_mut(&mut self, side: Side) -> &mut T {
        &mut self.0[side.0 as usize]
    }
}
