//! Decomposes the globals that clause learning does better without.
//!
//! The existing variables keep their ids and domains, so that solutions, bounds and decisions mean
//! the same in both models. Where a decomposition would narrow a domain, it posts an unguarded
//! `Member` instead.

use rustc_hash::FxHashMap;

use crate::int_set::IntSet;
use crate::model::{
    AllDifferent, Constraint, Context, Count, Cumulative, Diffn, Disjunctive, Fact, Global,
    Interval, Linear, Model, Origin, Relation, SharedArrays, Span, Term, View,
};
use crate::presolve::{Comparison, Rewriter, compare};

/// A `Disjunctive` with more tasks than this has too many pairs.
const PAIRED_TASKS: usize = 150;
/// From this many tasks on, a time table sees more than the pairs do.
const TIME_TABLED_TASKS: usize = 3;

/// Learning gets a few Booleans for each pair of boxes or tasks, and is not worth more than this.
const PAIR_LIMIT: usize = 60_000;

/// Whether [`for_learning`] gives a model of a reasonable size.
pub fn suits_learning(model: &Model) -> bool {
    let pairs = |global: &Global| match global {
        Global::Diffn(diffn) => diffn.boxes.len().pow(2) / 2,
        Global::Disjunctive(Disjunctive { tasks, strict })
            if needs_pairs(model, tasks, *strict) =>
        {
            tasks.len().pow(2) / 2
        }
        _ => 0,
    };
    model.constraints.globals().map(pairs).sum::<usize>() <= PAIR_LIMIT
}

/// Whether a time table misses something: it lets a task of length 0 lie within another.
fn needs_pairs(model: &Model, tasks: &[Span], strict: bool) -> bool {
    strict && tasks.iter().any(|task| model.bounds(task.length).0 <= 0)
}

/// Whether [`for_learning`] gives more than a copy.
pub fn changes_for_learning(model: &Model) -> bool {
    model.constraints.globals().any(is_decomposed)
}

/// The equivalent of a presolved model for the workers that learn. Variables are only appended.
pub fn for_learning(model: &Model) -> Model {
    let mut decomposer = Decomposer {
        model: model.clone(),
        equalities: FxHashMap::default(),
        origin: Origin::default(),
    };
    let (constraints, origins) = std::mem::take(&mut decomposer.model.constraints).into_parts();
    for constraint in &constraints {
        if let Constraint::Equal { when, unless, left, right } = *constraint
            && when == !unless
        {
            decomposer.equalities.insert((left, right), when);
        }
    }
    for (constraint, origin) in constraints.into_iter().zip(origins) {
        decomposer.origin = origin;
        match constraint {
            Constraint::Global(global) if is_decomposed(&global) => decomposer.decompose(global),
            kept => decomposer.add(kept),
        }
    }
    decomposer.model
}

fn is_decomposed(global: &Global) -> bool {
    match global {
        Global::Disjunctive(_) | Global::Diffn(_) => true,
        Global::Count(count) => {
            count.values.single().is_some() || count.shift.as_constant().is_some()
        }
        Global::AllDifferent(all_different) => all_different.hall,
        _ => false,
    }
}

struct Decomposer {
    model: Model,
    /// The Boolean that says whether two sides, as [`compare`] spells them, are equal.
    equalities: FxHashMap<(View, View), View>,
    /// Of the constraint being decomposed, whose parts inherit it.
    origin: Origin,
}

impl Decomposer {
    fn decompose(&mut self, global: Global) {
        match global {
            Global::Disjunctive(Disjunctive { tasks, strict }) => self.disjunctive(&tasks, strict),
            Global::Diffn(Diffn { boxes, strict }) => self.separate_pairs(&boxes, strict),
            Global::Count(Count { items, shift, values, count }) => {
                let hits = items.iter().map(|&item| Term::new(1, self.hit(item, shift, &values)));
                let terms = hits.chain([Term::new(-1, count)]).collect();
                let sum =
                    Linear { guard: View::TRUE, terms, relation: Relation::Equal, constant: 0 };
                self.post(Constraint::Linear(sum));
            }
            Global::AllDifferent(global) => self.add(AllDifferent { hall: false, ..global }.into()),
            _ => unreachable!("no other constraint is decomposed"),
        }
    }

    fn disjunctive(&mut self, tasks: &[Span], strict: bool) {
        let one = View::constant(1);
        let busy = tasks.iter().filter(|task| task.length != View::constant(0));
        let busy: Vec<_> = busy.map(|&task| (task, one)).collect();
        let time_tabled = busy.len() >= TIME_TABLED_TASKS;
        let time_table = Constraint::from(Cumulative { tasks: busy, capacity: one });
        if time_tabled && !time_table.is_ground() {
            self.add(time_table);
        }
        if tasks.len() <= PAIRED_TASKS || needs_pairs(&self.model, tasks, strict) {
            self.separate_pairs(&tasks.iter().map(|&task| [task]).collect::<Vec<_>>(), strict);
        }
    }

    /// Any two shapes are apart on some axis. Unless `strict`, one with a side of 0 is free.
    fn separate_pairs<const AXES: usize>(&mut self, shapes: &[[Span; AXES]], strict: bool) {
        for (position, first) in shapes.iter().enumerate() {
            for second in &shapes[position + 1..] {
                let sides = first.iter().chain(second).filter(|_| !strict);
                let excuses =
                    sides.map(|side| self.equality(side.length, View::constant(0))).collect();
                let orders =
                    first.iter().zip(second).flat_map(|(&a, &b)| [(a, b.start), (b, a.start)]);
                self.one_of(excuses, orders.collect());
            }
        }
    }

    /// One of the literals is true, or one of the spans ends by the time that it is paired with.
    fn one_of(&mut self, mut literals: Vec<View>, mut orders: Vec<(Span, View)>) {
        let interval = |view| Interval::of(view, &self.model.domains);
        let gap = |&(span, time): &(Span, View)| {
            interval(time) - interval(span.start) - interval(span.length)
        };
        if literals.contains(&View::TRUE) || orders.iter().any(|order| gap(order).low >= 0) {
            return;
        }
        literals.retain(|&literal| literal != View::FALSE);
        orders.retain(|order| gap(order).high >= 0);
        let guards = match (&literals[..], orders.len()) {
            ([], 1) => vec![View::TRUE],
            ([], 2) => {
                let first = self.model.add_boolean();
                vec![first, !first]
            }
            (_, count) => (0..count).map(|_| self.model.add_boolean()).collect(),
        };
        for (&guard, (span, time)) in guards.iter().zip(orders) {
            let terms =
                vec![Term::new(1, span.start), Term::new(1, span.length), Term::new(-1, time)];
            self.post(Constraint::Linear(Linear {
                guard,
                terms,
                relation: Relation::AtMost,
                constant: 0,
            }));
        }
        literals.extend(guards);
        self.post(Constraint::Clause(literals));
    }

    /// Whether `item - shift` lies in `values`. Unless that is one value, the shift is constant.
    fn hit(&mut self, item: View, shift: View, values: &IntSet) -> View {
        if let Some(value) = values.single() {
            return self.equality(item, shift + value);
        }
        let (hit, set) = (self.model.add_boolean(), values.transformed(false, shift.offset));
        self.post(Constraint::Member { guard: !hit, item, set: set.complement() });
        self.post(Constraint::Member { guard: hit, item, set });
        hit
    }

    fn equality(&mut self, left: View, right: View) -> View {
        match compare(left, right, &self.model.domains) {
            Comparison::Literal(literal) => literal,
            Comparison::Open(left, right) => {
                if let Some(&known) = self.equalities.get(&(left, right)) {
                    return known;
                }
                let when = self.model.add_boolean();
                self.add(Constraint::Equal { when, unless: !when, left, right });
                self.equalities.insert((left, right), when);
                when
            }
        }
    }

    /// Adds a constraint that is in normal form.
    fn add(&mut self, constraint: Constraint) {
        self.model.constraints.add(constraint, self.origin);
    }

    /// Brings a constraint into normal form, and adds it.
    fn post(&mut self, constraint: Constraint) {
        let (mut facts, mut arrays) = (Vec::new(), SharedArrays::default());
        let context = Context { domains: &self.model.domains, facts: &mut facts };
        let mut rewriter = Rewriter { context, arrays: &mut arrays };
        let rest = rewriter.rewrite(constraint).expect("presolve leaves room for decompositions");
        rest.into_iter().for_each(|rest| self.add(rest));
        for fact in facts {
            match fact {
                Fact::Within(item, set) => self.confine(item, &set),
                Fact::Same(left, right) => match compare(left, right, &self.model.domains) {
                    Comparison::Literal(literal) => self.confine(literal, &IntSet::range(1, 1)),
                    Comparison::Open(left, right) => {
                        let (when, unless) = (View::TRUE, View::FALSE);
                        self.add(Constraint::Equal { when, unless, left, right });
                    }
                },
            }
        }
    }

    fn confine(&mut self, item: View, values: &IntSet) {
        let domain = self.model.domain(item);
        let set = domain.intersection(values);
        if set.is_empty() {
            // Normal form has no constraint that is false on its own.
            let witness = self.model.add_boolean();
            self.confine(witness, &IntSet::range(0, 0));
            self.confine(witness, &IntSet::range(1, 1));
        } else if set != domain {
            self.add(Constraint::Member { guard: View::TRUE, item, set });
        }
    }
}
