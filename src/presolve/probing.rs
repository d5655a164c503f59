//! Propagates at the root, and then tries each Boolean both ways with the engine's propagators.
//!
//! A value that fails is removed. A bound that both values imply holds, and a Boolean that follows
//! both is an alias (Savelsbergh, "Preprocessing and probing techniques for mixed integer
//! programming problems", 1994). Every solution is kept.

use crate::int_set::IntSet;
use crate::kernel::layout::{ATOM_TESTS, Atom, CAUSE_DECISION, Outcome};
use crate::kernel::stepper::{self, Stepper};
use crate::model::{Model, VariableId, View};
use crate::options::Domains;

/// In the kernels' units: what probing may spend on finding nothing.
const TRIAL_WORK: i64 = 1 << 14;
/// What each finding earns, so that probing goes on while it pays.
const REWARD: i64 = 1 << 11;
const MOST_WORK: i64 = 1 << 17;
/// A probe that takes longer is cut short, with what it has found.
const PROBE_WORK: i32 = 1 << 12;

/// What every solution of a model obeys.
#[derive(Debug)]
pub struct Findings {
    pub domains: Vec<IntSet>,
    /// Booleans that are equal.
    pub twins: Vec<(View, View)>,
}

impl From<Vec<IntSet>> for Findings {
    fn from(domains: Vec<IntSet>) -> Self {
        Self { domains, twins: Vec::new() }
    }
}

/// For a model in normal form; `None` if it has no solution.
pub fn probe(model: &Model, domains: Domains) -> Option<Findings> {
    let mut twins = Vec::new();
    let domains = stepper::refined_root_domains(model, domains, |stepper| {
        stepper.forget_trail();
        Prober { stepper, twins: &mut twins, findings: 0 }.probe_booleans()
    })?;
    Some(Findings { domains, twins })
}

/// `x >= least` in an even slot of the store, and `-x >= least` in an odd one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Bound {
    slot: usize,
    least: i64,
}

impl Bound {
    fn variable(self) -> usize {
        self.slot / 2
    }

    fn atom(self) -> Atom {
        let code = self.variable() as i64 * ATOM_TESTS + self.slot as i64 % 2;
        Atom { code, value: self.least }
    }

    /// The Boolean that a bound on one makes true.
    fn literal(self) -> View {
        let boolean = View::of(VariableId::at(self.variable()));
        if self.slot.is_multiple_of(2) { boolean } else { !boolean }
    }
}

/// Between probes the stepper is at a fixpoint, and its trail is empty.
struct Prober<'a, 'image> {
    stepper: &'a mut Stepper<'image>,
    twins: &'a mut Vec<(View, View)>,
    findings: i64,
}

impl Prober<'_, '_> {
    /// Returns false if there is no solution.
    fn probe_booleans(&mut self) -> bool {
        let started = self.stepper.registers().work;
        let mut has_twin = vec![false; self.stepper.image.variable_count()];
        for variable in 0..has_twin.len() {
            let allowance = MOST_WORK.min(TRIAL_WORK + REWARD * self.findings);
            if self.stepper.registers().work - started > allowance {
                break;
            }
            if !self.is_open_boolean(variable) || has_twin[variable] {
                continue;
            }
            let known = self.twins.len();
            if !self.probe(variable) {
                return false;
            }
            self.twins[known..].iter().for_each(|(_, twin)| has_twin[twin.variable.index()] = true);
        }
        log::info!("presolve: findings by probing: {}", self.findings);
        true
    }

    fn is_open_boolean(&self, variable: usize) -> bool {
        self.stepper.bounds(variable) == (0, 1)
    }

    /// Returns false if there is no solution.
    fn probe(&mut self, variable: usize) -> bool {
        let truth = Bound { slot: 2 * variable, least: 1 };
        let falsity = Bound { slot: 2 * variable + 1, least: 0 };
        let Some(if_true) = self.consequences(truth) else { return self.establish(&[falsity]) };
        let Some(if_false) = self.consequences(falsity) else { return self.establish(&[truth]) };
        let find = |slot| {
            if_true.binary_search_by_key(&slot, |bound| bound.slot).ok().map(|index| if_true[index])
        };
        let mut common = Vec::new();
        for bound in if_false.into_iter().filter(|bound| bound.variable() != variable) {
            common.extend(find(bound.slot).map(|other| other.min(bound)));
            if self.is_open_boolean(bound.variable()) && find(bound.slot ^ 1).is_some() {
                self.twins.push((falsity.literal(), bound.literal()));
                self.findings += 1;
            }
        }
        common.is_empty() || self.establish(&common)
    }

    /// The bounds that an assumption raises, in the order of their slots; `None` if it fails.
    fn consequences(&mut self, assumption: Bound) -> Option<Vec<Bound>> {
        let bounds = (self.assume(&[assumption]) != Outcome::Failed).then(|| {
            let bound_slots = 2 * self.stepper.image.variable_count();
            let slots = self.stepper.trail().iter().map(|change| change.slot as usize);
            let slots = slots.filter(|&slot| slot < bound_slots);
            let mut bounds: Vec<_> =
                slots.map(|slot| Bound { slot, least: self.stepper.slot(slot) }).collect();
            bounds.sort_unstable();
            bounds.dedup();
            bounds
        });
        self.stepper.undo(0);
        bounds
    }

    /// Adds implied bounds to the root, unless they set others creeping. Returns false if there is
    /// no solution.
    fn establish(&mut self, bounds: &[Bound]) -> bool {
        match self.assume(bounds) {
            Outcome::Failed => return false,
            Outcome::Fixpoint => {
                self.stepper.forget_trail();
                self.findings += 1;
            }
            _ => self.stepper.undo(0),
        }
        true
    }

    fn assume(&mut self, bounds: &[Bound]) -> Outcome {
        bounds.iter().for_each(|bound| self.stepper.impose(bound.atom(), CAUSE_DECISION, 0));
        self.stepper.propagate(PROBE_WORK, i32::MAX as usize)
    }
}
