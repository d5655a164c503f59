//! From a failure to a nogood: first-UIP resolution, then minimisation.

use std::hint::select_unpredictable;

use super::activity::Activity;
use super::engine::{Conflict, Engine, cite_all};
use super::entry_set::EntrySet;
use super::literal::Literal;
use super::nogoods::NogoodId;
use super::trail::{Need, Trail};
use crate::kernel::layout::{Atom, CAUSE_DECISION, CAUSE_NOGOOD, Test};

/// How far minimisation follows reasons, and the longest that it looks into.
const MINIMISATION_DEPTH: usize = 8;
const MINIMISATION_WIDTH: usize = 48;
/// A longer nogood is not minimised: each of its literals may have a reason that is as long.
const MINIMISATION_LENGTH: usize = 4096;

/// What one analysis knows of a trail entry.
#[derive(Clone, Copy, Default)]
struct Note {
    /// The analysis that `amount` belongs to: the nogood implies that much of the entry.
    implied_in: u32,
    /// The analysis in which it was found not to follow from the nogood.
    essential_in: u32,
    amount: i64,
}

#[derive(Default)]
pub struct Analysis {
    /// The literal to assert against comes first, then the one of the deepest other level.
    pub nogood: Vec<Literal>,
    pub backjump_level: usize,
    /// The number of levels among its literals (Audemard and Simon, IJCAI 2009).
    pub lbd: u32,
    pub work: u64,
    number: u32,
    notes: Vec<Note>,
    /// The entries in the nogood so far.
    entries: EntrySet,
    /// Those that are left at the implication point, earliest first.
    rest: Vec<Need>,
    /// Explanations, stacked while minimisation recurses.
    atoms: Vec<Atom>,
    /// By level, the last analysis whose nogood had it.
    levels_in: Vec<u32>,
    /// By bound slot: that analysis, and the place of its literal.
    slots_in: Vec<(u32, usize)>,
}

impl Analysis {
    /// For the next run, on [`Conflict::Cited`].
    pub fn cite(&mut self, literals: &[Literal]) {
        cite_all(literals, &mut self.atoms);
    }

    /// Returns false if the conflict needs no decision at all.
    pub fn run(
        &mut self,
        engine: &mut Engine,
        activity: &mut Activity,
        conflict: Conflict,
    ) -> bool {
        self.begin(&mut engine.trail);
        engine.explain_conflict(conflict, &mut self.atoms);
        let mut used = match conflict {
            Conflict::Violated(id) => Some(id),
            Conflict::Refused | Conflict::Cited => None,
        };
        let asserting = loop {
            let levels = self.absorb_atoms(&engine.trail);
            used.inspect(|&id| engine.nogoods.note_use(id, levels));
            let Some(entry) = self.entries.pop() else { return false };
            engine.rewind_towards(entry);
            let trail = &engine.trail;
            let need = self.need(trail, entry);
            trail.literals_of(need).for_each(|literal| activity.bump(literal));
            if let Some(literal) = self.as_implication_point(trail, need) {
                break literal;
            }
            let reason = trail.stepper.reason(entry);
            used = (reason.record == CAUSE_NOGOOD).then_some(NogoodId(reason.detail as u32));
            for literal in trail.literals_of(need) {
                engine.explain(entry, literal, &mut self.atoms);
            }
        };
        let mut rest = std::mem::take(&mut self.rest);
        rest.clear();
        while let Some(entry) = self.entries.pop() {
            rest.push(self.need(&engine.trail, entry));
        }
        rest.reverse();
        for &need in &rest {
            self.levels_in[engine.trail.level_of(need.entry)] = self.number;
            engine.trail.literals_of(need).for_each(|literal| activity.bump(literal));
        }
        if rest.len() <= MINIMISATION_LENGTH {
            rest.retain(|&need| !self.follows(engine, need, MINIMISATION_DEPTH));
        }
        self.assemble(&engine.trail, asserting, &rest);
        self.rest = rest;
        activity.decay();
        true
    }

    fn begin(&mut self, trail: &mut Trail) {
        if self.number == u32::MAX {
            *self = Self { work: self.work, ..Self::default() };
        }
        self.number += 1;
        trail.note_levels();
        self.notes.resize(self.notes.len().max(trail.stepper.trail().len()), Note::default());
        self.entries.make_room(self.notes.len());
        self.levels_in.resize(self.levels_in.len().max(trail.level() + 1), 0);
        self.slots_in.resize(2 * trail.variable_count(), (0, 0));
    }

    fn need(&self, trail: &Trail, entry: usize) -> Need {
        trail.need(entry, self.notes[entry].amount)
    }

    /// Notes that the nogood implies a need.
    #[inline]
    fn note_implied(&mut self, need: Need) {
        let note = &mut self.notes[need.entry];
        let is_new = std::mem::replace(&mut note.implied_in, self.number) != self.number;
        note.amount = need.merged(select_unpredictable(is_new, need.amount, note.amount));
    }

    /// Returns about how many levels the atoms are from.
    fn absorb_atoms(&mut self, trail: &Trail) -> u32 {
        self.work += self.atoms.len() as u64 + 8;
        let mut levels = 0u64;
        for place in 0..self.atoms.len() {
            let Some(need) = trail.locate(self.atoms[place].into()) else { continue };
            levels |= 1 << (trail.level_of(need.entry) as u32 % u64::BITS);
            self.note_implied(need);
            self.entries.insert(need.entry);
        }
        self.atoms.clear();
        levels.count_ones()
    }

    /// One literal for all that the nogood has left at the level of the entry just taken from it.
    fn as_implication_point(&mut self, trail: &Trail, need: Need) -> Option<Literal> {
        let level_start = trail.marks[trail.level_of(need.entry) - 1];
        let next_at_level =
            |entries: &mut EntrySet| entries.last().filter(|&next| next >= level_start);
        let (change, reason) = trail.stepper.entry(need.entry);
        let is_decision = reason.record == CAUSE_DECISION;
        // A variable fixed on a hole makes a literal both true and false. Its negation may then
        // hold already where the search jumps to, and asserting it would change nothing.
        let asserts = |literal: &Literal| is_decision || !trail.is_false(*literal);
        let mut literals = trail.literals_of(need);
        let literal = literals.next().filter(|_| literals.next().is_none())?;
        let Some(partner) = next_at_level(&mut self.entries) else {
            return Some(literal).filter(asserts);
        };

        // Two bounds that meet are one equality, as are the two entries of such a decision.
        let variable = literal.variable();
        let meet = literal.is_bound()
            && trail.stepper.entry(partner).0.slot == change.slot ^ 1
            && self.notes[partner].amount == -need.amount;
        let equality = Literal::new(variable, Test::Equal, trail.bounds(variable).0);
        if !(is_decision || (meet && trail.has_bitmap(variable))) || !asserts(&equality) {
            return None;
        }
        self.entries.pop();
        if next_at_level(&mut self.entries).is_some() {
            self.entries.insert(partner);
            return None;
        }
        Some(equality)
    }

    /// Whether the nogood's earlier literals imply a need.
    fn follows(&mut self, engine: &mut Engine, need: Need, depth: usize) -> bool {
        if engine.trail.stepper.reason(need.entry).record == CAUSE_DECISION {
            return false;
        }
        let first = self.atoms.len();
        for literal in engine.trail.literals_of(need) {
            engine.explain(need.entry, literal, &mut self.atoms);
        }
        let end = self.atoms.len();
        self.work += (end - first) as u64 + 8;
        let depth = if end - first > MINIMISATION_WIDTH { 0 } else { depth };
        let follows = (first..end).all(|place| {
            let Some(cited) = engine.trail.locate(self.atoms[place].into()) else { return true };
            let note = self.notes[cited.entry];
            if note.implied_in == self.number && cited.merged(note.amount) == note.amount {
                return true;
            }
            let hopeless = depth == 0
                || note.essential_in == self.number
                || self.levels_in[engine.trail.level_of(cited.entry)] != self.number;
            let follows = !hopeless && self.follows(engine, cited, depth - 1);
            if follows {
                self.note_implied(cited);
            } else {
                self.notes[cited.entry].essential_in = self.number;
            }
            follows
        });
        self.atoms.truncate(first);
        follows
    }

    /// Writes the nogood, with only the strongest literal on each bound and two that meet as one.
    fn assemble(&mut self, trail: &Trail, asserting: Literal, rest: &[Need]) {
        self.nogood.clear();
        (self.backjump_level, self.lbd) = (0, 1);
        self.push(trail, asserting);
        let mut last_level = 0;
        for &need in rest.iter().rev() {
            let length = self.nogood.len();
            trail.literals_of(need).for_each(|literal| self.push(trail, literal));
            let level = trail.level_of(need.entry);
            if self.nogood.len() > length && level != last_level {
                self.backjump_level = self.backjump_level.max(level);
                self.lbd += 1;
                last_level = level;
            }
        }
    }

    /// Literals arrive latest first, so one on a bound that is already there is weaker.
    fn push(&mut self, trail: &Trail, literal: Literal) {
        let place = self.nogood.len();
        if literal.test() == Test::Equal {
            self.slots_in[2 * literal.variable()..][..2].fill((self.number, place));
        } else if literal.is_bound() {
            if std::mem::replace(&mut self.slots_in[literal.slot()].0, self.number) == self.number {
                return;
            }
            self.slots_in[literal.slot()].1 = place;
            // Merging into the asserting literal would turn a new bound into a mere hole.
            let (number, other) = self.slots_in[literal.slot() ^ 1];
            if number == self.number
                && other > 0
                && self.nogood[other].value == -literal.value
                && trail.has_bitmap(literal.variable())
            {
                self.nogood[other] = Literal::new(
                    literal.variable(),
                    Test::Equal,
                    trail.bounds(literal.variable()).0,
                );
                return;
            }
        }
        self.nogood.push(literal);
    }
}
