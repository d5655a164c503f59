//! Looks beyond the clamps for *rivals*: solutions of the program that contradict a claim.
//!
//! The search has shown that no rival lies within the clamps. So the claim holds if none can lie
//! beyond them, or if each that does has a twin within. No test here is complete.

use super::claim::{Caveat, Claim};
use super::gaps::Gaps;
use super::limits::Clamp;
use super::messages::names;
use super::simplifier::Simplifier;
use super::store::Stop;
use crate::int_set::IntSet;
use crate::model::{Interval, Model, View};

/// About how many arguments may be visited for one claim, which takes well under a second.
const BUDGET: usize = 1 << 22;
/// Bounds that still move after so many passes over the model are left to creep.
const PASSES: usize = 16;

/// Presolve's state just before it clamped.
#[derive(Debug)]
pub struct Unclamped {
    pub simplifier: Simplifier,
    /// Without the domains and constraints, which the simplifier holds.
    pub model: Model,
}

impl Unclamped {
    pub fn caveat(&self, clamps: &[Clamp], claim: Claim) -> Option<Caveat> {
        let mut size = self.simplifier.store.domains().len();
        self.simplifier.remaining().for_each(|constraint| constraint.for_each_view(|_| size += 1));
        let mut inquiry = Inquiry { unclamped: self, claim, passes_left: BUDGET / size };

        // A bound on the objective often bounds everything else.
        let rivals = inquiry.rivals(None);
        let store = match &rivals {
            Ok(rivals) if inquiry.shrink_to_fit(rivals, clamps) => return None,
            Ok(rivals) => &rivals.store,
            Err(Stop::Infeasible) => return None,
            Err(Stop::TooLarge(..)) => &self.simplifier.store,
        };
        let (cuts, invented): (Vec<Clamp>, Vec<Clamp>) = (clamps.iter())
            .filter(|clamp| !clamp.is_implied_by(store))
            .partition(|clamp| store.is_bounded_above(clamp.side));
        match cuts.into_iter().find(|&cut| !inquiry.is_harmless(cut)) {
            Some(Clamp { side, limit }) => {
                let names = names(&self.model, &self.simplifier.store, &[side.variable]);
                Some(Caveat::Cut { names, limit })
            }
            None => (!invented.is_empty()).then_some(Caveat::Invented),
        }
    }
}

struct Inquiry<'a> {
    unclamped: &'a Unclamped,
    claim: Claim,
    passes_left: usize,
}

impl Inquiry<'_> {
    /// Settles on the rivals or, given a cut, on those that reach its limit.
    fn rivals(&mut self, cut: Option<Clamp>) -> Result<Simplifier, Stop> {
        let mut rivals = self.unclamped.simplifier.clone();
        if let (Claim::NoneAbove(bound), Some(objective)) =
            (self.claim, self.unclamped.model.objective)
        {
            rivals.store.restrict(objective, &IntSet::range(bound.saturating_add(1), i64::MAX))?;
        }
        if let Some(Clamp { side, limit }) = cut {
            rivals.store.restrict(side, &IntSet::range(limit, i64::MAX))?;
        }
        let Model { floats, sources, .. } = &self.unclamped.model;
        let bounds = |source: usize| {
            Interval::of(rivals.store.resolve(sources[source]), rivals.store.domains()).to_range()
        };
        for (source, (low, high)) in
            floats.as_ref().map_or(Vec::new(), |floats| floats.implied_ranges(bounds))
        {
            rivals.store.restrict(sources[source], &IntSet::range(low, high))?;
        }
        for _ in 0..PASSES {
            self.passes_left = self.passes_left.saturating_sub(1);
            if !rivals.tighten()? || self.passes_left == 0 {
                break;
            }
        }
        rivals.note_finite_results();
        Ok(rivals)
    }

    /// The views in which a twin must not differ, since each of their values is printed or counted.
    fn listed(&self) -> &[View] {
        if self.claim == Claim::NoOtherSolution { &self.unclamped.model.outputs } else { &[] }
    }

    /// Floats can tie a variable down, or print it, where the model shows nothing of that.
    fn knows_twins(&self) -> bool {
        !self.unclamped.model.lists_by_floats()
    }

    /// Whether each rival has a twin within all the clamps, by the small-model property.
    fn shrink_to_fit(&self, rivals: &Simplifier, clamps: &[Clamp]) -> bool {
        let store = &rivals.store;
        let least_limit = clamps.iter().map(|clamp| clamp.limit).min().unwrap_or(0);
        // One gap more than the property needs leaves room for an alias's offset.
        let gap = least_limit / (store.domains().len() as i64 + 2);
        let gaps = Gaps { domains: store.domains(), gap };
        let is_spared = |image: View| !gaps.is_far(image) || gaps.spare_domain(image);
        gap >= 1
            && self.knows_twins()
            && clamps.iter().all(|clamp| store.resolve(clamp.side).offset.abs() <= gap)
            && store.images().all(is_spared)
            && rivals.remaining().all(|constraint| gaps.spare_constraint(constraint))
            && !self.listed().iter().any(|&view| gaps.is_far(store.resolve(view)))
    }

    /// Whether no rival lies beyond the cut, or each has a twin at its limit.
    fn is_harmless(&mut self, cut: Clamp) -> bool {
        if self.passes_left == 0 {
            return false;
        }
        let rivals = match self.rivals(Some(cut)) {
            Ok(rivals) => rivals,
            Err(stop) => return matches!(stop, Stop::Infeasible),
        };
        let (store, side) = (&rivals.store, rivals.store.resolve(cut.side));
        let is_side = |view: View| store.resolve(view).variable == side.variable;
        let aliases_before = self.unclamped.simplifier.store.class(cut.side.variable).count();
        let mut is_tied = store.class(side.variable).count() != aliases_before
            || self.listed().iter().copied().any(is_side);
        for constraint in rivals.remaining() {
            constraint.for_each_view(|view| is_tied |= is_side(view));
        }
        let allows_limit = store.domains()[side.variable.index()].contains(side.invert(cut.limit));
        cut.is_implied_by(store) || (allows_limit && !is_tied && self.knows_twins())
    }
}
