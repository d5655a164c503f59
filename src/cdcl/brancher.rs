//! Variable and value selection.

use super::activity::{Activity, Grain};
use super::engine::Engine;
use super::literal::Literal;
use super::propagator::Advice;
use super::trail::Trail;
use crate::kernel::layout::{self, Course, ValueSelection};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Branching {
    Annotation,
    /// The annotation's variables, with their preferred values.
    GuidedAnnotation,
    /// The objective's terms at their best, and then as guided.
    Objective,
    Activity,
    /// As the costly propagator advises, or else by activity.
    Advised(Advice),
}

pub struct Brancher {
    branching: Branching,
    pub activity: Activity,
    /// Taken before any other decision, if it is open.
    pub next_decision: Option<Literal>,
    pub preferred: Vec<i64>,
    /// Whether the preferred values stay a solution's, and do not follow the search.
    pub anchored: bool,
    /// The variables that the image's plans cover.
    planned: usize,
    /// For each level, the plan's cursor when it began; and the cursor now.
    cursors: Vec<i32>,
    cursor: i32,
}

impl Brancher {
    pub fn new(trail: &Trail, grain: Grain) -> Self {
        let (image, planned) = (&*trail.stepper.image, trail.variable_count());
        let mut preferred: Vec<_> = (0..planned).map(|variable| trail.bounds(variable).0).collect();
        let plan = image.header.plans[Course::Annotated as usize];
        for item in image.array::<layout::Item>(plan.items, plan.count) {
            let selection = image.array::<layout::Phase>(item.phase, 1)[0].value_selection;
            let from_above = selection == ValueSelection::Max as i64
                || selection == ValueSelection::UpperHalf as i64;
            if from_above == (item.view.bound % 2 == 0) {
                let variable = item.view.bound as usize / 2;
                preferred[variable] = trail.bounds(variable).1;
            }
        }
        Self {
            branching: Branching::Annotation,
            activity: Activity::new(grain, (0..planned).map(|variable| trail.bounds(variable))),
            next_decision: None,
            preferred,
            anchored: false,
            planned,
            cursors: Vec::new(),
            cursor: 0,
        }
    }

    pub fn add_variable(&mut self, bounds: (i64, i64)) {
        self.preferred.push(bounds.0);
        self.activity.add_variable(bounds);
    }

    /// At level 0, as each plan has its own cursor.
    pub fn switch_to(&mut self, branching: Branching) {
        (self.branching, self.cursor) = (branching, 0);
    }

    /// After the root has widened.
    pub fn reopen_all(&mut self) {
        self.activity.reopen_from(0);
        self.cursor = 0;
    }

    /// Moves each preferred value into its variable's bounds.
    pub fn prefer_current(&mut self, trail: &mut Trail) {
        for (variable, value) in self.preferred.iter_mut().enumerate() {
            let (low, high) = trail.bounds(variable);
            *value = (*value).min(high).max(low);
        }
        trail.stepper.set_solution(&self.preferred);
    }

    pub fn begin_level(&mut self) {
        self.cursors.push(self.cursor);
    }

    /// Before the trail does.
    pub fn return_to(&mut self, trail: &Trail, level: usize) {
        if !self.anchored {
            // Phase saving, for integers: the nearest value that the abandoned bounds allowed.
            let abandoned = &trail.stepper.trail()[trail.marks[level]..];
            for change in abandoned.iter().filter(|change| trail.is_bound_slot(change.slot)) {
                let value = &mut self.preferred[change.slot as usize / 2];
                let is_lower = change.slot % 2 == 0;
                *value =
                    if is_lower { change.after.max(*value) } else { (-change.after).min(*value) };
            }
        }
        self.cursor = self.cursors[level];
        self.cursors.truncate(level);
        self.activity.reopen_from(level + 1);
        self.next_decision = None;
    }

    /// `None` once every variable is fixed.
    pub fn choose(&mut self, engine: &mut Engine) -> Option<Literal> {
        let trail = &mut engine.trail;
        let wish = self.next_decision.take().or_else(|| engine.propagators.wish.take());
        if let Some(literal) = wish.filter(|&literal| trail.is_open(literal)) {
            return Some(literal);
        }
        if let Branching::Advised(advice) = self.branching
            && let Some(literal) =
                engine.propagators.advise(trail, advice, self.anchored.then_some(&self.preferred))
            && trail.is_open(literal)
        {
            return Some(literal);
        }
        if matches!(self.branching, Branching::Activity | Branching::Advised(_))
            && let Some(literal) = self.activity.choose(trail, &self.preferred)
        {
            return Some(literal);
        }
        self.choose_as_planned(trail).or_else(|| {
            let slots = (self.planned..trail.variable_count()).map(|variable| 2 * variable);
            let mut least = slots.map(|slot| Literal::at_most(slot, trail.least(slot)));
            least.find(|&literal| trail.is_open(literal))
        })
    }

    fn choose_as_planned(&mut self, trail: &mut Trail) -> Option<Literal> {
        let guided = self.anchored && self.branching != Branching::Annotation;
        let course = match self.branching {
            Branching::Objective => Course::Objective,
            _ => Course::Annotated,
        };
        let literal = Literal::from(trail.stepper.choose(course, guided, &mut self.cursor)?);
        if trail.can_watch(literal) {
            return Some(literal);
        }
        // Without a bitmap an equality cannot be refuted as one literal, so it takes two levels.
        let slot = 2 * literal.variable();
        self.next_decision = Some(Literal::at_least(slot, literal.value));
        Some(Literal::at_most(slot, literal.value))
    }
}
