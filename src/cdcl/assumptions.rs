//! Literals that are decided before all others, and which of them a refutation rests on.

use super::engine::{Engine, cite_all};
use super::literal::Literal;
use super::trail::Trail;

#[derive(Default)]
pub struct Assumptions {
    literals: Vec<Literal>,
    /// For each of the first levels, the position of the assumption that was decided there.
    decided: Vec<usize>,
    /// Those before this position hold.
    cursor: usize,
}

/// What the assumptions ask for next.
pub enum Next {
    Decide(Literal),
    /// One of them is false.
    Contradicted,
    AllHold,
}

impl Assumptions {
    pub fn new(literals: Vec<Literal>) -> Self {
        Self { literals, ..Self::default() }
    }

    pub fn levels(&self) -> usize {
        self.decided.len()
    }

    /// A decision must be taken, at the next level.
    pub fn next(&mut self, trail: &Trail) -> Next {
        while let Some(&literal) = self.literals.get(self.cursor) {
            if trail.is_false(literal) {
                return Next::Contradicted;
            } else if !trail.is_true(literal) {
                self.decided.push(self.cursor);
                return Next::Decide(literal);
            }
            self.cursor += 1;
        }
        Next::AllHold
    }

    pub fn return_to(&mut self, level: usize) {
        if let Some(&position) = self.decided.get(level) {
            self.cursor = position;
            self.decided.truncate(level);
        }
    }

    /// After [`Next::Contradicted`]: the ascending positions of assumptions that cannot all hold.
    pub fn core(&self, engine: &mut Engine) -> Vec<usize> {
        let mut atoms = Vec::new();
        cite_all(&[!self.literals[self.cursor]], &mut atoms);
        let levels = engine.deciding_levels(atoms).into_iter();
        levels.map(|level| self.decided[level - 1]).chain([self.cursor]).collect()
    }
}
