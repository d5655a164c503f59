//! Decides which variables are computed from others, and which are left to the moves.
//!
//! A relation defines a variable once all its others are known. When none can, the variable that
//! looks most like a decision becomes an input. So no definition rests on itself, except through
//! the elements of a family. Every relation that defines nothing becomes a check.

use anyhow::Result;

use super::builder::Builder;
use super::expression::{Expression, NodeId};
use super::graph::Function;
use super::permutations::{Clues, Structure};
use super::relations::{Column, Relation};
use crate::model::{Constraint, VariableId, View};

/// Moves skip the holes of an input with up to this many values.
const LISTED_VALUES: u64 = 1 << 12;
/// The array that finds a table's row from its keys has at most this many entries for each row.
const ENTRIES_PER_ROW: usize = 64;

struct Definer<'a> {
    builder: &'a mut Builder,
    clues: &'a Clues<'a>,
    is_known: Vec<bool>,
    /// Whether it is some function's result, which no equation may take from it.
    is_result: Vec<bool>,
    /// The relations that wait for each variable, and for how many each still waits.
    waiters: Vec<Vec<usize>>,
    missing: Vec<usize>,
    is_done: Vec<bool>,
    /// The node of each element of a family.
    routed: Vec<Option<NodeId>>,
    ready: Vec<usize>,
}

pub fn define_all(builder: &mut Builder, clues: &Clues, structure: &Structure) -> Result<()> {
    let (variables, relations) = (clues.model.domains.len(), clues.relations);
    let mut definer = Definer {
        is_known: (0..variables)
            .map(|index| index == 0 || structure.is_member(VariableId::at(index)))
            .collect(),
        is_result: vec![false; variables],
        waiters: vec![Vec::new(); variables],
        missing: vec![0; relations.len()],
        is_done: relations.iter().map(|relation| structure.implies(relation)).collect(),
        routed: vec![None; relations.len()],
        ready: (0..relations.len()).rev().collect(),
        builder,
        clues,
    };
    structure.implied.iter().for_each(|&place| definer.is_done[place] = true);
    for family in &structure.families {
        family
            .elements
            .iter()
            .flatten()
            .for_each(|&(place, node)| definer.routed[place] = Some(node));
        for item in family.items.iter().flatten().filter(|_| family.pulls) {
            if !std::mem::replace(&mut definer.is_known[item.variable.index()], true) {
                definer.check_domain(item.variable);
            }
        }
    }
    definer.list_waiters();
    for variable in definer.guesses() {
        definer.define_ready()?;
        if !definer.is_known[variable.index()] {
            definer.make_input(variable);
        }
    }
    definer.define_ready()?;
    for (place, relation) in relations.iter().enumerate() {
        if !definer.is_done[place] {
            definer.builder.check(clues.model, relation)?;
            definer.builder.ensure_room(0)?;
        }
    }
    Ok(())
}

impl Builder {
    pub fn define_view(&mut self, view: View, value: Expression) {
        self.define(
            view.variable.into(),
            (value - view.offset) * if view.negated { -1 } else { 1 },
        );
    }
}

impl Definer<'_> {
    fn list_waiters(&mut self) {
        for (place, relation) in self.clues.relations.iter().enumerate() {
            let mut variables = relation.variables();
            if let Some(result) = relation.result() {
                self.is_result[result.variable.index()] = true;
                if let Some(own) = variables.iter().position(|&each| each == result.variable) {
                    variables.swap_remove(own);
                }
            }
            variables.retain(|variable| {
                !self.is_known[variable.index()] && self.routed[place].is_none()
            });
            self.missing[place] = variables.len();
            variables.iter().for_each(|variable| self.waiters[variable.index()].push(place));
        }
    }

    /// A choice between Booleans is better made by moving them all.
    fn may_be_solved_for(&self, variable: usize) -> bool {
        let is_choice =
            self.clues.is_decision[variable] && self.clues.model.domains[variable].size() == 2;
        !self.is_result[variable] && !is_choice
    }

    /// All variables, in the order in which they should become inputs if nothing has defined them.
    fn guesses(&self) -> Vec<VariableId> {
        let Clues { model, relations, is_decision } = self.clues;
        let mut variables: Vec<_> = (1..model.domains.len()).map(VariableId::at).collect();
        variables.sort_by_cached_key(|&variable| {
            let index = variable.index();
            let mut own = self.waiters[index].iter().map(|&place| &relations[place]);
            let is_row = own
                .clone()
                .any(|relation| matches!(relation, Relation::Table(row, _) if *row == variable));
            let is_definable = own.any(|relation| match relation {
                Relation::Rule(rule) => {
                    rule.guard == View::TRUE
                        && rule.allowed.single().is_some()
                        && self.may_be_solved_for(index)
                }
                _ => matches!(relation, Relation::Table(..)),
            });
            let is_objective =
                model.objective.is_some_and(|objective| objective.variable == variable);
            let width = model.domains[index].size().checked_ilog2();
            (self.is_result[index], is_definable, is_objective, is_row, !is_decision[index], width)
        });
        variables
    }

    fn make_input(&mut self, variable: VariableId) {
        let domain = &self.clues.model.domains[variable.index()];
        if domain.has_holes() && domain.size() <= LISTED_VALUES {
            let values = self.builder.arrays.share(&domain.values().collect::<Vec<_>>());
            self.builder.graph[variable.into()].function = Function::Input(Some(values));
        } else {
            self.check_domain(variable);
        }
        self.note_known(variable);
    }

    fn check_domain(&mut self, variable: VariableId) {
        self.builder.check_domain(variable.into(), &self.clues.model.domains[variable.index()]);
    }

    fn note_known(&mut self, variable: VariableId) {
        self.is_known[variable.index()] = true;
        for &place in &self.waiters[variable.index()] {
            self.missing[place] -= 1;
            if self.missing[place] <= 2
                || matches!(self.clues.relations[place], Relation::Table(..))
            {
                self.ready.push(place);
            }
        }
    }

    /// Defines a view, or checks it if it is known. Unless `fits`, the value may lie in a hole.
    fn settle(&mut self, view: View, value: Expression, fits: bool) {
        if self.is_known[view.variable.index()] {
            return self.builder.require_equal(value, view);
        }
        self.builder.define_view(view, value);
        if !fits {
            self.check_domain(view.variable);
        }
        self.note_known(view.variable);
    }

    fn define_ready(&mut self) -> Result<()> {
        while let Some(place) = self.ready.pop() {
            let relation = &self.clues.relations[place];
            self.is_done[place] = self.is_done[place]
                || match (relation, relation.result()) {
                    (Relation::Table(row, columns), _) => self.define_table(*row, columns),
                    (Relation::Rule(rule), _) if self.missing[place] <= 2 => {
                        rule.as_equation().is_some_and(|equation| self.solve(equation))
                    }
                    (_, Some(result)) if self.missing[place] == 0 => {
                        let value = self.routed[place]
                            .map_or_else(|| self.builder.compute(relation), Expression::from);
                        let fits = matches!(relation, Relation::Other(Constraint::Lookup { index, values, .. }) if self.fits(*index, values, result));
                        self.settle(result, value, fits);
                        true
                    }
                    _ => false,
                };
            self.builder.ensure_room(0)?;
        }
        Ok(())
    }

    /// Whether each value that a lookup can give lies in its result's domain.
    fn fits(&self, index: View, values: &[i64], result: View) -> bool {
        let model = self.clues.model;
        let allowed = model.domain(result);
        !allowed.has_holes()
            || model
                .domain(index)
                .values()
                .all(|position| allowed.contains(values[position as usize]))
    }

    /// Defines the one unknown of `equation = 0`, or a quotient and its remainder.
    fn solve(&mut self, equation: Expression) -> bool {
        let mut unknown: Vec<_> = equation
            .summands
            .iter()
            .filter(|each| !self.is_known[each.node.index()])
            .copied()
            .collect();
        unknown.sort_by_key(|summand| summand.coefficient.unsigned_abs());
        let view = |node: NodeId| View::of(VariableId::at(node.index()));
        let Some(&last) = unknown.first().filter(|summand| summand.coefficient.abs() == 1) else {
            return false;
        };
        if !unknown.iter().all(|summand| self.may_be_solved_for(summand.node.index())) {
            return false;
        }
        if let [remainder, quotient] = unknown[..] {
            let sign = quotient.coefficient.signum();
            let remainders = self.builder.graph.interval(&(Expression::from(remainder) * sign));
            if remainders.high - remainders.low >= quotient.coefficient.abs().into() {
                return false;
            }
            let known = equation.split(quotient.node).1.split(remainder.node).1;
            let dividend = known * -sign - remainders.to_range().0;
            let value = self.builder.quotient(dividend, quotient.coefficient.abs());
            self.settle(view(quotient.node), value, false);
        }
        self.settle(view(last.node), equation.split(last.node).1 * -last.coefficient, false);
        true
    }

    /// Once the known columns tell the row, it gives the others. So an automaton reads its word.
    fn define_table(&mut self, row: VariableId, columns: &[Column]) -> bool {
        let (keys, mut others): (Vec<_>, Vec<_>) =
            columns.iter().partition(|column| self.is_known[column.result.variable.index()]);
        if self.is_known[row.index()] {
            others.extend(keys);
        } else if let Some(value) = self.find_row(row, &keys, others.is_empty()) {
            self.settle(View::of(row), value, true);
        } else {
            return false;
        }
        for column in others {
            let value = self.builder.compute_column(column);
            self.settle(
                column.result,
                value,
                self.fits(column.index, &column.values, column.result),
            );
        }
        true
    }

    /// The row with the keys' values, or one below the first if there is none.
    fn find_row(
        &mut self,
        row: VariableId,
        keys: &[&Column],
        any_will_do: bool,
    ) -> Option<Expression> {
        let model = self.clues.model;
        let rows = &model.domains[row.index()];
        let (mut index, mut length, mut digits) = (Expression::default(), 1_usize, Vec::new());
        for key in keys {
            let (low, high) = model.bounds(key.result);
            index = index + (Expression::from(key.result) - low) * length as i64;
            digits.push((key, low..=high, length));
            length = length.checked_mul((high - low + 1).try_into().ok()?)?;
            if length > ENTRIES_PER_ROW * rows.size() as usize {
                return None;
            }
        }
        let none = rows.bounds().0 - 1;
        let mut table = vec![none; length];
        for row in rows.values() {
            let digit =
                |(key, range, stride): &(&&Column, std::ops::RangeInclusive<i64>, usize)| {
                    let value = key.values[key.index.apply(row) as usize];
                    range.contains(&value).then(|| (value - range.start()) as usize * stride)
                };
            if let Some(entry) = digits.iter().map(digit).sum::<Option<usize>>()
                && std::mem::replace(&mut table[entry], row) != none
                && !any_will_do
            {
                return None;
            }
        }
        let table = self.builder.arrays.share(&table);
        Some(self.builder.lookup(index, table))
    }
}
