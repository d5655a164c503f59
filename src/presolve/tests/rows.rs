//! Small random models of sums and clauses, in the shapes that the reductions look for.

use fastrand::Rng;

use crate::int_set::IntSet;
use crate::model::{CallId, Constraint, Linear, Model, Relation, Term, VariableId, View};
use crate::tests::harness::pick;

/// Coefficients of this size bring a sum close to its limit, and sometimes past it.
const HUGE: i64 = 1 << 56;

/// Every variable is a source. Constraint `n` has call `n` for its origin.
pub fn rows(seed: u64) -> Model {
    let mut draft = Draft::new(Rng::with_seed(seed));
    for _ in 0..draft.random.usize(1..=4) {
        match draft.random.u8(..8) {
            0 => draft.inequality(),
            1 | 2 => draft.near_twins(),
            3 => draft.exclusions(),
            4 => draft.definition(),
            5 => draft.multiples(),
            6 => draft.clauses(),
            _ => draft.other_kind(),
        }
    }
    draft.finish()
}

struct Draft {
    model: Model,
    booleans: Vec<View>,
    integers: Vec<View>,
    /// The values of the variables, which most constraints allow.
    witness: Vec<i64>,
    is_huge: bool,
    random: Rng,
}

impl Draft {
    fn new(mut random: Rng) -> Self {
        let mut model = Model::default();
        let booleans = (0..random.usize(3..=5)).map(|_| model.add_boolean()).collect();
        let integer = |_| {
            let low = random.i64(-3..=2);
            let hole = if random.u8(..5) == 0 { low + 1 } else { low - 1 };
            let values = low..=low + random.i64(2..=4);
            model.add_variable(values.filter(|&value| value != hole).collect())
        };
        let integers = (0..3).map(integer).collect();
        let value = |domain: &IntSet| pick(&mut random, &Vec::from_iter(domain.values()));
        let witness = model.domains.iter().map(value).collect();
        Self { model, booleans, integers, witness, is_huge: random.u8(..5) == 0, random }
    }

    fn finish(mut self) -> Model {
        let variables = 1..self.model.domains.len();
        self.model.sources = variables.map(|index| View::of(VariableId::at(index))).collect();
        // An alias, which the postsolve has to recover with its own sign and offset.
        self.model.sources.push(-self.model.sources[self.model.sources.len() - 1] + 3);
        self.model.decisions = self.some_of(self.model.sources.clone(), 2);
        self.model.decisions.dedup_by_key(|view| view.variable);
        if self.random.u8(..4) > 0 {
            let objective = self.variable();
            self.model.objective = Some(if self.random.bool() { objective } else { -objective });
        }
        self.model
    }

    fn post(&mut self, constraint: Constraint) {
        let call = CallId::at(self.model.constraints.len());
        self.model.constraints.add(constraint, call.into());
    }

    fn some_of(&mut self, mut views: Vec<View>, count: usize) -> Vec<View> {
        self.random.shuffle(&mut views);
        views.truncate(count);
        views
    }

    /// The latest is often a defined one, and so is favoured.
    fn variable(&mut self) -> View {
        let latest = self.integers[self.integers.len() - 1];
        let any = pick(&mut self.random, &[&self.booleans[..], &self.integers].concat());
        if self.random.u8(..3) == 0 { latest } else { any }
    }

    fn literals(&mut self, count: usize) -> Vec<View> {
        let booleans = self.some_of(self.booleans.clone(), count).into_iter();
        booleans.map(|boolean| if self.random.bool() { boolean } else { !boolean }).collect()
    }

    fn guard(&mut self) -> View {
        if self.random.u8(..3) == 0 { self.literals(1)[0] } else { View::TRUE }
    }

    fn terms(&mut self, count: usize) -> Vec<Term> {
        let term = |_| {
            let scale =
                if self.is_huge && self.random.bool() { HUGE - self.random.i64(0..3) } else { 1 };
            Term::new(
                scale * pick(&mut self.random, &[-7, -2, -1, -1, 1, 1, 2, 3]),
                self.variable(),
            )
        };
        (0..count).map(term).collect()
    }

    /// With a constant near the witness's sum.
    fn sum(&mut self, guard: View, terms: Vec<Term>, relation: Relation) {
        let value =
            |term: &Term| term.coefficient.saturating_mul(term.view.value_in(&self.witness));
        let total = terms.iter().map(value).fold(0, i64::saturating_add);
        let margins: &[i64] =
            if relation == Relation::Equal { &[0, 0, 0, 0, 0, 1] } else { &[-1, 0, 0, 0, 1, 2, 4] };
        let constant = total.saturating_add(pick(&mut self.random, margins));
        self.post(Constraint::Linear(Linear { guard, terms, relation, constant }));
    }

    fn inequality(&mut self) {
        let count = self.random.usize(2..=4);
        let (guard, terms) = (self.guard(), self.terms(count));
        self.sum(guard, terms, Relation::AtMost);
    }

    /// Rows that are parallel, or but for one coefficient or term.
    fn near_twins(&mut self) {
        let count = self.random.usize(2..=3);
        let (shared_guard, terms) = (self.guard(), self.terms(count));
        for _ in 0..self.random.usize(2..=3) {
            let factor = pick(&mut self.random, &[1, 1, -1, 2]);
            let scaled = terms.iter().map(|term| Term::new(factor * term.coefficient, term.view));
            let mut terms: Vec<_> = scaled.collect();
            match self.random.u8(..5) {
                0 => terms[0].coefficient += 1,
                1 => terms.extend(self.terms(1)),
                _ => {}
            }
            use Relation::*;
            let relation =
                pick(&mut self.random, &[AtMost, AtMost, AtMost, AtMost, Equal, NotEqual]);
            let guard = if self.random.bool() { shared_guard } else { self.guard() };
            self.sum(guard, terms, relation);
        }
    }

    /// Most of the pairs of a clique, and perhaps a row over a part of it.
    fn exclusions(&mut self) {
        let count = self.random.usize(3..=5);
        let literals = self.literals(count);
        for (index, &first) in literals.iter().enumerate() {
            for &second in &literals[..index] {
                if self.random.u8(..5) > 0 {
                    self.post(Constraint::Clause(vec![!first, !second]));
                }
            }
        }
        if self.random.bool() {
            let (weight, constant) =
                pick(&mut self.random, &[(1..=1, 1), (1..=1, 2), (2..=4, 4)].each_ref()).clone();
            let part = self.some_of(literals, 3).into_iter();
            let terms =
                part.map(|literal| Term::new(self.random.i64(weight.clone()), literal)).collect();
            let relation =
                pick(&mut self.random, &[Relation::AtMost, Relation::AtMost, Relation::Equal]);
            let guard = self.guard();
            self.post(Constraint::Linear(Linear { guard, terms, relation, constant }));
        }
    }

    /// A new variable that equals a sum, with bounds that the sum may or may not imply.
    fn definition(&mut self) {
        let count = self.random.usize(1..=3);
        let term = |_| Term::new(pick(&mut self.random, &[-2, -1, 1, 2]), self.variable());
        let terms: Vec<_> = (0..count).map(term).collect();
        let mut sum = Linear { guard: View::TRUE, terms, relation: Relation::Equal, constant: 0 };
        let (low, high) = sum.interval(&self.model.domains).to_range();
        let [below, above] = [(); 2].map(|()| pick(&mut self.random, &[0, 0, 0, 1, -1]));
        let value = |term: &Term| term.coefficient * term.view.value_in(&self.witness);
        let value: i64 = sum.terms.iter().map(value).sum();
        let defined = self
            .model
            .add_variable(IntSet::range((low - below).min(value), (high + above).max(value)));
        self.witness.push(value);
        self.integers.push(defined);
        sum.terms.push(Term::new(-1, defined));
        self.post(Constraint::Linear(sum));
    }

    /// An equation in which all coefficients but one have a common factor.
    fn multiples(&mut self) {
        let (factor, count) = (self.random.i64(2..=3), self.random.usize(1..=2));
        let mut terms = self.terms(count);
        terms.iter_mut().for_each(|term| term.coefficient *= factor);
        terms.extend(self.terms(1));
        self.sum(View::TRUE, terms, Relation::Equal);
    }

    /// A clause, and often a part of it, which may have one literal turned.
    fn clauses(&mut self) {
        let count = self.random.usize(2..=4);
        let literals = self.literals(count);
        let mut part = self.some_of(literals.clone(), 2);
        if self.random.bool() {
            part[0] = !part[0];
        }
        self.post(Constraint::Clause(literals));
        self.post(Constraint::Clause(part));
    }

    fn other_kind(&mut self) {
        let [left, right, result] = [(); 3].map(|()| self.variable());
        let (when, other) = (self.literals(1)[0], self.literals(1)[0]);
        let unless = pick(&mut self.random, &[!when, other, View::FALSE]);
        let constraint = match self.random.u8(..4) {
            0 => Constraint::Equal { when, unless, left, right },
            1 => Constraint::Member { guard: when, item: left, set: IntSet::from_iter([-1, 1, 2]) },
            2 => Constraint::Maximum { items: vec![left, right], result },
            _ => Constraint::Product { left, right, result },
        };
        self.post(constraint);
    }
}
