//! The conflict-driven loop, which its owner steers a few milliseconds at a time.

use super::Literal;
use super::activity::{Activity, Grain};
use super::analysis::{Analysis, Conflict};
use super::nogoods::{NogoodId, Nogoods};
use super::state::State;
use crate::kernel::image::Image;
use crate::kernel::layout::{self, CAUSE_DECISION, CAUSE_NOGOOD, Course, Outcome, Test};
use crate::portfolio::Counts;

/// Learning cannot compact its trail, so it gives up on propagation that needs more than this.
const TRAIL_LIMIT: i64 = 1 << 22;
const TRAIL_GROWTH: i64 = 4;
const WORK_PER_CALL: i32 = 1 << 16;
/// Nogoods within both of these are worth telling other workers.
const SHARED_SPAN: u32 = 3;
const SHARED_LENGTH: usize = 8;

/// Why a search returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    /// Every variable is fixed.
    Solved,
    /// The root has no solution.
    Refuted,
    OutOfFailures,
    OutOfWork,
    /// The trail, or the nogoods behind it, need more memory than they may have.
    Overwhelmed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Branching {
    Annotation,
    /// The annotation's variables, with their preferred values.
    GuidedAnnotation,
    /// The objective's terms at their best, and then as guided.
    Objective,
    Activity,
}

pub struct Solver<'a> {
    pub state: State<'a>,
    pub nogoods: Nogoods,
    branching: Branching,
    /// Counts down to [`Halt::OutOfFailures`].
    pub failures_left: u64,
    /// Taken before any other decision, if it is open.
    pub next_decision: Option<Literal>,
    /// Whether the preferred values stay a solution's, and do not follow the search.
    anchored: bool,
    /// Short nogoods learnt since the owner last took them.
    pub shareable: Vec<Box<[Literal]>>,
    pub root_changed: bool,
    counts: Counts,
    /// The registers' counts that were already reported.
    reported: (i64, i64),
    preferred: Vec<i64>,
    activity: Activity,
    analysis: Analysis,
    /// For each level, the plan's cursor when it began; and the cursor now.
    cursors: Vec<i32>,
    cursor: i32,
    /// The trail entries that the nogoods have seen.
    seen: usize,
}

impl<'a> Solver<'a> {
    pub fn new(image: &'a Image, trail: i64, grain: Grain, seed: u64) -> Self {
        let state = State::new(image, trail, seed as u32);
        let mut preferred: Vec<_> =
            image.root().iter().step_by(2).take(image.variable_count()).copied().collect();
        let plan = image.header.plans[Course::Annotated as usize];
        for item in image.array::<layout::Item>(plan.items, plan.count) {
            let cut = image.array::<layout::Phase>(item.phase, 1)[0].value_selection;
            let from_above = cut == layout::ValueSelection::Max as i64
                || cut == layout::ValueSelection::UpperHalf as i64;
            if from_above == (item.view.bound % 2 == 0) {
                preferred[item.view.bound as usize / 2] =
                    state.bounds(item.view.bound as usize / 2).1;
            }
        }
        Self {
            nogoods: Nogoods::new(&state),
            state,
            branching: Branching::Annotation,
            failures_left: 0,
            next_decision: None,
            anchored: false,
            shareable: Vec::new(),
            root_changed: false,
            counts: Counts::default(),
            reported: (0, 0),
            preferred,
            activity: Activity::new(grain),
            analysis: Analysis::default(),
            cursors: Vec::new(),
            cursor: 0,
            seen: 0,
        }
    }

    /// Takes effect from the root, as each plan has its own cursor.
    pub fn branch_by(&mut self, branching: Branching) {
        self.return_to(0);
        (self.branching, self.cursor) = (branching, 0);
    }

    /// In the kernels' units.
    pub fn work(&self) -> u64 {
        self.state.stepper.registers().work as u64 + self.nogoods.work + self.analysis.work
    }

    /// What it has done since the last call.
    pub fn take_counts(&mut self) -> Counts {
        let registers = self.state.stepper.registers();
        let before =
            std::mem::replace(&mut self.reported, (registers.propagations, registers.prunings));
        let (propagations, prunings) =
            ((self.reported.0 - before.0) as u64, (self.reported.1 - before.1) as u64);
        Counts { propagations, prunings, ..std::mem::take(&mut self.counts) }
    }

    /// The objective is at least `value`.
    pub fn objective_at_least(&self, value: i64) -> Literal {
        let objective = self.state.stepper.image.header.objective;
        Literal::at_least(objective.bound as usize, value - objective.offset)
    }

    /// The least and greatest objective at the root.
    pub fn objective_bounds(&self) -> (i64, i64) {
        let layout::View { bound, offset } = self.state.stepper.image.header.objective;
        (offset + self.state.root[bound as usize], offset - self.state.root[bound as usize ^ 1])
    }

    /// After [`Halt::Solved`]: prefers this solution from now on, and returns it.
    pub fn take_solution(&mut self) -> &[i64] {
        self.prefer_current();
        self.anchored = true;
        &self.preferred
    }

    fn prefer_current(&mut self) {
        for (variable, value) in self.preferred.iter_mut().enumerate() {
            let (low, high) = self.state.bounds(variable);
            *value = (*value).min(high).max(low);
        }
        self.state.stepper.set_solution(&self.preferred);
    }

    /// At a fixpoint of level 0: prefers another worker's solution. That lacks the variables
    /// which only learning has, so they are found by propagating it.
    pub fn prefer(&mut self, values: &[i64]) {
        self.anchored = true;
        if values.len() < self.preferred.len() {
            self.begin_level();
            for (variable, &value) in values.iter().enumerate() {
                self.state.stepper.impose(
                    Literal::new(variable, Test::Equal, value).into(),
                    CAUSE_DECISION,
                    0,
                );
            }
            if self.state.stepper.propagate(i32::MAX / 2, i32::MAX as usize) == Outcome::Fixpoint {
                self.prefer_current();
            }
            self.return_to(0);
        }
        self.preferred[..values.len()].copy_from_slice(values);
        self.state.stepper.set_solution(&self.preferred);
    }

    #[cfg(test)]
    pub fn last_nogood(&self) -> &[Literal] {
        &self.analysis.nogood
    }

    fn begin_level(&mut self) {
        self.state.begin_level();
        self.cursors.push(self.cursor);
    }

    pub fn return_to(&mut self, level: usize) {
        if level >= self.state.level() {
            return;
        }
        if !self.anchored {
            // Phase saving, for integers: the nearest value that the abandoned bounds allowed.
            for change in &self.state.stepper.trail()[self.state.marks[level]..] {
                if self.state.is_bound_slot(change.slot) {
                    let value = &mut self.preferred[change.slot as usize / 2];
                    *value = if change.slot % 2 == 0 {
                        change.after.max(*value)
                    } else {
                        (-change.after).min(*value)
                    };
                }
            }
        }
        self.seen = self.state.marks[level];
        self.cursor = self.cursors[level];
        self.cursors.truncate(level);
        self.state.return_to(level);
        self.activity.reopen_from(level + 1);
        self.next_decision = None;
    }

    /// Forgets every nogood and starts from another root, which must be a fixpoint.
    pub fn restore(&mut self, root: &[i64]) {
        self.return_to(0);
        self.nogoods.clear();
        self.state.stepper.restore(root);
        self.state.root.copy_from_slice(root);
        self.activity.reopen_from(0);
        self.shareable.clear();
        (self.seen, self.cursor) = (0, 0);
    }

    /// At level 0: adds a nogood that was not learnt here. It takes effect in `settle`.
    pub fn forbid(&mut self, literals: &[Literal]) {
        let open: Vec<_> =
            literals.iter().copied().filter(|&literal| !self.state.is_true(literal)).collect();
        match *open {
            _ if open.iter().any(|&literal| self.state.is_false(literal)) => {}
            [] => self.state.stepper.impose(
                Literal::at_least(layout::LITERAL_FALSE as usize, 1).into(),
                CAUSE_DECISION,
                0,
            ),
            [only] => self.state.stepper.impose((!only).into(), CAUSE_DECISION, 0),
            _ => {
                self.nogoods.add(&open, SHARED_SPAN);
            }
        }
    }

    /// Propagates level 0 to its fixpoint, and makes that the root.
    pub fn settle(&mut self) -> Result<(), Halt> {
        loop {
            match self.propagate(u64::MAX) {
                Ok(Outcome::Full) => self.grow()?,
                Ok(_) => break,
                Err(_) => return Err(Halt::Refuted),
            }
        }
        self.root_changed |= self.state.fold_into_root();
        self.seen = 0;
        Ok(())
    }

    /// Starts over with a longer trail, keeping what level 0 has found.
    fn grow(&mut self) -> Result<(), Halt> {
        self.return_to(0);
        let old = &self.state.stepper;
        let trail = TRAIL_GROWTH * old.trail_capacity();
        if trail > TRAIL_LIMIT.max(TRAIL_GROWTH * old.image.first_capacity().trail) {
            return Err(Halt::Overwhelmed);
        }
        self.state.stepper.grow(trail);
        Ok(())
    }

    /// Runs nogoods and propagators in turn, until the work reaches `limit`.
    fn propagate(&mut self, limit: u64) -> Result<Outcome, Conflict> {
        loop {
            while let Some(&change) = self.state.stepper.trail().get(self.seen)
                && self.state.stepper.registers().failed == 0
            {
                self.seen += 1;
                self.nogoods.propagate(&mut self.state, change).map_err(Conflict::Violated)?;
            }
            match self.state.stepper.propagate(WORK_PER_CALL, self.seen) {
                Outcome::Failed => return Err(Conflict::Refused),
                Outcome::Full => return Ok(Outcome::Full),
                Outcome::Fixpoint if self.seen == self.state.stepper.trail().len() => {
                    return Ok(Outcome::Fixpoint);
                }
                _ if self.work() > limit => return Ok(Outcome::Paused),
                _ => {}
            }
        }
    }

    /// Learns from a conflict, jumps back, and asserts the nogood.
    fn learn(&mut self, conflict: Conflict) -> Result<(), Halt> {
        self.counts.failures += 1;
        self.failures_left = self.failures_left.saturating_sub(1);
        if self.state.level() == 0 {
            return Err(Halt::Refuted);
        }
        if matches!(conflict, Conflict::Refused)
            && self.state.stepper.image.header.plans[Course::Annotated as usize].weighted != 0
        {
            self.state.stepper.weigh_failure();
        }
        if !self.analysis.run(&mut self.state, &mut self.nogoods, &mut self.activity, conflict) {
            return Err(Halt::Refuted);
        }
        let (level, span) = (self.analysis.backjump_level, self.analysis.span);
        self.counts.nogoods += 1;
        self.counts.backtracks += 1;
        self.counts.backjumps += u64::from(level + 1 < self.state.level());
        self.return_to(level);
        let nogood = &self.analysis.nogood;
        debug_assert!(self.state.is_open(nogood[0]), "a nogood asserts nothing");
        if span <= SHARED_SPAN && nogood.len() <= SHARED_LENGTH {
            self.shareable.push(nogood.as_slice().into());
        }
        let (cause, detail) = if nogood.len() > 1 {
            (CAUSE_NOGOOD, self.nogoods.add(nogood, span).0)
        } else {
            (CAUSE_DECISION, 0)
        };
        self.state.stepper.impose((!nogood[0]).into(), cause, detail.into());
        Ok(())
    }

    fn choose(&mut self) -> Option<Literal> {
        if let Some(literal) =
            self.next_decision.take().filter(|&literal| self.state.is_open(literal))
        {
            return Some(literal);
        }
        if self.branching == Branching::Activity
            && let Some(literal) = self.activity.choose(&self.state, &self.preferred)
        {
            return Some(literal);
        }
        let guided = self.anchored && self.branching != Branching::Annotation;
        let course = if self.branching == Branching::Objective {
            Course::Objective
        } else {
            Course::Annotated
        };
        let literal = Literal::from(self.state.stepper.choose(course, guided, &mut self.cursor)?);
        if literal.is_bound() || self.state.has_bitmap(literal.variable()) {
            return Some(literal);
        }
        // Without a bitmap an equality cannot be refuted as one literal, so it takes two levels.
        self.next_decision = Some(Literal::new(literal.variable(), Test::AtLeast, literal.value));
        Some(Literal::new(literal.variable(), Test::NegatedAtLeast, -literal.value))
    }

    /// Searches until its work reaches `limit`, or something else needs the owner.
    pub fn search(&mut self, limit: u64) -> Halt {
        loop {
            if let Err(halt) = self.step(limit) {
                return halt;
            }
        }
    }

    /// Propagates, and then learns or decides.
    pub fn step(&mut self, limit: u64) -> Result<(), Halt> {
        match self.propagate(limit) {
            Err(conflict) => return self.learn(conflict),
            Ok(Outcome::Full) => return self.grow(),
            Ok(Outcome::Paused) => return Err(Halt::OutOfWork),
            Ok(_) => {}
        }
        if self.state.level() == 0 {
            self.settle()?;
        }
        if self.nogoods.is_overfull() {
            // The nogoods behind the current branch lead the search back to it.
            for entry in 0..self.state.stepper.trail().len() {
                let reason = self.state.stepper.reason(entry);
                if reason.record == CAUSE_NOGOOD {
                    self.nogoods.note_use(NogoodId(reason.detail as u32));
                }
            }
            self.return_to(0);
            if !self.nogoods.reduce(&self.state) {
                return Err(Halt::Overwhelmed);
            }
        }
        if self.failures_left == 0 {
            return Err(Halt::OutOfFailures);
        } else if self.work() > limit {
            return Err(Halt::OutOfWork);
        }
        let literal = self.choose().ok_or(Halt::Solved)?;
        self.begin_level();
        self.counts.decisions += 1;
        self.counts.peak_depth = self.counts.peak_depth.max(self.state.level() as u64);
        self.state.stepper.impose(literal.into(), CAUSE_DECISION, 0);
        Ok(())
    }
}
