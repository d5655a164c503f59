//! Drops the inequalities and clauses that one other row implies, given the bounds.
//!
//! `a·x <= b` implies `c·x <= d` if `(c - a)·x` cannot exceed `d - b`. Then it also propagates no
//! less. Among clauses this is subsumption, and it is searched for in the same way: only the rows
//! that share a row's rarest term are tried (Eén and Biere, "Effective preprocessing in SAT
//! through variable and clause elimination", 2005).

use std::ops::Range;

use smallvec::SmallVec;

use super::side::{BySide, Side};
use crate::int_set::IntSet;
use crate::model::{Constraint, Relation, Term, View};
use crate::presolve::budget::Budget;
use crate::presolve::simplifier::{Position, Simplifier};

/// `guard -> sum of terms <= limit`.
struct Row {
    position: Position,
    guard: View,
    /// In [`Rows::terms`], in the order of their variables.
    terms: Range<usize>,
    limit: i128,
    /// Whether it is a whole constraint, and not half of an equation.
    is_whole: bool,
}

#[derive(Default)]
struct Rows {
    rows: Vec<Row>,
    terms: Vec<Term>,
}

pub fn drop(simplifier: &mut Simplifier, mut budget: Budget) -> usize {
    let mut all = Rows::default();
    for (position, constraint) in simplifier.positioned() {
        if !budget.spend(all.add(position, constraint)) {
            return 0;
        }
    }
    let domains = simplifier.store.domains();
    let mut rows_with = BySide::new(domains.len(), SmallVec::<[u32; 4]>::new());
    for (index, row) in (0..).zip(&all.rows).filter(|(_, row)| row.is_whole) {
        all.terms_of(row).iter().for_each(|term| rows_with[Side::of(term.view)].push(index));
    }

    let mut is_dropped = vec![false; all.rows.len()];
    'rows: for (index, strong) in all.rows.iter().enumerate() {
        if is_dropped[index] {
            continue;
        }
        let lists = all.terms_of(strong).iter().map(|term| &rows_with[Side::of(term.view)]);
        for &other in lists.min_by_key(|list| list.len()).into_iter().flatten() {
            let weak = &all.rows[other as usize];
            let is_in_force = strong.guard == View::TRUE || strong.guard == weak.guard;
            let is_candidate = is_in_force && other as usize != index;
            if !budget.spend(if is_candidate { strong.terms.len() + weak.terms.len() } else { 1 }) {
                break 'rows;
            }
            is_dropped[other as usize] |= is_candidate && all.implies(strong, weak, domains);
        }
    }
    let dropped = all.rows.iter().zip(is_dropped).filter(|&(_, is_dropped)| is_dropped);
    dropped.map(|(row, _)| simplifier.remove(row.position)).count()
}

impl Rows {
    /// Returns how many terms that added.
    fn add(&mut self, position: Position, constraint: &Constraint) -> usize {
        let before = self.terms.len();
        let mut push = |guard, terms: &mut dyn Iterator<Item = Term>, limit, is_whole| {
            let start = self.terms.len();
            self.terms.extend(terms);
            self.rows.push(Row {
                position,
                guard,
                terms: start..self.terms.len(),
                limit,
                is_whole,
            });
        };
        match constraint {
            Constraint::Clause(literals) => {
                let negations = literals.iter().map(|&literal| -Side::of(literal));
                let offsets: i64 = literals.iter().map(|literal| literal.offset).sum();
                let mut terms = negations.map(|side| Term::new(1, side.view()));
                push(View::TRUE, &mut terms, i128::from(offsets) - 1, true);
            }
            Constraint::Linear(sum) if sum.relation != Relation::NotEqual => {
                let (limit, is_whole) =
                    (i128::from(sum.constant), sum.relation == Relation::AtMost);
                push(sum.guard, &mut sum.terms.iter().copied(), limit, is_whole);
                if !is_whole {
                    push(sum.guard, &mut sum.terms.iter().map(|&term| -term), -limit, false);
                }
            }
            _ => {}
        }
        self.terms.len() - before
    }

    fn terms_of(&self, row: &Row) -> &[Term] {
        &self.terms[row.terms.clone()]
    }

    fn implies(&self, strong: &Row, weak: &Row, domains: &[IntSet]) -> bool {
        let greatest = |weight: i128, term: &Term| {
            let (low, high) = domains[term.view.variable.index()].bounds();
            weight * i128::from(if weight > 0 { high } else { low })
        };
        let mut subtracted = self.terms_of(strong).iter().peekable();
        let mut difference = 0;
        for term in self.terms_of(weak) {
            let mut weight = term.weight();
            while let Some(other) =
                subtracted.next_if(|other| other.view.variable <= term.view.variable)
            {
                if other.view.variable == term.view.variable {
                    weight -= other.weight();
                } else {
                    difference += greatest(-other.weight(), other);
                }
            }
            difference += greatest(weight, term);
        }
        difference += subtracted.map(|other| greatest(-other.weight(), other)).sum::<i128>();
        difference <= weak.limit - strong.limit
    }
}
