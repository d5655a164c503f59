//! The variables that neighbourhoods free or keep.

use super::builder::Builder;
use crate::kernel::layout::{Choice, WHOLE};
use crate::model::{Global, Model, Span, View};

/// A resource of more tasks takes too long to put in order for each neighbourhood.
const ORDERED_TASKS: usize = 1000;
/// An array of up to this many is too short for its order to say anything.
const LONE_VARIABLES: usize = 3;

impl Builder<'_> {
    pub fn add_choices(&mut self) {
        let model = self.model;
        let mut is_start = vec![false; model.domains.len()];
        let mut orders = Vec::new();
        for global in model.constraints.globals() {
            let (tasks, demands): (Vec<Span>, Vec<View>) = match global {
                Global::Cumulative(global) => global.tasks.iter().copied().unzip(),
                Global::Disjunctive(global) => {
                    global.tasks.iter().map(|&span| (span, View::constant(1))).unzip()
                }
                _ => continue,
            };
            if tasks.len() <= ORDERED_TASKS {
                tasks.iter().for_each(|task| is_start[task.start.variable.index()] = true);
                orders.push(self.keep_order(&tasks, &demands));
            }
        }
        self.header.orders = self.append(&orders);
        self.header.order_count = orders.len() as i64;

        let mut choices = Vec::new();
        for array in choice_arrays(model) {
            let variables: Vec<_> = array.iter().map(|view| View::of(view.variable)).collect();
            let (least, greatest) = self.hull(&variables);
            choices.extend((0..).zip(&variables).map(|(position, view)| Choice {
                variable: view.variable.index() as i64,
                place: position * WHOLE / variables.len() as i64,
                least,
                greatest,
                is_start: is_start[view.variable.index()].into(),
            }));
        }
        self.header.choices = self.append(&choices);
        self.header.choice_count = choices.len() as i64;

        if let Some(reconstruction) = &model.search.reconstruction {
            let variables: Vec<_> =
                reconstruction.items.iter().map(|item| item.variable.index() as i64).collect();
            self.header.relaxed = self.append(&variables);
            self.header.relaxed_count = variables.len() as i64;
            self.header.relaxed_keep = reconstruction.keep_percent * WHOLE / 100;
        }
    }
}

/// The arrays that the annotation searches or, without one, the decisions. Keeping the
/// objective would forbid improvement, so it is left out. Lone variables count as one array.
fn choice_arrays(model: &Model) -> Vec<Vec<View>> {
    let mut seen = vec![false; model.domains.len()];
    if let Some(objective) = model.objective {
        seen[objective.variable.index()] = true;
    }
    let mut unseen = |views: &[View]| -> Vec<View> {
        let first_time = |view: &View| !std::mem::replace(&mut seen[view.variable.index()], true);
        views.iter().copied().filter(first_time).collect()
    };
    let mut arrays: Vec<_> = model.search.phases.iter().map(|phase| unseen(&phase.items)).collect();
    if arrays.iter().all(Vec::is_empty) {
        arrays.push(unseen(&model.decisions));
    }
    let (mut arrays, scraps): (Vec<_>, Vec<_>) =
        arrays.into_iter().partition(|array| array.len() > LONE_VARIABLES);
    arrays.push(scraps.concat());
    arrays
}
