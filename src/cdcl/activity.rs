//! Branching on what has lately been in conflicts (Moskewicz et al.'s VSIDS, DAC 2001).

use rustc_hash::FxHashMap;

use super::Literal;
use super::state::State;

const DECAY: f64 = 0.95;
const RESCALE_AT: f64 = 1e100;
/// Wide domains offer atoms without end; beyond this many, the scores start over.
const CANDIDATE_LIMIT: usize = 1 << 20;
const NOT_IN_HEAP: u32 = u32::MAX;

/// What has a score.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grain {
    Atoms,
    /// Each stands for its latest atom, and is branched on until it is fixed.
    Variables,
}

struct Candidate {
    literal: Literal,
    place: u32,
    score: f64,
}

pub struct Activity {
    grain: Grain,
    candidates: Vec<Candidate>,
    numbers: FxHashMap<Literal, u32>,
    /// A binary heap of candidates, highest score first.
    heap: Vec<u32>,
    /// Candidates found decided, each with the level at which they were.
    decided: Vec<(usize, u32)>,
    increment: f64,
}

impl Activity {
    pub fn new(grain: Grain) -> Self {
        Self {
            grain,
            candidates: Vec::new(),
            numbers: FxHashMap::default(),
            heap: Vec::new(),
            decided: Vec::new(),
            increment: 1.0,
        }
    }

    pub fn bump(&mut self, literal: Literal) {
        let literal = literal.positive();
        let key = if self.grain == Grain::Atoms {
            literal
        } else {
            Literal::at_least(2 * literal.variable(), 0)
        };
        let fresh = self.candidates.len() as u32;
        let number = *self.numbers.entry(key).or_insert(fresh);
        if number == fresh {
            self.candidates.push(Candidate { literal, place: NOT_IN_HEAP, score: 0.0 });
            self.insert(number);
        }
        let candidate = &mut self.candidates[number as usize];
        candidate.literal = literal;
        candidate.score += self.increment;
        if candidate.place != NOT_IN_HEAP {
            let place = candidate.place;
            self.rise(place as usize, number);
        }
    }

    /// After each conflict.
    pub fn decay(&mut self) {
        self.increment /= DECAY;
        if self.candidates.len() > CANDIDATE_LIMIT {
            *self = Self::new(self.grain);
        } else if self.increment > RESCALE_AT {
            self.candidates.iter_mut().for_each(|candidate| candidate.score /= RESCALE_AT);
            self.increment /= RESCALE_AT;
        }
    }

    /// Makes what was decided at `level` or deeper a candidate again.
    pub fn reopen_from(&mut self, level: usize) {
        while let Some((_, number)) = self.decided.pop_if(|decided| decided.0 >= level) {
            self.insert(number);
        }
    }

    /// The most active open literal, in the sense that agrees with `preferred` values.
    pub fn choose(&mut self, state: &State, preferred: &[i64]) -> Option<Literal> {
        loop {
            let number = *self.heap.first()?;
            let literal = self.candidates[number as usize].literal;
            let (variable, (low, high)) = (literal.variable(), state.bounds(literal.variable()));
            let value = preferred[variable].clamp(low, high);
            if state.is_open(literal) {
                return Some(if literal.holds_for(value) { literal } else { !literal });
            } else if self.grain == Grain::Variables && low < high {
                return Some(if value < high {
                    Literal::at_least(2 * variable + 1, -value)
                } else {
                    Literal::at_least(2 * variable, value)
                });
            }
            self.remove_first();
            self.decided.push((state.level(), number));
        }
    }

    fn score(&self, number: u32) -> f64 {
        self.candidates[number as usize].score
    }

    fn put(&mut self, place: usize, number: u32) {
        self.heap[place] = number;
        self.candidates[number as usize].place = place as u32;
    }

    fn insert(&mut self, number: u32) {
        self.heap.push(number);
        self.rise(self.heap.len() - 1, number);
    }

    fn rise(&mut self, mut place: usize, number: u32) {
        while place > 0 && self.score(self.heap[(place - 1) / 2]) < self.score(number) {
            self.put(place, self.heap[(place - 1) / 2]);
            place = (place - 1) / 2;
        }
        self.put(place, number);
    }

    fn remove_first(&mut self) {
        let first = self.heap.swap_remove(0);
        self.candidates[first as usize].place = NOT_IN_HEAP;
        let Some(&number) = self.heap.first() else { return };
        let mut place = 0;
        while let Some(&left) = self.heap.get(2 * place + 1) {
            let right_is_higher = self
                .heap
                .get(2 * place + 2)
                .is_some_and(|&right| self.score(right) > self.score(left));
            let child = 2 * place + 1 + usize::from(right_is_higher);
            if self.score(self.heap[child]) <= self.score(number) {
                break;
            }
            self.put(place, self.heap[child]);
            place = child;
        }
        self.put(place, number);
    }
}
