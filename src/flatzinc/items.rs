//! The items of an array, shared by all its uses.

use std::fmt;
use std::ops::Deref;

use triomphe::ThinArc;

use super::Argument;

/// One word wide, which makes every [`Argument`] a third smaller than a slice's pointer would.
#[derive(Clone)]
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
        Self::exactly(Vec::from_iter(items).into_iter())
    }
}

impl fmt::Debug for Items {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.deref().fmt(formatter)
    }
}
