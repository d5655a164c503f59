//! `count` and `among`.

use std::fmt;

use super::Definition;
use crate::int_set::IntSet;
use crate::model::constraint::display::list;
use crate::model::constraint::holds::position;
use crate::model::constraint::visit::impl_views;
use crate::model::{Constraint, Context, Native, NativeCall, View};
use crate::parameter::{INT, INTS, VALUES};

/// `count` is the number of items with `item - shift` in `values`.
#[derive(Clone, Debug)]
pub struct Count {
    pub items: Vec<View>,
    pub shift: View,
    pub values: IntSet,
    pub count: View,
}

impl_views!(Count: items, shift, count);

impl Definition for Count {
    const NATIVES: &[Native] = &[
        Native {
            name: "pharos_count",
            parameters: &[INTS, INT, INT],
            parallel_arrays: false,
            lower: lower_count,
        },
        Native {
            name: "pharos_among",
            parameters: &[INTS, VALUES, INT],
            parallel_arrays: false,
            lower: lower_among,
        },
    ];
    const ADDS_ARGUMENTS: bool = true;

    fn holds(&self, solution: &[i64]) -> bool {
        let shift = self.shift.value_in(solution);
        let is_hit = |item: &&View| self.values.contains(item.value_in(solution) - shift);
        self.items.iter().filter(is_hit).count() == position(self.count, solution)
    }

    fn simplify(self, context: &mut Context) -> Option<Constraint> {
        let Self { mut items, shift, mut values, mut count } = self;
        if let Some(shift) = shift.as_constant() {
            items.retain(|&item| {
                let domain = context.domain(item + -shift);
                let hits = domain.intersection(&values);
                if hits == domain {
                    count = count + -1;
                }
                !hits.is_empty() && hits != domain
            });
        }
        context.restrict(count, IntSet::range(0, items.len() as i64));
        values = values.intersection(&(context.hull(&items)? - context.interval(shift)).to_set());
        if values.is_empty() {
            context.equate(count, View::ZERO);
            return None;
        }
        Some(Self { items, shift, values, count }.into())
    }

    fn constant_set(&self) -> Option<&IntSet> {
        Some(&self.values)
    }
}

fn lower_count(call: NativeCall, context: &mut Context) -> Vec<Constraint> {
    let [items, value, count] = call.into_operands();
    let (shift, values) = (value.view(), IntSet::range(0, 0));
    bounded(Count { items: items.views(), shift, values, count: count.view() }, context)
}

fn lower_among(call: NativeCall, context: &mut Context) -> Vec<Constraint> {
    let [items, values, count] = call.into_operands();
    let (shift, values) = (View::ZERO, values.set());
    bounded(Count { items: items.views(), shift, values, count: count.view() }, context)
}

fn bounded(global: Count, context: &mut Context) -> Vec<Constraint> {
    context.restrict(global.count, IntSet::range(0, global.items.len() as i64));
    vec![global.into()]
}

impl fmt::Display for Count {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { items, shift, values, count } = self;
        write!(out, "count({}, {values} shifted by {shift}) = {count}", list(items))
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::*;
    use super::*;
    use crate::tests::harness::witness::set;

    impl Specimen for Count {
        const FAMILIES: &[Family] = &[|draft| {
            let (items, count) = (draft.several(3, Draft::integer), draft.within(0, 3));
            let shift = if draft.random.bool() { View::ZERO } else { draft.within(-1, 2) };
            let values =
                if draft.random.bool() { IntSet::range(0, 0) } else { draft.subset(-2, 2) };
            Count { items, shift, values, count }.into()
        }];

        fn witness(sketch: &mut Sketch, name: &str, length: usize) -> Vec<Argument> {
            let items = sketch.values(Type::Int, length);
            let (values, argument) = if name == "pharos_among" {
                let values = sketch.set();
                (values.clone(), set(values))
            } else {
                let value = sketch.value(Type::Int);
                let value = sketch.random.choice(items.iter().copied()).unwrap_or(value);
                (IntSet::range(value, value), Argument::Int(value))
            };
            let count = items.iter().filter(|&&item| values.contains(item)).count();
            vec![ints(items), argument, Argument::Int(count as i64)]
        }

        fn is_normal(&self, _: &Model) -> bool {
            !self.items.is_empty() && !self.values.is_empty()
        }

        fn meets_claim(&self, node: &Node) -> bool {
            node.fixed(self.shift).is_none() || node.has_best(&self.clone().into())
        }
    }
}
