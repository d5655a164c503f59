//! The arguments of calls and annotations. An array's items are shared by all its uses.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use triomphe::ThinArc;

use crate::int_set::IntSet;

/// A variable's position in [`Program::variables`](super::Program::variables).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct DeclarationId(pub u32);

/// An argument with its names resolved. Booleans are 0 and 1; arrays do not nest.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Argument {
    Int(i64),
    Float(f64),
    Variable(DeclarationId),
    Set(Arc<IntSet>),
    Array(Items),
}

impl Argument {
    /// Itself or its items, as far as they are variables.
    pub fn variables(&self) -> impl Iterator<Item = DeclarationId> {
        let items = if let Self::Array(items) = self { items } else { std::slice::from_ref(self) };
        items.iter().filter_map(|item| if let Self::Variable(id) = item { Some(*id) } else { None })
    }
}

/// One word wide, which makes every [`Argument`] a third smaller than a slice's pointer would.
#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "Vec<Argument>", into = "Vec<Argument>")]
pub struct Items(ThinArc<(), Argument>);

impl Items {
    /// Unlike collecting, this never holds a large array twice.
    pub fn exactly(items: impl ExactSizeIterator<Item = Argument>) -> Self {
        Self(ThinArc::from_header_and_iter((), items))
    }
}

impl Deref for Items {
    type Target = [Argument];

    fn deref(&self) -> &[Argument] {
        &self.0.slice
    }
}

impl FromIterator<Argument> for Items {
    fn from_iter<I: IntoIterator<Item = Argument>>(items: I) -> Self {
        Vec::from_iter(items).into()
    }
}

impl From<Vec<Argument>> for Items {
    fn from(items: Vec<Argument>) -> Self {
        Self::exactly(items.into_iter())
    }
}

impl From<Items> for Vec<Argument> {
    fn from(items: Items) -> Self {
        items.to_vec()
    }
}

impl fmt::Debug for Items {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.deref().fmt(formatter)
    }
}
