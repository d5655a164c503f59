//! What each global gives the random tests, which then cover it without a line of their own.

pub(super) use crate::flatzinc::{Argument, Type};
pub(super) use crate::model::Model;
pub(super) use crate::tests::consistency::claims::Node;
pub(super) use crate::tests::consistency::draw::{Draft, Family};
pub(super) use crate::tests::harness::Sketch;
pub(super) use crate::tests::harness::witness::ints;

use super::{Definition, Global};
use crate::model::View;

pub(super) trait Specimen {
    /// Ways to draw it on distinct variables, to which [`Self::meets_claim`] is put.
    const FAMILIES: &[Family];

    /// Constant arguments with which the named predicate holds, or nearly. Arrays have about
    /// `length` items.
    fn witness(sketch: &mut Sketch, name: &str, length: usize) -> Vec<Argument>;

    /// Whether a presolved model gives it all that its propagators assume.
    fn is_normal(&self, model: &Model) -> bool;

    /// Whether a fixpoint has the consistency that its propagators' heads claim.
    fn meets_claim(&self, node: &Node) -> bool;
}

macro_rules! define_specimens {
    ($($module:ident::$name:ident,)+) => {
        impl Global {
            pub fn families() -> impl Iterator<Item = Family> {
                [$(super::$name::FAMILIES),+].into_iter().flatten().copied()
            }

            pub fn witness(sketch: &mut Sketch, name: &str, length: usize) -> Vec<Argument> {
                $(if super::$name::NATIVES.iter().any(|native| native.name == name) {
                    return super::$name::witness(sketch, name, length);
                })+
                unreachable!("`{name}` is no global")
            }

            pub fn is_normal(&self, model: &Model) -> bool {
                match self { $(Self::$name(global) => global.is_normal(model),)+ }
            }

            pub fn meets_claim(&self, node: &Node) -> bool {
                match self { $(Self::$name(global) => global.meets_claim(node),)+ }
            }
        }
    };
}

with_all_globals!(define_specimens);

pub(super) fn is_within(model: &Model, view: View, low: i64, high: i64) -> bool {
    low <= model.bounds(view).0 && model.bounds(view).1 <= high
}
