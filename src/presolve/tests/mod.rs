//! Tests of lowering, presolve and the decomposition for learning, which only work together.

mod clamps;
mod enumerate;
mod gaps;
mod normal_form;
mod origins;
mod random;
mod reductions;
mod rows;
mod shapes;

use self::enumerate::enumerate;
use self::normal_form::assert_normal_form;
use crate::flatzinc::Program;
use crate::int_set::IntSet;
use crate::model::Model;

fn parse(text: &str) -> Program {
    crate::flatzinc::parse("test", text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// The items may leave out `constraint`, and a plain `solve satisfy`.
fn flatzinc(items: &str) -> String {
    let items = items.split(';').map(str::trim).map(|item| {
        let has_keyword = ["var ", "array ", "solve "].iter().any(|word| item.starts_with(word));
        format!("{}{item};\n", if has_keyword { "" } else { "constraint " })
    });
    let text: String = items.collect();
    if text.contains("solve ") { text } else { text + "solve satisfy;" }
}

/// A propagation that narrows nothing.
fn identity(model: &Model) -> Option<Vec<IntSet>> {
    Some(model.domains.clone())
}
