//! Refuses a program that repeats long arrays too often, before any of them is copied.

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;

use crate::flatzinc::{Argument, Program};
use crate::model::Place;

/// Each call has room of its own for a shorter array.
const LONG_ARRAY: usize = 64;

/// Counts only variables, as constants may be shared. The builder counts the rest as it goes.
pub fn ensure_arrays_fit(program: &Program, room: i64) -> Result<()> {
    let (mut left, mut counts) = (room, FxHashMap::default());
    for call in &program.constraints {
        for argument in &call.arguments {
            let count = || argument.variables().count() as i64;
            left -= match argument {
                Argument::Array(items) if items.len() >= LONG_ARRAY => {
                    *counts.entry(items.as_ptr()).or_insert_with(count)
                }
                _ => 0,
            };
        }
        ensure_room(left, room, Place { line: call.line, predicate: call.name })?;
    }
    Ok(())
}

pub fn ensure_room(left: i64, room: i64, place: Place) -> Result<()> {
    ensure!(left >= 0, "{place}: the model is too large: it expands to more than {room} arguments");
    Ok(())
}
