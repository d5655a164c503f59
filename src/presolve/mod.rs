//! Simplifies a model into *normal form*, keeping its solutions as seen through its sources.
//!
//! In normal form:
//! - Variable 0 is `{0}`, and fixed variables appear only as constants. Every other variable has
//!   a finite domain of two or more values, and `lb..lb + 1` is always `0..1`, so a Boolean is
//!   `x`, `1 - x` or a constant.
//! - [`VALUE_LIMIT`](crate::model::VALUE_LIMIT) and [`SUM_LIMIT`](crate::model::SUM_LIMIT) hold.
//!   All the arguments of a scheduling or counting constraint add up to at most `SUM_LIMIT`.
//! - No guard is false, no array is empty, and every constraint has a variable.
//! - A sum's terms have distinct variables, no offsets, and positive coefficients with no common
//!   factor. There are two or more, except in a guarded `AtMost`. A (dis)equality of one term or
//!   of two unit terms is an `Equal`, and a sum that is really a clause is one.
//! - A clause has two or more literals, of distinct variables.
//! - An `Equal` has a plain variable on the left, and a constant or another variable on the right.
//! - The phases, and each other list of views but the sources, have no constant and no variable twice.

mod compact;
mod infer;
mod limits;
mod merge;
mod rewrite;
mod simplifier;
mod store;
#[cfg(test)]
mod tests;

use anyhow::{Result, anyhow};

pub use self::rewrite::{Comparison, Fact, Rewriter, compare};
use self::simplifier::Simplifier;
use self::store::{Stop, Store};
use crate::int_set::IntSet;
use crate::model::{Model, VariableId};

/// How many variables a refusal names.
const NAMES_SHOWN: usize = 8;

#[derive(Debug)]
pub struct Presolved {
    /// In normal form; `None` if there is no solution.
    pub model: Option<Model>,
    /// Some variable was given a bound that the model does not imply.
    pub clamped: bool,
}

/// `propagate` narrows the domains of a model in normal form, or finds that it has no solution.
///
/// Fails, naming the variables, if a value or a sum is too large.
pub fn presolve(
    model: Model,
    mut propagate: impl FnMut(&Model) -> Option<Vec<IntSet>>,
) -> Result<Presolved> {
    let mut clamped = false;
    let Some(mut model) = normalize(model, &mut clamped)? else {
        return Ok(Presolved { model: None, clamped });
    };
    if !model.constraints.is_empty() {
        let Some(domains) = propagate(&model) else {
            return Ok(Presolved { model: None, clamped });
        };
        model.domains = domains;
    }
    // Even with the same domains this finds more: a narrowing alone wakes no constraint.
    let model = normalize(model, &mut clamped)?;
    Ok(Presolved { model, clamped })
}

fn normalize(mut model: Model, clamped: &mut bool) -> Result<Option<Model>> {
    let mut simplifier = Simplifier::new(&mut model);
    let outcome = simplify(&mut simplifier, &mut model);
    *clamped |= !model.clamped.is_empty();
    match outcome {
        Ok(()) => Ok(Some(compact::compact(model, simplifier))),
        Err(Stop::Infeasible) => Ok(None),
        Err(Stop::TooLarge(variables)) => Err(refusal(&model, &simplifier.store, &variables)),
    }
}

fn simplify(simplifier: &mut Simplifier, model: &mut Model) -> Result<(), Stop> {
    simplifier.store.normalize_domains()?;
    simplifier.settle()?;
    merge::merge_reifications(simplifier)?;
    simplifier.settle_changes()?;
    if limits::clamp(simplifier, &mut model.clamped)? {
        simplifier.settle()?;
        limits::check(simplifier)?;
    }
    Ok(())
}

fn refusal(model: &Model, store: &Store, variables: &[VariableId]) -> anyhow::Error {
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
    let names =
        if names.is_empty() { "an intermediate result".to_owned() } else { names.join(", ") };
    anyhow!("numbers too large around {names}: values must lie within ±2^60, and sums within ±2^62")
}
