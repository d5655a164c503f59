//! The solver's own form of a problem: integer variables, views of them, and a few constraints.

mod constraint;
mod display;
pub mod floats;
mod interval;
mod origin;
mod recovery;
mod script;
mod search;
mod view;

pub use constraint::*;
pub use interval::Interval;
pub use origin::{CallId, Joints, Origin, Place};
pub use recovery::Recovery;
pub use script::{Draw, Recall, RunStatus, Script};
pub use search::*;
pub use view::{VariableId, View};

use std::sync::Arc;

use compact_str::CompactString;

use self::floats::{Figure, Floats};
use crate::int_set::IntSet;

/// After presolve no bound, view, offset or constant of a model is larger than this, so that
/// the kernels can add four of them. Linear constraints are bounded by [`SUM_LIMIT`] instead.
pub const VALUE_LIMIT: i64 = 1 << 60;

/// After presolve, `|constant| + sum of |coefficient| * max |value|` is at most this.
pub const SUM_LIMIT: i64 = 1 << 62;

/// How many of an origin's calls a message names.
const PLACES_SHOWN: usize = 3;

#[derive(Clone, Debug)]
pub struct Model {
    /// By [`VariableId`]. The first is [`VariableId::ZERO`].
    pub domains: Vec<IntSet>,
    pub constraints: Constraints,
    /// Always maximised: a minimisation is held negated.
    pub objective: Option<View>,
    pub minimises: bool,
    pub search: SearchAnnotations,
    /// The program's variables in order: one view each, or one for each element of a set's universe.
    /// A float has none there, and the integers that the floats need come last.
    pub sources: Vec<View>,
    /// For the sources that are no views of any variable that is left.
    pub recoveries: Vec<Recovery>,
    /// What the program calls each of the sources, for messages.
    pub names: Arc<[CompactString]>,
    /// By [`CallId`].
    pub places: Arc<[Place]>,
    pub joints: Joints,
    /// Two solutions print the same exactly when these agree.
    pub outputs: Vec<View>,
    /// What the modeller chooses, as opposed to what follows from those choices.
    pub decisions: Vec<View>,
    /// Variables that were given a bound which the program does not imply, to make them fit.
    pub clamped: Vec<View>,
    /// Whether a bound of the program was cut, and the objective's best value is such a clamp.
    pub objective_is_cut: bool,
    pub floats: Option<Arc<Floats>>,
}

impl Default for Model {
    fn default() -> Self {
        Self {
            domains: vec![IntSet::range(0, 0)],
            constraints: Constraints::default(),
            objective: None,
            minimises: false,
            search: SearchAnnotations::default(),
            sources: Vec::new(),
            recoveries: Vec::new(),
            names: Arc::default(),
            places: Arc::default(),
            joints: Joints::default(),
            outputs: Vec::new(),
            decisions: Vec::new(),
            clamped: Vec::new(),
            objective_is_cut: false,
            floats: None,
        }
    }
}

impl Model {
    pub fn add_boolean(&mut self) -> View {
        self.add_variable(IntSet::range(0, 1))
    }

    pub fn add_variable(&mut self, domain: IntSet) -> View {
        self.domains.push(domain);
        View::of(VariableId::at(self.domains.len() - 1))
    }

    /// A value of the objective, as the program states it.
    pub fn stated(&self, objective: i64) -> i64 {
        if self.minimises { -objective } else { objective }
    }

    /// Likewise, and in the program's units if it is a float.
    pub fn figure(&self, objective: i64) -> Figure {
        Figure::of(objective, self.stated(1), self.floats.as_deref())
    }

    /// Whether it has solutions that the program lacks, so that each must be [completed](floats).
    pub fn is_relaxation(&self) -> bool {
        self.floats.as_ref().is_some_and(|floats| floats.need_completion())
    }

    /// Whether only the floats can say which of its solutions are printed, and which print alike.
    pub fn lists_by_floats(&self) -> bool {
        self.is_relaxation()
            || self.floats.as_ref().is_some_and(|floats| !floats.outputs.is_empty())
    }

    /// The value of each source in a solution.
    pub fn source_values(&self, solution: &[i64]) -> Vec<i64> {
        let mut values: Vec<_> = self.sources.iter().map(|view| view.value_in(solution)).collect();
        for recovery in &self.recoveries {
            values[recovery.source] = recovery.value_in(solution);
        }
        values
    }

    /// Visits the views that the search or the postsolve needs, which are all those outside the
    /// constraints and the sources.
    pub fn for_each_needed_view(&mut self, visit: impl FnMut(&mut View)) {
        let search = &mut self.search;
        let operands = self.recoveries.iter_mut().flat_map(|recovery| &mut recovery.terms);
        [&mut self.outputs, &mut self.decisions, &mut self.clamped]
            .into_iter()
            .chain(search.phases.iter_mut().map(|phase| &mut phase.items))
            .chain(search.reconstruction.iter_mut().map(|reconstruction| &mut reconstruction.items))
            .flatten()
            .chain(search.warm_start.iter_mut().map(|(view, _)| view))
            .chain(search.script.iter_mut().flat_map(Script::views_mut))
            .chain(&mut self.objective)
            .chain(operands.map(|term| &mut term.view))
            .for_each(visit);
    }

    /// The origin's calls, for people; `None` if it has none.
    pub fn place_of(&self, origin: Origin) -> Option<String> {
        let calls = self.joints.calls(origin);
        let shown = calls.iter().take(PLACES_SHOWN);
        let places = shown.map(|call| self.places[call.index()].to_string());
        let more =
            (calls.len() > PLACES_SHOWN).then(|| format!("{} more", calls.len() - PLACES_SHOWN));
        places.chain(more).reduce(|first, second| format!("{first}, {second}"))
    }

    /// An error about a constraint, which begins with its place.
    pub fn refusal(&self, origin: Origin, reason: String) -> anyhow::Error {
        anyhow::Error::msg(match self.place_of(origin) {
            Some(place) => format!("{place}: {reason}"),
            None => reason,
        })
    }

    pub fn domain(&self, view: View) -> IntSet {
        self.domains[view.variable.index()].transformed(view.negated, view.offset)
    }

    /// Whether `solution` lies within the domains and meets every constraint.
    pub fn holds(&self, solution: &[i64]) -> bool {
        self.domains.iter().zip(solution).all(|(domain, &value)| domain.contains(value))
            && self.constraints.iter().all(|constraint| constraint.holds(solution))
    }

    /// The least and greatest value of a view, once every variable has both bounds.
    pub fn bounds(&self, view: View) -> (i64, i64) {
        view.bounds_for(self.domains[view.variable.index()].bounds())
    }
}
