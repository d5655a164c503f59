//! The "Consistency" line of each propagator's head, as a test of the domains at a fixpoint.

use crate::int_set::IntSet;
use crate::model::{Constraint, Relation, Span, VariableId, View};

#[derive(Debug)]
pub struct Node {
    pub domains: Vec<IntSet>,
    pub has_bitmaps: bool,
}

pub fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count * count).map(move |pair| (pair / count, pair % count)).filter(|pair| pair.0 != pair.1)
}

/// Whether the constraint holds for some choice of a value from each domain that `solution` lacks.
fn is_satisfiable(constraint: &Constraint, domains: &[IntSet], solution: &mut Vec<i64>) -> bool {
    let Some(domain) = domains.get(solution.len()) else { return constraint.holds(solution) };
    domain.values().any(|value| {
        solution.push(value);
        let satisfiable = is_satisfiable(constraint, domains, solution);
        solution.pop();
        satisfiable
    })
}

fn is_supported(constraint: &Constraint, domains: &[IntSet], variable: usize, value: i64) -> bool {
    let mut domains = domains.to_vec();
    domains[variable] = IntSet::range(value, value);
    is_satisfiable(constraint, &domains, &mut Vec::new())
}

impl Node {
    pub fn meets_claim(&self, constraint: &Constraint) -> bool {
        use Constraint::*;
        match constraint {
            Linear(linear) if linear.relation == Relation::AtMost => self.has_bounds(constraint),
            Linear(linear) => self.fixed(linear.guard) != Some(1) || self.has_best(constraint),
            Clause(_) | Member { .. } | Lookup { .. } | Element { .. } => self.has_best(constraint),
            &Equal { when, unless, left, right } => [(when, View::FALSE), (View::FALSE, unless)]
                .into_iter()
                .all(|(when, unless)| self.has_best(&Equal { when, unless, left, right })),
            Maximum { .. } => self.has_bounds(constraint),
            &Product { left, right, result } => self.has_real_bounds(left, right, result),
            &Power { base, exponent, result } => {
                self.fixed(base).and(self.fixed(exponent)).is_none()
                    || (self.fixed(result).is_some() && self.has_bounds(constraint))
            }
            Global(global) => global.meets_claim(self),
        }
    }

    pub fn domain(&self, view: View) -> IntSet {
        self.domains[view.variable.index()].transformed(view.negated, view.offset)
    }

    pub fn low(&self, view: View) -> i64 {
        self.domain(view).bounds().0
    }

    pub fn high(&self, view: View) -> i64 {
        self.domain(view).bounds().1
    }

    pub fn fixed(&self, view: View) -> Option<i64> {
        self.domain(view).single()
    }

    /// Whether a value is as far gone as the store allows.
    pub fn lacks(&self, view: View, value: i64) -> bool {
        let is_inner = self.low(view) < value && value < self.high(view);
        !self.domain(view).contains(value) || (is_inner && !self.has_bitmaps)
    }

    /// Each bound has a support within the others' bounds.
    pub fn has_bounds(&self, constraint: &Constraint) -> bool {
        let bounds = self.domains.iter().map(IntSet::bounds);
        let hulls: Vec<_> = bounds.clone().map(|(low, high)| IntSet::range(low, high)).collect();
        bounds.enumerate().all(|(variable, (low, high))| {
            [low, high].into_iter().all(|value| is_supported(constraint, &hulls, variable, value))
        })
    }

    /// Domain consistency, for all the values that the store could remove.
    pub fn has_best(&self, constraint: &Constraint) -> bool {
        self.domains.iter().enumerate().all(|(variable, domain)| {
            let view = View::of(VariableId::at(variable));
            let mut removable = domain.values().filter(|&value| !self.lacks(view, value));
            removable.all(|value| is_supported(constraint, &self.domains, variable, value))
        })
    }

    fn has_real_bounds(&self, left: View, right: View, result: View) -> bool {
        let bounds = |view| [self.low(view), self.high(view)];
        let reaches = |factors: &[i64], other: View, (low, high): (i64, i64)| {
            let products = || factors.iter().flat_map(|own| bounds(other).map(|value| own * value));
            products().any(|product| product >= low) && products().any(|product| product <= high)
        };
        let factor_is_tight = |factor, other| {
            let wanted = (self.low(result), self.high(result));
            bounds(factor).into_iter().all(|bound| reaches(&[bound], other, wanted))
        };
        [left, right].into_iter().any(|factor| self.low(factor) < 0 && self.high(factor) > 0)
            || (factor_is_tight(left, right)
                && factor_is_tight(right, left)
                && bounds(result).iter().all(|&end| reaches(&bounds(left), right, (end, end))))
    }

    pub fn are_apart(&self, boxes: &[&[Span]], strict: bool) -> bool {
        let may_vanish = |sides: &[Span]| sides.iter().any(|side| self.low(side.length) == 0);
        let end = |span: &Span| self.low(span.start) + self.low(span.length);
        pairs(boxes.len()).all(|(own, other)| {
            let (own, other) = (boxes[own], boxes[other]);
            let ways = own.iter().zip(other).chain(other.iter().zip(own));
            let ways: Vec<_> =
                ways.filter(|(first, second)| end(first) <= self.high(second.start)).collect();
            match ways[..] {
                _ if !strict && (may_vanish(own) || may_vanish(other)) => true,
                [(first, second)] => {
                    let limit = self.high(second.start);
                    end(first) <= self.low(second.start)
                        && self.high(first.start) + self.low(first.length) <= limit
                        && self.low(first.start) + self.high(first.length) <= limit
                }
                _ => ways.len() > 1,
            }
        })
    }
}
