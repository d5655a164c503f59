//! Shrinks the coefficients of inequalities, which keeps their solutions and tightens their
//! linear relaxation (Savelsbergh, "Preprocessing and probing techniques for mixed integer
//! programming problems", 1994).

use crate::int_set::IntSet;
use crate::model::{Constraint, Interval, Linear, Relation, Term};
use crate::presolve::budget::Budget;
use crate::presolve::simplifier::Simplifier;

pub fn tighten(simplifier: &mut Simplifier, mut budget: Budget) -> usize {
    let domains = simplifier.store.domains();
    let tightened: Vec<_> = (simplifier.sums())
        .take_while(|(_, sum)| budget.spend(sum.terms.len()))
        .filter(|(_, sum)| sum.relation == Relation::AtMost)
        .filter(|(_, sum)| sum.terms.iter().any(|term| term.coefficient > 1))
        .filter_map(|(position, sum)| {
            Some((position, as_at_most_one(sum, domains).or_else(|| capped(sum, domains))?))
        })
        .collect();
    let changes = tightened.len();
    for (position, sum) in tightened {
        simplifier.replace(position, Constraint::Linear(sum), simplifier.origin(position));
    }
    changes
}

/// If one step down from a term's greatest value always meets the limit, a coefficient that only
/// just does so says the same.
fn capped(sum: &Linear, domains: &[IntSet]) -> Option<Linear> {
    let excess = i64::try_from(sum.interval(domains).high - i128::from(sum.constant)).ok()?;
    if excess <= 0 || sum.terms.iter().all(|term| term.coefficient <= excess) {
        return None;
    }
    let cap = |term: &Term| Term::new(term.coefficient.min(excess), term.view);
    let capped = Linear { terms: sum.terms.iter().map(cap).collect(), ..*sum };
    Some(Linear { constant: capped.interval(domains).high as i64 - excess, ..capped })
}

/// A knapsack of Booleans in which any one item fits, and no two do.
fn as_at_most_one(sum: &Linear, domains: &[IntSet]) -> Option<Linear> {
    let room = i128::from(sum.constant) - sum.interval(domains).low;
    let fits_alone = |term: &Term| {
        let Interval { low, high } = term.interval(domains);
        high - low == term.coefficient.into() && high - low <= room
    };
    if !sum.terms.iter().all(fits_alone) {
        return None;
    }
    let mut weights: Vec<i128> = sum.terms.iter().map(|term| term.coefficient.into()).collect();
    let (least, next, _) = weights.select_nth_unstable(1);
    (least[0] + *next > room).then(|| {
        let terms = sum.terms.iter().map(|term| Term::new(1, term.view)).collect();
        let count = Linear { terms, ..*sum };
        Linear { constant: count.interval(domains).low as i64 + 1, ..count }
    })
}
