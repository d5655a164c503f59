//! Finds the Booleans that a relaxation can do without.
//!
//! The compiler writes a count of `x = v` as a sum of Booleans that each only imply their
//! comparison. Where nothing else is the worse for such a *wish* being true, every row still holds
//! with the comparison in its place. That saves a column and a row for each, and most of the pivots.

use crate::model::{Constraint, Linear, Model, Relation, View};

/// The uses of a variable: those that only gain by its rising, by its falling, and all.
#[derive(Clone, Copy, Default)]
struct Uses {
    helped: [u32; 2],
    all: u32,
}

pub struct Wishes(Vec<Uses>);

impl Wishes {
    /// `None` for a model whose search the relaxation guides, as that needs each Boolean's value.
    pub fn of(model: &Model) -> Option<Self> {
        if model.objective.is_some() || model.floats.is_some() {
            return None;
        }
        let mut uses = vec![Uses::default(); model.domains.len()];
        for constraint in &model.constraints {
            constraint.for_each_view(|view| uses[view.variable.index()].all += 1);
            let note =
                |view: View| uses[view.variable.index()].helped[usize::from(view.negated)] += 1;
            match constraint {
                Constraint::Clause(literals) => literals.iter().copied().for_each(note),
                Constraint::Linear(Linear { terms, relation: Relation::AtMost, .. }) => {
                    let rising = terms
                        .iter()
                        .map(|term| if term.coefficient > 0 { -term.view } else { term.view });
                    rising.for_each(note);
                }
                _ => {}
            }
        }
        Some(Self(uses))
    }

    /// Of the guard of a constraint.
    pub fn contains(&self, guard: View) -> bool {
        let Uses { helped, all } = self.0[guard.variable.index()];
        helped[usize::from(guard.negated)] + 1 == all
    }
}
