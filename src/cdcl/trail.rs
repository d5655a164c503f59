//! The store with its decision levels: which literals hold, and since when.
//!
//! At level 0 the trail is empty, so whatever has no entry holds at the root.

use std::cell::Cell;
use std::hint::select_unpredictable;

use super::literal::Literal;
use crate::kernel::image::Image;
use crate::kernel::layout::{BITS_PER_PART, NO_ENTRY, Test, Variable};
use crate::kernel::stepper::Stepper;

/// An origin that puts the bit of every value far beyond the store.
const NO_BITMAP: i64 = i64::MIN;
/// Making room for variables copies the image, so it is done for many at once.
const LEAST_SPARES: usize = 16;
const SPARE_ODDS: usize = 8;
/// An entry that lies more changes back than this is remembered, in one of so many places.
const SHORT_WALK: usize = 32;
const DISTANT_PLACES: usize = 64;

/// The trail entry that made a literal true, and how much of that entry it needs: a bound's least
/// value, or the bits of the values removed.
#[derive(Clone, Copy, Debug)]
pub struct Need {
    pub entry: usize,
    pub amount: i64,
    is_bound: bool,
}

impl Need {
    /// The amount that covers both this need and another amount of the same entry.
    #[inline]
    pub fn merged(self, amount: i64) -> i64 {
        select_unpredictable(self.is_bound, self.amount.max(amount), self.amount | amount)
    }
}

pub struct Trail<'a> {
    pub stepper: Stepper<'a>,
    /// The store at level 0.
    pub root: Vec<i64>,
    /// For each level above 0, the trail's length when it began.
    pub marks: Vec<usize>,
    /// The level of each trail entry, filled in by `note_levels`.
    levels: Vec<u32>,
    /// For each variable, what turns a value into its bit's place in the store.
    bit_origins: Vec<i64>,
    /// The image's variables after these are spare.
    variable_count: usize,
    /// Entries that were long to find, by a hash of their slot. They may be out of date.
    distant: [Cell<usize>; DISTANT_PLACES],
}

fn bit_origins(image: &Image) -> Vec<i64> {
    let origin = |variable: &Variable| {
        if variable.bitmap == 0 {
            NO_BITMAP
        } else {
            variable.bitmap * BITS_PER_PART - variable.base
        }
    };
    image.variables().iter().map(origin).collect()
}

impl<'a> Trail<'a> {
    pub fn new(image: &'a Image, trail: i64, seed: u32) -> Self {
        Self {
            stepper: Stepper::new(image, trail, seed),
            root: image.root().to_vec(),
            marks: Vec::new(),
            levels: Vec::new(),
            bit_origins: bit_origins(image),
            variable_count: image.variable_count(),
            distant: std::array::from_fn(|_| Cell::new(0)),
        }
    }

    pub fn variable_count(&self) -> usize {
        self.variable_count
    }

    /// At a root that has been folded.
    pub fn add_variable(&mut self, low: i64, high: i64) -> usize {
        let variable = self.variable_count;
        if variable == self.bit_origins.len() {
            self.stepper.add_spare_variables((variable / SPARE_ODDS).max(LEAST_SPARES));
            self.root = self.stepper.store().to_vec();
            self.bit_origins = bit_origins(&self.stepper.image);
        }
        self.stepper.reset(variable, low, high);
        self.root[2 * variable..][..2].copy_from_slice(&[low, -high]);
        self.variable_count += 1;
        variable
    }

    pub fn level(&self) -> usize {
        self.marks.len()
    }

    pub fn has_bitmap(&self, variable: usize) -> bool {
        self.bit_origins[variable] != NO_BITMAP
    }

    /// Whether the literal and its negation can each be made true by one step.
    pub fn can_watch(&self, literal: Literal) -> bool {
        literal.is_bound() || self.has_bitmap(literal.variable())
    }

    pub fn least(&self, slot: usize) -> i64 {
        self.stepper.slot(slot)
    }

    /// Of what `slot` holds the lower bound of.
    pub fn greatest(&self, slot: usize) -> i64 {
        -self.least(slot ^ 1)
    }

    pub fn is_bound_slot(&self, slot: i64) -> bool {
        (slot as usize) < 2 * self.bit_origins.len()
    }

    pub fn bounds(&self, variable: usize) -> (i64, i64) {
        self.stepper.bounds(variable)
    }

    /// The variable of a bitmap slot, and the value of that slot's first bit.
    pub fn owner(&self, slot: i64) -> (usize, i64) {
        let (image, header) = (&self.stepper.image, &self.stepper.image.header);
        let variable =
            image.words[(header.owners + slot - 2 * header.variable_count) as usize] as usize;
        (variable, slot * BITS_PER_PART - self.bit_origins[variable])
    }

    /// The slot and the bit of a value. Without a bitmap, or outside it, they mean nothing.
    #[inline]
    fn bit_of(&self, variable: usize, value: i64) -> (usize, i64) {
        let place = self.bit_origins[variable].wrapping_add(value) as usize;
        (place / BITS_PER_PART as usize, 1 << (place % BITS_PER_PART as usize))
    }

    /// Whether a value's bit is cleared, if the value lies within the root's bounds.
    #[inline]
    fn is_hole(&self, variable: usize, value: i64) -> bool {
        let (slot, bit) = self.bit_of(variable, value);
        self.stepper.store().get(slot).unwrap_or(&bit) & bit == 0
    }

    /// The outcomes are hard to predict, so this computes both and does not branch on them.
    #[inline(always)]
    pub fn is_true(&self, literal: Literal) -> bool {
        if literal.is_bound() {
            return self.least(literal.slot()) >= literal.value;
        }
        let (variable, value) = (literal.variable(), literal.value);
        let (low, high) = self.bounds(variable);
        let is_absent = (value < low) | (value > high) | self.is_hole(variable, value);
        select_unpredictable(
            literal.code.is_multiple_of(2),
            (low == value) & (high == value),
            is_absent,
        )
    }

    #[inline(always)]
    pub fn is_false(&self, literal: Literal) -> bool {
        if literal.is_bound() {
            return self.greatest(literal.slot()) < literal.value;
        }
        self.is_true(Literal { code: literal.code ^ 1, ..literal })
    }

    #[inline]
    pub fn is_open(&self, literal: Literal) -> bool {
        !(self.is_true(literal) | self.is_false(literal))
    }

    /// The last entry of a slot before which `held` was false.
    #[inline]
    fn entry_where(&self, slot: usize, mut held: impl FnMut(i64) -> bool) -> Option<usize> {
        let mut entry = self.stepper.latest(slot);
        while entry != NO_ENTRY && held(self.stepper.change(entry as usize).before) {
            entry = self.stepper.reason(entry as usize).previous;
        }
        entry.try_into().ok()
    }

    #[inline]
    fn locate_bound(&self, slot: usize, amount: i64) -> Option<Need> {
        let mut steps = 0;
        let mut entry = self.entry_where(slot, |before| {
            steps += usize::from(before >= amount);
            before >= amount && steps <= SHORT_WALK
        })?;
        if steps > SHORT_WALK {
            entry = self.distant_entry(slot, amount)?;
        }
        Some(Need { entry, amount, is_bound: true })
    }

    /// Each step of a bound that creeps may cite the same early bound, such as a factor's sign.
    /// Walking back to that each time would make the analysis quadratic.
    #[cold]
    fn distant_entry(&self, slot: usize, amount: i64) -> Option<usize> {
        if self.root[slot] >= amount {
            return None;
        }
        let place = &self.distant[slot % DISTANT_PLACES];
        let is_known = self.stepper.trail().get(place.get()).is_some_and(|change| {
            change.slot as usize == slot && change.before < amount && amount <= change.after
        });
        if !is_known {
            place.set(self.entry_where(slot, |before| before >= amount)?);
        }
        Some(place.get())
    }

    /// Where a true bound or disequality became so; `None` at the root.
    #[inline(always)]
    pub fn locate(&self, literal: Literal) -> Option<Need> {
        if literal.is_bound() {
            return self.locate_bound(literal.slot(), literal.value);
        }
        let (variable, value) = (literal.variable(), literal.value);
        let (low, high) = self.bounds(variable);
        let by_bound = match () {
            _ if value < low => Some(self.locate_bound(2 * variable, value + 1)?),
            _ if value > high => Some(self.locate_bound(2 * variable + 1, 1 - value)?),
            _ => None,
        };
        if !self.is_hole(variable, value) {
            return Some(by_bound.expect("a cited disequality holds"));
        }
        let (slot, bit) = self.bit_of(variable, value);
        let entry = self.entry_where(slot, |before| before & bit == 0)?;
        let by_hole = Need { entry, amount: bit, is_bound: false };
        Some(by_bound.filter(|by_bound| by_bound.entry < entry).unwrap_or(by_hole))
    }

    #[inline]
    pub fn need(&self, entry: usize, amount: i64) -> Need {
        Need { entry, amount, is_bound: self.is_bound_slot(self.stepper.change(entry).slot) }
    }

    /// The literals that an entry's change stands for, as far as they are needed.
    #[inline]
    pub fn literals_of(&self, need: Need) -> impl Iterator<Item = Literal> + use<> {
        let slot = self.stepper.change(need.entry).slot;
        let (first, mut bits) = if need.is_bound {
            (Literal::at_least(slot as usize, need.amount), 1)
        } else {
            let (variable, start) = self.owner(slot);
            (Literal::new(variable, Test::NotEqual, start), need.amount)
        };
        std::iter::from_fn(move || {
            let bit = i64::from((bits != 0).then_some(bits.trailing_zeros())?);
            bits &= bits - 1;
            Some(Literal { value: first.value + bit, ..first })
        })
    }

    /// Brings [`level_of`](Self::level_of) up to date with the trail.
    pub fn note_levels(&mut self) {
        self.levels.resize(self.stepper.trail().len(), self.marks.len() as u32);
    }

    pub fn level_of(&self, entry: usize) -> usize {
        self.levels[entry] as usize
    }

    pub fn begin_level(&mut self) {
        self.note_levels();
        self.marks.push(self.levels.len());
    }

    pub fn return_to(&mut self, level: usize) {
        let mark = self.marks[level];
        self.stepper.undo(mark);
        self.levels.truncate(mark);
        self.marks.truncate(level);
    }

    /// Makes the changes of level 0 part of the root. Returns whether there were any.
    pub fn fold_into_root(&mut self) -> bool {
        let changed = !self.stepper.trail().is_empty();
        for change in self.stepper.trail() {
            self.root[change.slot as usize] = change.after;
        }
        self.stepper.forget_trail();
        self.levels.clear();
        changed
    }
}
