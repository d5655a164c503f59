//! Lets a resource reason on the start of a whole task, in place of the start of its option.
//!
//! An optional task is one of a `cumulative` whose demand is 0 unless some Boolean, its *presence*,
//! is true. Its own start says little until then, since MiniZinc makes it 0 for an absent task. But
//! where presence implies that it equals another variable, the resource may as well have that one.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::{Constraint, Cumulative, Global, Interval, Model, Term, VariableId, View};
use crate::presolve::simplifier::{Position, Simplifier};

const BOOLEAN: Interval = Interval { low: 0, high: 1 };

/// Takes linear time.
pub fn share_starts(simplifier: &mut Simplifier, model: &mut Model) -> usize {
    let resource = |(position, constraint): (Position, &Constraint)| match constraint {
        Constraint::Global(Global::Cumulative(resource)) => Some((position, resource.clone())),
        _ => None,
    };
    let resources: Vec<_> = simplifier.positioned().filter_map(resource).collect();
    if resources.is_empty() {
        return 0;
    }
    let implications = Implications::new(simplifier);
    let (mut optional, mut changes) = (Vec::new(), 0);
    for (position, Cumulative { mut tasks, capacity }) in resources {
        let mut premises = vec![position];
        for (span, demand) in &mut tasks {
            let Some((presence, definition)) = implications.presence(simplifier, *demand) else {
                continue;
            };
            let own_start = span.start;
            if let Some((shared, equality)) = implications.shared(own_start, presence) {
                span.start = shared;
                premises.extend(definition.into_iter().chain([equality]));
                changes += 1;
            }
            optional.push(Optional { own_start, start: span.start, presence });
        }
        if premises.len() > 1 {
            let origin = simplifier.joint_origin(premises);
            simplifier.replace(position, Cumulative { tasks, capacity }.into(), origin);
        }
    }
    revise_decisions(simplifier, &implications, &optional, &mut model.decisions);
    changes
}

struct Optional {
    own_start: View,
    start: View,
    presence: View,
}

#[derive(Default)]
struct Implications {
    /// What a variable equals when a Boolean is true.
    copies: FxHashMap<(VariableId, View), (View, Position)>,
    /// How many such equalities a variable is in.
    degrees: FxHashMap<VariableId, usize>,
    /// The Boolean without which a variable has a value.
    switches: FxHashMap<(VariableId, i64), (View, Position)>,
    /// The variable that a Boolean's being true picks a value of.
    selectors: FxHashMap<View, View>,
}

impl Implications {
    fn new(simplifier: &Simplifier) -> Self {
        let mut found = Self::default();
        let is_boolean = |view| Interval::of(view, simplifier.store.domains()) == BOOLEAN;
        for (position, constraint) in simplifier.positioned() {
            match *constraint {
                Constraint::Equal { when: View::FALSE, .. } => {}
                Constraint::Equal { when, unless, left, right } => match right.as_constant() {
                    Some(_) if unless == !when => _ = found.selectors.insert(when, left),
                    Some(_) => {}
                    None => {
                        found.note_copy(left, right, when, position);
                        found.note_copy(right, left, when, position);
                    }
                },
                Constraint::Product { left, right, result } if result.as_constant().is_none() => {
                    for factor in [left, right].into_iter().filter(|&factor| is_boolean(factor)) {
                        let zero = (result.variable, result.invert(0));
                        found.switches.insert(zero, (factor, position));
                    }
                }
                _ => {}
            }
        }
        for (position, equation) in simplifier.equations() {
            let [first, second] = equation.terms[..] else { continue };
            for (scaled, switch) in [(first, second), (second, first)] {
                if is_boolean(View::of(switch.view.variable)) {
                    found.note_switch(scaled, switch, equation.constant, position);
                }
            }
        }
        found
    }

    fn note_copy(&mut self, view: View, other: View, when: View, position: Position) {
        if let Entry::Vacant(entry) = self.copies.entry((view.variable, when)) {
            entry.insert((view.solve_for(other), position));
            *self.degrees.entry(view.variable).or_default() += 1;
        }
    }

    /// The two terms add up to `total`, and the second's variable is a Boolean.
    fn note_switch(&mut self, scaled: Term, switch: Term, total: i64, position: Position) {
        let boolean = View::of(switch.view.variable);
        for (truth, needed) in [(0, boolean), (1, !boolean)] {
            let rest = i128::from(total) - truth * switch.weight();
            // With a remainder the Boolean cannot have that truth, and so implies anything.
            if let Ok(value) = i64::try_from(rest / scaled.weight()) {
                self.switches.insert((scaled.view.variable, value), (needed, position));
            }
        }
    }

    /// A Boolean without which a demand is 0, and the constraint that says so.
    fn presence(&self, simplifier: &Simplifier, demand: View) -> Option<(View, Option<Position>)> {
        if Interval::of(demand, simplifier.store.domains()) == BOOLEAN {
            return Some((demand, None));
        }
        let &(presence, definition) = self.switches.get(&(demand.variable, demand.invert(0)))?;
        Some((presence, Some(definition)))
    }

    /// What a start equals given its presence, if that is shared among more such equalities.
    fn shared(&self, start: View, presence: View) -> Option<(View, Position)> {
        let &(other, equality) = self.copies.get(&(start.variable, presence))?;
        let degree = |view: View| self.degrees.get(&view.variable);
        (degree(other) > degree(start)).then(|| (start.substitute(other), equality))
    }
}

/// The compiler introduces the variables of an optional start, and so hides that the modeller
/// chooses them. What those choices decide is then no choice: keeping it would keep them too.
fn revise_decisions(
    simplifier: &Simplifier,
    implications: &Implications,
    optional: &[Optional],
    decisions: &mut Vec<View>,
) {
    let variable = |view: &View| simplifier.store.resolve(*view).variable;
    let declared: FxHashSet<_> = decisions.iter().map(variable).collect();
    let hidden = || optional.iter().filter(|task| !declared.contains(&task.own_start.variable));
    let selector = |task: &Optional| {
        let is_no_start = |view: &View| !implications.degrees.contains_key(&view.variable);
        let selector = implications.selectors.get(&task.presence).copied();
        selector.filter(is_no_start).unwrap_or(task.presence)
    };
    let selectors: FxHashSet<_> = hidden().map(|task| selector(task).variable).collect();
    let selected = simplifier.remaining().filter_map(|constraint| match *constraint {
        Constraint::Lookup { index, result, .. } if selectors.contains(&index.variable) => {
            Some(result)
        }
        _ => None,
    });
    let replaced = optional.iter().filter(|task| task.start != task.own_start);
    let decided: FxHashSet<_> =
        replaced.map(|task| task.own_start).chain(selected).map(|view| view.variable).collect();
    decisions.retain(|view| !decided.contains(&variable(view)));
    decisions.extend(hidden().map(|task| task.start).chain(hidden().map(selector)));
}
