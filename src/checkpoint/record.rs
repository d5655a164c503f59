//! From a snapshot of a search to its state, in the FlatZinc's terms.

use rustc_hash::FxHashSet;

use super::glossary;
use super::state::{self, Condition, Part, State, Variable};
use crate::cdcl::Literal;
use crate::flatzinc::Program;
use crate::kernel::layout::Step;
use crate::kernel::teams::Subproblem;
use crate::lower::Subject;
use crate::model::View;
use crate::portfolio::Snapshot;
use crate::workers::{Cutoff, Nogood, Task};

/// Sets all that the state says about the work that is left. `cutoff` is that of its solution.
pub fn record(state: &mut State, program: &Program, task: &Task, work: Snapshot, cutoff: Cutoff) {
    let mut recorder = Recorder::new(program, task);
    // A solution that is yet to be printed is simply found again. It lies left of what its own
    // subproblem has left, and the sort is stable.
    let outputs = Vec::from_iter(task.model.outputs.iter().map(|view| view.variable.index()));
    let finds = work.finds.into_iter().map(|(rank, solution)| {
        let values = outputs.iter().map(|&variable| (variable, solution.values[variable]));
        (rank, Subproblem::fixing(values).weighed(0.0))
    });
    let ranked = work.subproblems.into_iter().map(|each| (each.lineage.rank.clone(), each));
    let mut subproblems = Vec::from_iter(finds.chain(ranked));
    subproblems.sort_by(|left, right| left.0.cmp(&right.0));
    state.parts = subproblems.into_iter().flat_map(|(_, each)| recorder.parts(&each)).collect();

    let is_of_use = |nogood: &Nogood| nogood.cutoff <= cutoff && recorder.can_name(nogood);
    let nogoods = Nogood::best_of(work.nogoods.into_iter().filter(is_of_use).collect());
    state.nogoods = nogoods.iter().filter_map(|nogood| recorder.nogood(nogood)).collect();
    (state.counted, state.variables) = (work.counted, recorder.named);
}

struct Recorder<'a> {
    program: &'a Program,
    /// By the model's variables. Those that Pharos introduced have none.
    entries: Vec<Option<Entry>>,
    named: Vec<Variable>,
    /// The paths that have stood in for longer ones.
    widened: FxHashSet<Vec<Condition>>,
}

#[derive(Clone, Copy)]
struct Entry {
    subject: Subject,
    view: View,
    /// Among those that have been named.
    position: Option<u32>,
}

impl<'a> Recorder<'a> {
    fn new(program: &'a Program, task: &Task) -> Self {
        let mut entries = vec![None; task.model.domains.len()];
        for (subject, view) in glossary::entries(program, task) {
            entries[view.variable.index()].get_or_insert(Entry { subject, view, position: None });
        }
        Self { program, entries, named: Vec::new(), widened: FxHashSet::default() }
    }

    fn condition(&mut self, literal: Literal) -> Option<Condition> {
        let Entry { subject, view, position } = self.entries[literal.variable()].as_mut()?;
        let position = position.get_or_insert_with(|| {
            self.named.push(glossary::name(self.program, *subject));
            self.named.len() as u32 - 1
        });
        Some(glossary::condition(literal, *view, *position))
    }

    /// As far as it has names.
    fn path(&mut self, steps: &[Step]) -> Vec<Condition> {
        steps.iter().map_while(|step| self.condition(step.atom().into())).collect()
    }

    /// A subproblem is widened to the node above its first step without a name, so the search below
    /// that node is repeated. No list or count has such a step.
    fn parts(&mut self, subproblem: &Subproblem) -> Vec<Part> {
        let (steps, share) = (subproblem.visible_path(), subproblem.share_left() as f32);
        // JSON has only finite numbers.
        let share = if share.is_finite() { share } else { 0.0 };
        let path = self.path(steps);
        if path.len() == steps.len() {
            let open = (0..).zip(steps).filter(|(_, step)| step.is_open()).map(|each| each.0);
            return vec![Part { path, open: open.collect(), share }];
        }
        let shortened = Subproblem { path: steps[..path.len()].into(), ..Subproblem::default() };
        let mut paths = Vec::from_iter(shortened.leaves().map(|leaf| self.path(&leaf)));
        // Its parts that other workers hold are widened to the same node.
        paths.retain(|path| self.widened.insert(path.clone()));
        let share = share / paths.len() as f32;
        paths.into_iter().map(|path| Part { path, open: Vec::new(), share }).collect()
    }

    fn can_name(&self, nogood: &Nogood) -> bool {
        let entry = |literal: &Literal| self.entries.get(literal.variable()).copied().flatten();
        nogood.literals.iter().all(|literal| entry(literal).is_some())
    }

    fn nogood(&mut self, nogood: &Nogood) -> Option<state::Nogood> {
        let never = nogood.literals.iter().map(|&literal| self.condition(literal));
        Some(state::Nogood { never: never.collect::<Option<_>>()?, lbd: nogood.lbd })
    }
}
