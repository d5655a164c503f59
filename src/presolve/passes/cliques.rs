//! Merges pairs and small sets of exclusive Booleans into long at-most-one rows.
//!
//! Each set grows greedily into a maximal clique of the conflict graph, which then replaces the
//! sets that it contains (Achterberg and others, 2020, "clique merging"). The graph is never built:
//! a literal's neighbours are read from its sets. The model never gains arguments.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::side::{BySide, Side};
use crate::int_set::IntSet;
use crate::model::{Constraint, Linear, Relation, Term, View};
use crate::presolve::budget::Budget;
use crate::presolve::simplifier::{Position, Simplifier};

/// Literals of which a constraint lets at most one be true.
struct Exclusion {
    literals: SmallVec<[Side; 4]>,
    position: Position,
    /// Whether the constraint is in the model and says no more than this, unlike an equation.
    is_replaceable: bool,
}

/// A place in [`Graph::sets`].
type SetId = u32;

pub fn merge(simplifier: &mut Simplifier, mut budget: Budget) -> usize {
    let domains = simplifier.store.domains();
    let mut sets: Vec<_> = (simplifier.positioned())
        .filter_map(|(position, constraint)| Exclusion::of(position, constraint, domains))
        .take_while(|set| budget.spend(set.literals.len()))
        .collect();
    if sets.len() < 2 {
        return 0;
    }
    sets.sort_by_key(|set| Reverse(set.literals.len()));
    let mut graph = Graph::new(sets, domains.len(), budget);

    let mut changes = 0;
    for seed in 0..graph.sets.len() {
        if !graph.sets[seed].is_replaceable {
            continue;
        }
        let Some(clique) = graph.grow(seed) else { break };
        if clique.len() > graph.sets[seed].literals.len() {
            changes += graph.replace_by(&clique, simplifier);
        }
    }
    changes
}

/// What the members of a growing clique say of another literal.
#[derive(Clone, Copy, Default)]
struct Tally {
    /// The last member that it conflicts with, members being numbered across all cliques.
    last_member: u32,
    /// In how many of the members' replaceable sets it is.
    gain: u32,
}

struct Graph {
    sets: Vec<Exclusion>,
    sets_with: BySide<SmallVec<[SetId; 4]>>,
    tallies: BySide<Tally>,
    members_seen: u32,
    budget: Budget,
}

impl Graph {
    fn new(sets: Vec<Exclusion>, variables: usize, budget: Budget) -> Self {
        let mut sets_with = BySide::new(variables, SmallVec::new());
        for (id, set) in (0..).zip(&sets) {
            set.literals.iter().for_each(|&literal| sets_with[literal].push(id));
        }
        let tallies = BySide::new(variables, Tally::default());
        Self { sets, sets_with, tallies, members_seen: 0, budget }
    }

    /// A maximal clique around a set; `None` if the budget is spent.
    fn grow(&mut self, seed: usize) -> Option<Vec<Side>> {
        let mut clique = self.sets[seed].literals.to_vec();
        clique.sort_by_key(|&literal| self.sets_with[literal].len());
        let sets = self.sets_with[clique[0]].iter().filter(|&&id| id as usize != seed);
        let mut candidates: Vec<Side> =
            sets.flat_map(|&id| &self.sets[id as usize].literals).copied().collect();
        self.budget.spend(candidates.len() + clique.len()).then_some(())?;
        candidates.sort_unstable();
        candidates.dedup();
        candidates.iter().for_each(|&candidate| self.tallies[candidate].gain = 0);

        let mut visited = 0;
        while !candidates.is_empty() {
            if visited == clique.len() {
                let gain = |candidate: &Side| Reverse(self.tallies[*candidate].gain);
                clique.extend(candidates.iter().copied().min_by_key(gain));
            }
            self.keep_neighbours(clique[visited], &mut candidates)?;
            visited += 1;
        }
        Some(clique)
    }

    fn keep_neighbours(&mut self, member: Side, candidates: &mut Vec<Side>) -> Option<()> {
        self.members_seen += 1;
        for &id in &self.sets_with[member] {
            let set = &self.sets[id as usize];
            self.budget.spend(set.literals.len()).then_some(())?;
            for &neighbour in &set.literals {
                let tally = &mut self.tallies[neighbour];
                tally.last_member = self.members_seen;
                tally.gain += u32::from(set.is_replaceable);
            }
        }
        candidates.retain(|&candidate| {
            candidate != member && self.tallies[candidate].last_member == self.members_seen
        });
        Some(())
    }

    /// Puts a clique in the place of the sets within it, unless it is longer than they are
    /// together. Returns how many it replaced.
    fn replace_by(&mut self, clique: &[Side], simplifier: &mut Simplifier) -> usize {
        let mut met: Vec<SetId> =
            clique.iter().flat_map(|&member| &self.sets_with[member]).copied().collect();
        met.sort_unstable();
        let (mut premises, mut within, mut saved) = (Vec::new(), Vec::new(), 0);
        for meetings in met.chunk_by(SetId::eq).filter(|meetings| meetings.len() > 1) {
            let set = &self.sets[meetings[0] as usize];
            premises.push(set.position);
            if set.is_replaceable && meetings.len() == set.literals.len() {
                within.push(meetings[0] as usize);
                saved += meetings.len();
            }
        }
        if saved < clique.len() {
            return 0;
        }
        let origin = simplifier.joint_origin(premises);
        for &id in &within {
            self.sets[id].is_replaceable = false;
            simplifier.remove(self.sets[id].position);
        }
        let terms = clique.iter().map(|member| Term::new(1, member.literal())).collect();
        let row = Linear { guard: View::TRUE, terms, relation: Relation::AtMost, constant: 1 };
        simplifier.add(Constraint::Linear(row), origin);
        within.len()
    }
}

impl Exclusion {
    fn of(position: Position, constraint: &Constraint, domains: &[IntSet]) -> Option<Self> {
        let (literals, is_replaceable) = match constraint {
            Constraint::Clause(pair) if pair.len() == 2 => {
                (pair.iter().map(|&literal| -Side::of(literal)).collect(), true)
            }
            Constraint::Linear(sum) if sum.guard == View::TRUE => {
                (exclusive_terms(sum, domains)?, sum.relation == Relation::AtMost)
            }
            _ => return None,
        };
        Some(Self { literals, position, is_replaceable })
    }
}

fn exclusive_terms(sum: &Linear, domains: &[IntSet]) -> Option<SmallVec<[Side; 4]>> {
    let is_literal = |term: &Term| {
        term.coefficient == 1 && domains[term.view.variable.index()].bounds() == (0, 1)
    };
    if !sum.terms.iter().all(is_literal) {
        return None;
    }
    let (values, constant) = (sum.interval(domains), i128::from(sum.constant));
    let sides = sum.terms.iter().map(|term| Side::of(term.view));
    match sum.relation {
        Relation::AtMost | Relation::Equal if constant == values.low + 1 => Some(sides.collect()),
        Relation::Equal if constant == values.high - 1 => Some(sides.map(|side| -side).collect()),
        _ => None,
    }
}
