//! Rewrites constraints until none has a simpler form.
//!
//! A constraint is revisited only on the few events that [`Store::changed`] reports, so this takes
//! nearly linear time however slowly the bounds would converge.

use std::collections::VecDeque;
use std::mem::{replace, take};

use super::infer::{Scope, infer_bounds};
use super::rewrite::{Overflow, Rewriter};
use super::store::{Stop, Store};
use crate::model::{
    Constraint, Context, Fact, Joints, Linear, Model, Origin, Relation, SharedArrays, VALUE_LIMIT,
    VariableId, View,
};

/// A constraint with more arguments waits until the others have settled.
const SHORT: usize = 16;

/// A constraint's place in a [`Simplifier`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position(u32);

#[derive(Clone, Debug)]
pub struct Simplifier {
    pub store: Store,
    /// `None` once dropped.
    pub constraints: Vec<Option<Constraint>>,
    /// By the constraints' positions.
    pub origins: Vec<Origin>,
    pub joints: Joints,
    /// The positions of the constraints that were added or replaced since the last settling.
    edited: Vec<u32>,
    arrays: SharedArrays,
    facts: Vec<Fact>,
    scope: Scope,
}

impl Simplifier {
    /// Takes the model's domains and constraints.
    pub fn new(model: &mut Model) -> Self {
        let (constraints, origins) = take(&mut model.constraints).into_parts();
        Self {
            store: Store::new(take(&mut model.domains)),
            constraints: constraints.into_iter().map(Some).collect(),
            origins,
            joints: take(&mut model.joints),
            edited: Vec::new(),
            arrays: SharedArrays::default(),
            facts: Vec::new(),
            scope: Scope::Wide,
        }
    }

    pub fn remaining(&self) -> impl Iterator<Item = &Constraint> {
        self.constraints.iter().flatten()
    }

    pub fn positioned(&self) -> impl Iterator<Item = (Position, &Constraint)> {
        let slots = (0..).map(Position).zip(&self.constraints);
        slots.filter_map(|(position, slot)| Some((position, slot.as_ref()?)))
    }

    pub fn sums(&self) -> impl Iterator<Item = (Position, &Linear)> {
        self.positioned().filter_map(|(position, constraint)| match constraint {
            Constraint::Linear(sum) => Some((position, sum)),
            _ => None,
        })
    }

    /// Those without a guard.
    pub fn equations(&self) -> impl Iterator<Item = (Position, &Linear)> {
        self.sums().filter(|(_, sum)| sum.guard == View::TRUE && sum.relation == Relation::Equal)
    }

    /// The position must be one of [`Self::sums`].
    pub fn sum(&self, Position(position): Position) -> &Linear {
        match &self.constraints[position as usize] {
            Some(Constraint::Linear(sum)) => sum,
            _ => unreachable!("the position is that of a sum"),
        }
    }

    /// A constraint keeps its origin after it is removed.
    pub fn origin(&self, Position(position): Position) -> Origin {
        self.origins[position as usize]
    }

    pub fn joint_origin(&mut self, premises: impl IntoIterator<Item = Position>) -> Origin {
        self.joints.join(premises.into_iter().map(|position| self.origins[position.0 as usize]))
    }

    pub fn add(&mut self, constraint: Constraint, origin: Origin) {
        self.edited.push(self.constraints.len() as u32);
        self.constraints.push(Some(constraint));
        self.origins.push(origin);
    }

    pub fn replace(
        &mut self,
        Position(position): Position,
        constraint: Constraint,
        origin: Origin,
    ) {
        self.edited.push(position);
        self.constraints[position as usize] = Some(constraint);
        self.origins[position as usize] = origin;
    }

    pub fn remove(&mut self, Position(position): Position) {
        self.constraints[position as usize] = None;
    }

    /// Visits every constraint. Afterwards all their views are resolved.
    pub fn settle(&mut self) -> Result<(), Stop> {
        self.store.changed.clear();
        self.edited.clear();
        self.settle_from(0..self.constraints.len() as u32)
    }

    /// Settles again, visiting only the edited constraints and those that the store's changes concern.
    pub fn settle_changes(&mut self) -> Result<(), Stop> {
        if self.store.changed.is_empty() && self.edited.is_empty() {
            return Ok(());
        }
        let edited = take(&mut self.edited);
        self.settle_from(edited.into_iter())
    }

    /// Settles once more, inferring the bounds of narrow variables too, where no engine can be
    /// asked. Returns whether a domain changed, in which case another pass may find more.
    pub fn tighten(&mut self) -> Result<bool, Stop> {
        let before = self.store.domains().to_vec();
        self.scope = Scope::All;
        self.settle()?;
        Ok(self.store.domains() != before)
    }

    /// A product or a power of bounded variables is bounded, even where 64 bits cannot say by what.
    pub fn note_finite_results(&mut self) {
        let Self { store, constraints, .. } = self;
        for constraint in constraints.iter().flatten() {
            if let Constraint::Product { left, right, result }
            | Constraint::Power { base: left, exponent: right, result } = *constraint
                && [left, -left, right, -right].into_iter().all(|side| store.is_bounded_above(side))
            {
                store.note_bounds(result, [true; 2]);
            }
        }
    }

    fn settle_from(&mut self, positions: impl Iterator<Item = u32>) -> Result<(), Stop> {
        let watchers = Watchers::new(&self.constraints, self.store.domains().len());
        let mut agenda = Agenda::new(&self.constraints);
        positions.for_each(|position| agenda.push(position));
        loop {
            for variable in self.store.changed.drain(..) {
                watchers.of(variable).iter().for_each(|&watcher| agenda.push(watcher));
            }
            let Some(position) = agenda.pop() else { return Ok(()) };
            self.visit(position).map_err(|mut stop| {
                if let Stop::TooLarge(variables, origin) = &mut stop {
                    *origin = self.origins[position as usize];
                    variables.extend(watchers.scope(position));
                }
                stop
            })?;
        }
    }

    fn visit(&mut self, position: u32) -> Result<(), Stop> {
        let slot = &mut self.constraints[position as usize];
        let Some(mut constraint) = slot.take() else { return Ok(()) };
        let mut fits = true;
        constraint.for_each_view_mut(|view| {
            *view = self.store.resolve(*view);
            fits &= view.offset.unsigned_abs() <= VALUE_LIMIT as u64;
        });
        // A sum folds its offsets into its constant.
        if !fits && !matches!(constraint, Constraint::Linear(_)) {
            return Err(Stop::too_large([]));
        }
        let domains = self.store.domains();
        let context = Context { domains, facts: &mut self.facts };
        let mut rewriter = Rewriter { context, arrays: &mut self.arrays };
        *slot = rewriter.rewrite(constraint).map_err(|Overflow| Stop::too_large([]))?;
        if let Some(constraint) = slot {
            infer_bounds(constraint, self.scope, domains, &mut self.facts);
        }
        self.facts.drain(..).try_for_each(|fact| self.store.apply(&fact))
    }
}

/// For each variable, the positions of the constraints that had it when settling began.
struct Watchers {
    /// Variable `v` owns `positions[starts[v]..starts[v + 1]]`.
    starts: Vec<u32>,
    positions: Vec<u32>,
}

impl Watchers {
    fn new(constraints: &[Option<Constraint>], variables: usize) -> Self {
        let mut starts = vec![0; variables + 1];
        for_each_occurrence(constraints, |variable, _| starts[variable.index()] += 1);
        for index in 1..=variables {
            starts[index] += starts[index - 1];
        }
        let mut positions = vec![0; starts[variables] as usize];
        for_each_occurrence(constraints, |variable, position| {
            starts[variable.index()] -= 1;
            positions[starts[variable.index()] as usize] = position;
        });
        Self { starts, positions }
    }

    fn of(&self, variable: VariableId) -> &[u32] {
        match self.starts.get(variable.index()..variable.index() + 2) {
            Some(&[start, end]) => &self.positions[start as usize..end as usize],
            _ => &[],
        }
    }

    fn scope(&self, position: u32) -> impl Iterator<Item = VariableId> {
        let variables = (0..self.starts.len()).map(VariableId::at);
        variables.filter(move |&variable| self.of(variable).contains(&position))
    }
}

fn for_each_occurrence(constraints: &[Option<Constraint>], mut visit: impl FnMut(VariableId, u32)) {
    for (position, constraint) in (0..).zip(constraints) {
        let Some(constraint) = constraint else { continue };
        constraint.for_each_view(|view| {
            if view.as_constant().is_none() {
                visit(view.variable, position);
            }
        });
    }
}

/// Aliases come first and long constraints last, which saves most second visits.
#[derive(Clone, Copy)]
enum Priority {
    Alias,
    Short,
    Long,
}

/// The positions of the constraints still to visit.
struct Agenda {
    queues: [VecDeque<u32>; 3],
    priorities: Vec<Priority>,
    waiting: Vec<bool>,
}

impl Agenda {
    fn new(constraints: &[Option<Constraint>]) -> Self {
        let priorities = constraints.iter().map(|constraint| match constraint {
            None | Some(Constraint::Equal { when: View::TRUE, .. }) => Priority::Alias,
            Some(constraint) if constraint.argument_count() <= SHORT => Priority::Short,
            Some(_) => Priority::Long,
        });
        let waiting = vec![false; constraints.len()];
        Self { queues: Default::default(), priorities: priorities.collect(), waiting }
    }

    fn push(&mut self, position: u32) {
        if !replace(&mut self.waiting[position as usize], true) {
            self.queues[self.priorities[position as usize] as usize].push_back(position);
        }
    }

    fn pop(&mut self) -> Option<u32> {
        let position = self.queues.iter_mut().find_map(VecDeque::pop_front)?;
        self.waiting[position as usize] = false;
        Some(position)
    }
}
