//! Eliminates a variable that an equation defines and only sums use, and records how to recover it.
//!
//! The model never gains arguments or rows: the other terms must imply one of the variable's bounds,
//! and the equation turns into the other bound. A long sum keeps its name, which learning needs.
//! So do the variables that the search or the output refers to.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use crate::int_set::IntSet;
use crate::model::{
    Constraint, Interval, Linear, Model, Recovery, Relation, Term, VariableId, View,
};
use crate::presolve::budget::Budget;
use crate::presolve::simplifier::{Position, Simplifier};
use crate::presolve::store::Stop;

/// `view = constant + sum of terms`.
struct Definition {
    position: Position,
    view: View,
    terms: Vec<Term>,
    constant: i64,
    /// What is left of the view's domain.
    bound: Option<Linear>,
}

/// The sums that have each variable; `None` for one that must stay.
type Uses = Vec<Option<SmallVec<[Position; 4]>>>;

pub fn eliminate(
    simplifier: &mut Simplifier,
    model: &mut Model,
    budget: Budget,
) -> Result<usize, Stop> {
    let Some(mut uses) = uses(simplifier, model, budget) else { return Ok(0) };
    let mut definitions = BTreeMap::<VariableId, Definition>::new();
    let mut users = Vec::new();
    for (position, equation) in simplifier.equations() {
        let variables = || equation.terms.iter().map(|term| term.view.variable);
        if variables().any(|variable| definitions.contains_key(&variable)) {
            continue;
        }
        let domains = simplifier.store.domains();
        let Some(definition) = Definition::find(position, equation, &uses, domains) else {
            continue;
        };
        let variable = definition.view.variable;
        users.extend(uses[variable.index()].iter().flatten().filter(|&&user| user != position));
        // No definition has an eliminated variable, so their order does not matter.
        variables().for_each(|variable| uses[variable.index()] = None);
        definitions.insert(variable, definition);
    }

    users.sort_unstable();
    users.dedup();
    for position in users {
        substitute(simplifier, position, &definitions)?;
    }
    for (source, view) in model.sources.iter_mut().enumerate() {
        let image = simplifier.store.resolve(*view);
        if let Some(definition) = definitions.get(&image.variable) {
            model.recoveries.push(definition.recovery(source, image));
            *view = View::ZERO;
        }
    }
    let changes = definitions.len();
    for Definition { position, bound, .. } in definitions.into_values() {
        match bound {
            Some(bound) => {
                simplifier.replace(position, Constraint::Linear(bound), simplifier.origin(position))
            }
            None => simplifier.remove(position),
        }
    }
    Ok(changes)
}

/// `None` if the budget does not reach.
fn uses(simplifier: &Simplifier, model: &mut Model, mut budget: Budget) -> Option<Uses> {
    let store = &simplifier.store;
    simplifier.equations().next()?;
    let mut uses: Uses = vec![Some(SmallVec::new()); store.domains().len()];
    model.for_each_needed_view(|view| uses[store.resolve(*view).variable.index()] = None);
    for (position, constraint) in simplifier.positioned() {
        let mut arguments = 0;
        if let Constraint::Linear(sum) = constraint {
            uses[sum.guard.variable.index()] = None;
            for term in &sum.terms {
                uses[term.view.variable.index()].iter_mut().for_each(|list| list.push(position));
            }
            arguments = sum.terms.len();
        } else {
            constraint.for_each_view(|view| {
                uses[view.variable.index()] = None;
                arguments += 1;
            });
        }
        budget.spend(arguments).then_some(())?;
    }
    Some(uses)
}

fn substitute(
    simplifier: &mut Simplifier,
    position: Position,
    definitions: &BTreeMap<VariableId, Definition>,
) -> Result<(), Stop> {
    let sum = simplifier.sum(position);
    let (mut terms, mut premises) = (Vec::new(), vec![position]);
    for &term in &sum.terms {
        let Some(definition) = definitions.get(&term.view.variable) else {
            terms.push(term);
            continue;
        };
        let factor =
            if term.view == definition.view { term.coefficient } else { -term.coefficient };
        let constant = Term::new(definition.constant, View::constant(1));
        for part in definition.terms.iter().chain([&constant]) {
            let coefficient = part.coefficient.checked_mul(factor);
            terms.push(Term::new(coefficient.ok_or_else(|| Stop::too_large([]))?, part.view));
        }
        premises.push(definition.position);
    }
    let sum = Linear { terms, ..*sum };
    let origin = simplifier.joint_origin(premises);
    simplifier.replace(position, Constraint::Linear(sum), origin);
    Ok(())
}

impl Definition {
    fn find(
        position: Position,
        equation: &Linear,
        uses: &Uses,
        domains: &[IntSet],
    ) -> Option<Self> {
        let length = equation.terms.len();
        let adds_no_arguments = |sums: usize| match length {
            2 => true,
            3 => sums <= 2,
            _ => sums == 1,
        };
        let excess = equation.interval(domains) - Interval::point(equation.constant);
        equation.terms.iter().find_map(|&Term { coefficient, view }| {
            let sums = uses[view.variable.index()].as_ref()?.len();
            let domain = &domains[view.variable.index()];
            if coefficient != 1 || !adds_no_arguments(sums) || domain.has_holes() {
                return None;
            }
            let (low, high) = view.bounds_for(domain.bounds());
            let others = || equation.terms.iter().copied().filter(|term| term.view != view);
            let at_most = |terms: Vec<Term>, constant| {
                Some(Linear { guard: View::TRUE, terms, relation: Relation::AtMost, constant })
            };
            let (width, constant) = (i128::from(high - low), equation.constant);
            let bound = match (excess.high <= width, -excess.low <= width) {
                (true, true) => None,
                (false, true) => at_most(others().collect(), constant - low),
                (true, false) => at_most(others().map(|term| -term).collect(), high - constant),
                (false, false) => return None,
            };
            let terms = others().map(|term| -term).collect();
            Some(Self { position, view, terms, constant, bound })
        })
    }

    /// For a source that is this view of the variable.
    fn recovery(&self, source: usize, image: View) -> Recovery {
        let is_turned = image.negated != self.view.negated;
        let terms = self.terms.iter().map(|&term| if is_turned { -term } else { term }).collect();
        let constant = image.offset + if is_turned { -self.constant } else { self.constant };
        Recovery { source, multiplies: false, terms, constant }
    }
}
