//! Simplifies a model into *normal form*, keeping its solutions as seen through its sources,
//! and *reduces* it: see `passes` and `probing`. Only [`Keep::Best`] lets that drop solutions.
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

mod budget;
mod claim;
mod clamps;
mod compact;
mod gaps;
mod infer;
mod limits;
mod merge;
mod messages;
mod passes;
mod probing;
mod rewrite;
mod rivals;
mod simplifier;
mod store;
#[cfg(test)]
mod tests;

use std::fmt;

use anyhow::{Context, Result};
use strum::VariantArray;

pub use self::claim::{Caveat, Claim};
pub use self::clamps::{Clamps, SourceClamp};
use self::messages::{LIMITS, names};
use self::passes::{Pass, Passes};
use self::probing::Findings;
pub use self::probing::probe;
pub use self::rewrite::{Comparison, Rewriter, compare};
use self::simplifier::Simplifier;
use self::store::Stop;
use crate::int_set::IntSet;
use crate::model::{Constraint, Model, View};

#[derive(Debug)]
pub struct Presolved {
    /// In normal form; `None` if there is no solution.
    pub model: Option<Model>,
    /// To be asked before anything is claimed about the solutions that the model lacks.
    pub clamps: Clamps,
}

/// The solutions that presolve must leave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    All,
    /// An optimal one, or any one if there is no objective.
    Best,
}

/// Marks a refusal that a reduction may have caused.
#[derive(Debug)]
pub struct Reduced;

impl fmt::Display for Reduced {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("after a reduction")
    }
}

/// Brings a model into normal form, and no further. `propagate` narrows the domains of a model in
/// normal form, or finds that it has no solution.
///
/// Fails, naming the variables, if a value or a sum is too large.
pub fn presolve(
    model: Model,
    propagate: impl FnOnce(&Model) -> Option<Vec<IntSet>>,
) -> Result<Presolved> {
    presolve_with(model, &mut Passes::default(), propagate)
}

/// As [`presolve`], with every reduction that `keep` allows. A reduction can enlarge numbers, so
/// this may refuse a model that [`presolve`] accepts. Such an error is marked as [`Reduced`].
pub fn reduce<Found: Into<Findings>>(
    model: Model,
    keep: Keep,
    propagate: impl FnOnce(&Model) -> Option<Found>,
) -> Result<Presolved> {
    let mut passes = Passes::new(Pass::VARIANTS.iter().copied());
    if keep == Keep::All {
        passes.forbid_losses();
    }
    let mut has_propagated = false;
    let presolved = presolve_with(model, &mut passes, |model| {
        has_propagated = true;
        propagate(model)
    });
    log::info!("presolve: changes by pass: {passes}");
    if has_propagated || !passes.have_changed_nothing() {
        presolved.context(Reduced)
    } else {
        presolved
    }
}

fn presolve_with<Found: Into<Findings>>(
    model: Model,
    passes: &mut Passes,
    propagate: impl FnOnce(&Model) -> Option<Found>,
) -> Result<Presolved> {
    let mut clamps = Clamps::default();
    let first = normalize(model, |simplifier, model| {
        before_propagation(simplifier, model, passes, &mut clamps)
    });
    let Some(mut model) = first? else { return Ok(Presolved { model: None, clamps }) };
    if !model.constraints.is_empty() {
        let Some(Findings { domains, twins }) = propagate(&model).map(Into::into) else {
            return Ok(Presolved { model: None, clamps });
        };
        model.domains = domains;
        let alias = |(left, right)| Constraint::Equal {
            when: View::TRUE,
            unless: View::FALSE,
            left,
            right,
        };
        model.constraints.extend(twins.into_iter().map(alias));
    }
    if !clamps.is_empty() {
        // Such a pass would push variables against bounds that the program does not have.
        passes.forbid_losses();
    }
    // Even with the same domains this finds more: a narrowing alone wakes no constraint.
    let model = normalize(model, |simplifier, model| after_propagation(simplifier, model, passes))?;
    Ok(Presolved { model, clamps })
}

/// Makes everything fit. The passes here settle what would make propagation creep.
fn before_propagation(
    simplifier: &mut Simplifier,
    model: &mut Model,
    passes: &mut Passes,
    clamps: &mut Clamps,
) -> Result<(), Stop> {
    passes.run(&[Pass::Parallel], simplifier, model)?;
    if let Some(needed) = limits::needed_clamps(simplifier)? {
        clamps.impose(needed, simplifier, model)?;
        simplifier.settle()?;
        limits::check(simplifier)?;
    }
    if passes.run(&[Pass::Divisibility], simplifier, model)? {
        limits::check(simplifier)?;
    }
    Ok(())
}

/// Nothing is clamped here, as every variable now has bounds that fit.
fn after_propagation(
    simplifier: &mut Simplifier,
    model: &mut Model,
    passes: &mut Passes,
) -> Result<(), Stop> {
    use Pass::*;
    limits::check(simplifier)?;
    for pass in [Starts, Copies, Dual, Substitution, Parallel, Tightening, Cliques, Dominated] {
        // Each computes on the promise that every sum fits, which the one before may have broken.
        if passes.run(&[pass], simplifier, model)? {
            limits::check(simplifier)?;
        }
    }
    Ok(())
}

/// Settles a model, lets `finish` work on it, and compacts it.
fn normalize(
    mut model: Model,
    finish: impl FnOnce(&mut Simplifier, &mut Model) -> Result<(), Stop>,
) -> Result<Option<Model>> {
    let mut simplifier = Simplifier::new(&mut model);
    match simplify(&mut simplifier).and_then(|()| finish(&mut simplifier, &mut model)) {
        Ok(()) => Ok(Some(compact::compact(model, simplifier))),
        Err(Stop::Infeasible) => Ok(None),
        Err(Stop::TooLarge(variables, origin)) => {
            let names = names(&model, &simplifier.store, &variables);
            model.joints = simplifier.joints;
            Err(model.refusal(origin, format!("numbers too large around {names}: {LIMITS}")))
        }
    }
}

fn simplify(simplifier: &mut Simplifier) -> Result<(), Stop> {
    simplifier.store.normalize_domains()?;
    simplifier.settle()?;
    merge::merge_reifications(simplifier)?;
    simplifier.settle_changes()
}
