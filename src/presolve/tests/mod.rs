//! Tests of lowering, presolve and the decomposition for learning, which only work together.

mod enumerate;
mod normal_form;
mod random;
mod shapes;

use self::enumerate::enumerate;
use self::normal_form::assert_normal_form;
use crate::flatzinc::{self, Program};
use crate::int_set::IntSet;
use crate::model::Model;

fn parse(text: &str) -> Program {
    flatzinc::parse("test", text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// A propagation that narrows nothing.
fn identity(model: &Model) -> Option<Vec<IntSet>> {
    Some(model.domains.clone())
}
