//! Checks a solution against the FlatZinc it came from, before it is printed.
//!
//! This is the second opinion, so it shares no logic with lowering or the propagators, and is
//! written to be obviously right. Arithmetic is in `i128`, where no product of two values overflows.

mod arguments;
mod arithmetic;
mod floats;
mod globals;
mod sets;
#[cfg(test)]
mod tests;

use std::fmt;

use crate::flatzinc::{Assignment, Call, Goal, Predicate, Program, Reification, Type, Value};
use arguments::Arguments;

/// Why an assignment is not a solution.
#[derive(Debug, PartialEq, Eq)]
pub enum Violation {
    /// The assignment does not have one value for each variable.
    Length {
        values: usize,
        variables: usize,
    },
    Domain {
        variable: Box<str>,
        value: Value,
    },
    Constraint {
        name: &'static str,
        line: u32,
    },
    /// A constraint on floats that fails, if at all, by less than doubles can show.
    Blurred {
        name: &'static str,
        line: u32,
    },
}

impl fmt::Display for Violation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Length { values, variables } => {
                write!(formatter, "there are {values} values for {variables} variables")
            }
            Self::Domain { variable, value } => {
                let value: &dyn fmt::Display = match value {
                    Value::Int(value) => value,
                    Value::Set(set) => set,
                    Value::Float(value) => value,
                };
                write!(formatter, "`{variable}` = {value} is outside its declared domain")
            }
            Self::Constraint { name, line } => {
                write!(formatter, "the constraint `{name}` on line {line} does not hold")
            }
            Self::Blurred { name, line } => write!(
                formatter,
                "in doubles, the sides of the constraint `{name}` on line {line} cannot be told apart"
            ),
        }
    }
}

impl std::error::Error for Violation {}

/// Checks every declared domain and every constraint.
pub fn check(program: &Program, assignment: &Assignment) -> Result<(), Violation> {
    let (values, variables) = (assignment.0.len(), program.variables.len());
    if values != variables {
        return Err(Violation::Length { values, variables });
    }
    for (variable, value) in program.variables.iter().zip(&assignment.0) {
        let allowed = match (variable.kind, value) {
            (Type::Bool | Type::Int, Value::Int(value)) => variable.domain.contains(*value),
            (Type::Set, Value::Set(set)) => sets::is_subset(set, &variable.domain),
            (Type::Float, Value::Float(value)) => value.is_finite(),
            _ => false,
        };
        if !allowed {
            return Err(Violation::Domain {
                variable: variable.name.as_str().into(),
                value: value.clone(),
            });
        }
    }
    let Some(call) = program.constraints.iter().find(|call| !holds(call, assignment)) else {
        return Ok(());
    };
    let (name, line) = (call.name, call.line);
    let arguments = Arguments::new(&call.arguments, assignment);
    Err(match call.predicate {
        Predicate::Float(predicate) if floats::is_blurred(predicate, arguments) => {
            Violation::Blurred { name, line }
        }
        _ => Violation::Constraint { name, line },
    })
}

/// The objective's value; `None` unless there is one that is an integer.
pub fn objective(program: &Program, assignment: &Assignment) -> Option<i64> {
    match &program.goal {
        Goal::Satisfy => None,
        Goal::Minimize(value) | Goal::Maximize(value) => {
            (!program.is_float(value)).then(|| arguments::int(value, assignment))
        }
    }
}

/// The objective's value; `None` unless there is one that is a float.
pub fn float_objective(program: &Program, assignment: &Assignment) -> Option<f64> {
    match &program.goal {
        Goal::Satisfy => None,
        Goal::Minimize(value) | Goal::Maximize(value) => {
            program.is_float(value).then(|| arguments::float(value, assignment))
        }
    }
}

/// Whether one constraint holds. Each of its variables must have a value of the declared type.
pub fn holds(call: &Call, assignment: &Assignment) -> bool {
    let arguments = Arguments::new(&call.arguments, assignment);
    let control = || arguments.bool(call.arguments.len() - 1);
    let is = |wanted: bool| match call.predicate {
        Predicate::Float(predicate) => floats::is(wanted, predicate, arguments),
        _ => is_true(call, arguments) == wanted,
    };
    match call.reification {
        Reification::Plain => is(true),
        Reification::Full => is(control()),
        Reification::Half => !control() || is(true),
    }
}

/// The meaning of each predicate, leaving reification aside.
fn is_true(call: &Call, arguments: Arguments<'_>) -> bool {
    use Predicate::*;
    let bool = |position| arguments.bool(position);
    let int = |position| arguments.int(position);
    let set = |position| arguments.set(position);
    let ints = |position| arguments.ints(position);
    let item = |position, index| arguments.array(position).at(index);
    let sum_against_last = || arithmetic::compare_sum(ints(0).zip(ints(1)), int(2));
    match call.predicate {
        IntEq | BoolEq | Bool2Int => int(0) == int(1),
        IntNe | BoolNe => int(0) != int(1),
        IntLe | BoolLe => int(0) <= int(1),
        IntLt | BoolLt => int(0) < int(1),
        IntLinEq | BoolLinEq => sum_against_last().is_eq(),
        IntLinNe => sum_against_last().is_ne(),
        IntLinLe | BoolLinLe => sum_against_last().is_le(),

        IntAbs => int(0).abs() == int(1),
        IntPlus => int(0) + int(1) == int(2),
        IntTimes => int(0) * int(1) == int(2),
        // Rust, like FlatZinc, rounds towards zero.
        IntDiv => int(0).checked_div(int(1)) == Some(int(2)),
        IntMod => int(0).checked_rem(int(1)) == Some(int(2)),
        IntMin => int(0).min(int(1)) == int(2),
        IntMax => int(0).max(int(1)) == int(2),
        IntPow => arithmetic::power(int(0), int(1)) == Some(int(2)),
        ArrayIntMaximum => ints(1).max() == Some(int(0)),
        ArrayIntMinimum => ints(1).min() == Some(int(0)),

        BoolAnd => bool(0) && bool(1),
        BoolOr => bool(0) || bool(1),
        ArrayBoolAnd => ints(0).all(|value| value == 1),
        ArrayBoolOr => ints(0).any(|value| value == 1),
        ArrayBoolXor => ints(0).sum::<i128>() % 2 == 1,
        BoolClause => ints(0).any(|value| value == 1) || ints(1).any(|value| value == 0),

        Element => item(1, int(0) - 1).is_some_and(|item| item.int(0) == int(2)),
        SetElement => item(1, int(0) - 1).is_some_and(|item| item.set(0) == set(2)),
        Element2d => {
            let (row, column, columns) = (int(0) - int(2), int(1) - int(3), int(4));
            let index = row.saturating_mul(columns).saturating_add(column);
            (0..columns).contains(&column)
                && item(5, index).is_some_and(|cell| cell.int(0) == int(6))
        }

        SetIn => sets::contains(set(1), int(0)),
        SetEq => set(0) == set(1),
        SetNe => set(0) != set(1),
        SetLe => sets::compare(set(0), set(1)).is_le(),
        SetLt => sets::compare(set(0), set(1)).is_lt(),
        SetSubset => sets::is_subset(set(0), set(1)),
        SetSuperset => sets::is_subset(set(1), set(0)),
        SetCard => sets::cardinality(set(0)) == int(1),
        SetUnion => sets::combine(set(0), set(1), set(2), |left, right| left || right),
        SetIntersect => sets::combine(set(0), set(1), set(2), |left, right| left && right),
        SetDiff => sets::combine(set(0), set(1), set(2), |left, right| left && !right),
        SetSymdiff => sets::combine(set(0), set(1), set(2), |left, right| left != right),

        Table => is_row(arguments.array(0), arguments.array(1)),
        Global => globals::holds(call.name, arguments),
        Float(predicate) => floats::is(true, predicate, arguments),
    }
}

/// Whether `items` is one of the rows that `cells` holds end to end.
fn is_row(items: Arguments<'_>, cells: Arguments<'_>) -> bool {
    let mut row_starts = (0..cells.len()).step_by(items.len());
    row_starts
        .any(|start| (0..items.len()).all(|column| items.int(column) == cells.int(start + column)))
}
