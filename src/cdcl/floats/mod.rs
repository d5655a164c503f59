//! The propagators that make a solver's solutions those of a program with floats.

mod continuous;
mod function;
mod leaf;

use self::function::Evaluated;
use self::leaf::Leaf;
use super::solver::Solver;
use crate::model::Model;
use crate::model::floats::Completion;

impl Solver<'_> {
    /// After [`Halt::Solved`](super::Halt::Solved), if the model is a relaxation.
    pub fn completion(&self) -> Option<&Completion> {
        self.engine.propagators.completion()
    }
}

/// Does nothing unless the model is a relaxation. The linear relaxation is not among them: without
/// it the answers are the same, but only leaves are judged.
pub fn add_floats<'a>(solver: &mut Solver<'a>, model: &'a Model) {
    let Some(floats) = model.floats.as_deref().filter(|floats| floats.need_completion()) else {
        return;
    };
    for &id in &floats.untabulated {
        solver.add_propagator(Evaluated::new(floats, &model.sources, id));
    }
    solver.add_propagator(Leaf::new(floats, &model.sources));
}
