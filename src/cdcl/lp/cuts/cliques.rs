//! At most one of some binary columns rises, if no two of them can within some row.

use std::collections::{BTreeMap, BTreeSet};

use super::Round;
use crate::cdcl::lp::rows::{ColumnId, Expression};

/// A row with more fractional columns gives too many pairs.
const MOST_PAIRED: usize = 40;
const MOST_SEEDS: usize = 200;
const LEAST_VIOLATION: f64 = 0.05;

/// A column at its upper end if the sign is 1, or at its lower end if -1.
type End = (ColumnId, i64);

impl Round<'_> {
    fn conflicts(&mut self) -> BTreeMap<End, BTreeSet<End>> {
        let mut conflicts = BTreeMap::<End, BTreeSet<End>>::new();
        for row in self.pool.closed_rows() {
            let terms = row
                .terms
                .iter()
                .filter(|term| self.is_fractional(term.0) && self.is_binary(term.0));
            let terms: Vec<_> = terms.collect();
            self.work += row.terms.len() as u64;
            if !(2..=MOST_PAIRED).contains(&terms.len()) {
                continue;
            }
            let slack = row.widest_slack(self.ranges);
            self.work += 5 * terms.len().pow(2) as u64;
            for first in &terms {
                let clashes = |second: &&&End| {
                    second.0 != first.0 && i128::from(first.1.abs() + second.1.abs()) > slack
                };
                for second in terms.iter().filter(clashes) {
                    conflicts
                        .entry((first.0, first.1.signum()))
                        .or_default()
                        .insert((second.0, second.1.signum()));
                }
            }
        }
        conflicts
    }

    pub fn cliques(&mut self) {
        let (conflicts, mut seen) = (self.conflicts(), BTreeSet::new());
        for (&seed, neighbours) in self.random.choose_multiple(&conflicts, MOST_SEEDS) {
            let rated = |&end: &End| (end, self.rise(end.0, end.1.into()).1);
            let mut candidates: Vec<_> = neighbours.iter().map(rated).collect();
            candidates.sort_by(|left, right| right.1.total_cmp(&left.1));
            let mut clique = vec![rated(&seed)];
            for candidate in candidates {
                if clique.iter().all(|member| conflicts[&member.0].contains(&candidate.0)) {
                    clique.push(candidate);
                }
            }
            self.work += 10 * (neighbours.len() * clique.len()) as u64;
            let total: f64 = clique.iter().map(|member| member.1).sum();
            let ends: BTreeSet<_> = clique.into_iter().map(|member| member.0).collect();
            if total > 1.0 + LEAST_VIOLATION && seen.insert(ends.clone()) {
                let risen: Expression =
                    ends.into_iter().map(|end| self.rise(end.0, end.1.into()).0).sum();
                self.offer(risen - Expression::constant(1));
            }
        }
    }
}
