//! The order in which the variables get their values.

use std::mem::replace;

use super::ledgers::Ledger;
use crate::kernel::image::objective_terms;
use crate::model::{Constraint, Linear, Model, Relation, Term, ValueOrder, VariableId, View};

/// What is chosen earlier leaves the later ones room to suit it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    /// Once it is fixed, an element costs nothing to propagate.
    Index,
    /// A task or box finds room once its size is known.
    Size,
    Place,
    Decision,
    Rest,
    /// The widest term of an equation balances the others.
    Total,
    Objective,
}

/// Every variable once, turned so that its least value is to be tried first. `long` are the long
/// constraints, to some of which the ledgers belong.
pub fn choose(model: &Model, long: &[&Constraint], ledgers: &[Box<dyn Ledger>]) -> Vec<View> {
    let placed: Vec<_> = ledgers.iter().flat_map(|ledger| ledger.placed()).collect();
    let annotated = model.search.phases.iter().flat_map(|phase| {
        use ValueOrder::*;
        let descends =
            matches!(phase.value_order, IndomainMax | IndomainReverseSplit | OutdomainMin);
        phase.items.iter().map(move |&item| if descends { -item } else { item })
    });
    let decisions = || annotated.clone().chain(model.decisions.iter().copied());
    let everything = (0..model.domains.len()).map(|index| View::of(VariableId::at(index)));

    let mut turned: Vec<_> = everything.clone().collect();
    let gains = objective_terms(model).into_iter().chain(model.objective).map(|term| -term);
    for view in gains.chain(annotated.clone()).chain(placed.iter().copied()) {
        turned[view.variable.index()] = View { offset: 0, ..view };
    }

    let mut stages = vec![Stage::Rest; turned.len()];
    let mut assign = |view: View, stage| stages[view.variable.index()] = stage;
    decisions().for_each(|view| assign(view, Stage::Decision));
    ledgers.iter().flat_map(|ledger| ledger.sizes()).for_each(|view| assign(view, Stage::Size));
    placed.iter().for_each(|&view| assign(view, Stage::Place));
    for constraint in long {
        match constraint {
            Constraint::Element { index, .. } => assign(*index, Stage::Index),
            Constraint::Linear(Linear { terms, relation: Relation::Equal, .. }) => {
                widest(terms, model).into_iter().for_each(|view| assign(view, Stage::Total));
            }
            _ => {}
        }
    }
    model.objective.into_iter().for_each(|view| assign(view, Stage::Objective));

    let mut seen = vec![false; turned.len()];
    let variables = decisions().chain(everything).map(|view| view.variable.index());
    let mut order: Vec<_> = variables.filter(|&index| !replace(&mut seen[index], true)).collect();
    order.sort_by_key(|&index| stages[index]);
    order.into_iter().map(|index| turned[index]).collect()
}

fn widest(terms: &[Term], model: &Model) -> Option<View> {
    let width = |term: &&Term| {
        let values = term.interval(&model.domains);
        values.high - values.low
    };
    terms.iter().max_by_key(width).map(|term| term.view)
}
