//! Writes a solution as MiniZinc expects to read it.

use std::fmt::{self, Write};

use super::{Argument, Assignment, Output, Program, Type, Value};
use crate::int_set::IntSet;

impl Program {
    /// A `name = value;` line for each output, without the separator.
    pub fn format_solution(&self, assignment: &Assignment) -> String {
        let mut text = String::new();
        for output in &self.outputs {
            write_output(&mut text, output, assignment).expect("a string takes any text");
        }
        text
    }
}

fn write_output(text: &mut String, output: &Output, assignment: &Assignment) -> fmt::Result {
    let is_array = !output.dimensions.is_empty();
    text.push_str(&output.name);
    text.push_str(" = ");
    if is_array {
        write!(text, "array{}d(", output.dimensions.len())?;
        for (low, high) in &output.dimensions {
            write!(text, "{low}..{high}, ")?;
        }
        text.push('[');
    }
    for (position, item) in output.items.iter().enumerate() {
        if position > 0 {
            text.push_str(", ");
        }
        match item {
            Argument::Int(value) => write_scalar(text, output.kind, *value),
            Argument::Float(value) => write_float(text, *value),
            Argument::Set(set) => write_set(text, set),
            Argument::Variable(id) => match &assignment.0[id.0 as usize] {
                Value::Int(value) => write_scalar(text, output.kind, *value),
                Value::Float(value) => write_float(text, value.0),
                Value::Set(set) => write_set(text, set),
            },
            Argument::Array(_) => unreachable!("arrays do not nest"),
        }?;
    }
    text.write_str(if is_array { "]);\n" } else { ";\n" })
}

fn write_scalar(text: &mut String, kind: Type, value: i64) -> fmt::Result {
    match kind {
        Type::Bool => text.write_str(if value == 0 { "false" } else { "true" }),
        _ => write!(text, "{value}"),
    }
}

/// The shortest text that reads back as the same float, with a point or an exponent, and no `-0.0`.
fn write_float(text: &mut String, value: f64) -> fmt::Result {
    write!(text, "{:?}", value + 0.0)
}

fn write_set(text: &mut String, set: &IntSet) -> fmt::Result {
    if let [(low, high)] = set.ranges()
        && low < high
    {
        return write!(text, "{low}..{high}");
    }
    text.push('{');
    for (position, value) in set.values().enumerate() {
        write!(text, "{}{value}", if position > 0 { "," } else { "" })?;
    }
    text.write_char('}')
}
