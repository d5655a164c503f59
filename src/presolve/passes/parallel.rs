//! Merges the sums that have the same terms, up to their sign.
//!
//! Under one guard only the tightest limit on each side is kept, and limits that meet become an
//! equation. An unguarded sum also decides guarded ones. No bound is read, so this can run before
//! any is clamped.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use crate::model::{Constraint, Interval, Linear, Relation, Term, View};
use crate::presolve::budget::Budget;
use crate::presolve::simplifier::{Position, Simplifier};
use crate::presolve::store::Stop;

#[derive(Clone, Copy)]
struct Row {
    fingerprint: u64,
    position: Position,
    guard: View,
    /// What the row allows of its [`upright`] terms.
    values: Interval,
}

pub fn merge(simplifier: &mut Simplifier, mut budget: Budget) -> Result<usize, Stop> {
    let mut rows: Vec<Row> = (simplifier.sums())
        .take_while(|(_, sum)| budget.spend(sum.terms.len()))
        .filter_map(|(position, sum)| Row::of(position, sum))
        .collect();
    // A true guard sorts first.
    rows.sort_unstable_by_key(|row| (row.fingerprint, row.guard, row.position));
    let terms = |row: &Row| upright(simplifier.sum(row.position));
    let families: Vec<&[Row]> = rows
        .chunk_by(|left, right| {
            left.fingerprint == right.fingerprint && terms(left).eq(terms(right))
        })
        .filter(|family| family.len() > 1)
        .collect();

    let (mut changes, mut refuted) = (0, Vec::new());
    for family in families {
        let mut always = Interval::at_least(i128::MIN);
        for rows in family.chunk_by(|left, right| left.guard == right.guard) {
            let allowed = rows.iter().fold(always, |allowed, row| allowed.intersection(row.values));
            if allowed.low > allowed.high {
                refuted.push(rows[0].guard);
                continue;
            }
            changes += keep_tightest(simplifier, rows, always, allowed);
            if rows[0].guard == View::TRUE {
                always = allowed;
            }
        }
    }
    refuted.iter().try_for_each(|&guard| simplifier.store.unify(guard, View::FALSE))?;
    Ok(changes + refuted.len())
}

/// Leaves the fewest of some rows that narrow `always` to `allowed`. Returns how many it dropped.
fn keep_tightest(
    simplifier: &mut Simplifier,
    rows: &[Row],
    always: Interval,
    allowed: Interval,
) -> usize {
    let find = |test: &dyn Fn(Interval) -> bool| {
        rows.iter().find(|row| test(row.values)).map(|row| row.position)
    };
    let lower = find(&|values| values.low == allowed.low && always.low < allowed.low);
    let upper = find(&|values| values.high == allowed.high && always.high > allowed.high);
    let both = find(&|values| values == allowed && always != allowed);
    let kept = match (both, lower, upper) {
        (Some(_), ..) => [both, None],
        (None, Some(lower), Some(upper)) if allowed.low == allowed.high => {
            let equation = Linear { relation: Relation::Equal, ..simplifier.sum(upper).clone() };
            let origin = simplifier.joint_origin([lower, upper]);
            simplifier.replace(upper, Constraint::Linear(equation), origin);
            [Some(upper), None]
        }
        _ => [lower, upper],
    };
    let dropped = rows.iter().filter(|row| !kept.contains(&Some(row.position)));
    dropped.map(|row| simplifier.remove(row.position)).count()
}

impl Row {
    fn of(position: Position, sum: &Linear) -> Option<Self> {
        let values = match sum.relation {
            Relation::AtMost => Interval::at_most(sum.constant.into()),
            Relation::Equal => Interval::point(sum.constant),
            Relation::NotEqual => return None,
        };
        let mut hasher = FxHasher::default();
        upright(sum).for_each(|term| term.hash(&mut hasher));
        let values = if is_upright(sum) { values } else { -values };
        Some(Self { fingerprint: hasher.finish(), position, guard: sum.guard, values })
    }
}

fn is_upright(sum: &Linear) -> bool {
    !sum.terms[0].view.negated
}

/// The terms or their negations, whichever begin with a plain variable.
fn upright(sum: &Linear) -> impl Iterator<Item = Term> {
    sum.terms.iter().map(|&term| if is_upright(sum) { term } else { -term })
}
