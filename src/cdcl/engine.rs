//! Propagation by nogoods, by the kernels and by Rust propagators, and the reason of each change.

use std::collections::{BTreeMap, BTreeSet};

use super::literal::Literal;
use super::nogoods::{NogoodId, Nogoods};
use super::propagator::Propagators;
use super::trail::Trail;
use crate::kernel::image::Image;
use crate::kernel::layout::{
    Atom, CAUSE_DECISION, CAUSE_HOLES, CAUSE_NOGOOD, CAUSE_RUST, Outcome, Test,
};

const WORK_PER_CALL: i32 = 1 << 16;
/// The trail is taken back once resolution is this many entries behind its end.
const LOOK_BACK: usize = 512;

#[derive(Clone, Copy, Debug)]
pub enum Conflict {
    /// The store refused a change.
    Refused,
    Violated(NogoodId),
    /// The literals that cannot all hold have been handed to the analysis.
    Cited,
}

pub struct Engine<'a> {
    pub trail: Trail<'a>,
    pub nogoods: Nogoods,
    pub propagators: Propagators<'a>,
    /// The trail entries that the nogoods and the Rust propagators have been told of.
    seen: usize,
    tracing_work: u64,
}

impl<'a> Engine<'a> {
    pub fn new(image: &'a Image, capacity: i64, seed: u32) -> Self {
        let trail = Trail::new(image, capacity, seed);
        Self {
            nogoods: Nogoods::new(&trail),
            trail,
            propagators: Propagators::default(),
            seen: 0,
            tracing_work: 0,
        }
    }

    /// In the kernels' units.
    pub fn work(&self) -> u64 {
        self.trail.stepper.registers().work as u64
            + self.nogoods.work
            + self.propagators.work
            + self.tracing_work
    }

    /// Propagates to a fixpoint, or pauses once its work is past the `limit` of a search.
    pub fn propagate(&mut self, limit: Option<u64>) -> Result<Outcome, Conflict> {
        loop {
            while self.seen < self.trail.stepper.trail().len()
                && self.trail.stepper.registers().failed == 0
            {
                let change = self.trail.stepper.change(self.seen);
                self.seen += 1;
                self.propagators.note_change();
                self.nogoods.propagate(&mut self.trail, change).map_err(Conflict::Violated)?;
                if self.trail.is_bound_slot(change.slot) {
                    self.propagators.notice(change);
                } else {
                    self.propagators.notice_holes(&self.trail, change);
                }
            }
            match self.trail.stepper.propagate(WORK_PER_CALL, self.seen) {
                Outcome::Failed => return Err(Conflict::Refused),
                Outcome::Full => return Ok(Outcome::Full),
                Outcome::Fixpoint
                    if self.seen == self.trail.stepper.trail().len()
                        && !self.propagators.run_next(&mut self.trail, limit.is_some()) =>
                {
                    return Ok(Outcome::Fixpoint);
                }
                _ if limit.is_some_and(|limit| self.work() > limit) => return Ok(Outcome::Paused),
                _ => {}
            }
        }
    }

    pub fn return_to(&mut self, level: usize) {
        self.seen = self.trail.marks[level];
        self.trail.return_to(level);
        self.propagators.backtrack(level);
    }

    /// Makes a fixpoint of level 0 the root. Returns whether that changed it.
    pub fn fold_into_root(&mut self) -> bool {
        self.seen = 0;
        self.trail.fold_into_root()
    }

    /// At level 0: forgets every nogood and takes another root, which must be a fixpoint.
    pub fn restore(&mut self, root: &[i64]) {
        self.nogoods.clear();
        self.propagators.note_change();
        self.trail.stepper.restore(root);
        self.trail.root.copy_from_slice(root);
        self.seen = 0;
    }

    /// Adds bounds and disequalities that held before an entry, and imply a literal that it made true.
    pub fn explain(&mut self, entry: usize, needed: Literal, atoms: &mut Vec<Atom>) {
        let (change, reason) = self.trail.stepper.entry(entry);
        let removed = |bound: i64| {
            let value = if change.slot % 2 == 0 { bound } else { -bound };
            Literal::new(needed.variable(), Test::NotEqual, value)
        };
        if reason.record == CAUSE_HOLES || reason.shaved != 0 {
            atoms.push(Literal::at_least(change.slot as usize, change.before).into());
        }
        let caused = if reason.shaved != 0 { removed(change.before) } else { needed };
        match reason.record {
            CAUSE_HOLES => {
                atoms.extend((change.before..needed.value).map(|bound| Atom::from(removed(bound))))
            }
            CAUSE_NOGOOD => {
                cite_all(&self.nogoods.literals(NogoodId(reason.detail as u32))[1..], atoms)
            }
            ..=CAUSE_RUST => cite_all(self.propagators.explain(&self.trail, entry, caused), atoms),
            _ => self.trail.stepper.explain(&self.trail.root, entry, caused.into(), atoms),
        }
    }

    /// Adds literals that hold and cannot all do so.
    pub fn explain_conflict(&mut self, conflict: Conflict, atoms: &mut Vec<Atom>) {
        match conflict {
            Conflict::Violated(id) => cite_all(self.nogoods.literals(id), atoms),
            Conflict::Cited => {}
            Conflict::Refused => {
                // The least that the refused bound had to be, to cross the opposite one.
                let entry = self.trail.stepper.trail().len();
                let slot = self.trail.stepper.entry(entry).0.slot as usize;
                let opposite = Literal::at_least(slot ^ 1, self.trail.least(slot ^ 1));
                atoms.push(opposite.into());
                self.explain(entry, !opposite, atoms);
            }
        }
    }

    /// Before an entry is explained. Looking into the past walks back from a slot's last entry, which
    /// would make a long chain of changes to one bound quadratic.
    pub fn rewind_towards(&mut self, entry: usize) {
        if self.trail.stepper.trail().len() > entry + LOOK_BACK {
            self.trail.stepper.undo(entry + 1);
        }
    }

    /// The levels of the decisions from which some atoms follow. The search must then return to 0.
    pub fn deciding_levels(&mut self, mut atoms: Vec<Atom>) -> BTreeSet<usize> {
        let (mut levels, mut needs) = (BTreeSet::new(), BTreeMap::new());
        self.trail.note_levels();
        loop {
            self.tracing_work += atoms.len() as u64;
            for need in atoms.drain(..).filter_map(|atom| self.trail.locate(atom.into())) {
                let amount = needs.entry(need.entry).or_insert(need.amount);
                *amount = need.merged(*amount);
            }
            let Some((entry, amount)) = needs.pop_last() else { return levels };
            self.rewind_towards(entry);
            let trail = &self.trail;
            if trail.stepper.reason(entry).record == CAUSE_DECISION {
                levels.insert(trail.level_of(entry));
            } else {
                let literals = trail.literals_of(trail.need(entry, amount));
                literals.for_each(|literal| self.explain(entry, literal, &mut atoms));
            }
        }
    }
}

/// An equality is cited as its two bounds.
pub fn cite_all(literals: &[Literal], atoms: &mut Vec<Atom>) {
    atoms.extend(literals.iter().map(|&literal| Atom::from(literal)));
    let first = atoms.len() - literals.len();
    for (place, &literal) in (first..).zip(literals) {
        if literal.test() == Test::Equal {
            let slot = 2 * literal.variable();
            atoms[place] = Literal::at_least(slot, literal.value).into();
            atoms.push(Literal::at_most(slot, literal.value).into());
        }
    }
}
