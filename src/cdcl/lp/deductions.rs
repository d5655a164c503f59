//! What one exact inequality prunes, and why.
//!
//! With the objective among its terms, that is the objective's bound and reduced-cost fixing.

use super::rows::{Column, ColumnId, Expression, Range};
use crate::cdcl::literal::Literal;
use crate::cdcl::propagator::{Context, Failure};
use crate::cdcl::trail::Trail;

/// A bound of a column that makes its term larger than at the root.
struct Support {
    column: ColumnId,
    literal: Literal,
    weight: i128,
    /// By how much the term is larger.
    gain: i128,
}

/// An inequality as it stood when it pruned.
struct Source {
    level: usize,
    slack: i128,
    supports: Vec<Support>,
    is_sorted: bool,
}

/// A term that was kept from growing by more than `room` times its weight, to reach `literal`.
struct Pruning {
    source: usize,
    column: ColumnId,
    literal: Literal,
    weight: i128,
    room: i64,
    /// Whether a step of the literal's value is one of the column.
    is_in_steps: bool,
}

#[derive(Default)]
pub struct Deductions {
    sources: Vec<Source>,
    prunings: Vec<Pruning>,
}

/// The literal that keeps a column's term at least as large as it is, and how much of that is new.
fn support(
    trail: &Trail,
    column: Column,
    (low, high): Range,
    weight: i128,
) -> Option<(Literal, i64)> {
    let literal = match column {
        Column::Value(..) if (weight > 0 && low == 0) || (weight < 0 && high == 1) => return None,
        _ if weight > 0 => column.at_least(low),
        _ => column.at_most(high),
    };
    let steps = match column {
        Column::Variable(_) => literal.value - trail.root[literal.slot()],
        Column::Value(..) => (weight > 0 || trail.locate(literal).is_some()).into(),
        Column::Gain { .. } | Column::Continuous(_) => trail.locate(literal).is_some().into(),
    };
    (steps > 0).then_some((literal, steps))
}

impl Deductions {
    /// Propagates `inequality <= 0` on the columns' current `ranges`. Returns whether it pruned.
    pub fn enforce(
        &mut self,
        context: &mut Context,
        inequality: &Expression,
        columns: &[Column],
        ranges: &[Range],
    ) -> Result<bool, Failure> {
        context.work += 2 * inequality.terms.len() as u64;
        let (slack, source, first) =
            (-inequality.least(ranges), self.sources.len(), self.prunings.len());
        let narrowed = |&(column, weight): &(ColumnId, i128)| {
            let (low, high) = ranges[column];
            (weight.abs() * i128::from(high - low) > slack).then(|| {
                let room = (slack / weight.abs()) as i64;
                let literal = match weight > 0 {
                    true => columns[column].at_most(low + room),
                    false => columns[column].at_least(high - room),
                };
                let is_in_steps = matches!(columns[column], Column::Variable(_));
                Pruning { source, column, literal, weight: weight.abs(), room, is_in_steps }
            })
        };
        if slack < 0 {
            let column = ColumnId::MAX;
            self.prunings.push(Pruning {
                source,
                column,
                literal: Literal::FALSE,
                weight: 0,
                room: 0,
                is_in_steps: false,
            });
        } else {
            self.prunings.extend(inequality.terms.iter().filter_map(narrowed));
        }
        if self.prunings.len() == first {
            return Ok(false);
        }
        let supports = inequality.terms.iter().filter(|_| context.level() > 0).filter_map(
            |&(column, weight)| {
                let (literal, steps) = support(context, columns[column], ranges[column], weight)?;
                // A grade does not rise in steps of its column, so its literal is never eased.
                let weight = if columns[column].is_gain() { i128::MAX } else { weight.abs() };
                Some(Support { column, literal, weight, gain: weight * i128::from(steps) })
            },
        );
        self.sources.push(Source {
            level: context.level(),
            slack,
            supports: supports.collect(),
            is_sorted: false,
        });
        let mut tags = first..self.prunings.len();
        let outcome =
            tags.try_for_each(|tag| context.impose(self.prunings[tag].literal, tag as u32));
        if context.level() == 0 {
            // Nothing at the root is ever explained.
            *self = Self::default();
        }
        outcome.map(|()| true)
    }

    pub fn explain(&mut self, tag: u32, needed: Literal, reason: &mut Vec<Literal>) {
        let pruning = &self.prunings[tag as usize];
        let source = &mut self.sources[pruning.source];
        if !std::mem::replace(&mut source.is_sorted, true) {
            source.supports.sort_by_key(|support| support.gain);
        }
        let eased = if pruning.is_in_steps { pruning.literal.value - needed.value } else { 0 };
        let mut spare = pruning.weight * i128::from(pruning.room + eased + 1) - source.slack - 1;
        for support in source.supports.iter().filter(|support| support.column != pruning.column) {
            if support.gain <= spare {
                spare -= support.gain;
            } else if support.weight <= spare {
                let value = support.literal.value - (spare / support.weight) as i64;
                reason.push(Literal { value, ..support.literal });
                spare %= support.weight;
            } else {
                reason.push(support.literal);
            }
        }
    }

    pub fn backtrack(&mut self, level: usize) {
        let kept = self.sources.partition_point(|source| source.level <= level);
        self.sources.truncate(kept);
        self.prunings.truncate(self.prunings.partition_point(|pruning| pruning.source < kept));
    }
}
