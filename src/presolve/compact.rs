//! Renumbers the variables that are still in use, in their original order.

use std::mem::{replace, take};

use super::simplifier::Simplifier;
use crate::model::{Constraint, Constraints, Model, VariableId, View};

/// Puts a settled simplifier's domains and constraints back into the model that they came from.
pub fn compact(mut model: Model, simplifier: Simplifier) -> Model {
    let Simplifier { store, constraints, mut origins, joints, .. } = simplifier;
    model.joints = joints;
    let mut slots = constraints.iter();
    origins.retain(|_| slots.next().is_some_and(Option::is_some));
    #[expect(clippy::filter_map_identity, reason = "unlike `flatten`, it reuses the allocation")]
    let mut constraints: Vec<_> = constraints.into_iter().filter_map(|slot| slot).collect();
    constraints.shrink_to_fit();
    origins.shrink_to_fit();
    model.constraints = Constraints::from_parts(constraints, origins);
    for_each_listed_view(&mut model, |view| *view = store.resolve(*view));

    let mut unnumbered = vec![false; store.domains().len()];
    unnumbered[VariableId::ZERO.index()] = true;
    for_each_view(&mut model, |view| unnumbered[view.variable.index()] = true);
    let roots = store.images().map(|image| image.variable);
    let roots: Vec<_> = roots.filter(|root| take(&mut unnumbered[root.index()])).collect();

    let mut domains = store.into_domains();
    let mut numbers = vec![VariableId::ZERO; domains.len()];
    for root in roots {
        numbers[root.index()] = model.add_variable(take(&mut domains[root.index()])).variable;
    }
    for_each_view(&mut model, |view| view.variable = numbers[view.variable.index()]);
    model.constraints.iter_mut().for_each(reorient);
    tidy_lists(&mut model);
    model
}

/// Renumbering can reverse the order of an equality's sides, by which equal ones are recognised.
fn reorient(constraint: &mut Constraint) {
    if let Constraint::Equal { left, right, .. } = constraint
        && right.as_constant().is_none()
        && right.variable < left.variable
    {
        (*left, *right) = (View::of(right.variable), right.solve_for(*left));
    }
}

fn for_each_view(model: &mut Model, mut visit: impl FnMut(&mut View)) {
    model.constraints.iter_mut().for_each(|constraint| constraint.for_each_view_mut(&mut visit));
    for_each_listed_view(model, visit);
}

/// The views outside the constraints.
fn for_each_listed_view(model: &mut Model, mut visit: impl FnMut(&mut View)) {
    model.sources.iter_mut().for_each(&mut visit);
    model.for_each_needed_view(visit);
}

/// Drops constants, repeated variables and impossible hints.
fn tidy_lists(model: &mut Model) {
    let variables = model.domains.len();
    let first_sight = || {
        let mut seen = vec![false; variables];
        move |view: &View| {
            view.as_constant().is_none() && !replace(&mut seen[view.variable.index()], true)
        }
    };
    let mut search = take(&mut model.search);
    let relaxed = search.reconstruction.iter_mut().map(|reconstruction| &mut reconstruction.items);
    for list in
        [&mut model.outputs, &mut model.decisions, &mut model.clamped].into_iter().chain(relaxed)
    {
        list.retain(first_sight());
    }
    let mut is_new = first_sight();
    search.phases.iter_mut().for_each(|phase| phase.items.retain(&mut is_new));
    search.phases.retain(|phase| !phase.items.is_empty());
    let mut is_new = first_sight();
    search.warm_start.retain(|(view, value)| model.domain(*view).contains(*value) && is_new(view));
    model.search = search;
}
