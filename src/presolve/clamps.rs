//! The bounds that presolve imposes to make values fit, and what they leave of a search's claims.
//!
//! A clamp *invents* a bound where the model has none, and *cuts* one that the model has. A claim
//! is made despite an invented bound, as every solver of finite domains does. It is withheld if a
//! cut may hide a solution that contradicts it.

use rustc_hash::FxHashMap;

use super::claim::{Caveat, Claim};
use super::limits::Clamp;
use super::rivals::Unclamped;
use super::simplifier::Simplifier;
use super::store::Stop;
use crate::int_set::IntSet;
use crate::model::{Model, View};

#[derive(Debug, Default)]
pub struct Clamps {
    clamps: Vec<Clamp>,
    has_cut: bool,
    /// `None` if there is no clamp.
    unclamped: Option<Box<Unclamped>>,
}

/// A bound that was imposed on one of the model's sources.
#[derive(Clone, Copy, Debug)]
pub struct SourceClamp {
    pub source: usize,
    pub is_upper: bool,
    pub limit: i64,
}

impl Clamps {
    pub fn is_empty(&self) -> bool {
        self.clamps.is_empty()
    }

    /// Narrows the domains of a settled simplifier, and notes that in its model.
    pub(super) fn impose(
        &mut self,
        clamps: Vec<Clamp>,
        simplifier: &mut Simplifier,
        model: &mut Model,
    ) -> Result<(), Stop> {
        simplifier.note_finite_results();
        self.has_cut = clamps.iter().any(|clamp| simplifier.store.is_bounded_above(clamp.side));
        if self.has_cut {
            let objective = model.objective.map(|objective| simplifier.store.resolve(objective));
            let best_side = objective.map(|objective| View { offset: 0, ..objective });
            model.objective_is_cut = clamps.iter().any(|clamp| Some(clamp.side) == best_side);
        }
        if !clamps.is_empty() {
            let (simplifier, model) = (simplifier.clone(), model.clone());
            self.unclamped = Some(Box::new(Unclamped { simplifier, model }));
        }
        for &Clamp { side, limit } in &clamps {
            model.clamped.push(View::of(side.variable));
            let outcome = simplifier.store.restrict(side, &IntSet::range(i64::MIN, limit));
            outcome.map_err(|_| Stop::too_large([side.variable]))?;
        }
        self.clamps.extend(clamps);
        Ok(())
    }

    /// `None` if the claim, which is true of the presolved model, is true of the program too.
    pub fn caveat(&self, claim: Claim) -> Option<Caveat> {
        let caveat = self.unclamped.as_ref()?.caveat(&self.clamps, claim)?;
        Some(if self.has_cut { caveat } else { Caveat::Invented })
    }

    /// `None` if one of them is on a variable that is no source.
    pub fn on_sources(&self) -> Option<Vec<SourceClamp>> {
        let Some(unclamped) = &self.unclamped else { return Some(Vec::new()) };
        let views =
            unclamped.model.sources.iter().map(|&view| unclamped.simplifier.store.resolve(view));
        let first_sources: FxHashMap<_, _> =
            views.enumerate().rev().map(|(source, view)| (view.variable, (source, view))).collect();
        let on_source = |&Clamp { side, limit }: &Clamp| {
            let &(source, view) = first_sources.get(&side.variable)?;
            let is_upper = view.negated == side.negated;
            Some(SourceClamp { source, is_upper, limit: view.apply(side.invert(limit)) })
        };
        self.clamps.iter().map(on_source).collect()
    }

    /// Whether a claim may have to be withheld.
    pub fn has_cut(&self) -> bool {
        self.has_cut
    }
}
