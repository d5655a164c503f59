//! The global constraints, a file each: predicates, lowering, meaning, simplification and tests.
//!
//! Two things about a global are elsewhere on purpose. `verify` has its own account of the meaning,
//! and `kernel::image` writes the record, since a model knows nothing of how it is searched.

mod all_different;
mod circuit;
mod count;
mod cumulative;
mod diffn;
mod disjunctive;
mod inverse;

use std::fmt;

use super::Constraint;
use super::context::Context;
use super::native::Native;
use super::visit::Views;
use crate::int_set::IntSet;
use crate::model::View;

/// Passes every global to a macro.
macro_rules! with_all_globals {
    ($define:ident) => {
        $define! {
            all_different::AllDifferent,
            inverse::Inverse,
            circuit::Circuit,
            cumulative::Cumulative,
            disjunctive::Disjunctive,
            diffn::Diffn,
            count::Count,
        }
    };
}

#[cfg(test)]
pub mod tests;

/// What a global says about itself. Whatever only some can offer is a method with a default.
trait Definition: Views + fmt::Display + Into<Constraint> {
    const NATIVES: &[Native];

    /// Whether its propagator or its decomposition adds up arguments, which must then be smaller.
    const ADDS_ARGUMENTS: bool = false;

    /// Whether it is met when each variable takes its value in `solution`.
    fn holds(&self, solution: &[i64]) -> bool;

    /// What is left of it, with no new variable, once the facts that it states are applied.
    /// Its fixed variables have been replaced by constants.
    fn simplify(self, _: &mut Context) -> Option<Constraint> {
        Some(self.into())
    }

    /// A set that it holds, whose ranges count towards the size of the model.
    fn constant_set(&self) -> Option<&IntSet> {
        None
    }
}

/// Defines [`Global`], whose methods are those of each variant's [`Definition`].
macro_rules! define_global {
    ($($module:ident::$name:ident,)+) => {
        $(pub use $module::$name;)+

        #[derive(Clone, Debug)]
        pub enum Global {
            $($name($name),)+
        }

        $(impl From<$name> for Constraint {
            fn from(global: $name) -> Self {
                Self::Global(Global::$name(global))
            }
        })+

        impl Global {
            pub fn natives() -> impl Iterator<Item = &'static Native> {
                [$($name::NATIVES),+].into_iter().flatten()
            }

            pub fn adds_arguments(&self) -> bool {
                match self { $(Self::$name(_) => $name::ADDS_ARGUMENTS,)+ }
            }

            pub fn holds(&self, solution: &[i64]) -> bool {
                match self { $(Self::$name(global) => global.holds(solution),)+ }
            }

            pub fn simplify(self, context: &mut Context) -> Option<Constraint> {
                match self { $(Self::$name(global) => global.simplify(context),)+ }
            }

            pub fn constant_set(&self) -> Option<&IntSet> {
                match self { $(Self::$name(global) => global.constant_set(),)+ }
            }
        }

        impl Views for Global {
            fn visit(&self, visit: &mut impl FnMut(View)) {
                match self { $(Self::$name(global) => global.visit(visit),)+ }
            }

            fn visit_mut(&mut self, visit: &mut impl FnMut(&mut View)) {
                match self { $(Self::$name(global) => global.visit_mut(visit),)+ }
            }
        }

        impl fmt::Display for Global {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self { $(Self::$name(global) => global.fmt(out),)+ }
            }
        }
    };
}

with_all_globals!(define_global);

impl Global {
    /// The predicate of this name, which the reader has accepted as a global.
    pub fn native(name: &str) -> &'static Native {
        Self::natives().find(|native| native.name == name).expect("the name is a global's")
    }
}
