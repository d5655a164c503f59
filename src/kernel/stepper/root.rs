//! Propagation at the root, before any search.
//!
//! Bounds can creep across a wide domain one value at a time. When propagation takes unusually
//! long, it is helped on by refuting cycles of inequalities, by rounding in equations, and by shaving.
//! These write bounds without events, which is sound as propagation resumes with every propagator.

use std::collections::VecDeque;

use super::cycles::{Progress, refutes};
use super::residues::rounded_bounds;
use super::{Stepper, chains};
use crate::int_set::IntSet;
use crate::kernel::image::{Image, Purpose};
use crate::kernel::layout::{self, Atom, CAUSE_DECISION};
use crate::model::Model;
use crate::options::Domains;

/// Propagation is suspected of creeping after this much work for each word of the image.
const WORK_PER_WORD: i64 = 16;
/// After presolve, it is only suspected after this many times as much.
const SETTLING_FACTOR: i64 = 64;
/// Each look for a cycle waits this many times as long as the one before.
const PATIENCE_GROWTH: i64 = 4;
/// Propagation covers a shorter stretch soon enough by itself.
const SHORTEST_LEAP: i64 = 1 << 14;
/// By how much a leap shrinks when its stretch is not refuted.
const LEAP_DECAY: i64 = 8;

/// Root propagation has used up its work.
pub struct Unfinished;

/// Makes the root of a model's image a fixpoint. Returns false if there is no solution.
pub fn settle(model: &Model, image: &mut Image) -> bool {
    let mut stepper = Stepper::new(image, image.first_capacity().trail, 0);
    // Mostly presolve has left a fixpoint, but its last changes may have closed a cycle.
    let feasible = (stepper.propagate_all_until(SETTLING_FACTOR * usual_work(image)))
        .unwrap_or_else(|| matches!(converge(model, &mut stepper, i64::MAX), Ok(true)));
    let root = stepper.store().to_vec();
    image.set_root(&root);
    feasible
}

/// The domains after root propagation, or `None` if there is no solution.
pub fn root_domains(model: &Model, domains: Domains) -> Option<Vec<IntSet>> {
    refined_root_domains(model, domains, |_| true)
}

/// As [`root_domains`], after `refine` has taken the fixpoint to a narrower one, or refuted it.
pub fn refined_root_domains(
    model: &Model,
    domains: Domains,
    refine: impl FnOnce(&mut Stepper) -> bool,
) -> Option<Vec<IntSet>> {
    narrow(model, domains, i64::MAX, refine).unwrap_or_else(|_| Some(model.domains.clone()))
}

/// As [`root_domains`], giving up after about `work_limit`.
#[cfg(test)]
pub fn root_domains_within(
    model: &Model,
    domains: Domains,
    work_limit: i64,
) -> Result<Option<Vec<IntSet>>, Unfinished> {
    narrow(model, domains, work_limit, |_| true)
}

fn narrow(
    model: &Model,
    domains: Domains,
    work_limit: i64,
    refine: impl FnOnce(&mut Stepper) -> bool,
) -> Result<Option<Vec<IntSet>>, Unfinished> {
    // A model too large for an image is refused when it is compiled for the search.
    let Ok(image) = Image::build(model, Purpose { domains, ..Purpose::default() }) else {
        return Ok(Some(model.domains.clone()));
    };
    let mut stepper = Stepper::new(&image, image.first_capacity().trail, 0);
    chains::tighten(model, &mut stepper);
    let feasible = converge(model, &mut stepper, work_limit)? && refine(&mut stepper);
    let narrowed = model.domains.iter().enumerate();
    let narrowed = narrowed.map(|(index, domain)| domain.intersection(&stepper.domain(index)));
    Ok(feasible.then(|| narrowed.collect()))
}

impl Stepper<'_> {
    /// Whether propagation, helped on as at the root, refutes some atoms in about `work_limit`.
    /// The stepper, whose image is that of `model`, is of no further use.
    pub fn refutes(
        &mut self,
        model: &Model,
        atoms: impl Iterator<Item = Atom>,
        work_limit: i64,
    ) -> bool {
        for atom in atoms {
            self.impose(atom, CAUSE_DECISION, 0);
            self.forget_trail();
        }
        self.registers.failed != 0 || matches!(converge(model, self, work_limit), Ok(false))
    }
}

/// Whether the store may hold a solution.
fn converge(model: &Model, stepper: &mut Stepper, work_limit: i64) -> Result<bool, Unfinished> {
    let usual = usual_work(&stepper.image);
    let mut patience = usual;
    loop {
        match propagate(model, stepper, patience) {
            Ok(feasible) => return Ok(feasible),
            Err(_) if patience >= work_limit => return Err(Unfinished),
            Err(progress) => shave(model, stepper, &progress, patience / usual),
        }
        patience = patience.saturating_mul(PATIENCE_GROWTH);
    }
}

/// A propagation that takes more is suspected of creeping.
pub fn usual_work(image: &Image) -> i64 {
    WORK_PER_WORD * image.words.len() as i64
}

/// Whether the store may hold a solution or, if twice `work` does not tell, what still moves.
fn propagate(model: &Model, stepper: &mut Stepper, work: i64) -> Result<bool, Vec<Progress>> {
    let mut snapshots = [Vec::new(), Vec::new()];
    for bounds in &mut snapshots {
        let limit = stepper.registers.work.saturating_add(work);
        if let Some(feasible) = stepper.propagate_all_until(limit) {
            return Ok(feasible);
        }
        bounds.extend((0..model.domains.len()).map(|index| stepper.bounds(index)));
    }
    let [earlier, later] = snapshots;
    let pairs = earlier.into_iter().zip(later);
    let progress: Vec<_> =
        pairs.map(|(earlier, bounds)| Progress { bounds, creeps: bounds != earlier }).collect();
    if refutes(model, &progress) {
        return Ok(false);
    }
    for (view, least) in rounded_bounds(model, &progress) {
        let slot = layout::View::from(view).bound as usize;
        if least > (-stepper.memory[slot ^ 1]).into() {
            return Ok(false);
        }
        stepper.memory[slot] = stepper.memory[slot].max(least as i64);
    }
    Err(progress)
}

/// Moves creeping bounds in leaps, by refuting whole stretches next to them in a few `trials`.
fn shave(model: &Model, stepper: &mut Stepper, progress: &[Progress], trials: i64) {
    let width = |store: &[i64], slot: usize| -store[slot ^ 1] - store[slot];
    let slots = (0..2 * progress.len()).filter(|slot| progress[slot / 2].creeps);
    let mut leaps: VecDeque<_> = slots.map(|slot| (slot, i64::MAX)).collect();
    let mut trials = 0..trials;
    while let Some((slot, leap)) = leaps.pop_front() {
        let leap = leap.min(width(stepper.store(), slot) / 2);
        if leap < SHORTEST_LEAP || trials.next().is_none() {
            continue;
        }
        let (image, end) = (&*stepper.image, stepper.store()[slot] + leap);
        let mut trial = Stepper::new(image, stepper.trail_capacity(), 0);
        trial.memory[..image.root().len()].copy_from_slice(stepper.store());
        trial.memory[slot ^ 1] = -end;
        if matches!(propagate(model, &mut trial, usual_work(image)), Ok(false)) {
            stepper.memory[slot] = end + 1;
            leaps.push_front((slot, leap));
        } else {
            leaps.push_back((slot, leap / LEAP_DECAY));
        }
    }
}
