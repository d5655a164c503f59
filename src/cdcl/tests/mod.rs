//! The learning solver against brute force.

mod explanations;
mod library;
mod propagators;

use super::Literal;
use crate::kernel::image::{self, Image, Purpose};
use crate::model::Model;
use crate::options::Domains;
use crate::presolve::presolve;
use crate::{flatzinc, kernel::stepper, lower};

/// Brute force gives up after this many partial assignments.
const EFFORT: usize = 60_000;

/// Without root propagation, which would leave the propagators less to do.
pub fn learning_model(text: &str) -> Option<Model> {
    let model = lower::lower(&flatzinc::parse("random", text).unwrap()).ok()?;
    Some(lower::for_learning(&presolve(model, |model| Some(model.domains.clone())).ok()?.model?))
}

pub fn image_of(model: &Model, seed: u64) -> Option<Image> {
    let domains = [Domains::Auto, Domains::Bitmap, Domains::Interval][seed as usize % 3];
    let purpose = Purpose {
        domains,
        learning: true,
        planning: Some(image::Planning::default()),
        neighbourhoods: false,
    };
    let mut image = Image::build(model, purpose).unwrap();
    stepper::settle(model, &mut image).then_some(image)
}

/// Every solution over `variables`, with the others at their least; `None` if there are too many.
pub fn brute_force(model: &Model, variables: &[usize]) -> Option<Vec<Vec<i64>>> {
    let mut due = vec![Vec::new(); variables.len()];
    for constraint in &model.constraints {
        let mut last = 0;
        constraint.for_each_view(|view| {
            last = last.max(variables.binary_search(&view.variable.index()).unwrap_or(0))
        });
        due[last].push(constraint);
    }
    let mut partial =
        vec![model.domains.iter().map(|domain| domain.bounds().0).collect::<Vec<_>>()];
    for (&variable, due) in variables.iter().zip(due) {
        let domain = &model.domains[variable];
        if (partial.len() as u64).saturating_mul(domain.size()) > EFFORT as u64 {
            return None;
        }
        let extend = |values: Vec<i64>| {
            domain.values().map(move |value| {
                let mut values = values.clone();
                values[variable] = value;
                values
            })
        };
        partial = partial
            .into_iter()
            .flat_map(extend)
            .filter(|values| due.iter().all(|each| each.holds(values)))
            .collect();
    }
    Some(partial)
}

pub fn all_hold(literals: impl IntoIterator<Item = Literal>, values: &[i64]) -> bool {
    literals.into_iter().all(|literal| literal.holds_for(values[literal.variable()]))
}
