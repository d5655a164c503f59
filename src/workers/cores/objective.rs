//! The objective as a weighted sum of costs.

use std::collections::BTreeMap;

use crate::cdcl::propagators::{Sum, Term};
use crate::kernel::layout;
use crate::model::{self, Constraint, Linear, Model, Relation, VariableId, View};

/// How many levels of sums within sums are opened.
const DEPTH: usize = 3;
/// Beyond this, the terms of a sum could overflow as they are added up.
const LARGEST_WEIGHT: i128 = 1 << 40;

/// `sum of weight * variable <= limit`.
#[derive(Clone, Default)]
struct Inequality {
    weights: BTreeMap<VariableId, i128>,
    limit: i128,
}

fn signed(term: &model::Term) -> i128 {
    i128::from(if term.view.negated { -term.coefficient } else { term.coefficient })
}

impl Inequality {
    /// With a multiple of a constraint added; `None` if a weight would grow too large.
    fn plus(&self, factor: i128, linear: &Linear) -> Option<Vec<(VariableId, i128)>> {
        let weight = |term: &model::Term| {
            let known = self.weights.get(&term.view.variable).unwrap_or(&0);
            let weight = known + factor * signed(term);
            (weight.abs() <= LARGEST_WEIGHT).then_some((term.view.variable, weight))
        };
        linear.terms.iter().map(weight).collect()
    }

    fn add(&mut self, factor: i128, linear: &Linear) -> Option<()> {
        self.weights.extend(self.plus(factor, linear)?);
        self.limit += factor * i128::from(linear.constant);
        Some(())
    }
}

/// An inequality of the model whose first term is the objective's variable, and whose others are
/// therefore costs. `None` if no sum bounds the objective.
pub fn costs(model: &Model) -> Option<Sum> {
    let objective = model.objective?;
    let sums = model.constraints.iter().filter_map(|constraint| match constraint {
        Constraint::Linear(sum) if sum.guard == View::TRUE => Some(sum),
        _ => None,
    });
    let mut inequality = Inequality::default();
    let (factor, first) = sums
        .clone()
        .filter_map(|sum| Some((facing(sum, objective)?, sum)))
        .max_by_key(|(_, sum)| (sum.relation == Relation::Equal, sum.terms.len()))?;
    inequality.add(factor, first)?;

    let mut definitions = definitions(model, sums.filter(|sum| !std::ptr::eq(*sum, first)));
    for _ in 0..DEPTH {
        for variable in inequality.weights.keys().copied().collect::<Vec<_>>() {
            let Some((sum, own)) = definitions.remove(&variable) else { continue };
            let weight = inequality.weights[&variable];
            if weight % own == 0
                && sum.terms.iter().all(|term| term.view.variable != objective.variable)
            {
                inequality.add(-weight / own, sum);
            }
        }
    }
    let weights = inequality.weights.into_iter().filter(|&(_, weight)| weight != 0);
    let mut terms: Vec<_> = weights
        .map(|(variable, weight)| Term {
            coefficient: weight.abs() as i64,
            slot: layout::View::from(View::of(variable)).bound as usize + usize::from(weight < 0),
        })
        .collect();
    terms.sort_by_key(|term| term.slot / 2 != objective.variable.index());
    Some(Sum { terms, limit: inequality.limit })
}

/// The factor with which a sum bounds a view from above, if it can.
fn facing(sum: &Linear, view: View) -> Option<i128> {
    let own = sum.terms.iter().find(|term| term.view.variable == view.variable)?;
    match (sum.relation, own.view.negated == view.negated) {
        (Relation::AtMost | Relation::Equal, true) => Some(1),
        (Relation::Equal, false) => Some(-1),
        _ => None,
    }
}

/// An equation defines the term that can move further than any other, as that one balances the
/// rest. Each comes with that term's weight.
fn definitions<'a>(
    model: &Model,
    sums: impl Iterator<Item = &'a Linear>,
) -> BTreeMap<VariableId, (&'a Linear, i128)> {
    let reach = |term: &model::Term| {
        let (low, high) = model.bounds(term.view);
        i128::from(term.coefficient) * i128::from(high - low)
    };
    let defined = |sum: &'a Linear| {
        let widest = sum.terms.iter().max_by_key(|term| reach(term))?;
        let is_alone = sum.terms.iter().filter(|term| reach(term) == reach(widest)).count() == 1;
        is_alone.then(|| (widest.view.variable, (sum, signed(widest))))
    };
    sums.filter(|sum| sum.relation == Relation::Equal).filter_map(defined).collect()
}
