//! The meaning of each constraint, written as plainly as possible.

use super::{Constraint, Relation, Span, View};

impl Constraint {
    /// Whether the constraint is met when each variable takes its value in `solution`.
    pub fn holds(&self, solution: &[i64]) -> bool {
        let value = |view: &View| i128::from(view.value_in(solution));
        let is_true = |view: &View| value(view) == 1;
        let position = |view: &View| usize::try_from(value(view)).unwrap_or(usize::MAX);
        let end = |span: &Span| value(&span.start) + value(&span.length);
        let apart = |a: &Span, b: &Span| end(a) <= value(&b.start) || end(b) <= value(&a.start);
        let is_empty = |span: &Span| value(&span.length) == 0;
        match self {
            Self::Clause(literals) => literals.iter().any(is_true),
            Self::Linear(linear) => {
                let terms = linear.terms.iter();
                let sum: i128 = terms.map(|t| i128::from(t.coefficient) * value(&t.view)).sum();
                let met = match linear.relation {
                    Relation::AtMost => sum <= linear.constant.into(),
                    Relation::Equal => sum == linear.constant.into(),
                    Relation::NotEqual => sum != linear.constant.into(),
                };
                met || !is_true(&linear.guard)
            }
            Self::Equal { when, unless, left, right } => {
                !is_true(if value(left) == value(right) { unless } else { when })
            }
            Self::Member { guard, item, set } => {
                !is_true(guard) || set.contains(item.value_in(solution))
            }
            Self::Product { left, right, result } => value(left) * value(right) == value(result),
            Self::Power { base, exponent, result } => {
                super::power(base.value_in(solution), exponent.value_in(solution))
                    == Some(result.value_in(solution))
            }
            Self::Maximum { items, result } => items.iter().map(value).max() == Some(value(result)),
            Self::Lookup { index, values, result } => {
                values.get(position(index)) == Some(&result.value_in(solution))
            }
            Self::Element { index, items, result } => {
                items.get(position(index)).map(value) == Some(value(result))
            }
            Self::AllDifferent { items, except, .. } => all_pairs(items, |a, b| {
                value(a) != value(b) || except.contains(a.value_in(solution))
            }),
            Self::Inverse { forward, backward } => forward
                .iter()
                .enumerate()
                .all(|(from, to)| backward.get(position(to)).map(position) == Some(from)),
            Self::Circuit { successors, partial } => {
                is_circuit(&successors.iter().map(position).collect::<Vec<_>>(), *partial)
            }
            Self::Cumulative { tasks, capacity } => tasks.iter().all(|(first, _)| {
                let time = value(&first.start);
                let running = tasks
                    .iter()
                    .filter(|(span, _)| (value(&span.start)..end(span)).contains(&time));
                running.map(|(_, demand)| value(demand)).sum::<i128>() <= value(capacity)
            }),
            Self::Disjunctive { tasks, strict } => {
                all_pairs(tasks, |a, b| apart(a, b) || (!strict && (is_empty(a) || is_empty(b))))
            }
            Self::Diffn { boxes, strict } => all_pairs(boxes, |a, b| {
                apart(&a[0], &b[0])
                    || apart(&a[1], &b[1])
                    || (!strict && a.iter().chain(b).any(is_empty))
            }),
            Self::Count { items, shift, values, count } => {
                let shift = shift.value_in(solution);
                let hits =
                    items.iter().filter(|item| values.contains(item.value_in(solution) - shift));
                hits.count() == position(count)
            }
        }
    }
}

#[cfg(test)]
impl super::Model {
    /// Whether `solution` lies within the domains and meets every constraint.
    pub fn holds(&self, solution: &[i64]) -> bool {
        self.domains.iter().zip(solution).all(|(domain, &value)| domain.contains(value))
            && self.constraints.iter().all(|constraint| constraint.holds(solution))
    }
}

fn all_pairs<T>(items: &[T], test: impl Fn(&T, &T) -> bool) -> bool {
    items.iter().enumerate().all(|(position, a)| items[..position].iter().all(|b| test(a, b)))
}

fn is_circuit(next: &[usize], partial: bool) -> bool {
    let members: Vec<usize> = (0..next.len()).filter(|&node| next[node] != node).collect();
    if next.iter().any(|&node| node >= next.len()) || (!partial && members.len() < next.len()) {
        return false;
    }
    members.first().is_none_or(|&first| {
        let walk = std::iter::successors(Some(next[first]), |&node| Some(next[node]));
        walk.take(members.len()).position(|node| node == first) == Some(members.len() - 1)
    })
}
