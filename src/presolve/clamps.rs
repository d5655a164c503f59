//! The bounds that presolve imposes to make values fit, and what they leave of a search's claims.
//!
//! A clamp *invents* a bound where the model has none, and *cuts* one that the model has. A claim
//! is made despite an invented bound, as every solver of finite domains does. It is withheld if a
//! cut may hide a solution that contradicts it.

use std::fmt;

use super::messages::{LIMITS, names};
use super::simplifier::Simplifier;
use super::store::{Stop, Store};
use crate::int_set::IntSet;
use crate::model::{Constraint, Interval, Model, View};

/// Looking beyond one cut costs a pass over the model, and so many arguments may be passed in all.
const LOOK_BUDGET: usize = 1 << 22;

/// What a search says about the solutions that it has not printed or counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    NoSolution,
    NoOtherSolution,
    /// No solution takes [`Model::objective`] above this.
    NoneAbove(i64),
}

/// Why a claim that is true of the presolved model may be false of the program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Caveat {
    /// The claim is made, with this warning.
    Invented,
    /// The claim must be withheld.
    Cut { names: String, limit: i64 },
}

impl fmt::Display for Caveat {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invented => write!(
                out,
                "a variable has no bound, so one was invented: the result only holds within it"
            ),
            Self::Cut { names, limit } => write!(
                out,
                "the search kept {names} within ±{limit}, but the model allows more, so nothing \
                 is claimed about other solutions: {LIMITS}"
            ),
        }
    }
}

/// `side <= limit`, where the side is a variable or its negation.
#[derive(Clone, Copy, Debug)]
pub(super) struct Clamp {
    pub side: View,
    pub limit: i64,
}

impl Clamp {
    pub fn is_implied_by(self, store: &Store) -> bool {
        Interval::of(store.resolve(self.side), store.domains()).high <= self.limit.into()
    }
}

#[derive(Debug, Default)]
pub struct Clamps {
    clamps: Vec<Clamp>,
    /// Kept only if some clamp is a cut.
    unclamped: Option<Box<Unclamped>>,
}

/// Presolve's state just before it clamped.
#[derive(Debug)]
struct Unclamped {
    simplifier: Simplifier,
    /// Without the domains and constraints, which the simplifier holds.
    model: Model,
}

impl Clamps {
    /// Narrows the domains of a settled simplifier, and notes that in its model.
    pub(super) fn impose(
        &mut self,
        clamps: Vec<Clamp>,
        simplifier: &mut Simplifier,
        model: &mut Model,
    ) -> Result<(), Stop> {
        note_finite_results(simplifier);
        if clamps.iter().any(|clamp| simplifier.store.is_bounded_above(clamp.side)) {
            let objective = model.objective.map(|objective| simplifier.store.resolve(objective));
            let best_side = objective.map(|objective| View { offset: 0, ..objective });
            model.objective_is_cut = clamps.iter().any(|clamp| Some(clamp.side) == best_side);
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
        let Some(unclamped) = &self.unclamped else {
            return (!self.clamps.is_empty()).then_some(Caveat::Invented);
        };
        // A bound on the objective often bounds everything else.
        let rivals = unclamped.rivals(claim, None);
        let store = match &rivals {
            Ok(rivals) => &rivals.store,
            Err(Stop::Infeasible) => return None,
            Err(Stop::TooLarge(..)) => &unclamped.simplifier.store,
        };
        let (cuts, invented): (Vec<Clamp>, Vec<Clamp>) = (self.clamps.iter())
            .filter(|clamp| !clamp.is_implied_by(store))
            .partition(|clamp| store.is_bounded_above(clamp.side));
        let looks = LOOK_BUDGET / unclamped.size();
        let mut doubts = (cuts.into_iter().enumerate())
            .filter(|&(look, cut)| look > looks || !unclamped.is_harmless(cut, claim));
        match doubts.next() {
            Some((_, Clamp { side, limit })) => {
                let names = names(&unclamped.model, &unclamped.simplifier.store, &[side.variable]);
                Some(Caveat::Cut { names, limit })
            }
            None => (!invented.is_empty()).then_some(Caveat::Invented),
        }
    }
}

impl Unclamped {
    fn size(&self) -> usize {
        let mut size = self.simplifier.store.domains().len();
        self.simplifier.remaining().for_each(|constraint| constraint.for_each_view(|_| size += 1));
        size
    }

    /// Settles on the solutions that would contradict a claim and, if given, reach a cut's limit.
    fn rivals(&self, claim: Claim, cut: Option<Clamp>) -> Result<Simplifier, Stop> {
        let mut simplifier = self.simplifier.clone();
        if let (Claim::NoneAbove(bound), Some(objective)) = (claim, self.model.objective) {
            let better = IntSet::range(bound.saturating_add(1), i64::MAX);
            simplifier.store.restrict(objective, &better)?;
        }
        if let Some(Clamp { side, limit }) = cut {
            simplifier.store.restrict(side, &IntSet::range(limit, i64::MAX))?;
        }
        simplifier.settle()?;
        note_finite_results(&mut simplifier);
        Ok(simplifier)
    }

    /// Whether no rival lies beyond the cut, or each has a twin at the limit, which was searched.
    fn is_harmless(&self, cut: Clamp, claim: Claim) -> bool {
        let rivals = match self.rivals(claim, Some(cut)) {
            Ok(rivals) => rivals,
            Err(stop) => return matches!(stop, Stop::Infeasible),
        };
        let (store, side) = (&rivals.store, rivals.store.resolve(cut.side));
        let is_side = |view: View| store.resolve(view).variable == side.variable;
        let mut is_tied = store.class(side.variable).count()
            != self.simplifier.store.class(cut.side.variable).count();
        for constraint in rivals.remaining() {
            constraint.for_each_view(|view| is_tied |= is_side(view));
        }
        let is_listed =
            claim == Claim::NoOtherSolution && self.model.outputs.iter().copied().any(is_side);
        let allows_limit = store.domains()[side.variable.index()].contains(side.invert(cut.limit));
        cut.is_implied_by(store) || (allows_limit && !is_tied && !is_listed)
    }
}

/// A product or a power of bounded variables is bounded, even where 64 bits cannot say by what.
fn note_finite_results(simplifier: &mut Simplifier) {
    let Simplifier { store, constraints, .. } = simplifier;
    for constraint in constraints.iter().flatten() {
        if let Constraint::Product { left, right, result }
        | Constraint::Power { base: left, exponent: right, result } = *constraint
            && [left, -left, right, -right].into_iter().all(|side| store.is_bounded_above(side))
        {
            store.note_bounds(result, [true; 2]);
        }
    }
}
