//! The store with its decision levels: which literals hold, and since when.
//!
//! At level 0 the trail is empty, so whatever has no entry holds at the root.

use super::literal::Literal;
use crate::kernel::image::Image;
use crate::kernel::layout::{BITS_PER_PART, NO_ENTRY, Test, Variable};
use crate::kernel::stepper::Stepper;

/// Making room for variables copies the image, so it is done for many at once.
const LEAST_SPARES: usize = 16;
const SPARE_ODDS: usize = 8;

/// The trail entry that made a literal true, and how much of that entry it needs: a bound's least
/// value, or the bits of the values removed.
#[derive(Clone, Copy, Debug)]
pub struct Need {
    pub entry: usize,
    pub amount: i64,
}

pub struct Trail<'a> {
    pub stepper: Stepper<'a>,
    /// The store at level 0.
    pub root: Vec<i64>,
    /// For each level above 0, the trail's length when it began.
    pub marks: Vec<usize>,
    /// The level of each trail entry, filled in by `note_levels`.
    levels: Vec<u32>,
    /// For each variable with a bitmap, what turns a value into its bit's place in the store.
    bit_origins: Vec<Option<i64>>,
    /// The image's variables after these are spare.
    variable_count: usize,
}

fn bit_origins(image: &Image) -> Vec<Option<i64>> {
    let origin = |variable: &Variable| {
        (variable.bitmap != 0).then(|| variable.bitmap * BITS_PER_PART - variable.base)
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
        self.bit_origins[variable].is_some()
    }

    /// Whether the literal and its negation can each be made true by one step.
    pub fn can_watch(&self, literal: Literal) -> bool {
        literal.is_bound() || self.has_bitmap(literal.variable())
    }

    pub fn least(&self, slot: usize) -> i64 {
        self.stepper.store()[slot]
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

    /// The slot and the bit of a value within the root's bounds, if its variable has a bitmap.
    fn bit_of(&self, variable: usize, value: i64) -> Option<(usize, i64)> {
        let place = (self.bit_origins[variable]? + value) as usize;
        Some((place / BITS_PER_PART as usize, 1 << (place % BITS_PER_PART as usize)))
    }

    /// The variable of a bitmap slot, and the value of that slot's first bit.
    pub fn owner(&self, slot: i64) -> (usize, i64) {
        let (image, header) = (&self.stepper.image, &self.stepper.image.header);
        let variable =
            image.words[(header.owners + slot - 2 * header.variable_count) as usize] as usize;
        (variable, slot * BITS_PER_PART - self.bit_origins[variable].expect("it owns a bitmap"))
    }

    fn contains(&self, variable: usize, value: i64) -> bool {
        let (low, high) = self.bounds(variable);
        (low..=high).contains(&value)
            && self
                .bit_of(variable, value)
                .is_none_or(|(slot, bit)| self.stepper.store()[slot] & bit != 0)
    }

    #[inline]
    pub fn is_true(&self, literal: Literal) -> bool {
        match literal.test() {
            Test::AtLeast | Test::NegatedAtLeast => {
                self.stepper.store()[literal.slot()] >= literal.value
            }
            Test::Equal => self.bounds(literal.variable()) == (literal.value, literal.value),
            Test::NotEqual => !self.contains(literal.variable(), literal.value),
        }
    }

    #[inline]
    pub fn is_false(&self, literal: Literal) -> bool {
        match literal.test() {
            Test::AtLeast | Test::NegatedAtLeast => {
                -self.stepper.store()[literal.slot() ^ 1] < literal.value
            }
            Test::Equal => !self.contains(literal.variable(), literal.value),
            Test::NotEqual => self.bounds(literal.variable()) == (literal.value, literal.value),
        }
    }

    pub fn is_open(&self, literal: Literal) -> bool {
        !self.is_true(literal) && !self.is_false(literal)
    }

    /// The last entry of a slot before which `held` was false.
    fn entry_where(&self, slot: usize, held: impl Fn(i64) -> bool) -> Option<usize> {
        let (trail, mut entry) = (self.stepper.trail(), self.stepper.latest(slot));
        while entry != NO_ENTRY && held(trail[entry as usize].before) {
            entry = self.stepper.reason(entry as usize).previous;
        }
        entry.try_into().ok()
    }

    /// Where a true bound or disequality became so; `None` at the root.
    pub fn locate(&self, literal: Literal) -> Option<Need> {
        let bound = |slot: usize, amount: i64| {
            self.entry_where(slot, |before| before >= amount).map(|entry| Need { entry, amount })
        };
        let (variable, value) = (literal.variable(), literal.value);
        if literal.is_bound() {
            return bound(literal.slot(), value);
        }
        let (low, high) = self.bounds(variable);
        let by_bound = match () {
            _ if value < low => Some(bound(2 * variable, value + 1)?),
            _ if value > high => Some(bound(2 * variable + 1, 1 - value)?),
            _ => None,
        };
        let Some((slot, bit)) = self
            .bit_of(variable, value)
            .filter(|&(slot, bit)| self.stepper.store()[slot] & bit == 0)
        else {
            return Some(by_bound.expect("a cited disequality holds"));
        };
        let by_hole =
            Need { entry: self.entry_where(slot, |before| before & bit == 0)?, amount: bit };
        Some(by_bound.filter(|by_bound| by_bound.entry < by_hole.entry).unwrap_or(by_hole))
    }

    /// The literals that an entry's change stands for, as far as they are needed.
    pub fn literals_of(&self, need: Need) -> impl Iterator<Item = Literal> + use<> {
        let slot = self.stepper.entry(need.entry).0.slot;
        let owner = (!self.is_bound_slot(slot)).then(|| self.owner(slot));
        let mut bits = if owner.is_some() { need.amount } else { 1 };
        std::iter::from_fn(move || {
            let bit = i64::from((bits != 0).then_some(bits.trailing_zeros())?);
            bits &= bits - 1;
            Some(
                owner.map_or(Literal::at_least(slot as usize, need.amount), |(variable, start)| {
                    Literal::new(variable, Test::NotEqual, start + bit)
                }),
            )
        })
    }

    /// The amount that covers both a need and another amount of the same entry.
    pub fn merged(&self, need: Need, amount: i64) -> i64 {
        if self.is_bound_slot(self.stepper.trail()[need.entry].slot) {
            need.amount.max(amount)
        } else {
            need.amount | amount
        }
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
