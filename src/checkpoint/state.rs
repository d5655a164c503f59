//! What a checkpoint says about a search: version 1 of the format in `docs/checkpoints.md`.
//!
//! Users keep these files, so the types are frozen. That is why they repeat some of the solver's,
//! which are free to change. A change in what they hold or mean takes a new version, and a
//! conversion from this one.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::flatzinc::{self, Assignment, Program};
use crate::int_set::IntSet;
use crate::kernel::layout;

/// When optimising, the parts and the nogoods speak only of solutions better than `solution`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct State {
    pub goal: Goal,
    /// How many goals of a hierarchy are settled, at their values in `solution`.
    pub stage: usize,
    /// The bounds that were imposed to make values fit. Nothing is known of what lies beyond them.
    pub within: Vec<(Variable, Relation, i64)>,
    /// The solutions that were counted or listed. None of them lies in a part.
    pub counted: u64,
    pub solution: Option<Solution>,
    /// No solution has a better integer objective.
    pub bound: Option<i64>,
    pub variables: Vec<Variable>,
    /// What is left to search, from left to right.
    pub parts: Vec<Part>,
    pub nogoods: Vec<Nogood>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Goal {
    First,
    List,
    Count,
    Optimise,
}

/// By the names in the FlatZinc.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Solution(BTreeMap<String, Value>);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
enum Value {
    Int(i64),
    Float(f64),
    Set(Vec<(i64, i64)>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Variable {
    /// An integer, or a Boolean as 0 or 1.
    Whole(String),
    /// 1 if the set has this element, and otherwise 0.
    Member(String, i64),
}

/// Compares the variable at a position of [`State::variables`] with a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Condition(pub u32, pub Relation, pub i64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Relation {
    #[serde(rename = ">=")]
    AtLeast,
    #[serde(rename = "<=")]
    AtMost,
    #[serde(rename = "=")]
    Equal,
    #[serde(rename = "!=")]
    NotEqual,
}

/// The assignments that meet the whole path, or whose first unmet condition is an open one.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Part {
    pub path: Vec<Condition>,
    /// Positions in the path.
    pub open: Vec<u32>,
    /// Of the whole search; an estimate.
    pub share: f32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Nogood {
    pub never: Vec<Condition>,
    /// A lower one is of more use.
    pub lbd: u32,
}

impl State {
    /// Of a search that has yet to begin.
    pub fn whole(goal: Goal, stage: usize, solution: Option<Solution>) -> Self {
        Self {
            goal,
            stage,
            within: Vec::new(),
            counted: 0,
            solution,
            bound: None,
            variables: Vec::new(),
            parts: vec![Part { path: Vec::new(), open: Vec::new(), share: 1.0 }],
            nogoods: Vec::new(),
        }
    }
}

impl Goal {
    pub fn describe(self) -> &'static str {
        match self {
            Self::First => "a search for one solution",
            Self::List => "a list (-a or -n)",
            Self::Count => "a count (--count)",
            Self::Optimise => "an optimisation",
        }
    }
}

impl From<layout::Goal> for Goal {
    fn from(goal: layout::Goal) -> Self {
        match goal {
            layout::Goal::First => Self::First,
            layout::Goal::List => Self::List,
            layout::Goal::Count => Self::Count,
            layout::Goal::Optimise => Self::Optimise,
        }
    }
}

impl Solution {
    pub fn of(program: &Program, assignment: &Assignment) -> Self {
        let values = assignment.0.iter().map(|value| match value {
            flatzinc::Value::Int(value) => Value::Int(*value),
            flatzinc::Value::Float(value) => Value::Float(value.0),
            flatzinc::Value::Set(set) => Value::Set(set.ranges().to_vec()),
        });
        Self(program.variables.iter().map(|each| each.name.to_string()).zip(values).collect())
    }

    /// `None` if a variable has no value.
    pub fn assignment(&self, program: &Program) -> Option<Assignment> {
        let value = |name: &str| {
            Some(match self.0.get(name)? {
                Value::Int(value) => flatzinc::Value::Int(*value),
                Value::Float(value) => flatzinc::Value::Float((*value).into()),
                Value::Set(ranges) => flatzinc::Value::Set(IntSet::from_ranges(ranges.clone())),
            })
        };
        let values = program.variables.iter().map(|each| value(&each.name));
        values.collect::<Option<_>>().map(Assignment)
    }
}
