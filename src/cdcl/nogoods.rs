//! The learnt nogoods: sets of literals that are never all true. Each watches two that are not.

use super::Literal;
use super::state::State;
use crate::kernel::layout::{ATOM_TESTS, CAUSE_NOGOOD, Change, Test};

/// The watches on one test of one variable are spread by value over up to this many lists.
const BUCKET_BITS: u32 = 7;
/// The database is halved when it reaches a count that grows between these, or this many literals.
const FIRST_LIMIT: usize = 6_000;
const LIMIT_GROWTH: usize = 400;
const LAST_LIMIT: usize = 200_000;
const LITERAL_LIMIT: usize = 1 << 23;
/// A nogood over this few decision levels outlasts all others.
const GLUE_SPAN: u32 = 2;
const NO_LISTS: u32 = u32::MAX;

/// Where a nogood starts in the arena.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NogoodId(pub u32);

#[derive(Clone, Copy)]
struct Watch {
    nogood: NogoodId,
    /// The watched literal's value, counted from its channel's origin.
    key: u32,
    /// Another literal of the nogood. While it is false there is no need to look further.
    blocker: Literal,
}

/// The watch lists for one literal code.
#[derive(Clone, Copy)]
struct Channel {
    first_list: u32,
    shift: u32,
    origin: i64,
    last: i64,
}

impl Channel {
    fn key(self, value: i64) -> u32 {
        (value.min(self.last) - self.origin).clamp(0, u32::MAX.into()) as u32
    }

    fn list(self, key: u32) -> usize {
        (self.first_list + (key >> self.shift)) as usize
    }
}

#[derive(Clone, Copy)]
struct Record {
    id: NogoodId,
    /// The number of decision levels among its literals (Audemard and Simon's LBD, IJCAI 2009).
    span: u32,
    last_used: u64,
}

pub struct Nogoods {
    /// Each nogood's literals, after a header that holds their count and its record's place.
    arena: Vec<Literal>,
    records: Vec<Record>,
    channels: Vec<Channel>,
    lists: Vec<Vec<Watch>>,
    limit: usize,
    clock: u64,
    pub work: u64,
}

impl Nogoods {
    pub fn new(state: &State) -> Self {
        let root = &state.root;
        let channel = |code: usize| {
            let literal = Literal { code: code as u32, value: 0 };
            let slot = if literal.is_bound() { literal.slot() } else { 2 * literal.variable() };
            let mut channel = Channel {
                first_list: NO_LISTS,
                shift: 0,
                origin: root[slot],
                last: -root[slot ^ 1],
            };
            channel.shift =
                (u32::BITS - channel.key(channel.last).leading_zeros()).saturating_sub(BUCKET_BITS);
            channel
        };
        let channels =
            (0..state.stepper.image.variable_count() * ATOM_TESTS as usize).map(channel).collect();
        Self {
            arena: Vec::new(),
            records: Vec::new(),
            channels,
            lists: Vec::new(),
            limit: FIRST_LIMIT,
            clock: 0,
            work: 0,
        }
    }

    /// The first is the one that it last made false, if it is the reason of a trail entry.
    pub fn literals(&self, id: NogoodId) -> &[Literal] {
        &self.arena[id.0 as usize + 1..][..self.arena[id.0 as usize].code as usize]
    }

    pub fn note_use(&mut self, id: NogoodId) {
        self.records[self.arena[id.0 as usize].value as usize].last_used = self.clock;
    }

    /// It watches its first two literals.
    pub fn add(&mut self, literals: &[Literal], span: u32) -> NogoodId {
        self.clock += 1;
        self.insert(literals, span, self.clock)
    }

    fn insert(&mut self, literals: &[Literal], span: u32, last_used: u64) -> NogoodId {
        let id = NogoodId(self.arena.len() as u32);
        self.arena.push(Literal { code: literals.len() as u32, value: self.records.len() as i64 });
        self.arena.extend_from_slice(literals);
        self.records.push(Record { id, span, last_used });
        self.watch(id, literals[0], literals[1]);
        self.watch(id, literals[1], literals[0]);
        id
    }

    fn watch(&mut self, nogood: NogoodId, literal: Literal, blocker: Literal) {
        let channel = &mut self.channels[literal.code as usize];
        if channel.first_list == NO_LISTS {
            channel.first_list = self.lists.len() as u32;
            self.lists.resize_with(channel.list(channel.key(channel.last)) + 1, Vec::new);
        }
        let key = channel.key(literal.value);
        self.lists[channel.list(key)].push(Watch { nogood, key, blocker });
    }

    /// Visits the nogoods that watch what a change made true. Fails with one that is violated.
    pub fn propagate(&mut self, state: &mut State, change: Change) -> Result<(), NogoodId> {
        if self.records.is_empty() {
            return Ok(());
        }
        if !state.is_bound_slot(change.slot) {
            let ((variable, start), removed) =
                (state.owner(change.slot), (change.before ^ change.after) as u32);
            let (first, last) =
                (start + i64::from(removed.trailing_zeros()), start + i64::from(removed.ilog2()));
            return self.visit(state, Literal::new(variable, Test::NotEqual, first), last);
        }
        let (slot, variable) = (change.slot as usize, change.slot as usize / 2);
        self.visit(state, Literal::at_least(slot, change.before + 1), change.after)?;
        if state.has_bitmap(variable) {
            let (first, last) = if slot % 2 == 0 {
                (change.before, change.after - 1)
            } else {
                (1 - change.after, -change.before)
            };
            self.visit(state, Literal::new(variable, Test::NotEqual, first), last)?;
            let (low, high) = state.bounds(variable);
            if low == high && change.after == state.stepper.store()[slot] {
                self.visit(state, Literal::new(variable, Test::Equal, low), low)?;
            }
        }
        Ok(())
    }

    /// Visits the watches on `first`, and on the same test with values up to `last`.
    #[inline]
    fn visit(&mut self, state: &mut State, first: Literal, last: i64) -> Result<(), NogoodId> {
        let channel = self.channels[first.code as usize];
        if channel.first_list == NO_LISTS {
            return Ok(());
        }
        let keys = channel.key(first.value)..=channel.key(last);
        for list in channel.list(*keys.start())..=channel.list(*keys.end()) {
            let mut place = 0;
            self.work += self.lists[list].len() as u64 / 4;
            while let Some(&watch) = self.lists[list].get(place) {
                if !keys.contains(&watch.key) || state.is_false(watch.blocker) {
                    place += 1;
                } else if let Some(blocker) = self.revise(state, watch, first.code)? {
                    self.lists[list][place].blocker = blocker;
                    place += 1;
                } else {
                    self.lists[list].swap_remove(place);
                }
            }
        }
        Ok(())
    }

    /// Moves a watch to another literal, or else returns its new blocker.
    fn revise(
        &mut self,
        state: &mut State,
        watch: Watch,
        code: u32,
    ) -> Result<Option<Literal>, NogoodId> {
        let (start, channel) = (watch.nogood.0 as usize, self.channels[code as usize]);
        let length = self.arena[start].code as usize;
        let literals = &mut self.arena[start + 1..][..length];
        let is_watched =
            |literal: Literal| literal.code == code && channel.key(literal.value) == watch.key;
        let own = usize::from(!is_watched(literals[0]));
        let other = literals[1 - own];
        self.work += 2;
        if state.is_false(other) || !state.is_true(literals[own]) {
            return Ok(Some(other));
        }
        if let Some(place) = (2..length).find(|&place| !state.is_true(literals[place])) {
            literals.swap(own, place);
            let replacement = literals[own];
            self.work += place as u64 / 4;
            self.watch(watch.nogood, replacement, other);
            return Ok(None);
        }
        if state.is_true(other) {
            return Err(watch.nogood);
        }
        // Not before now: a violated nogood may still be the reason of an entry.
        literals.swap(own, 1);
        state.stepper.impose((!other).into(), CAUSE_NOGOOD, watch.nogood.0.into());
        Ok(Some(other))
    }

    pub fn is_overfull(&self) -> bool {
        self.records.len() > self.limit || self.arena.len() > LITERAL_LIMIT
    }

    pub fn clear(&mut self) {
        for record in std::mem::take(&mut self.records) {
            for place in 0..2 {
                let literal = self.literals(record.id)[place];
                let channel = self.channels[literal.code as usize];
                self.lists[channel.list(channel.key(literal.value))].clear();
            }
        }
        self.arena.clear();
    }

    /// Keeps the better half, without what the root has decided; the state must be at level 0.
    /// Those used since the last was learnt all stay. Returns false if they alone are too many.
    pub fn reduce(&mut self, state: &State) -> bool {
        let (mut records, clock) = (self.records.clone(), self.clock);
        let worthlessness = |record: &Record| match record.span {
            ..=GLUE_SPAN => (clock - record.last_used).min(1),
            span => (clock - record.last_used) * u64::from(span.min(16)),
        };
        records.sort_by_key(worthlessness);
        let current = records.partition_point(|record| record.last_used == clock);
        records.truncate(current.max(records.len() / 2));
        let mut room = LITERAL_LIMIT / 2;
        let mut kept = Vec::new();
        for record in records {
            let literals = self.literals(record.id);
            if literals.len() > room && record.last_used == clock {
                return false;
            } else if literals.len() <= room
                && !literals.iter().any(|&literal| state.is_false(literal))
            {
                room -= literals.len();
                let open = literals.iter().copied().filter(|&literal| !state.is_true(literal));
                kept.push((record, open.collect::<Vec<_>>()));
            }
        }
        self.clear();
        for (record, literals) in kept.into_iter().filter(|(_, literals)| literals.len() >= 2) {
            self.insert(&literals, record.span, record.last_used);
        }
        self.limit = (self.limit + LIMIT_GROWTH).max(2 * current).min(LAST_LIMIT);
        2 * current <= LAST_LIMIT
    }
}
