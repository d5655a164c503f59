//! What each relation computes, and how its violation is measured.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use super::builder::{Builder, INDICATED_VALUES, bounded};
use super::expression::{Expression, NodeId};
use super::graph::{ABOVE_ALL, BELOW_ALL, Function, Node};
use super::relations::{Column, Relation, Rule};
use crate::int_set::IntSet;
use crate::model::{AllDifferent, Constraint, Cumulative, Global, Interval, Model, Span, View};

/// In the builder's measure. A larger graph would be too slow to make and to copy.
const LARGEST_GRAPH: usize = 2_000_000;
/// A variable with fewer values is taken for a choice, of which no two are nearer than others.
const FEW_VALUES: i64 = 8;
/// What a pair of tasks or items takes of that.
const SIZE_OF_A_PAIR: usize = 12;

fn expressions(views: &[View]) -> Vec<Expression> {
    views.iter().map(|&view| view.into()).collect()
}

impl Builder {
    pub fn ensure_room(&self, more: usize) -> Result<()> {
        ensure!(self.size.saturating_add(more) <= LARGEST_GRAPH, "the model is too large");
        Ok(())
    }

    /// What the [result](Relation::result) of a relation must equal.
    pub fn compute(&mut self, relation: &Relation) -> Expression {
        match *relation {
            Relation::Reified(ref rule) => self.member(rule.sum.clone(), &rule.allowed),
            Relation::Element { index, items, .. } => {
                let Node { low, high, .. } = self.graph[index.variable.into()];
                let selected = (low..=high).map(|value| items[index.apply(value) as usize].into());
                self.element(index.variable.into(), selected.collect()).into()
            }
            Relation::Other(&Constraint::Product { left, right, .. }) => {
                self.product(left.into(), right.into())
            }
            Relation::Other(&Constraint::Power { base, exponent, .. }) => {
                let range = Interval::within(ABOVE_ALL.into());
                self.add(Function::Power, expressions(&[base, exponent]).into(), range).into()
            }
            Relation::Other(Constraint::Maximum { items, .. }) => self.maximum(expressions(items)),
            Relation::Other(Constraint::Lookup { index, values, .. }) => {
                self.lookup((*index).into(), values.clone())
            }
            Relation::Other(Constraint::Global(Global::Count(global))) => {
                let is_counted =
                    |&item| self.member(Expression::from(item) - global.shift, &global.values);
                global.items.iter().map(is_counted).sum()
            }
            _ => unreachable!("it has no result"),
        }
    }

    pub fn compute_column(&mut self, column: &Column) -> Expression {
        self.lookup(column.index.into(), column.values.clone())
    }

    pub fn require_equal(&mut self, computed: Expression, result: View) {
        self.require(computed - result, 0, 0);
    }

    pub fn check(&mut self, model: &Model, relation: &Relation) -> Result<()> {
        match relation {
            Relation::Rule(rule) => self.check_rule(rule),
            Relation::Other(Constraint::Global(global)) if relation.result().is_none() => {
                self.check_global(model, global)?;
            }
            _ => {
                let computed = self.compute(relation);
                self.require_equal(computed, relation.result().expect("it is a function"));
            }
        }
        Ok(())
    }

    pub fn check_domain(&mut self, node: NodeId, domain: &IntSet) {
        if domain.has_holes() {
            let is_allowed = self.member(node.into(), domain);
            self.require(is_allowed, 1, ABOVE_ALL);
        }
    }

    /// How far a sum is out tells the search more than that it is out.
    fn check_rule(&mut self, Rule { guard, sum, allowed }: &Rule) {
        let (low, high) = bounded(self.graph.interval(sum));
        let allowed = allowed.intersection(&IntSet::range(low, high));
        let is_choice =
            sum.summands.len() == 1 && allowed.single().is_some() && high - low < FEW_VALUES;
        let (&[(first, last)], false) = (allowed.ranges(), is_choice) else {
            let holds = self.member(sum.clone(), &allowed);
            return self.require(holds - *guard, 0, ABOVE_ALL);
        };
        if *guard == View::TRUE {
            return self.require(sum.clone(), first, last);
        }
        let is_off = Expression::from(!*guard);
        self.require(sum.clone() + is_off.clone() * (first - low), first, ABOVE_ALL);
        self.require(sum.clone() - is_off * (high - last), BELOW_ALL, last);
    }

    fn check_global(&mut self, model: &Model, global: &Global) -> Result<()> {
        match global {
            Global::AllDifferent(global) => self.check_different(model, global),
            Global::Circuit(global) => {
                let range = Interval::new(0, global.successors.len() as i128);
                let function = Function::Subtours { partial: global.partial };
                let stray = self.add(function, expressions(&global.successors).into(), range);
                self.require(stray.into(), 0, 0);
                Ok(())
            }
            Global::Cumulative(global) => self.check_cumulative(global),
            Global::Disjunctive(global) => {
                let shapes: Vec<_> = global.tasks.iter().map(|&task| [task]).collect();
                self.check_apart(&shapes, global.strict)
            }
            Global::Diffn(global) => self.check_apart(&global.boxes, global.strict),
            Global::Inverse(_) | Global::Count(_) => unreachable!("they are functions"),
        }
    }

    /// A node for each value where the domains are narrow, else one for each pair.
    fn check_different(&mut self, model: &Model, global: &AllDifferent) -> Result<()> {
        let AllDifferent { items, except, .. } = global;
        let spans = items.iter().map(|&item| model.bounds(item)).map(|(low, high)| high - low);
        if spans.clone().all(|span| span < INDICATED_VALUES) {
            self.ensure_room(spans.sum::<i64>() as usize)?;
            let mut takers: BTreeMap<i64, Vec<Expression>> = BTreeMap::new();
            for &item in items {
                for value in model.domain(item).values().filter(|&value| !except.contains(value)) {
                    takers.entry(value).or_default().push(self.within(item.into(), value, value));
                }
            }
            takers
                .into_values()
                .for_each(|takers| self.require(takers.into_iter().sum(), BELOW_ALL, 1));
            return Ok(());
        }
        self.ensure_room(items.len().pow(2) * SIZE_OF_A_PAIR / 2)?;
        for (position, &item) in items.iter().enumerate() {
            let is_excepted = self.member(item.into(), except);
            for &other in &items[..position] {
                let is_equal = self.within(Expression::from(item) - other, 0, 0);
                self.require(is_equal - is_excepted.clone(), BELOW_ALL, 0);
            }
        }
        Ok(())
    }

    /// Truth values that all hold if `time` lies after `span.start - lead` and before its end.
    fn meets(&mut self, span: Span, time: View, lead: Expression) -> Vec<Expression> {
        let distance = Expression::from(time) - span.start;
        match (lead.as_constant(), span.length.as_constant()) {
            (Some(lead), Some(length)) => vec![self.within(distance, 1 - lead, length - 1)],
            _ => vec![
                self.within(distance.clone() + lead, 1, ABOVE_ALL),
                self.within(distance - span.length, BELOW_ALL, -1),
            ],
        }
    }

    /// The load is at its greatest when some task starts.
    fn check_cumulative(&mut self, Cumulative { tasks, capacity }: &Cumulative) -> Result<()> {
        self.ensure_room(tasks.len().pow(2) * SIZE_OF_A_PAIR)?;
        for (starting, _) in tasks {
            let load = tasks.iter().map(|&(span, demand)| {
                let is_running = self.meets(span, starting.start, 1.into());
                let is_running = self.all(is_running);
                self.product(is_running, demand.into())
            });
            let load = load.sum::<Expression>();
            self.require(load - *capacity, BELOW_ALL, 0);
        }
        Ok(())
    }

    fn check_apart<const AXES: usize>(
        &mut self,
        shapes: &[[Span; AXES]],
        strict: bool,
    ) -> Result<()> {
        self.ensure_room(shapes.len().pow(2) * SIZE_OF_A_PAIR * AXES / 2)?;
        let not_zero = IntSet::range(0, 0).complement();
        for (position, shape) in shapes.iter().enumerate() {
            for other in &shapes[..position] {
                let mut clash = Vec::new();
                for (&own, other) in shape.iter().zip(other) {
                    clash.extend(self.meets(own, other.start, other.length.into()));
                    for length in [own.length, other.length].into_iter().filter(|_| !strict) {
                        clash.push(self.member(length.into(), &not_zero));
                    }
                }
                let most = clash.len() as i64 - 1;
                self.require(clash.into_iter().sum(), BELOW_ALL, most);
            }
        }
        Ok(())
    }
}
