//! Turns a FlatZinc [`Program`] into a [`Model`], and a model's solutions back into assignments.
//!
//! Lowering is literal: it leaves constants, aliases and trivial constraints to presolve.

mod arithmetic;
mod builder;
mod calls;
mod floats;
mod globals;
mod learning;
mod logic;
mod script;
mod search;
mod sets;
mod size;
mod tables;

use std::sync::Arc;

use anyhow::{Context, Result};

use self::builder::Builder;
pub use self::floats::NotLinear;
pub use self::learning::{changes_for_learning, for_learning, suits_learning};
use crate::flatzinc::{Assignment, DeclarationId, Goal, Program, Type, Value};
use crate::model::floats::Completion;
use crate::model::{CallId, Model, Place};

/// A call on sets or on a named array is short, but can stand for millions of arguments. A model may
/// have this many, which take about 2 GB, and a few more for each call, so that a long file fits.
const ROOM: i64 = 1 << 27;
const ROOM_PER_CALL: i64 = 64;

/// Fails only on numbers or a model that are too large, and on what is [not linear](NotLinear) in a
/// continuous float.
pub fn lower(program: &Program) -> Result<Model> {
    lower_within(program, ROOM + ROOM_PER_CALL * program.constraints.len() as i64)
}

/// As [`lower`], with room for so many arguments.
pub fn lower_within(program: &Program, room: i64) -> Result<Model> {
    size::ensure_arrays_fit(program, room)?;
    let mut builder = Builder::with_room(room);
    builder.declare(&program.variables);
    let places =
        program.constraints.iter().map(|call| Place { line: call.line, predicate: call.name });
    let places: Arc<[Place]> = places.collect();
    for (index, (call, &place)) in program.constraints.iter().zip(places.iter()).enumerate() {
        builder.origin = CallId::at(index).into();
        builder.call(call).context(place)?;
        size::ensure_room(builder.room, room, place)?;
    }
    builder.model.places = places;
    floats::lower(&mut builder, program)?;
    for item in program.outputs.iter().flat_map(|output| output.items.iter()) {
        let views = builder.sources_of(item).to_vec();
        builder.model.outputs.extend(views);
    }
    builder.model.objective = match &program.goal {
        Goal::Satisfy => None,
        Goal::Minimize(value) | Goal::Maximize(value) if program.is_float(value) => {
            builder.model.objective
        }
        Goal::Minimize(cost) => Some(-builder.view(cost).context("the objective")?),
        Goal::Maximize(gain) => Some(builder.view(gain).context("the objective")?),
    };
    builder.model.minimises = matches!(program.goal, Goal::Minimize(_));
    builder.model.search = search::read(&builder, &program.annotations);
    builder.model.search.script = script::read(&builder, &program.directives.on_restart)?;
    Ok(builder.finish())
}

/// The program's variables in a solution of its model, presolved or not.
pub fn assignment(
    program: &Program,
    model: &Model,
    solution: &[i64],
    completion: Option<&Completion>,
) -> Assignment {
    let sources = model.source_values(solution);
    let floats =
        model.floats.iter().flat_map(|floats| floats.variable_values(&sources, completion));
    let mut floats = Vec::from_iter(floats).into_iter();
    let mut sources = sources.into_iter();
    let mut next = || sources.next().expect("the model was lowered from this program");
    let values = program.variables.iter().map(|declaration| match declaration.kind {
        Type::Bool | Type::Int => Value::Int(next()),
        Type::Float => Value::Float(floats.next().expect("each float has a value").into()),
        Type::Set => Value::Set(declaration.domain.values().filter(|_| next() == 1).collect()),
    });
    Assignment(values.collect())
}

/// What one of a model's sources stands for: a variable, or whether a set has an element.
#[derive(Clone, Copy, Debug)]
pub struct Subject {
    pub declaration: DeclarationId,
    pub element: Option<i64>,
}

impl Subject {
    pub fn value_in(self, assignment: &Assignment) -> i64 {
        match (&assignment.0[self.declaration.0 as usize], self.element) {
            (Value::Int(value), None) => *value,
            (Value::Set(set), Some(element)) => set.contains(element).into(),
            _ => unreachable!("the assignment fits the program"),
        }
    }
}

/// Of the first of the [sources](Model::sources), which are all but those of the floats.
pub fn subjects(program: &Program) -> impl Iterator<Item = Subject> {
    (0..).zip(&program.variables).flat_map(|(index, variable)| {
        let whole = matches!(variable.kind, Type::Bool | Type::Int).then_some(None);
        let elements = (variable.kind == Type::Set).then(|| variable.domain.values().map(Some));
        let elements = whole.into_iter().chain(elements.into_iter().flatten());
        elements.map(move |element| Subject { declaration: DeclarationId(index), element })
    })
}
