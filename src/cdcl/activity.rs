//! Branching on what has lately been in conflicts (Moskewicz et al.'s VSIDS, DAC 2001).

use rustc_hash::FxHashMap;

use super::literal::Literal;
use super::trail::Trail;

const DECAY: f64 = 0.95;
const RESCALE_AT: f64 = 1e100;
/// Wide domains offer atoms without end; beyond this many, the less active half is dropped.
const CANDIDATE_LIMIT: usize = 1 << 20;
/// The atoms of a variable with up to this many values are found by position, and others by hash.
const INDEXED_WIDTH: u64 = 1024;
/// Of taking a candidate off the heap and putting it back, in the kernels' units.
const REMOVAL_WORK: u64 = 8;
const NONE: u32 = u32::MAX;

/// What has a score.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grain {
    Atoms,
    /// Each stands for its latest atom, and is branched on until it is fixed.
    Variables,
}

#[derive(Clone, Copy)]
struct Candidate {
    literal: Literal,
    /// In the heap.
    place: u32,
    score: f64,
}

/// A variable's stretch of the index, which it gets when it is first bumped.
#[derive(Clone, Copy)]
struct Stretch {
    low: i64,
    /// 0 if the variable is too wide.
    values: u32,
    first: u32,
}

pub struct Activity {
    grain: Grain,
    candidates: Vec<Candidate>,
    stretches: Vec<Stretch>,
    /// The candidates' numbers.
    index: Vec<u32>,
    hashed: FxHashMap<Literal, u32>,
    /// A binary heap of candidates, highest score first.
    heap: Vec<(f64, u32)>,
    /// Candidates found decided, each with the level at which they were.
    decided: Vec<(usize, u32)>,
    increment: f64,
    pub work: u64,
}

impl Activity {
    pub fn new(grain: Grain, bounds: impl Iterator<Item = (i64, i64)>) -> Self {
        let mut activity = Self {
            grain,
            candidates: Vec::new(),
            stretches: Vec::new(),
            index: Vec::new(),
            hashed: FxHashMap::default(),
            heap: Vec::new(),
            decided: Vec::new(),
            increment: 1.0,
            work: 0,
        };
        bounds.for_each(|bounds| activity.add_variable(bounds));
        activity
    }

    pub fn add_variable(&mut self, (low, high): (i64, i64)) {
        let values = match high.abs_diff(low) + 1 {
            _ if self.grain == Grain::Variables => 1,
            values @ ..=INDEXED_WIDTH => values as u32,
            _ => 0,
        };
        self.stretches.push(Stretch { low, values, first: NONE });
    }

    /// Of a positive literal in its variable's stretch. `None` if it is found by hash.
    #[inline]
    fn position_of(&self, literal: Literal) -> Option<usize> {
        let stretch = self.stretches[literal.variable()];
        let position = match self.grain {
            Grain::Atoms => 2 * literal.value.abs_diff(stretch.low) + u64::from(literal.is_bound()),
            Grain::Variables => 0,
        };
        (position < 2 * u64::from(stretch.values)).then_some(position as usize)
    }

    /// Where a positive literal's candidate number is kept.
    fn number_of(&mut self, literal: Literal) -> &mut u32 {
        let Some(position) = self.position_of(literal) else {
            return self.hashed.entry(literal).or_insert(NONE);
        };
        let stretch = &mut self.stretches[literal.variable()];
        if stretch.first == NONE {
            stretch.first = self.index.len() as u32;
            self.index.resize(self.index.len() + 2 * stretch.values as usize, NONE);
        }
        &mut self.index[stretch.first as usize + position]
    }

    pub fn score(&self, literal: Literal) -> f64 {
        let (literal, first) = (literal.positive(), self.stretches[literal.variable()].first);
        let number = match self.position_of(literal) {
            Some(position) => self.index.get(first as usize + position),
            None => self.hashed.get(&literal),
        };
        let candidate = number.and_then(|&number| self.candidates.get(number as usize));
        candidate.map_or(0.0, |candidate| candidate.score)
    }

    pub fn bump(&mut self, literal: Literal) {
        self.raise(literal.positive(), self.increment);
    }

    #[inline]
    fn raise(&mut self, literal: Literal, gain: f64) {
        let fresh = self.candidates.len() as u32;
        let number = self.number_of(literal);
        *number = fresh.min(*number);
        let number = *number;
        if number == fresh {
            self.candidates.push(Candidate { literal, place: NONE, score: gain });
            return self.insert(number);
        }
        let candidate = &mut self.candidates[number as usize];
        (candidate.literal, candidate.score) = (literal, candidate.score + gain);
        let Candidate { place, score, .. } = *candidate;
        if place != NONE {
            self.rise(place as usize, (score, number));
        }
    }

    /// After each conflict.
    pub fn decay(&mut self) {
        self.increment /= DECAY;
        if self.candidates.len() > CANDIDATE_LIMIT {
            self.drop_weaker_half();
        }
        if self.increment > RESCALE_AT {
            self.candidates.iter_mut().for_each(|candidate| candidate.score /= RESCALE_AT);
            self.heap.iter_mut().for_each(|entry| entry.0 /= RESCALE_AT);
            self.increment /= RESCALE_AT;
        }
    }

    fn drop_weaker_half(&mut self) {
        let mut kept = std::mem::take(&mut self.candidates);
        kept.sort_by(|left, right| right.score.total_cmp(&left.score));
        kept.truncate(kept.len() / 2);
        self.stretches.iter_mut().for_each(|stretch| stretch.first = NONE);
        (self.index, self.hashed, self.heap, self.decided) = Default::default();
        kept.into_iter().for_each(|candidate| self.raise(candidate.literal, candidate.score));
    }

    /// Makes what was decided at `level` or deeper a candidate again.
    pub fn reopen_from(&mut self, level: usize) {
        while let Some((_, number)) = self.decided.pop_if(|decided| decided.0 >= level) {
            self.insert(number);
        }
    }

    /// The most active open literal, in the sense that agrees with `preferred` values.
    pub fn choose(&mut self, trail: &Trail, preferred: &[i64]) -> Option<Literal> {
        loop {
            let (_, number) = *self.heap.first()?;
            let literal = self.candidates[number as usize].literal;
            let (variable, (low, high)) = (literal.variable(), trail.bounds(literal.variable()));
            let value = preferred[variable].clamp(low, high);
            if trail.is_open(literal) {
                return Some(if literal.holds_for(value) { literal } else { !literal });
            } else if self.grain == Grain::Variables && low < high {
                let side = if value < high { Literal::at_most } else { Literal::at_least };
                return Some(side(2 * variable, value));
            }
            self.remove_first();
            self.work += REMOVAL_WORK;
            self.decided.push((trail.level(), number));
        }
    }

    fn put(&mut self, place: usize, entry: (f64, u32)) {
        self.heap[place] = entry;
        self.candidates[entry.1 as usize].place = place as u32;
    }

    fn insert(&mut self, number: u32) {
        let entry = (self.candidates[number as usize].score, number);
        self.heap.push(entry);
        self.rise(self.heap.len() - 1, entry);
    }

    fn rise(&mut self, mut place: usize, entry: (f64, u32)) {
        while place > 0 && self.heap[(place - 1) / 2].0 < entry.0 {
            self.put(place, self.heap[(place - 1) / 2]);
            place = (place - 1) / 2;
        }
        self.put(place, entry);
    }

    fn remove_first(&mut self) {
        let (_, first) = self.heap.swap_remove(0);
        self.candidates[first as usize].place = NONE;
        let Some(&entry) = self.heap.first() else { return };
        let mut place = 0;
        while let Some(left) = self.heap.get(2 * place + 1) {
            let right_is_higher =
                self.heap.get(2 * place + 2).is_some_and(|right| right.0 > left.0);
            let child = 2 * place + 1 + usize::from(right_is_higher);
            if self.heap[child].0 <= entry.0 {
                break;
            }
            self.put(place, self.heap[child]);
            place = child;
        }
        self.put(place, entry);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_most_active_atoms_outlast_a_flood_of_others() {
        let mut activity = Activity::new(Grain::Atoms, [(0, 9), (0, 1 << 40)].into_iter());
        let favourites = [Literal::at_least(0, 5), Literal::at_least(2, 7)];
        favourites.repeat(3).into_iter().for_each(|literal| activity.bump(literal));
        (100..100 + CANDIDATE_LIMIT as i64)
            .for_each(|value| activity.bump(Literal::at_least(2, value)));
        activity.decay();
        assert!(activity.candidates.len() < CANDIDATE_LIMIT);
        for favourite in favourites {
            assert_eq!([favourite, !favourite].map(|literal| activity.score(literal)), [3.0; 2]);
        }
        assert_eq!([0, 2].map(|slot| activity.score(Literal::at_least(slot, 6))), [0.0; 2]);
        assert_eq!(activity.heap[0].0, 3.0);
    }
}
