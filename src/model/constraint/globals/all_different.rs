//! `all_different`, with or without exceptions.

use std::fmt;

use super::Definition;
use crate::int_set::IntSet;
use crate::model::constraint::display::{flag, list};
use crate::model::constraint::holds::all_pairs;
use crate::model::constraint::visit::impl_views;
use crate::model::{Constraint, Context, Native, NativeCall, View};
use crate::parameter::{INTS, VALUES};

/// Past both of these the fixed items stay, as a hole in every domain for each takes quadratic
/// space. Such wide domains have no bitmaps, so their holes would count only at the bounds anyway.
const WIDE: i128 = 2048;
const MANY_HOLES: usize = 1 << 16;

/// No value outside `except` is taken twice.
#[derive(Clone, Debug)]
pub struct AllDifferent {
    pub items: Vec<View>,
    pub except: IntSet,
    /// Asks for bounds reasoning as well.
    pub hall: bool,
}

impl_views!(AllDifferent: items);

impl AllDifferent {
    pub fn plain(items: Vec<View>) -> Self {
        Self { items, except: IntSet::default(), hall: false }
    }
}

impl Definition for AllDifferent {
    const NATIVES: &[Native] = &[Native {
        name: "pharos_all_different",
        parameters: &[INTS, VALUES],
        parallel_arrays: false,
        lower,
    }];

    fn holds(&self, solution: &[i64]) -> bool {
        all_pairs(&self.items, |first, second| {
            let value = first.value_in(solution);
            value != second.value_in(solution) || self.except.contains(value)
        })
    }

    fn simplify(self, context: &mut Context) -> Option<Constraint> {
        let Self { mut items, except, hall } = self;
        if !except.is_empty() {
            let counted = except.complement();
            items.retain(|&item| !context.domain(item).intersection(&counted).is_empty());
        }
        let mut sorted = items.clone();
        sorted.sort_unstable();
        for pair in sorted.windows(2).filter(|pair| pair[0] == pair[1]) {
            context.restrict(pair[0], except.clone());
        }

        let (fixed, unfixed): (Vec<View>, Vec<View>) =
            sorted.iter().partition(|item| item.as_constant().is_some());
        let reach = context.hull(&unfixed)?;
        let free = fixed.iter().map(|item| item.offset).collect::<IntSet>().complement();
        let keeps_fixed = !fixed.is_empty()
            && reach.high - reach.low >= WIDE
            && unfixed.len() > 2
            && unfixed.len() * (free.ranges().len() - 1) > MANY_HOLES;
        if !fixed.is_empty() && !keeps_fixed {
            for &item in &unfixed {
                context.restrict(item, free.clone());
            }
        }
        // Bounds reasoning does not see holes, so it needs the fixed items that lie among the others.
        items.retain(|item| {
            item.as_constant()
                .is_none_or(|value| (hall || keeps_fixed) && reach.contains(value.into()))
        });
        let except = except.intersection(&reach.to_set());
        match unfixed[..] {
            [_] => None,
            [left, right] if except.is_empty() => {
                Some(Constraint::Equal { when: View::FALSE, unless: View::TRUE, left, right })
            }
            _ => Some(Self { items, except, hall }.into()),
        }
    }

    fn constant_set(&self) -> Option<&IntSet> {
        Some(&self.except)
    }
}

fn lower(call: NativeCall, _: &mut Context) -> Vec<Constraint> {
    let asks_for_strength = call.asks_for_strength;
    let [items, except] = call.into_operands();
    let (items, except) = (items.views(), except.set());
    vec![AllDifferent { hall: asks_for_strength && except.is_empty(), items, except }.into()]
}

impl fmt::Display for AllDifferent {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { items, except, hall } = self;
        let except = if except.is_empty() { String::new() } else { format!(", except {except}") };
        write!(out, "all_different({}{except}{})", list(items), flag(*hall, ", hall"))
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::*;
    use super::*;
    use crate::tests::consistency::claims::pairs;
    use crate::tests::harness::witness::set;

    impl Specimen for AllDifferent {
        const FAMILIES: &[Family] = &[
            |draft| {
                let items = draft.several(4, |draft| draft.within(0, 4));
                let except =
                    if draft.random.bool() { draft.subset(0, 1) } else { IntSet::default() };
                AllDifferent { items, except, hall: draft.random.bool() }.into()
            },
            |draft| AllDifferent::plain(draft.positions(5)).into(),
        ];

        fn witness(sketch: &mut Sketch, _: &str, length: usize) -> Vec<Argument> {
            let except = if sketch.chance(0.6) { IntSet::default() } else { sketch.set() };
            let mut items = Vec::new();
            for mut value in sketch.values(Type::Int, length) {
                while items.contains(&value) && !except.contains(value) {
                    value += 1;
                }
                items.push(value);
            }
            vec![ints(items), set(except)]
        }

        fn is_normal(&self, _: &Model) -> bool {
            self.items.len() > 1
        }

        fn meets_claim(&self, node: &Node) -> bool {
            let Self { items, except, hall } = self;
            let has_hall = *hall && except.is_empty();
            has_distinct_values(node, items, except)
                && (!except.is_empty() || has_no_lone_taker(node, items))
                && (!has_hall || node.has_bounds(&self.clone().into()))
        }
    }

    fn has_distinct_values(node: &Node, items: &[View], except: &IntSet) -> bool {
        pairs(items.len()).all(|(own, other)| {
            let taken = node.fixed(items[own]).filter(|&value| !except.contains(value));
            taken.is_none_or(|value| node.lacks(items[other], value))
        })
    }

    /// In a permutation, a value that only one item can take is that item's.
    fn has_no_lone_taker(node: &Node, items: &[View]) -> bool {
        const SIZE: usize = 5;
        items.len() < SIZE
            || (0..items.len() as i64).all(|value| {
                let takers = || items.iter().filter(|&&item| node.domain(item).contains(value));
                takers().count() > 1 || takers().any(|&item| node.fixed(item).is_some())
            })
    }
}
