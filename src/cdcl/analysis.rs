//! From a failure to a nogood: first-UIP resolution, then minimisation.

use std::collections::BinaryHeap;

use super::Literal;
use super::activity::Activity;
use super::nogoods::{NogoodId, Nogoods};
use super::state::{Need, State};
use crate::kernel::layout::{Atom, CAUSE_DECISION, CAUSE_HOLES, CAUSE_NOGOOD, Test};

/// How far minimisation follows reasons, and the longest that it looks into.
const MINIMISATION_DEPTH: usize = 8;
const MINIMISATION_WIDTH: usize = 48;
/// The trail is taken back once resolution is this many entries behind its end.
const LOOK_BACK: usize = 512;

#[derive(Clone, Copy, Debug)]
pub enum Conflict {
    /// The store refused a change.
    Refused,
    Violated(NogoodId),
}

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
    /// The number of levels among its literals.
    pub span: u32,
    pub work: u64,
    number: u32,
    notes: Vec<Note>,
    /// The entries in the nogood so far.
    entries: BinaryHeap<usize>,
    /// Explanations, stacked while minimisation recurses.
    atoms: Vec<Atom>,
    /// By level, the last analysis whose nogood had it.
    levels_in: Vec<u32>,
    /// By bound slot: that analysis, and the place of its literal.
    slots_in: Vec<(u32, usize)>,
}

/// The literals that an entry's change stands for, as far as they are needed.
pub fn literals_of(state: &State, need: Need) -> impl Iterator<Item = Literal> + use<> {
    let slot = state.stepper.entry(need.entry).0.slot;
    let owner = (!state.is_bound_slot(slot)).then(|| state.owner(slot));
    let mut bits = if owner.is_some() { need.amount } else { 1 };
    std::iter::from_fn(move || {
        let bit = i64::from((bits != 0).then_some(bits.trailing_zeros())?);
        bits &= bits - 1;
        Some(owner.map_or(Literal::at_least(slot as usize, need.amount), |(variable, start)| {
            Literal::new(variable, Test::NotEqual, start + bit)
        }))
    })
}

/// Adds bounds and disequalities that held before an entry, and imply a literal that it made true.
pub fn explain(
    state: &mut State,
    nogoods: &Nogoods,
    entry: usize,
    needed: Literal,
    atoms: &mut Vec<Atom>,
) {
    let (change, reason) = state.stepper.entry(entry);
    let removed = |bound: i64| {
        Atom::from(Literal::new(
            needed.variable(),
            Test::NotEqual,
            if change.slot % 2 == 0 { bound } else { -bound },
        ))
    };
    if reason.record == CAUSE_HOLES || reason.shaved != 0 {
        atoms.push(Literal::at_least(change.slot as usize, change.before).into());
    }
    match reason.record {
        CAUSE_HOLES => atoms.extend((change.before..needed.value).map(removed)),
        CAUSE_NOGOOD => cite_all(&nogoods.literals(NogoodId(reason.detail as u32))[1..], atoms),
        _ => {
            let needed = if reason.shaved != 0 { removed(change.before) } else { needed.into() };
            state.stepper.explain(&state.root, entry, needed, atoms);
        }
    }
}

fn cite_all(literals: &[Literal], atoms: &mut Vec<Atom>) {
    for &literal in literals {
        if literal.test() == Test::Equal {
            atoms.push(Literal::new(literal.variable(), Test::AtLeast, literal.value).into());
            atoms.push(
                Literal::new(literal.variable(), Test::NegatedAtLeast, -literal.value).into(),
            );
        } else {
            atoms.push(literal.into());
        }
    }
}

/// Adds literals that hold and cannot all do so.
pub fn explain_conflict(
    state: &mut State,
    nogoods: &Nogoods,
    conflict: Conflict,
    atoms: &mut Vec<Atom>,
) {
    match conflict {
        Conflict::Violated(id) => cite_all(nogoods.literals(id), atoms),
        Conflict::Refused => {
            // The least that the refused bound had to be, to cross the opposite one.
            let entry = state.stepper.trail().len();
            let slot = state.stepper.entry(entry).0.slot as usize;
            let opposite = Literal::at_least(slot ^ 1, state.stepper.store()[slot ^ 1]);
            atoms.push(opposite.into());
            explain(state, nogoods, entry, !opposite, atoms);
        }
    }
}

impl Analysis {
    /// Returns false if the conflict needs no decision at all.
    pub fn run(
        &mut self,
        state: &mut State,
        nogoods: &mut Nogoods,
        activity: &mut Activity,
        conflict: Conflict,
    ) -> bool {
        self.begin(state);
        if let Conflict::Violated(id) = conflict {
            nogoods.note_use(id);
        }
        explain_conflict(state, nogoods, conflict, &mut self.atoms);
        let asserting = loop {
            self.absorb_atoms(state);
            let Some(entry) = self.entries.pop() else { return false };
            // Looking into the past walks back from a slot's last entry, which would make a long
            // chain of changes to one bound quadratic.
            if state.stepper.trail().len() > entry + LOOK_BACK {
                state.stepper.undo(entry + 1);
            }
            let need = self.need(entry);
            literals_of(state, need).for_each(|literal| activity.bump(literal));
            if let Some(literal) = self.as_implication_point(state, need) {
                break literal;
            }
            let reason = state.stepper.reason(entry);
            if reason.record == CAUSE_NOGOOD {
                nogoods.note_use(NogoodId(reason.detail as u32));
            }
            for literal in literals_of(state, need) {
                explain(state, nogoods, entry, literal, &mut self.atoms);
            }
        };
        let mut rest: Vec<_> = std::mem::take(&mut self.entries)
            .into_sorted_vec()
            .into_iter()
            .map(|entry| self.need(entry))
            .collect();
        for &need in &rest {
            self.levels_in[state.level_of(need.entry)] = self.number;
            literals_of(state, need).for_each(|literal| activity.bump(literal));
        }
        rest.retain(|&need| !self.follows(state, nogoods, need, MINIMISATION_DEPTH));
        self.assemble(state, asserting, &rest);
        activity.decay();
        true
    }

    fn begin(&mut self, state: &mut State) {
        if self.number == u32::MAX {
            *self = Self::default();
        }
        self.number += 1;
        state.note_levels();
        self.notes.resize(self.notes.len().max(state.stepper.trail().len()), Note::default());
        self.levels_in.resize(self.levels_in.len().max(state.level() + 1), 0);
        self.slots_in.resize(2 * state.stepper.image.variable_count(), (0, 0));
    }

    fn need(&self, entry: usize) -> Need {
        Need { entry, amount: self.notes[entry].amount }
    }

    /// Notes that the nogood implies a need. Returns whether its entry is new to this analysis.
    fn note_implied(&mut self, state: &State, need: Need) -> bool {
        let note = &mut self.notes[need.entry];
        let is_new = std::mem::replace(&mut note.implied_in, self.number) != self.number;
        note.amount = if is_new { need.amount } else { merged(state, need, note.amount) };
        is_new
    }

    fn absorb_atoms(&mut self, state: &State) {
        self.work += self.atoms.len() as u64 + 8;
        while let Some(atom) = self.atoms.pop() {
            if let Some(need) = state.locate(atom.into())
                && self.note_implied(state, need)
            {
                self.entries.push(need.entry);
            }
        }
    }

    /// One literal for all that the nogood has left at the level of the entry just taken from it.
    fn as_implication_point(&mut self, state: &State, need: Need) -> Option<Literal> {
        let level_start = state.marks[state.level_of(need.entry) - 1];
        let next_at_level = |entries: &BinaryHeap<usize>| {
            entries.peek().copied().filter(|&next| next >= level_start)
        };
        let (change, reason) = state.stepper.entry(need.entry);
        let is_decision = reason.record == CAUSE_DECISION;
        // A variable fixed on a hole makes a literal both true and false. Its negation may then
        // hold already where the search jumps to, and asserting it would change nothing.
        let asserts = |literal: &Literal| is_decision || !state.is_false(*literal);
        let mut literals = literals_of(state, need);
        let literal = literals.next().filter(|_| literals.next().is_none())?;
        let Some(partner) = next_at_level(&self.entries) else {
            return Some(literal).filter(asserts);
        };

        // Two bounds that meet are one equality, as are the two entries of such a decision.
        let variable = literal.variable();
        let meet = literal.is_bound()
            && state.stepper.entry(partner).0.slot == change.slot ^ 1
            && self.notes[partner].amount == -need.amount;
        let equality = Literal::new(variable, Test::Equal, state.bounds(variable).0);
        if !(is_decision || (meet && state.has_bitmap(variable))) || !asserts(&equality) {
            return None;
        }
        self.entries.pop();
        if next_at_level(&self.entries).is_some() {
            self.entries.push(partner);
            return None;
        }
        Some(equality)
    }

    /// Whether the nogood's earlier literals imply a need.
    fn follows(&mut self, state: &mut State, nogoods: &Nogoods, need: Need, depth: usize) -> bool {
        if state.stepper.reason(need.entry).record == CAUSE_DECISION {
            return false;
        }
        let first = self.atoms.len();
        for literal in literals_of(state, need) {
            explain(state, nogoods, need.entry, literal, &mut self.atoms);
        }
        let end = self.atoms.len();
        self.work += (end - first) as u64 + 8;
        let depth = if end - first > MINIMISATION_WIDTH { 0 } else { depth };
        let follows = (first..end).all(|place| {
            let Some(cited) = state.locate(self.atoms[place].into()) else { return true };
            let note = self.notes[cited.entry];
            if note.implied_in == self.number && merged(state, cited, note.amount) == note.amount {
                return true;
            }
            let hopeless = depth == 0
                || note.essential_in == self.number
                || self.levels_in[state.level_of(cited.entry)] != self.number;
            let follows = !hopeless && self.follows(state, nogoods, cited, depth - 1);
            if follows {
                self.note_implied(state, cited);
            } else {
                self.notes[cited.entry].essential_in = self.number;
            }
            follows
        });
        self.atoms.truncate(first);
        follows
    }

    /// Writes the nogood, with only the strongest literal on each bound and two that meet as one.
    fn assemble(&mut self, state: &State, asserting: Literal, rest: &[Need]) {
        self.nogood.clear();
        (self.backjump_level, self.span) = (0, 1);
        self.push(state, asserting);
        let mut last_level = 0;
        for &need in rest.iter().rev() {
            let length = self.nogood.len();
            literals_of(state, need).for_each(|literal| self.push(state, literal));
            let level = state.level_of(need.entry);
            if self.nogood.len() > length && level != last_level {
                self.backjump_level = self.backjump_level.max(level);
                self.span += 1;
                last_level = level;
            }
        }
    }

    /// Literals arrive latest first, so one on a bound that is already there is weaker.
    fn push(&mut self, state: &State, literal: Literal) {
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
                && state.has_bitmap(literal.variable())
            {
                self.nogood[other] = Literal::new(
                    literal.variable(),
                    Test::Equal,
                    state.bounds(literal.variable()).0,
                );
                return;
            }
        }
        self.nogood.push(literal);
    }
}

/// The amount that covers both a need and another amount of the same entry.
fn merged(state: &State, need: Need, amount: i64) -> i64 {
    if state.is_bound_slot(state.stepper.trail()[need.entry].slot) {
        need.amount.max(amount)
    } else {
        need.amount | amount
    }
}
