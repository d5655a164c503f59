//! The FlatZinc predicates that stand for global constraints.

use super::context::Context;
use super::{Constraint, Span};
use crate::int_set::IntSet;
use crate::model::View;
use crate::parameter::Parameter;

/// A `pharos_*` predicate: what the reader accepts, and what a call becomes. None can be reified.
pub struct Native {
    pub name: &'static str,
    pub parameters: &'static [Parameter],
    /// Whether the reader refuses a call whose arrays differ in length.
    pub parallel_arrays: bool,
    /// Also restricts the domains to what those constraints assume.
    pub lower: fn(NativeCall, &mut Context) -> Vec<Constraint>,
}

/// A call that fits its [`Native::parameters`], with no constant past the value limit.
pub struct NativeCall {
    pub operands: Vec<Operand>,
    /// Whether it is annotated with `bounds` or `domain`.
    pub asks_for_strength: bool,
}

pub enum Operand {
    View(View),
    Views(Vec<View>),
    Set(IntSet),
}

impl NativeCall {
    pub fn into_operands<const COUNT: usize>(self) -> [Operand; COUNT] {
        self.operands.try_into().unwrap_or_else(|_| unreachable!("the reader checks the arity"))
    }
}

impl Operand {
    pub fn view(&self) -> View {
        let Self::View(view) = self else { unreachable!("the reader checks types") };
        *view
    }

    pub fn flag(&self) -> bool {
        self.view() == View::TRUE
    }

    pub fn views(self) -> Vec<View> {
        let Self::Views(views) = self else { unreachable!("the reader checks types") };
        views
    }

    pub fn set(self) -> IntSet {
        let Self::Set(set) = self else { unreachable!("the reader checks types") };
        set
    }

    /// Items that count from the constant `base`, counting from 0 instead.
    pub fn positions(self, base: &Self) -> Vec<View> {
        self.views().into_iter().map(|item| item + -base.view().offset).collect()
    }

    /// The spans that start at these items.
    pub fn spans(self, lengths: Self) -> impl Iterator<Item = Span> {
        let pairs = self.views().into_iter().zip(lengths.views());
        pairs.map(|(start, length)| Span { start, length })
    }
}
