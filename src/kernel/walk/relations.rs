//! The model's constraints, regrouped so that whatever may define a variable is in one piece.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::expression::Expression;
use crate::int_set::IntSet;
use crate::model::{self, Constraint, Global, Model, VariableId, View};

/// `guard -> sum in allowed`. The sum has no constant, and its first coefficient is positive.
#[derive(Clone, Debug)]
pub struct Rule {
    pub guard: View,
    pub sum: Expression,
    pub allowed: IntSet,
}

impl Rule {
    fn new(guard: View, sum: Expression, allowed: &IntSet) -> Self {
        let sum = sum.tidied();
        let is_negated = sum.summands.first().is_some_and(|first| first.coefficient < 0);
        let allowed = allowed.transformed(false, -sum.constant).transformed(is_negated, 0);
        let sum = Expression { constant: 0, ..sum };
        Self { guard, sum: if is_negated { -sum } else { sum }, allowed }
    }

    pub fn as_equation(&self) -> Option<Expression> {
        let total = self.allowed.single().filter(|_| self.guard == View::TRUE)?;
        Some(self.sum.clone() - total)
    }
}

/// `values[index] = result`.
#[derive(Clone, Debug)]
pub struct Column {
    pub index: View,
    pub values: Arc<[i64]>,
    pub result: View,
}

#[derive(Clone, Debug)]
pub enum Relation<'a> {
    Rule(Rule),
    /// The guard is true exactly if the rest is.
    Reified(Rule),
    Element {
        index: View,
        items: &'a [View],
        result: View,
    },
    /// Columns with one index, which is nobody's decision and has no other use.
    Table(VariableId, Vec<Column>),
    Other(&'a Constraint),
}

impl Relation<'_> {
    /// The view that it computes from all its others.
    pub fn result(&self) -> Option<View> {
        match self {
            Self::Reified(rule) => Some(rule.guard),
            Self::Element { result, .. }
            | Self::Other(
                Constraint::Product { result, .. }
                | Constraint::Power { result, .. }
                | Constraint::Maximum { result, .. }
                | Constraint::Lookup { result, .. },
            ) => Some(*result),
            Self::Other(Constraint::Global(Global::Count(global))) => Some(global.count),
            _ => None,
        }
    }

    /// With repeats, and without constants.
    pub fn variables(&self) -> Vec<VariableId> {
        let mut views = Vec::new();
        match self {
            Self::Rule(rule) | Self::Reified(rule) => {
                views.extend(rule.sum.nodes().map(|node| View::of(VariableId::at(node.index()))));
                views.push(rule.guard);
            }
            Self::Element { index, items, result } => {
                views.extend(items.iter().chain([index, result]))
            }
            Self::Table(row, columns) => {
                views.extend(columns.iter().map(|column| column.result).chain([View::of(*row)]));
            }
            Self::Other(constraint) => constraint.for_each_view(|view| views.push(view)),
        }
        views.iter().map(|view| view.variable).filter(|&each| each != VariableId::ZERO).collect()
    }
}

pub fn of<'a>(model: &'a Model, is_decision: &[bool]) -> Vec<Relation<'a>> {
    let (mut relations, mut rules, mut clauses) = (Vec::new(), Vec::new(), Vec::new());
    let mut tables = tables(model, is_decision);
    let zero = IntSet::range(0, 0);
    for constraint in &model.constraints {
        match constraint {
            Constraint::Clause(literals) => clauses.push(&literals[..]),
            Constraint::Linear(linear) => {
                let terms =
                    linear.terms.iter().map(|term| Expression::from(term.view) * term.coefficient);
                let allowed = match linear.relation {
                    model::Relation::AtMost => IntSet::range(i64::MIN, 0),
                    model::Relation::Equal => zero.clone(),
                    model::Relation::NotEqual => zero.complement(),
                };
                rules.push(Rule::new(
                    linear.guard,
                    terms.sum::<Expression>() - linear.constant,
                    &allowed,
                ));
            }
            &Constraint::Equal { when, unless, left, right } => {
                rules.push(Rule::new(when, Expression::from(left) - right, &zero));
                rules.push(Rule::new(unless, Expression::from(left) - right, &zero.complement()));
            }
            Constraint::Member { guard, item, set } => {
                rules.push(Rule::new(*guard, (*item).into(), set))
            }
            &Constraint::Element { index, ref items, result } => {
                relations.push(Relation::Element { index, items, result });
            }
            &Constraint::Lookup { index, ref values, result }
                if tables.contains_key(&index.variable) =>
            {
                let column = Column { index, values: values.clone(), result };
                tables.entry(index.variable).or_default().push(column);
            }
            Constraint::Global(Global::Inverse(inverse)) => {
                relations.extend((0..).zip(&inverse.forward).map(|(position, &index)| {
                    Relation::Element {
                        index,
                        items: &inverse.backward,
                        result: View::constant(position),
                    }
                }));
            }
            _ => relations.push(Relation::Other(constraint)),
        }
    }
    relations.extend(tables.into_iter().map(|(row, columns)| Relation::Table(row, columns)));
    rules.retain(|rule| rule.guard != View::FALSE);
    relations.extend(pair_up(model, rules));
    relations.extend(find_gates(&clauses, is_decision));
    relations
}

/// The indices of tables, each with no columns yet.
fn tables(model: &Model, is_decision: &[bool]) -> BTreeMap<VariableId, Vec<Column>> {
    let (mut uses, mut lookups) = (vec![0; model.domains.len()], vec![0; model.domains.len()]);
    for constraint in &model.constraints {
        constraint.for_each_view(|view| uses[view.variable.index()] += 1);
        if let Constraint::Lookup { index, .. } = constraint {
            lookups[index.variable.index()] += 1;
        }
    }
    let is_row =
        |&each: &usize| !is_decision[each] && uses[each] == lookups[each] && uses[each] > 1;
    (1..uses.len()).filter(is_row).map(|row| (VariableId::at(row), Vec::new())).collect()
}

/// Joins the two halves of each reification.
fn pair_up(model: &Model, rules: Vec<Rule>) -> Vec<Relation<'static>> {
    let mut relations = Vec::with_capacity(rules.len());
    let mut halves: FxHashMap<(View, Expression), usize> = FxHashMap::default();
    for rule in rules {
        let other =
            halves.get(&(!rule.guard, rule.sum.clone())).map(|&place| &mut relations[place]);
        // Presolve may have trimmed a set to the domain of a lone variable.
        let possible = || match rule.sum.as_view() {
            Some((node, _)) => model.domains[node.index()].clone(),
            None => IntSet::unbounded(),
        };
        if let Some(other) = other
            && let Relation::Rule(half) = other
            && half.allowed.complement().intersection(&possible())
                == rule.allowed.intersection(&possible())
        {
            *other = Relation::Reified(half.clone());
            continue;
        }
        if rule.guard != View::TRUE {
            halves.insert((rule.guard, rule.sum.clone()), relations.len());
        }
        relations.push(Relation::Rule(rule));
    }
    relations
}

/// A literal of a clause that excludes each of the others is true exactly if none of them is.
fn find_gates(clauses: &[&[View]], is_decision: &[bool]) -> Vec<Relation<'static>> {
    let pair = |one: View, other: View| (one.min(other), one.max(other));
    let binary = clauses.iter().enumerate().filter_map(|(place, clause)| match **clause {
        [one, other] => Some((pair(one, other), place)),
        _ => None,
    });
    let binary: FxHashMap<_, _> = binary.collect();
    let (mut relations, mut is_used) = (Vec::new(), vec![false; clauses.len()]);
    let total = |literals: &mut dyn Iterator<Item = &View>| {
        literals.map(|&each| Expression::from(each)).sum()
    };
    for (place, clause) in clauses.iter().enumerate().filter(|(_, clause)| clause.len() > 2) {
        let others = |output: View| clause.iter().filter(move |&&other| other != output);
        let mut outputs = clause.iter().filter(|output| !is_decision[output.variable.index()]);
        let gate = outputs.find_map(|&output| {
            let exclusions =
                others(output).map(|&other| binary.get(&pair(!output, !other)).copied());
            Some((output, exclusions.collect::<Option<Vec<_>>>()?))
        });
        if let Some((output, parts)) = gate {
            parts.into_iter().chain([place]).for_each(|part| is_used[part] = true);
            let none = IntSet::range(i64::MIN, 0);
            relations.push(Relation::Reified(Rule::new(output, total(&mut others(output)), &none)));
        }
    }
    let some = IntSet::range(1, i64::MAX);
    let rest = clauses.iter().zip(is_used).filter(|(_, is_used)| !is_used);
    relations.extend(rest.map(|(clause, _)| {
        Relation::Rule(Rule::new(View::TRUE, total(&mut clause.iter()), &some))
    }));
    relations
}
