//! The types of a FlatZinc predicate's parameters.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Bool,
    Int,
    Set,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub kind: Type,
    pub array: bool,
    pub constant: bool,
}

impl Parameter {
    const fn variable(kind: Type) -> Self {
        Self { kind, array: false, constant: false }
    }

    pub const fn array(self) -> Self {
        Self { array: true, ..self }
    }

    const fn constant(self) -> Self {
        Self { constant: true, ..self }
    }
}

/// In FlatZinc's own words: `array of var int`.
impl fmt::Display for Parameter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let array = if self.array { "array of " } else { "" };
        let variable = if self.constant { "" } else { "var " };
        let kind = match self.kind {
            Type::Bool => "bool",
            Type::Int => "int",
            Type::Set => "set of int",
            Type::Float => "float",
        };
        write!(formatter, "{array}{variable}{kind}")
    }
}

pub const BOOL: Parameter = Parameter::variable(Type::Bool);
pub const INT: Parameter = Parameter::variable(Type::Int);
pub const SET: Parameter = Parameter::variable(Type::Set);
pub const BOOLS: Parameter = BOOL.array();
pub const INTS: Parameter = INT.array();
pub const SETS: Parameter = SET.array();
pub const FLAG: Parameter = BOOL.constant();
pub const NUMBER: Parameter = INT.constant();
pub const VALUES: Parameter = SET.constant();
pub const FLAGS: Parameter = FLAG.array();
pub const NUMBERS: Parameter = NUMBER.array();
pub const FLOAT: Parameter = Parameter::variable(Type::Float);
pub const FLOATS: Parameter = FLOAT.array();
pub const REAL: Parameter = FLOAT.constant();
pub const REALS: Parameter = REAL.array();
