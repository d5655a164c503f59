//! The learnt nogoods: sets of literals that are never all true. Each watches two that are not.

use std::cmp::Reverse;

use bytemuck::{Pod, Zeroable};
use strum::VariantArray;

use super::literal::Literal;
use super::trail::Trail;
use crate::kernel::layout::{CAUSE_NOGOOD, Change, Test};

/// The watches on one test of one variable are spread by value over up to this many lists.
const BUCKET_BITS: u32 = 7;
/// The database is halved when it reaches a count that grows between these, or this many literals.
const FIRST_LIMIT: usize = 1_500;
const LIMIT_GROWTH: usize = 500;
const LAST_LIMIT: usize = 30_000;
const LITERAL_LIMIT: usize = 1 << 23;
/// The count goes beyond its last limit, as far as this, only for the nogoods behind one branch.
const DEEPEST_LIMIT: usize = 200_000;
/// Watches wander, and each list keeps the most room that it has needed. So the lists are made
/// anew once this many nogoods have been learnt.
const NOGOODS_PER_RENEWAL: u64 = 1 << 13;
/// A nogood over this few decision levels outlasts all others.
const GLUE_LBD: u32 = 2;
/// A nogood is worth vivifying once it has been in so many conflicts.
const USES_BEFORE_VIVIFYING: u16 = 2;
/// In place of an LBD: it is never dropped, and does not count towards the limits.
pub const PERMANENT: u32 = 0;
const NO_LISTS: u32 = u32::MAX;

/// Where a nogood starts in the arena.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NogoodId(pub u32);

/// Comes before a nogood's literals, in the room of one.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    length: u32,
    record: u32,
    /// Where the last search for a literal to watch ended (Gent, JAIR 2013).
    resume: u32,
}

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

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Learnt {
        uses: u16,
    },
    Vivified,
    /// By a shorter one. It goes at the next reduction.
    Replaced,
}

#[derive(Clone, Copy)]
struct Record {
    id: NogoodId,
    /// The fewest levels that its literals have been seen to be from.
    lbd: u32,
    last_used: u64,
    stage: Stage,
}

#[derive(Default)]
pub struct Nogoods {
    /// Each nogood's literals, after its [`Header`].
    arena: Vec<Literal>,
    records: Vec<Record>,
    channels: Vec<Channel>,
    lists: Vec<Vec<Watch>>,
    /// The places of the watches that a visit has to revise.
    due: Vec<u32>,
    limit: usize,
    /// How many of the nogoods are permanent, and their room in the arena.
    permanent: (usize, usize),
    clock: u64,
    renewed: u64,
    pub work: u64,
}

impl Nogoods {
    pub fn new(trail: &Trail) -> Self {
        let mut nogoods = Self { limit: FIRST_LIMIT, ..Self::default() };
        (0..trail.variable_count()).for_each(|variable| nogoods.add_variable(trail, variable));
        nogoods
    }

    pub fn add_variable(&mut self, trail: &Trail, variable: usize) {
        self.channels.extend(Test::VARIANTS.iter().map(|&test| {
            let slot = 2 * variable + usize::from(test == Test::NegatedAtLeast);
            let (origin, last) = (trail.least(slot), trail.greatest(slot));
            let channel = Channel { first_list: NO_LISTS, shift: 0, origin, last };
            let bits = u32::BITS - channel.key(last).leading_zeros();
            Channel { shift: bits.saturating_sub(BUCKET_BITS), ..channel }
        }));
    }

    fn header(&self, id: NogoodId) -> Header {
        bytemuck::cast(self.arena[id.0 as usize])
    }

    /// The first is the one that it last made false, if it is the reason of a trail entry.
    pub fn literals(&self, id: NogoodId) -> &[Literal] {
        &self.arena[id.0 as usize + 1..][..self.header(id).length as usize]
    }

    /// It took part in a conflict, with literals from so many levels.
    pub fn note_use(&mut self, id: NogoodId, lbd: u32) {
        let place = self.header(id).record as usize;
        let record = &mut self.records[place];
        (record.last_used, record.lbd) = (self.clock, record.lbd.min(lbd.max(PERMANENT + 1)));
        if let Stage::Learnt { uses } = &mut record.stage {
            *uses = uses.saturating_add(1);
        }
    }

    /// Each with its LBD, the most used first.
    pub fn worth_vivifying(&self) -> Vec<(NogoodId, u32)> {
        let uses = |record: &Record| match record.stage {
            Stage::Learnt { uses } if record.lbd != PERMANENT => uses,
            _ => 0,
        };
        let worthy = self.records.iter().filter(|record| uses(record) >= USES_BEFORE_VIVIFYING);
        let mut worthy = Vec::from_iter(worthy);
        worthy.sort_by_key(|record| Reverse(uses(record)));
        worthy.into_iter().map(|record| (record.id, record.lbd)).collect()
    }

    pub fn note_vivified(&mut self, id: NogoodId, is_replaced: bool) {
        let place = self.header(id).record as usize;
        self.records[place].stage = if is_replaced { Stage::Replaced } else { Stage::Vivified };
    }

    /// The nogoods behind the current branch lead the search back to it, so they count as used.
    pub fn note_reasons(&mut self, trail: &Trail) {
        for reason in (0..trail.stepper.trail().len()).map(|entry| trail.stepper.reason(entry)) {
            if reason.record == CAUSE_NOGOOD {
                self.note_use(NogoodId(reason.detail as u32), u32::MAX);
            }
        }
    }

    /// It watches its first two literals.
    pub fn add(&mut self, literals: &[Literal], lbd: u32) -> NogoodId {
        self.clock += 1;
        self.insert(literals, lbd, self.clock, Stage::Learnt { uses: 0 })
    }

    fn insert(&mut self, literals: &[Literal], lbd: u32, last_used: u64, stage: Stage) -> NogoodId {
        let id = NogoodId(self.arena.len() as u32);
        let (length, record) = (literals.len() as u32, self.records.len() as u32);
        self.arena.push(bytemuck::cast(Header { length, record, resume: 2 }));
        if lbd == PERMANENT {
            self.permanent = (self.permanent.0 + 1, self.permanent.1 + literals.len() + 1);
        }
        self.arena.extend_from_slice(literals);
        self.records.push(Record { id, lbd, last_used, stage });
        self.watch(id, literals[0], literals[1]);
        self.watch(id, literals[1], literals[0]);
        id
    }

    #[inline]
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
    pub fn propagate(&mut self, trail: &mut Trail, change: Change) -> Result<(), NogoodId> {
        if self.records.is_empty() {
            return Ok(());
        }
        if !trail.is_bound_slot(change.slot) {
            let ((variable, start), removed) =
                (trail.owner(change.slot), (change.before ^ change.after) as u32);
            let (first, last) =
                (start + i64::from(removed.trailing_zeros()), start + i64::from(removed.ilog2()));
            return self.visit(trail, Literal::new(variable, Test::NotEqual, first), last);
        }
        let (slot, variable) = (change.slot as usize, change.slot as usize / 2);
        self.visit(trail, Literal::at_least(slot, change.before + 1), change.after)?;
        if trail.has_bitmap(variable) {
            let (first, last) = if slot % 2 == 0 {
                (change.before, change.after - 1)
            } else {
                (1 - change.after, -change.before)
            };
            self.visit(trail, Literal::new(variable, Test::NotEqual, first), last)?;
            let (low, high) = trail.bounds(variable);
            if low == high && change.after == trail.stepper.store()[slot] {
                self.visit(trail, Literal::new(variable, Test::Equal, low), low)?;
            }
        }
        Ok(())
    }

    /// Visits the watches on `first`, and on the same test with values up to `last`.
    #[inline(always)]
    fn visit(&mut self, trail: &mut Trail, first: Literal, last: i64) -> Result<(), NogoodId> {
        let channel = self.channels[first.code as usize];
        if channel.first_list == NO_LISTS {
            return Ok(());
        }
        let keys = (channel.key(first.value), channel.key(last));
        for list in channel.list(keys.0)..channel.list(keys.1) + 1 {
            if !self.lists[list].is_empty() {
                self.visit_list(trail, list, first.code, keys)?;
            }
        }
        Ok(())
    }

    fn visit_list(
        &mut self,
        trail: &mut Trail,
        list: usize,
        code: u32,
        keys: (u32, u32),
    ) -> Result<(), NogoodId> {
        // Blockers are tested first, without branches, so that the nogoods can be fetched together.
        let watches = &self.lists[list];
        self.work += watches.len() as u64 / 4;
        self.due.resize(self.due.len().max(watches.len()), 0);
        let mut count = 0;
        for (place, watch) in watches.iter().enumerate() {
            self.due[count] = place as u32;
            let is_named = watch.key.wrapping_sub(keys.0) <= keys.1 - keys.0;
            count += usize::from(is_named & !trail.is_false(watch.blocker));
        }
        let lengths = self.due[..count]
            .iter()
            .map(|&place| self.arena[watches[place as usize].nogood.0 as usize].code);
        self.work += u64::from(lengths.fold(0, u32::wrapping_add)) / 64;
        let channel = self.channels[code as usize];
        // From the back, so that a watch that leaves does not move any that are due.
        for turn in (0..count).rev() {
            let place = self.due[turn] as usize;
            match self.revise(trail, self.lists[list][place], code, channel)? {
                Some(blocker) => self.lists[list][place].blocker = blocker,
                None => _ = self.lists[list].swap_remove(place),
            }
        }
        Ok(())
    }

    /// Moves a watch to another literal, or else returns its new blocker.
    #[inline(always)]
    fn revise(
        &mut self,
        trail: &mut Trail,
        watch: Watch,
        code: u32,
        channel: Channel,
    ) -> Result<Option<Literal>, NogoodId> {
        let start = watch.nogood.0 as usize;
        let (header, literals) = self.arena[start..].split_first_mut().expect("it is in the arena");
        let header: &mut Header = bytemuck::cast_mut(header);
        let (length, resume) = (header.length as usize, header.resume as usize);
        let literals = &mut literals[..length];
        let is_watched =
            |literal: Literal| (literal.code == code) & (channel.key(literal.value) == watch.key);
        let own = usize::from(!is_watched(literals[0]));
        let other = literals[1 - own];
        // A range of removed values has gaps, and the last key stands for all beyond it.
        let may_be_early = !literals[own].is_bound() || watch.key == u32::MAX;
        self.work += 2;
        if trail.is_false(other) || (may_be_early && !trail.is_true(literals[own])) {
            return Ok(Some(other));
        }
        let is_free = |place: &usize| !trail.is_true(literals[*place]);
        if let Some(place) = (resume..length).find(is_free).or_else(|| (2..resume).find(is_free)) {
            header.resume = place as u32;
            literals.swap(own, place);
            let replacement = literals[own];
            self.work += 2;
            self.watch(watch.nogood, replacement, other);
            return Ok(None);
        }
        if trail.is_true(other) {
            return Err(watch.nogood);
        }
        // Not before now: a violated nogood may still be the reason of an entry.
        literals.swap(own, 1);
        trail.stepper.impose((!other).into(), CAUSE_NOGOOD, watch.nogood.0.into());
        Ok(Some(other))
    }

    /// Each with its LBD. Those added since the last reduction come last.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = (&[Literal], u32)> {
        self.records.iter().map(|record| (self.literals(record.id), record.lbd))
    }

    pub fn is_overfull(&self) -> bool {
        self.records.len() > self.limit + self.permanent.0
            || self.arena.len() > LITERAL_LIMIT + self.permanent.1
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
        self.permanent = (0, 0);
        if self.clock >= self.renewed + NOGOODS_PER_RENEWAL {
            self.channels.iter_mut().for_each(|channel| channel.first_list = NO_LISTS);
            self.lists.clear();
            self.renewed = self.clock;
        }
    }

    /// Keeps the better half, without what the root has decided; the trail must be at level 0.
    /// Those used since the last was learnt stay, unless replaced. False if they alone are too many.
    pub fn reduce(&mut self, trail: &Trail) -> bool {
        let clock = self.clock;
        let (permanent, mut records): (Vec<Record>, _) =
            self.records.iter().partition(|record| record.lbd == PERMANENT);
        let worthlessness = |record: &Record| match record.lbd {
            ..=GLUE_LBD => (clock - record.last_used).min(1),
            lbd => (clock - record.last_used) * u64::from(lbd.min(16)),
        };
        records.retain(|record| record.stage != Stage::Replaced);
        records.sort_by_key(worthlessness);
        let current = records.partition_point(|record| record.last_used == clock);
        records.truncate(current.max(records.len() / 2));
        let mut room = LITERAL_LIMIT / 2 + self.permanent.1;
        let mut kept = Vec::new();
        for record in permanent.into_iter().chain(records) {
            let literals = self.literals(record.id);
            if literals.len() > room && record.last_used == clock {
                return false;
            } else if literals.len() <= room
                && !literals.iter().any(|&literal| trail.is_false(literal))
            {
                room -= literals.len();
                let open = literals.iter().copied().filter(|&literal| !trail.is_true(literal));
                kept.push((record, open.collect::<Vec<_>>()));
            }
        }
        self.clear();
        for (record, literals) in kept.into_iter().filter(|(_, literals)| literals.len() >= 2) {
            self.insert(&literals, record.lbd, record.last_used, record.stage);
        }
        self.limit = (self.limit + LIMIT_GROWTH).min(LAST_LIMIT).max(2 * current);
        self.limit <= DEEPEST_LIMIT
    }
}
