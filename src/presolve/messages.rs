//! The words in which presolve tells of its limits.

use super::store::Store;
use crate::model::{Model, VariableId};

pub const LIMITS: &str = "values must lie within ±2^60, and sums within ±2^62";

/// How many variables a message names.
const NAMES_SHOWN: usize = 8;

/// What the program calls these variables and their aliases.
pub fn names(model: &Model, store: &Store, variables: &[VariableId]) -> String {
    let mut involved = vec![false; store.domains().len()];
    for &variable in variables {
        store.class(variable).for_each(|member| involved[member.index()] = true);
    }
    let sources = model.sources.iter().zip(model.names.iter());
    let sources = sources
        .filter(|(source, _)| source.as_constant().is_none() && involved[source.variable.index()]);
    let mut names: Vec<String> =
        sources.take(NAMES_SHOWN + 1).map(|(_, name)| format!("`{name}`")).collect();
    if let Some(surplus) = names.get_mut(NAMES_SHOWN) {
        *surplus = "others".to_owned();
    }
    if names.is_empty() { "an intermediate result".to_owned() } else { names.join(", ") }
}
