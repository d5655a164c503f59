//! A FlatZinc file as data. Solutions are verified against this, never against a rewritten model.

use compact_str::CompactString;
use ordered_float::OrderedFloat;
use serde::{Deserialize, Serialize};

use super::signature::Signature;
use super::{Argument, DeclarationId, Items, Predicate, Reification};
use crate::int_set::IntSet;
use crate::parameter::Type;

/// A declared variable. A declaration with `= value` also adds an equality constraint.
#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: CompactString,
    pub kind: Type,
    /// The possible values (0 and 1 for a Boolean), or a set variable's finite universe.
    /// That of a float means nothing: its declared domain becomes a call.
    pub domain: IntSet,
    /// Both bounds are written as numbers, so even an extreme one does not stand for `infinity`.
    pub finite: bool,
    /// Marked `var_is_introduced` or `is_defined_var`: probably a function of other variables.
    pub derived: bool,
}

impl Declaration {
    pub fn boolean(name: &str) -> Self {
        let domain = IntSet::range(0, 1);
        Self { name: name.into(), kind: Type::Bool, domain, finite: true, derived: false }
    }

    /// Whether it has no possible value.
    pub fn is_empty(&self) -> bool {
        self.kind != Type::Set && self.domain.is_empty()
    }
}

/// The propagation strength that a constraint's annotation asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strength {
    #[default]
    Default,
    Bounds,
    Domain,
}

/// A constraint item. Its arguments fit its predicate in number, type and length.
#[derive(Clone, Debug)]
pub struct Call {
    pub predicate: Predicate,
    pub reification: Reification,
    /// The predicate's name as the file spells it, for messages.
    pub name: &'static str,
    /// With the reifying Boolean last, if there is one.
    pub arguments: Box<[Argument]>,
    pub strength: Strength,
    pub line: u32,
}

impl Call {
    /// A call that is on no line of the file. The arguments must fit the predicate.
    pub fn named(name: &str, arguments: Box<[Argument]>) -> Self {
        let Signature { name, predicate, reification, .. } = &Signature::named(name)[0];
        let (predicate, reification) = (*predicate, *reification);
        Self { predicate, reification, name, arguments, strength: Strength::Default, line: 0 }
    }

    pub fn variables(&self) -> impl Iterator<Item = DeclarationId> {
        self.arguments.iter().flat_map(Argument::variables)
    }
}

/// Something to print for each solution.
#[derive(Clone, Debug)]
pub struct Output {
    pub name: Box<str>,
    pub kind: Type,
    /// An array's index ranges; empty for a single variable.
    pub dimensions: Vec<(i64, i64)>,
    pub items: Items,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Goal {
    Satisfy,
    Minimize(Argument),
    Maximize(Argument),
}

/// An annotation of the solve item, or a part of one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Annotation {
    /// `name(arguments)`, or a bare name that is not declared.
    Call(Box<str>, Vec<Annotation>),
    /// An array literal, unless all its items are values.
    List(Vec<Annotation>),
    Value(Argument),
    Text,
}

#[derive(Clone, Debug)]
pub struct Program {
    pub variables: Vec<Declaration>,
    pub constraints: Vec<Call>,
    pub outputs: Vec<Output>,
    pub goal: Goal,
    pub annotations: Vec<Annotation>,
    pub directives: Directives,
}

/// What a file says beside its constraints: where they come from, which of them are only assumed,
/// and what to do at a restart.
#[derive(Clone, Debug, Default)]
pub struct Directives {
    /// Each with the position of its call, ascending.
    pub remarks: Vec<(usize, Remark)>,
    pub on_restart: Vec<OnRestart>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remark {
    /// The modeller's name for the constraint.
    Name(Box<str>),
    /// The compiler's call stack, which it keeps with `--keep-paths`.
    Path(Box<str>),
    /// The call makes its first argument true, which the model only assumes.
    Assumption,
    /// The call makes its first argument true, which switches on this part of a rewritten model.
    Part(Box<str>),
}

/// A call of MiniZinc's `on_restart` library. The solver sets each `result` at every restart.
#[derive(Clone, Debug)]
pub enum OnRestart {
    Status { result: Argument },
    Solution { input: Argument, result: Argument },
    LastValue { input: Argument, result: Argument },
    Uniform { low: Argument, high: Argument, result: Argument },
    Complete { marker: Argument },
}

impl Program {
    /// The variables among the outputs, perhaps with repeats.
    pub fn printed(&self) -> impl Iterator<Item = DeclarationId> {
        self.outputs.iter().flat_map(|output| output.items.iter()).flat_map(Argument::variables)
    }

    /// Whether an argument is a float, constant or not.
    pub fn is_float(&self, argument: &Argument) -> bool {
        match argument {
            Argument::Variable(id) => self.variables[id.0 as usize].kind == Type::Float,
            other => matches!(other, Argument::Float(_)),
        }
    }
}

/// What a solution gives one variable.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Int(i64),
    Set(IntSet),
    Float(OrderedFloat<f64>),
}

/// A value for each of a program's variables, by [`DeclarationId`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assignment(pub Vec<Value>);
