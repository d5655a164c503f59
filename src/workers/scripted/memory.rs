//! What a script remembers from run to run, and the settings that follow from it.

use fastrand::Rng;

use crate::cdcl::Literal;
use crate::kernel::image::Image;
use crate::kernel::layout::{CAUSE_DECISION, Outcome};
use crate::kernel::stepper::Stepper;
use crate::model::{Recall, RunStatus, Script, View};

/// Settings whose propagation takes more than this are left to the search.
const MOST_WORK: i32 = 1 << 24;

pub struct Memory<'a> {
    script: &'a Script,
    pub status: RunStatus,
    /// For each of the script's recalls. A result whose input has had no value is left free.
    solution_values: Vec<Option<i64>>,
    last_values: Vec<Option<i64>>,
    /// Whether the settings of some run have made a marker true.
    pub is_marked: bool,
    /// It has no nogoods and no cutoff, with which a run can fail before its settings have any effect.
    stepper: Stepper<'a>,
    root: Vec<i64>,
    random: Rng,
}

impl<'a> Memory<'a> {
    pub fn new(script: &'a Script, image: &'a Image, seed: u64) -> Self {
        let stepper = Stepper::new(image, image.first_capacity().trail, 0);
        Self {
            script,
            status: RunStatus::Start,
            solution_values: vec![None; script.solutions.len()],
            last_values: vec![None; script.last_values.len()],
            is_marked: false,
            root: stepper.store().into(),
            stepper,
            random: Rng::with_seed(seed),
        }
    }

    /// In the kernels' units.
    pub fn work(&self) -> u64 {
        self.stepper.registers().work as u64
    }

    pub fn note_solution(&mut self, values: &[i64]) {
        let inputs = |recalls: &[Recall]| {
            recalls.iter().map(|each| Some(each.input.value_in(values))).collect()
        };
        self.solution_values = inputs(&self.script.solutions);
        self.last_values = inputs(&self.script.last_values);
    }

    /// Returns the next run's settings, and notes the values that they fix.
    pub fn restart(&mut self) -> Vec<Literal> {
        let recalled = |recalls: &[Recall], values: &[Option<i64>]| -> Vec<_> {
            let known =
                recalls.iter().zip(values).filter_map(|(each, &value)| Some((each.result, value?)));
            known.flat_map(|(result, value)| Literal::view_equals(result, value)).collect()
        };
        let mut state = recalled(&self.script.last_values, &self.last_values);
        state.extend(
            self.script
                .statuses
                .iter()
                .flat_map(|&view| Literal::view_equals(view, self.status as i64)),
        );
        let mut neighbourhood = recalled(&self.script.solutions, &self.solution_values);
        for draw in &self.script.draws {
            neighbourhood
                .extend(Literal::view_equals(draw.result, self.random.i64(draw.low..=draw.high)));
        }
        // The state goes first, so that it moves on even if the neighbourhood is empty.
        if self.follow(&state, true) {
            self.follow(&neighbourhood, false);
        }
        self.stepper.restore(&self.root);
        [state, neighbourhood].concat()
    }

    /// Propagates some settings, and returns whether they reach a fixpoint.
    fn follow(&mut self, settings: &[Literal], is_first: bool) -> bool {
        for &literal in settings {
            self.stepper.impose(literal.into(), CAUSE_DECISION, 0);
        }
        let is_fixpoint = self.stepper.propagate(MOST_WORK, i32::MAX as usize) == Outcome::Fixpoint;
        let value = |view: View| {
            let (low, high) = self.stepper.bounds(view.variable.index());
            (low == high).then(|| view.apply(low))
        };
        // Anything follows from settings that fail, but a counter is mostly fixed before they do.
        if is_fixpoint || is_first {
            for (recall, last) in self.script.last_values.iter().zip(&mut self.last_values) {
                *last = value(recall.input).or(*last);
            }
        }
        self.is_marked |=
            is_fixpoint && self.script.markers.iter().any(|&marker| value(marker) == Some(1));
        is_fixpoint
    }
}
