//! The reductions that look at more than one constraint, or that normal form does not need.
//!
//! A pass begins on settled constraints, stops when its budget is spent, and returns how many
//! changes it made. It narrows no domain until it has read all that it needs, since a variable
//! that becomes a constant or an alias loses its domain.
//!
//! Most are described by Achterberg, Bixby, Gu, Rothberg and Weninger, "Presolve reductions in
//! mixed integer programming", 2020.

mod cliques;
mod copies;
mod divisibility;
mod dominated;
mod dual;
mod optional_tasks;
mod parallel;
mod side;
mod substitution;
mod tightening;

use std::fmt;

use strum::{EnumCount, VariantArray};

use super::budget::Budget;
use super::simplifier::Simplifier;
use super::store::Stop;
use crate::model::Model;

/// A model of more constraints or variables gets only the vital passes: merely settling it again
/// after a pass would delay the first solution.
const MOST_CONSTRAINTS: usize = 1 << 15;
const MOST_VARIABLES: usize = 1 << 16;
/// The budget of a pass.
const WORK: usize = 1 << 17;
/// Growing cliques takes many cheap steps, and repays them with a smaller model.
const CLIQUE_WORK: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumCount, VariantArray)]
pub enum Pass {
    Parallel,
    Divisibility,
    Tightening,
    Cliques,
    Dominated,
    Dual,
    Substitution,
    Starts,
    Copies,
}

impl Pass {
    /// Whether it drops solutions, or variables that the search could be asked about.
    pub fn is_lossy(self) -> bool {
        matches!(self, Self::Dual | Self::Substitution | Self::Copies)
    }

    /// Whether a first solution comes sooner for it, however large the model.
    fn is_vital(self) -> bool {
        self == Self::Starts
    }
}

/// Runs the chosen passes, and counts their changes.
#[derive(Debug, Default)]
pub struct Passes {
    chosen: Vec<Pass>,
    changes: [usize; Pass::COUNT],
    /// Whether one has failed, perhaps after changes that were not counted.
    is_cut_short: bool,
}

impl Passes {
    pub fn new(chosen: impl IntoIterator<Item = Pass>) -> Self {
        Self { chosen: chosen.into_iter().collect(), ..Self::default() }
    }

    pub fn forbid_losses(&mut self) {
        self.chosen.retain(|pass| !pass.is_lossy());
    }

    pub fn changes(&self, pass: Pass) -> usize {
        self.changes[pass as usize]
    }

    pub fn have_changed_nothing(&self) -> bool {
        !self.is_cut_short && self.changes == [0; Pass::COUNT]
    }

    /// Runs those of a sequence that were chosen, settling after each. Returns whether anything
    /// changed. The model holds all but the domains and constraints.
    pub(super) fn run(
        &mut self,
        sequence: &[Pass],
        simplifier: &mut Simplifier,
        model: &mut Model,
    ) -> Result<bool, Stop> {
        let before = self.changes;
        let is_large = simplifier.store.domains().len() > MOST_VARIABLES
            || simplifier.remaining().nth(MOST_CONSTRAINTS).is_some();
        let runs = |pass: &&Pass| self.chosen.contains(pass) && (!is_large || pass.is_vital());
        for &pass in sequence.iter().filter(runs) {
            let budget = Budget::new(if pass == Pass::Cliques { CLIQUE_WORK } else { WORK });
            self.is_cut_short = true;
            self.changes[pass as usize] += match pass {
                Pass::Parallel => parallel::merge(simplifier, budget)?,
                Pass::Divisibility => divisibility::round(simplifier, budget)?,
                Pass::Tightening => tightening::tighten(simplifier, budget),
                Pass::Cliques => cliques::merge(simplifier, budget),
                Pass::Dominated => dominated::drop(simplifier, budget),
                Pass::Dual => dual::narrow(simplifier, model.objective, budget)?,
                Pass::Substitution => substitution::eliminate(simplifier, model, budget)?,
                Pass::Copies => copies::eliminate(simplifier, model)?,
                Pass::Starts => optional_tasks::share_starts(simplifier, model),
            };
            self.is_cut_short = false;
            simplifier.settle_changes()?;
        }
        Ok(self.changes != before)
    }
}

impl fmt::Display for Passes {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = self.chosen.iter().map(|&pass| format!("{pass:?} {}", self.changes(pass)));
        write!(out, "{}", counts.collect::<Vec<_>>().join(", ").to_lowercase())
    }
}
