//! The ledgers of sums and counts.

use smallvec::smallvec;

use super::{Ledger, Values, Views};
use crate::int_set::IntSet;
use crate::model::{Count, Model, Term, View};
use crate::workers::greedy::books::{Books, Cell};

/// Terms that add up to at most a limit.
pub struct Sum {
    /// Each with its view's least value in the model.
    terms: Vec<(Term, i64)>,
    /// What is left when the terms not yet entered take their least values.
    slack: Cell,
}

impl Sum {
    pub fn new(terms: Vec<Term>, limit: i64, model: &Model, books: &mut Books) -> Self {
        let terms: Vec<_> =
            terms.into_iter().map(|term| (term, model.bounds(term.view).0)).collect();
        let least: i64 = terms.iter().map(|(term, least)| term.coefficient * least).sum();
        Self { terms, slack: books.add_cell(limit.saturating_sub(least)) }
    }
}

impl Ledger for Sum {
    fn items(&self) -> usize {
        self.terms.len()
    }

    fn views(&self, item: usize) -> Views {
        smallvec![self.terms[item].0.view]
    }

    fn enter(&self, item: usize, values: &Values, books: &mut Books) -> bool {
        let (term, least) = self.terms[item];
        let excess = term.coefficient.checked_mul(values.low(term.view) - least);
        excess.is_some_and(|excess| {
            excess <= books[self.slack] && (excess == 0 || books.add(self.slack, -excess) >= 0)
        })
    }

    fn advise(&self, item: usize, _: &Values, books: &Books) -> Option<(View, i64)> {
        let (term, least) = self.terms[item];
        Some((-term.view, -least.saturating_add(books[self.slack] / term.coefficient)))
    }
}

/// A count of constant values. Its last item is the total.
pub struct Tally {
    items: Vec<View>,
    total: View,
    counted: IntSet,
    others: IntSet,
    /// The items entered that count, and all but those entered that do not.
    sure: Cell,
    possible: Cell,
}

impl Tally {
    pub fn new(count: &Count, books: &mut Books) -> Option<Self> {
        let counted = count.values.transformed(false, count.shift.as_constant()?);
        Some(Self {
            items: count.items.clone(),
            total: count.count,
            others: counted.complement(),
            counted,
            sure: books.add_cell(0),
            possible: books.add_cell(count.items.len() as i64),
        })
    }
}

impl Ledger for Tally {
    fn items(&self) -> usize {
        self.items.len() + 1
    }

    fn views(&self, item: usize) -> Views {
        smallvec![*self.items.get(item).unwrap_or(&self.total)]
    }

    fn placed(&self) -> Vec<View> {
        self.items.clone()
    }

    fn enter(&self, item: usize, values: &Values, books: &mut Books) -> bool {
        match self.items.get(item).map(|&view| self.counted.contains(values.low(view))) {
            Some(true) => _ = books.add(self.sure, 1),
            Some(false) => _ = books.add(self.possible, -1),
            None => {}
        }
        books[self.sure] <= values.high(self.total)
            && books[self.possible] >= values.low(self.total)
    }

    fn advise(&self, item: usize, values: &Values, books: &Books) -> Option<(View, i64)> {
        let (sure, possible) = (books[self.sure], books[self.possible]);
        let Some(&view) = self.items.get(item) else {
            let is_short = values.low(self.total) < sure;
            return Some(if is_short { (self.total, sure) } else { (-self.total, -possible) });
        };
        let wanted = match () {
            _ if sure == values.high(self.total) => &self.others,
            _ if possible == values.low(self.total) => &self.counted,
            _ => return None,
        };
        Some((view, wanted.ceiling(values.low(view))?))
    }
}
