//! Long constraints, checked one item at a time instead of being propagated.
//!
//! An item is entered once all its views are fixed. A ledger that has accepted all its items
//! holds. It may refuse what the constraint allows, since nothing is concluded from a refusal.

mod arithmetic;
mod permutations;
mod space;

use smallvec::SmallVec;

use self::arithmetic::{Sum, Tally};
use self::permutations::{Chains, Mirror};
use self::space::{Resource, Skylines};
use super::books::Books;
use crate::kernel::stepper::Stepper;
use crate::model::{Constraint, Global, Linear, Model, Relation, Term, View};

/// The domains, in which one view may be supposed to have a value.
pub struct Values<'v, 'a> {
    pub stepper: &'v Stepper<'a>,
    pub supposed: Option<(View, i64)>,
}

impl Values<'_, '_> {
    pub fn is_supposed(&self, view: View) -> bool {
        self.supposed.is_some_and(|(own, _)| own.variable == view.variable)
    }

    fn bounds(&self, view: View) -> (i64, i64) {
        view.bounds_for(match self.supposed {
            Some((own, value)) if self.is_supposed(view) => (own.invert(value), own.invert(value)),
            _ => self.stepper.bounds(view.variable.index()),
        })
    }

    pub fn low(&self, view: View) -> i64 {
        self.bounds(view).0
    }

    fn high(&self, view: View) -> i64 {
        self.bounds(view).1
    }

    /// Whatever is supposed of it.
    fn latest(&self, view: View) -> i64 {
        view.bounds_for(self.stepper.bounds(view.variable.index())).1
    }
}

pub type Views = SmallVec<[View; 4]>;

/// What keeps a view from its supposed value, and from all others below `end`.
pub struct Obstacle {
    pub view: View,
    pub end: i64,
    /// If it does the same to every item of the ledger with this demand.
    pub demand: Option<i64>,
}

pub trait Ledger {
    fn items(&self) -> usize;

    fn views(&self, item: usize) -> Views;

    /// Views that should be tried from their least values up, for which it finds room.
    fn placed(&self) -> Vec<View> {
        Vec::new()
    }

    /// Views that it should know before those.
    fn sizes(&self) -> Vec<View> {
        Vec::new()
    }

    /// Returns whether it accepts the item.
    fn enter(&self, item: usize, values: &Values, books: &mut Books) -> bool;

    /// A lower bound that an item should meet to be accepted, on its view of a supposed variable.
    fn advise(&self, _item: usize, _: &Values, _: &Books) -> Option<(View, i64)> {
        None
    }

    /// Unlike its advice, this is certain: no solution has such a value, given the items entered.
    fn obstacle(&self, _item: usize, _: &Values, _: &Books) -> Option<Obstacle> {
        None
    }
}

/// The ledgers that together imply a constraint, if there are any.
pub fn open(constraint: &Constraint, model: &Model, books: &mut Books) -> Vec<Box<dyn Ledger>> {
    let mut sum =
        |terms, limit| -> Box<dyn Ledger> { Box::new(Sum::new(terms, limit, model, books)) };
    match constraint {
        Constraint::Clause(literals) => {
            vec![sum(literals.iter().map(|&literal| Term::new(1, -literal)).collect(), -1)]
        }
        Constraint::Linear(Linear { guard: View::TRUE, terms, relation, constant }) => {
            let turned = || terms.iter().map(|&term| -term).collect();
            match relation {
                Relation::AtMost => vec![sum(terms.clone(), *constant)],
                Relation::Equal => vec![sum(terms.clone(), *constant), sum(turned(), -constant)],
                Relation::NotEqual => Vec::new(),
            }
        }
        Constraint::Global(global) => open_global(global, model, books),
        _ => Vec::new(),
    }
}

fn open_global(global: &Global, model: &Model, books: &mut Books) -> Vec<Box<dyn Ledger>> {
    match global {
        Global::AllDifferent(global) => {
            vec![Box::new(Resource::of_values(&global.items, global.except.clone(), books))]
        }
        Global::Inverse(global) => vec![
            Box::new(Mirror::new(global, books)),
            Box::new(Resource::of_values(&global.forward, Default::default(), books)),
            Box::new(Resource::of_values(&global.backward, Default::default(), books)),
        ],
        Global::Circuit(global) => vec![Box::new(Chains::new(global, books))],
        Global::Cumulative(global) => vec![Box::new(Resource::new(global.clone(), books))],
        Global::Disjunctive(global) => vec![Box::new(Resource::exclusive(global, model, books))],
        Global::Diffn(global) => vec![Box::new(Skylines::new(global, books))],
        Global::Count(global) => {
            Vec::from_iter(Tally::new(global, books).map(|tally| Box::new(tally) as _))
        }
    }
}
