//! The conflict-driven loop, which its owner steers a few milliseconds at a time.
//!
//! Whatever is added to a solver takes it back to level 0, and has its effect when it next
//! [settles](Solver::settle) or searches.

mod halving;
mod vivifying;

use std::sync::Arc;

use super::activity::Grain;
use super::analysis::Analysis;
use super::assumptions::{Assumptions, Next};
use super::brancher::{Brancher, Branching};
use super::creeping::{self, Inquiries};
use super::engine::{Conflict, Engine};
use super::literal::Literal;
use super::nogoods::PERMANENT;
use super::propagator::Propagator;
use super::trail::Trail;
use crate::kernel::Counts;
use crate::kernel::image::Image;
use crate::kernel::layout::{
    self, BITS_PER_PART, CAUSE_DECISION, CAUSE_NOGOOD, Course, Outcome, Tactic, Test,
};
use crate::model::Model;

pub use vivifying::VIVIFYING_BATCH;

/// Learning cannot compact its trail, so it gives up on propagation that needs more than this.
const TRAIL_LIMIT: i64 = 1 << 22;
const TRAIL_GROWTH: i64 = 4;
/// Nogoods within both of these are worth telling other solvers.
const SHARED_LBD: u32 = 6;
const SHARED_LENGTH: usize = 30;

/// Why a search returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    /// Every variable is fixed.
    Solved,
    /// The root has no solution.
    Refuted,
    /// The assumptions cannot all hold, and [`Solver::core`] says which.
    Contradicted,
    OutOfFailures,
    OutOfWork,
    /// The trail, or the nogoods behind it, need more memory than they may have.
    Overwhelmed,
}

pub struct Solver<'a> {
    /// Counts down to [`Halt::OutOfFailures`].
    pub failures_left: u64,
    pub(super) engine: Engine<'a>,
    pub(super) analysis: Analysis,
    brancher: Brancher,
    assumptions: Assumptions,
    /// Gives the image's model, in which it looks for the cycles that make propagation creep.
    model: Option<Box<dyn Fn() -> &'a Model + 'a>>,
    /// As it was given. Variables after its own are private to this solver.
    image: &'a Image,
    inquiries: Inquiries,
    /// Since the owner last took them.
    shareable: Vec<(Arc<[Literal]>, u32)>,
    root_changed: bool,
    vivifying_work: u64,
    /// Of all time, and as of the owner's last look.
    counts: Counts,
    reported: Counts,
}

impl<'a> Solver<'a> {
    pub fn new(image: &'a Image, grain: Grain, seed: u64) -> Self {
        Self::with_trail(image, image.first_capacity().trail, grain, seed)
    }

    /// The trail grows from this length.
    pub(super) fn with_trail(image: &'a Image, length: i64, grain: Grain, seed: u64) -> Self {
        let engine = Engine::new(image, length, seed as u32);
        Self {
            failures_left: 0,
            brancher: Brancher::new(&engine.trail, grain),
            engine,
            analysis: Analysis::default(),
            assumptions: Assumptions::default(),
            model: None,
            image,
            inquiries: Inquiries::new(),
            shareable: Vec::new(),
            root_changed: false,
            vivifying_work: 0,
            counts: Counts::default(),
            reported: Counts::default(),
        }
    }

    /// Lets it refute the cycles that would fill its trail. `model` gives that of its image.
    pub fn refuting_cycles(self, model: impl Fn() -> &'a Model + 'a) -> Self {
        Self { model: Some(Box::new(model)), ..self }
    }

    pub fn trail(&self) -> &Trail<'a> {
        &self.engine.trail
    }

    /// The store at level 0, as of the last time that it settled.
    pub fn root(&self) -> &[i64] {
        &self.engine.trail.root
    }

    /// In the kernels' units.
    pub fn work(&self) -> u64 {
        self.engine.work() + self.analysis.work + self.brancher.activity.work + self.counts.work
    }

    /// Counts what the owner did on the solver's behalf.
    pub fn add_work(&mut self, work: u64) {
        self.counts.work += work;
    }

    /// What it has done since the last call.
    pub fn take_counts(&mut self) -> Counts {
        let registers = self.engine.trail.stepper.registers();
        let (propagations, prunings) = (registers.propagations as u64, registers.prunings as u64);
        let now = Counts { work: self.work(), propagations, prunings, ..self.counts };
        now.since(&std::mem::replace(&mut self.reported, now))
    }

    /// The short nogoods learnt since the last call, with their LBDs. They hold wherever all that
    /// was added to this solver does, and name none of its own variables.
    pub fn take_shareable(&mut self) -> Vec<(Arc<[Literal]>, u32)> {
        std::mem::take(&mut self.shareable)
    }

    /// What its root has gained on its image's, as nogoods of one literal, and the nogoods that it
    /// has now. They are like those of [`take_shareable`](Self::take_shareable), but of any length.
    pub fn knowledge(&self) -> impl Iterator<Item = (Vec<Literal>, u32)> {
        let (trail, root, first) = (self.trail(), self.root(), self.image.root());
        let bound_slots = 2 * self.image.variable_count();
        let raised = (0..bound_slots).filter(|&slot| root[slot] > first[slot]);
        // The bitmaps come last, after any variables of its own.
        let parts = first[bound_slots..].iter().rev().zip((0..root.len()).rev());
        let removed = parts.flat_map(move |(first, slot)| {
            let (variable, start) = trail.owner(slot as i64);
            let bits = (0..BITS_PER_PART).filter(move |bit| (first & !root[slot]) >> bit & 1 == 1);
            bits.map(move |bit| Literal::new(variable, Test::Equal, start + bit))
        });
        let units = raised.map(|slot| !Literal::at_least(slot, root[slot])).chain(removed);
        let learnt = self.engine.nogoods.all().filter(|(literals, _)| self.are_shared(literals));
        let learnt = learnt.map(|(literals, lbd)| (literals.to_vec(), lbd.max(PERMANENT + 1)));
        units.map(|literal| (vec![literal], PERMANENT + 1)).chain(learnt)
    }

    fn for_others(&self, nogood: &[Literal], lbd: u32) -> Option<(Arc<[Literal]>, u32)> {
        (lbd <= SHARED_LBD && nogood.len() <= SHARED_LENGTH && self.are_shared(nogood))
            .then(|| (nogood.into(), lbd))
    }

    fn are_shared(&self, literals: &[Literal]) -> bool {
        literals.iter().all(|literal| literal.variable() < self.image.variable_count())
    }

    /// Whether the root has narrowed since the last call.
    pub fn take_root_changed(&mut self) -> bool {
        std::mem::take(&mut self.root_changed)
    }

    /// The objective is at least `value`.
    pub fn objective_at_least(&self, value: i64) -> Literal {
        let objective = self.trail().stepper.image.header.objective;
        Literal::at_least(objective.bound as usize, value - objective.offset)
    }

    /// The least and greatest objective at the root.
    pub fn objective_bounds(&self) -> (i64, i64) {
        let layout::View { bound, offset } = self.trail().stepper.image.header.objective;
        (offset + self.root()[bound as usize], offset - self.root()[bound as usize ^ 1])
    }

    /// After [`Halt::Solved`]: prefers this solution from now on, and returns it.
    pub fn take_solution(&mut self) -> &[i64] {
        self.brancher.prefer_current(&mut self.engine.trail);
        self.brancher.anchored = true;
        &self.brancher.preferred
    }

    /// After [`Halt::Contradicted`]: the ascending positions of assumptions that cannot all hold.
    pub fn core(&mut self) -> Vec<usize> {
        let core = self.assumptions.core(&mut self.engine);
        self.return_to(0);
        core
    }

    /// Prefers another solver's solution. That lacks the variables which only learning has, so they
    /// are found by propagating it.
    pub fn prefer(&mut self, values: &[i64]) -> Result<(), Halt> {
        self.settle()?;
        self.brancher.anchored = true;
        if values.len() < self.image.variable_count() {
            self.begin_level();
            let stepper = &mut self.engine.trail.stepper;
            for (variable, &value) in values.iter().enumerate() {
                stepper.impose(
                    Literal::new(variable, Test::Equal, value).into(),
                    CAUSE_DECISION,
                    0,
                );
            }
            if stepper.propagate(i32::MAX / 2, i32::MAX as usize) == Outcome::Fixpoint {
                self.brancher.prefer_current(&mut self.engine.trail);
            }
            self.return_to(0);
        }
        self.brancher.preferred[..values.len()].copy_from_slice(values);
        self.engine.trail.stepper.set_solution(&self.brancher.preferred);
        Ok(())
    }

    pub fn branch_by(&mut self, branching: Branching) {
        self.return_to(0);
        self.brancher.switch_to(branching);
    }

    /// A wish for the next decision alone, if the literal is open by then.
    pub fn decide_next(&mut self, literal: Option<Literal>) {
        self.brancher.next_decision = literal;
    }

    /// Every search from now on looks for a solution with these literals.
    pub fn assume(&mut self, literals: Vec<Literal>) {
        assert!(literals.iter().all(|&literal| self.trail().can_watch(literal)));
        self.return_to(0);
        self.assumptions = Assumptions::new(literals);
    }

    /// A variable without holes, which only this solver has.
    pub fn add_variable(&mut self, low: i64, high: i64) -> Result<usize, Halt> {
        self.settle()?;
        let variable = self.engine.trail.add_variable(low, high);
        self.engine.nogoods.add_variable(&self.engine.trail, variable);
        self.brancher.add_variable((low, high));
        self.engine.trail.stepper.set_solution(&self.brancher.preferred);
        Ok(variable)
    }

    pub fn add_propagator(&mut self, propagator: impl Propagator + 'a) {
        self.return_to(0);
        self.engine.propagators.add(Box::new(propagator));
    }

    /// One of the literals is true. Unlike a nogood, it is never dropped to save room.
    pub fn add_clause(&mut self, literals: &[Literal]) {
        assert!(literals.iter().all(|&literal| self.trail().can_watch(literal)));
        self.add_nogood(&literals.iter().map(|&literal| !literal).collect::<Vec<_>>(), PERMANENT);
    }

    /// The literals are not all true.
    pub fn add_nogood(&mut self, literals: &[Literal], lbd: u32) {
        self.return_to(0);
        let trail = &self.engine.trail;
        let mut open: Vec<_> =
            literals.iter().copied().filter(|&each| !trail.is_true(each)).collect();
        open.sort_unstable();
        open.dedup();
        match *open {
            _ if open.iter().any(|&literal| trail.is_false(literal)) => {}
            [] => self.require(Literal::FALSE),
            [only] => self.require(!only),
            _ => _ = self.engine.nogoods.add(&open, lbd),
        }
    }

    pub fn require(&mut self, literal: Literal) {
        self.return_to(0);
        self.engine.trail.stepper.impose(literal.into(), CAUSE_DECISION, 0);
    }

    /// Requires the choices outside a random neighbourhood to keep their preferred values.
    pub fn fix_neighbourhood(&mut self, tactic: Tactic, size: i64) {
        self.return_to(0);
        self.engine.trail.stepper.fix_neighbourhood(tactic, size);
    }

    /// Goes back to a root that it has had, and forgets every nogood and clause.
    pub fn restore(&mut self, root: &[i64]) {
        self.return_to(0);
        self.engine.restore(root);
        self.brancher.reopen_all();
        self.shareable.clear();
    }

    /// Makes what level 0 has found so far part of the root, if the search has paused there.
    pub fn settle_if_at_root(&mut self) -> Result<(), Halt> {
        if self.trail().level() == 0 { self.settle() } else { Ok(()) }
    }

    /// Propagates level 0 to its fixpoint, and makes that the root.
    pub fn settle(&mut self) -> Result<(), Halt> {
        self.return_to(0);
        while self.engine.propagate(None).map_err(|_| Halt::Refuted)? == Outcome::Full {
            self.make_room()?;
        }
        self.root_changed |= self.engine.fold_into_root();
        Ok(())
    }

    /// Searches until its work reaches `limit`, or something else needs the owner.
    pub fn search(&mut self, limit: u64) -> Halt {
        loop {
            if let Err(halt) = self.step(limit) {
                return halt;
            }
        }
    }

    /// As [`search`](Self::search), but runs out of work as soon as all the assumptions hold.
    pub fn search_assumptions(&mut self, limit: u64) -> Halt {
        loop {
            if let Err(halt) = self.step(limit) {
                return halt;
            } else if self.trail().level() > self.assumptions.levels() {
                return Halt::OutOfWork;
            }
        }
    }

    /// Propagates, and then learns or decides.
    pub(super) fn step(&mut self, limit: u64) -> Result<(), Halt> {
        let others = self.work() - self.engine.work();
        match self.engine.propagate(Some(limit.saturating_sub(others))) {
            Err(conflict) => return self.learn(conflict),
            Ok(Outcome::Full) => return self.make_room(),
            Ok(Outcome::Paused) => return Err(Halt::OutOfWork),
            Ok(_) => {}
        }
        self.settle_if_at_root()?;
        if self.engine.nogoods.is_overfull() {
            self.engine.nogoods.note_reasons(&self.engine.trail);
            self.return_to(0);
            if !self.engine.nogoods.reduce(&self.engine.trail) {
                return Err(Halt::Overwhelmed);
            }
        }
        if self.failures_left == 0 {
            return Err(Halt::OutOfFailures);
        } else if self.work() > limit {
            return Err(Halt::OutOfWork);
        }
        // At the root, most of the narrow variables are still open.
        if let Some(model) = self.model.as_ref().filter(|_| self.engine.trail.level() > 0)
            && let Some(nogood) =
                self.inquiries.nogood(&self.engine.trail, self.counts.failures, model)
        {
            return self.learn_cycle(&nogood);
        }
        let literal = match self.assumptions.next(&self.engine.trail) {
            Next::Decide(literal) => literal,
            Next::Contradicted => return Err(Halt::Contradicted),
            Next::AllHold => self.brancher.choose(&mut self.engine).ok_or(Halt::Solved)?,
        };
        self.decide(literal);
        self.counts.decisions += 1;
        self.counts.peak_depth = self.counts.peak_depth.max(self.trail().level() as u64);
        Ok(())
    }

    fn decide(&mut self, literal: Literal) {
        self.begin_level();
        self.engine.trail.stepper.impose(literal.into(), CAUSE_DECISION, 0);
    }

    fn begin_level(&mut self) {
        self.engine.trail.begin_level();
        self.brancher.begin_level();
    }

    fn return_to(&mut self, level: usize) {
        if level < self.trail().level() {
            self.brancher.return_to(&self.engine.trail, level);
            self.assumptions.return_to(level);
            self.engine.return_to(level);
        }
    }

    /// Goes on after the trail has run full.
    fn make_room(&mut self) -> Result<(), Halt> {
        match self.model.as_ref().and_then(|model| creeping::nogood(self.trail(), model)) {
            None => self.grow(),
            Some(nogood) => self.learn_cycle(&nogood),
        }
    }

    /// Keeping the nogood is not enough, as the kernels may fill the trail before it is looked at.
    fn learn_cycle(&mut self, nogood: &[Literal]) -> Result<(), Halt> {
        if self.trail().level() == 0 {
            return Err(Halt::Refuted);
        }
        self.analysis.cite(nogood);
        self.learn(Conflict::Cited)?;
        self.add_nogood(nogood, nogood.len() as u32);
        Ok(())
    }

    /// Starts over with a longer trail, keeping what level 0 has found.
    fn grow(&mut self) -> Result<(), Halt> {
        self.return_to(0);
        let stepper = &mut self.engine.trail.stepper;
        let length = TRAIL_GROWTH * stepper.trail_capacity();
        if length > TRAIL_LIMIT.max(TRAIL_GROWTH * stepper.image.first_capacity().trail) {
            return Err(Halt::Overwhelmed);
        }
        stepper.grow(length);
        self.engine.propagators.wake_all();
        Ok(())
    }

    /// Learns from a conflict, jumps back, and asserts the nogood.
    fn learn(&mut self, conflict: Conflict) -> Result<(), Halt> {
        self.counts.failures += 1;
        self.failures_left = self.failures_left.saturating_sub(1);
        if self.trail().level() == 0 {
            return Err(Halt::Refuted);
        }
        let stepper = &mut self.engine.trail.stepper;
        let is_weighted = stepper.image.header.plans[Course::Annotated as usize].weighted != 0;
        if is_weighted && matches!(conflict, Conflict::Refused) {
            stepper.weigh_failure();
        }
        if !self.analysis.run(&mut self.engine, &mut self.brancher.activity, conflict) {
            return Err(Halt::Refuted);
        }
        let (level, lbd) = (self.analysis.backjump_level, self.analysis.lbd);
        self.counts.nogoods += 1;
        self.counts.backtracks += 1;
        self.counts.backjumps += u64::from(level + 1 < self.trail().level());
        self.return_to(level);
        let nogood = &self.analysis.nogood;
        debug_assert!(self.engine.trail.is_open(nogood[0]), "a nogood asserts nothing");
        self.shareable.extend(self.for_others(nogood, lbd));
        let (cause, detail) = match nogood.len() {
            1 => (CAUSE_DECISION, 0),
            _ => (CAUSE_NOGOOD, self.engine.nogoods.add(nogood, lbd).0),
        };
        self.engine.trail.stepper.impose((!nogood[0]).into(), cause, detail.into());
        Ok(())
    }
}
