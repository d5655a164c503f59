//! The engine one step at a time: the boundary to `kernels/host/steps.c`.
#![allow(unsafe_code, reason = "this is a C boundary")]

mod chains;
mod cycles;
mod residues;
mod root;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ffi::c_void;

use bytemuck::Zeroable;

pub use self::cycles::{Progress, refutation};
pub use self::root::{refined_root_domains, root_domains, settle, usual_work};
#[cfg(test)]
pub use self::{cycles::refutes, residues::rounded_bounds, root::root_domains_within};
use crate::int_set::IntSet;
use crate::kernel::entries::*;
use crate::kernel::image::{Capacity, Image};
use crate::kernel::layout::{
    Atom, BITS_PER_PART, Change, Course, NO_ENTRY, Outcome, Reason, Registers, Shape, Tactic,
};

/// Root propagation counts its work in a 32-bit number, which this keeps small.
const ROOT_WORK: i64 = 1 << 24;
/// Allocators take a block of this size fresh from the system, and so need not clear it.
const FRESH_BYTES: usize = 32 << 20;
/// A smaller buffer is not worth such a block.
const LARGE_BYTES: usize = 1 << 20;

/// A store with its trail. Every buffer is as long as `shape` and the image say, which is what
/// makes the calls into C sound.
pub struct Stepper<'a> {
    pub image: Cow<'a, Image>,
    shape: Shape,
    memory: Vec<i64>,
    changes: Vec<Change>,
    reasons: Vec<Reason>,
    latest: Vec<i64>,
    registers: Registers,
}

impl<'a> Stepper<'a> {
    pub fn new(image: &'a Image, trail: i64, seed: u32) -> Self {
        Self::on(
            Cow::Borrowed(image),
            trail,
            Registers { seed: seed.into(), ..Registers::default() },
        )
    }

    pub fn owning(image: Image) -> Self {
        let trail = image.first_capacity().trail;
        Self::on(Cow::Owned(image), trail, Registers::default())
    }

    fn on(image: Cow<'a, Image>, trail: i64, registers: Registers) -> Self {
        let shape = Shape { trail_capacity: trail, ..image.shape(Capacity { trail: 0, path: 0 }) };
        let mut memory = untouched_zeros(shape.size as usize);
        memory[..image.root().len()].copy_from_slice(image.root());
        Self {
            shape,
            memory,
            changes: untouched_zeros(trail as usize),
            reasons: untouched_zeros(trail as usize),
            latest: vec![NO_ENTRY; image.root().len()],
            registers,
            image,
        }
    }

    /// At a fixpoint with an empty trail: appends variables that are fixed to 0 until they are
    /// [`reset`](Self::reset). The slots of the bitmaps move up.
    pub fn add_spare_variables(&mut self, count: usize) {
        assert!(self.trail().is_empty());
        let image = self.image.with_spare_variables(self.store(), count);
        *self = Self::on(Cow::Owned(image), self.trail_capacity(), self.registers);
    }

    /// Gives other bounds to a spare variable, or narrower ones to any. That wakes nothing.
    pub fn reset(&mut self, variable: usize, low: i64, high: i64) {
        assert!(variable < self.image.variable_count() && low <= high);
        self.memory[2 * variable..][..2].copy_from_slice(&[low, -high]);
    }

    fn pointers(&mut self) -> StepperMemory {
        StepperMemory {
            image: self.image.words.as_ptr(),
            shape: &raw const self.shape,
            memory: self.memory.as_mut_ptr(),
            changes: self.changes.as_mut_ptr(),
            reasons: self.reasons.as_mut_ptr(),
            latest: self.latest.as_mut_ptr(),
            registers: &raw mut self.registers,
        }
    }

    pub fn store(&self) -> &[i64] {
        &self.memory[..self.latest.len()]
    }

    pub fn slot(&self, slot: usize) -> i64 {
        self.memory[slot]
    }

    pub fn registers(&self) -> &Registers {
        &self.registers
    }

    pub fn trail_capacity(&self) -> i64 {
        self.shape.trail_capacity
    }

    pub fn trail(&self) -> &[Change] {
        &self.changes[..self.changes.len().min(self.registers.top as usize)]
    }

    pub fn change(&self, entry: usize) -> Change {
        self.changes[entry]
    }

    pub fn reason(&self, entry: usize) -> Reason {
        self.reasons[entry]
    }

    /// The last trail entry for a slot, or [`NO_ENTRY`].
    pub fn latest(&self, slot: usize) -> i64 {
        self.latest[slot]
    }

    pub fn impose(&mut self, atom: Atom, cause: i64, detail: i64) {
        assert!(
            (atom.code / crate::kernel::layout::ATOM_TESTS).cast_unsigned()
                < self.image.variable_count() as u64
        );
        // SAFETY: the buffers fit the image, and the atom's variable is one of its own.
        unsafe { pharos_impose(&self.pointers(), atom, cause, detail) }
    }

    /// Pauses after `work`, or before a queued propagator if the trail is longer than `seen`.
    pub fn propagate(&mut self, work: i32, seen: usize) -> Outcome {
        // SAFETY: the buffers fit the image.
        let outcome = unsafe { pharos_propagate(&self.pointers(), work, seen as i32) };
        // A failure may rest on changes that were turned away, and then cannot be explained.
        if self.registers.top > self.shape.trail_capacity { Outcome::Full } else { outcome }
    }

    /// Takes back the entries from `mark` on, which must be a fixpoint before the search goes on.
    pub fn undo(&mut self, mark: usize) {
        assert!(mark <= self.trail().len());
        // SAFETY: the buffers fit the image, and the mark lies within the trail.
        unsafe { pharos_undo(&self.pointers(), mark as i32) }
    }

    /// A plan's next decision at a fixpoint. The items before `cursor` are known to be fixed.
    pub fn choose(&mut self, course: Course, guided: bool, cursor: &mut i32) -> Option<Atom> {
        let mut atom = Atom::default();
        assert!(*cursor >= 0);
        // SAFETY: the buffers fit the image, and a cursor past the plan's end finds nothing.
        unsafe { pharos_choose(&self.pointers(), course, guided, cursor, &mut atom) }
            .then_some(atom)
    }

    /// The solution that guides [`choose`](Self::choose), and that neighbourhoods lie around.
    pub fn set_solution(&mut self, values: &[i64]) {
        self.memory[self.shape.solution as usize..][..self.image.variable_count()][..values.len()]
            .copy_from_slice(values);
    }

    /// Fixes the choices outside a random neighbourhood to their values in that solution.
    pub fn fix_neighbourhood(&mut self, tactic: Tactic, size: i64) {
        assert!(self.image.header.choice_count > 0 || tactic == Tactic::Reconstruction);
        // SAFETY: the buffers fit the image, which has a choice for a random walk to start from.
        unsafe { pharos_fix_neighbourhood(&self.pointers(), tactic, size as i32) }
    }

    /// Starts afresh from a store of the same image, which must be a fixpoint.
    pub fn restore(&mut self, store: &[i64]) {
        self.undo(0);
        self.memory[..self.latest.len()].copy_from_slice(store);
        self.registers.keeps_order = 0;
    }

    /// Counts the current failure in the weights of `dom_w_deg`, if a record is to blame.
    pub fn weigh_failure(&mut self) {
        // SAFETY: the buffers fit the image, and the engine itself recorded the failed propagator.
        unsafe { pharos_weigh_failure(&self.pointers()) }
    }

    /// The change and the reason of a trail entry or, one past the last, of the failure.
    pub fn entry(&self, entry: usize) -> (Change, Reason) {
        match self.trail().get(entry) {
            Some(&change) => (change, self.reasons[entry]),
            None => (self.registers.refused, self.registers.refused_reason),
        }
    }

    /// Adds atoms that held before a propagator's entry and imply `needed`, which that entry
    /// made true. `root` is the store before any decision.
    pub fn explain(&mut self, root: &[i64], entry: usize, needed: Atom, atoms: &mut Vec<Atom>) {
        extern "C" fn cite(sink: *mut c_void, code: i64, value: i64) {
            // SAFETY: `sink` is the vector that `explain` holds exclusively during the call.
            unsafe { &mut *sink.cast::<Vec<Atom>>() }.push(Atom { code, value });
        }
        let (change, reason) = self.entry(entry);
        assert!(reason.record >= 0 && root.len() == self.latest.len());
        let sink = std::ptr::from_mut(atoms).cast();
        // SAFETY: the buffers and `root` fit the image, and the engine itself wrote the reason.
        unsafe {
            pharos_explain(
                &self.pointers(),
                root.as_ptr(),
                entry as i64,
                &reason,
                change.after,
                needed,
                Some(cite),
                sink,
            )
        }
    }

    /// Lengthens a trail that ran full, and runs everything again to make up for what it lost.
    pub fn grow(&mut self, trail: i64) {
        self.registers.top = self.trail().len() as i64;
        self.shape.trail_capacity = trail;
        self.changes.resize(trail as usize, Change::default());
        self.reasons.resize(trail as usize, Reason::default());
        // SAFETY: the buffers fit the image and the new shape.
        unsafe { pharos_wake_all(&self.pointers()) }
    }

    /// Makes the current store the root: its changes can no longer be taken back.
    pub fn forget_trail(&mut self) {
        for entry in 0..self.trail().len() {
            let slot = self.trail()[entry].slot;
            self.latest[slot as usize] = NO_ENTRY;
        }
        (self.registers.top, self.registers.head) = (0, 0);
    }

    /// Runs every propagator to a fixpoint at the root. Returns whether none failed.
    pub fn propagate_all(&mut self) -> bool {
        self.propagate_all_until(i64::MAX).expect("no run does so much work")
    }

    /// As [`propagate_all`](Self::propagate_all); `None` once the stepper's work reaches `limit`.
    fn propagate_all_until(&mut self, limit: i64) -> Option<bool> {
        let mut outcome = Outcome::Full;
        while matches!(outcome, Outcome::Full | Outcome::Paused) {
            let work = (limit - self.registers.work).min(ROOT_WORK);
            if work <= 0 {
                return None;
            }
            if outcome == Outcome::Full {
                // The events are lost with the trail, so everything has to run again.
                self.forget_trail();
                // SAFETY: the buffers fit the image.
                unsafe { pharos_wake_all(&self.pointers()) }
            }
            outcome = self.propagate(work as i32, i32::MAX as usize);
        }
        Some(outcome == Outcome::Fixpoint)
    }

    pub fn bounds(&self, variable: usize) -> (i64, i64) {
        let bounds = &self.memory[2 * variable..2 * variable + 2];
        (bounds[0], -bounds[1])
    }

    pub fn domain(&self, variable: usize) -> IntSet {
        let (store, layout) = (self.store(), self.image.variables()[variable]);
        let (low, high) = self.bounds(variable);
        if layout.bitmap == 0 {
            return IntSet::range(low, high);
        }
        let is_present = |bit: i64| {
            store[(layout.bitmap + bit / BITS_PER_PART) as usize] >> (bit % BITS_PER_PART) & 1 != 0
        };
        (low..=high).filter(|value| is_present(value - layout.base)).collect()
    }
}

/// Zeros that take no memory until they are written, as most of a trail never is.
fn untouched_zeros<T: Zeroable>(length: usize) -> Vec<T> {
    let is_large = length * size_of::<T>() >= LARGE_BYTES;
    let room = if is_large { length.max(FRESH_BYTES.div_ceil(size_of::<T>())) } else { length };
    let mut zeros = bytemuck::zeroed_vec(room);
    zeros.truncate(length);
    zeros
}
