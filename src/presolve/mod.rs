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

mod claim;
mod clamps;
mod compact;
mod gaps;
mod infer;
mod limits;
mod merge;
mod messages;
mod rewrite;
mod rivals;
mod simplifier;
mod store;
#[cfg(test)]
mod tests;

use anyhow::Result;

pub use self::claim::{Caveat, Claim};
pub use self::clamps::Clamps;
use self::messages::{LIMITS, names};
pub use self::rewrite::{Comparison, Rewriter, compare};
use self::simplifier::Simplifier;
use self::store::Stop;
use crate::int_set::IntSet;
use crate::model::Model;

#[derive(Debug)]
pub struct Presolved {
    /// In normal form; `None` if there is no solution.
    pub model: Option<Model>,
    /// To be asked before anything is claimed about the solutions that the model lacks.
    pub clamps: Clamps,
}

/// `propagate` narrows the domains of a model in normal form, or finds that it has no solution.
///
/// Fails, naming the variables, if a value or a sum is too large.
pub fn presolve(
    model: Model,
    mut propagate: impl FnMut(&Model) -> Option<Vec<IntSet>>,
) -> Result<Presolved> {
    let mut clamps = Clamps::default();
    let Some(mut model) = normalize(model, &mut clamps)? else {
        return Ok(Presolved { model: None, clamps });
    };
    if !model.constraints.is_empty() {
        let Some(domains) = propagate(&model) else {
            return Ok(Presolved { model: None, clamps });
        };
        model.domains = domains;
    }
    // Even with the same domains this finds more: a narrowing alone wakes no constraint.
    // It clamps nothing, as every variable now has bounds that fit.
    let model = normalize(model, &mut clamps)?;
    Ok(Presolved { model, clamps })
}

fn normalize(mut model: Model, clamps: &mut Clamps) -> Result<Option<Model>> {
    let mut simplifier = Simplifier::new(&mut model);
    match simplify(&mut simplifier, &mut model, clamps) {
        Ok(()) => Ok(Some(compact::compact(model, simplifier))),
        Err(Stop::Infeasible) => Ok(None),
        Err(Stop::TooLarge(variables, origin)) => {
            let names = names(&model, &simplifier.store, &variables);
            Err(model.refusal(origin, format!("numbers too large around {names}: {LIMITS}")))
        }
    }
}

fn simplify(
    simplifier: &mut Simplifier,
    model: &mut Model,
    clamps: &mut Clamps,
) -> Result<(), Stop> {
    simplifier.store.normalize_domains()?;
    simplifier.settle()?;
    merge::merge_reifications(simplifier)?;
    simplifier.settle_changes()?;
    if let Some(needed) = limits::needed_clamps(simplifier)? {
        clamps.impose(needed, simplifier, model)?;
        simplifier.settle()?;
        limits::check(simplifier)?;
    }
    Ok(())
}
