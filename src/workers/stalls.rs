//! Frees the teams whose propagation creeps round a cycle, such as `x < y < x`, that their
//! decisions have closed. The kernels would only notice once the bounds had crossed.

use super::task::Task;
use crate::cdcl::Literal;
use crate::kernel::layout::{Atom, Goal};
use crate::kernel::stepper::{self, Stepper};
use crate::kernel::teams::{Harvest, Holdings};

/// The wait grows by this factor after each stall that is not shown to be endless.
const PATIENCE_GROWTH: i64 = 2;
/// A device waits while the host looks into its stalls, so a turn has room for only so many.
const MOST_INQUIRIES: usize = 16;

pub struct Stalls<'a> {
    task: &'a Task,
    /// By team: its prunings in the launches since it last decided, failed or found anything.
    spent: Vec<i64>,
    patience: i64,
}

impl<'a> Stalls<'a> {
    pub fn new(task: &'a Task) -> Self {
        Self { task, spent: Vec::new(), patience: stepper::usual_work(&task.image) }
    }

    /// After a launch, in which the teams kept to `least`, the least value of each bound slot, and
    /// sought any objective to be at least `target`. Returns the work that this took.
    pub fn resolve(
        &mut self,
        harvest: &Harvest,
        holdings: &mut Holdings,
        target: i64,
        least: &[i64],
    ) -> u64 {
        self.spent.resize(harvest.efforts.len(), 0);
        for (spent, (effort, is_idle)) in self.spent.iter_mut().zip(&harvest.efforts) {
            let has_moved = effort.decisions + effort.failures + effort.solutions > 0;
            *spent = if has_moved || *is_idle { 0 } else { *spent + effort.prunings };
        }
        let stalled = (0..self.spent.len()).filter(|&team| self.spent[team] > self.patience);
        let (mut work, mut is_explained) = (0, true);
        for team in Vec::from_iter(stalled.take(MOST_INQUIRIES)) {
            self.spent[team] = 0;
            let Some(path) = holdings.path(team) else {
                holdings.end_episode(team);
                is_explained = false;
                continue;
            };
            let image = &self.task.image;
            let objective = image.header.objective;
            let aim = (objective.bound as usize, target - objective.offset);
            let facts = (least.iter().enumerate().map(|(slot, &least)| (slot, least)))
                .chain((self.task.goal == Goal::Optimise).then_some(aim))
                .map(|(slot, least)| Atom::from(Literal::at_least(slot, least)));
            let mut stepper = Stepper::new(image, image.first_capacity().trail, 0);
            let atoms = facts.chain(path.iter().map(|step| step.atom()));
            if stepper.refutes(&self.task.model, atoms, self.patience) {
                holdings.skip_node(team);
            } else {
                is_explained = false;
            }
            work += stepper.registers().work as u64;
        }
        if !is_explained {
            self.patience = self.patience.saturating_mul(PATIENCE_GROWTH);
        }
        work
    }
}
