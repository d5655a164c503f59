//! Random constraints on views of distinct variables, as the propagators' claims assume.

use fastrand::Rng;

use crate::int_set::IntSet;
use crate::model::{Constraint, Global, Linear, Model, Relation, Span, Term, View};
use crate::tests::harness::pick;

pub struct Draft<'a> {
    pub random: &'a mut Rng,
    pub model: Model,
    with_holes: bool,
}

pub type Family = fn(&mut Draft) -> Constraint;

pub fn model(random: &mut Rng, family: Family, with_holes: bool) -> Model {
    let mut draft = Draft { random, model: Model::default(), with_holes };
    let constraint = family(&mut draft);
    draft.model.constraints.push(constraint);
    draft.model
}

impl Draft<'_> {
    pub fn subset(&mut self, low: i64, high: i64) -> IntSet {
        (low..=high).filter(|_| self.random.bool()).collect()
    }

    /// A view with these values, of a variable that may be turned and moved.
    pub fn view_of(&mut self, values: IntSet) -> View {
        let (negated, offset) = (self.random.bool(), self.random.i64(-2..=2));
        let variable = self.model.add_variable(values.transformed(negated, offset));
        let view = variable + -offset;
        if negated { -view } else { view }
    }

    /// A view with two or more values between the bounds.
    pub fn within(&mut self, low: i64, high: i64) -> View {
        let first = self.random.i64(low..=(low + high - 1).div_euclid(2));
        let last = self.random.i64(first + 1..=high);
        let inner = match self.with_holes && self.random.bool() {
            true => self.subset(first, last),
            false => IntSet::range(first, last),
        };
        self.view_of(inner.union(&[first, last].into_iter().collect()))
    }

    pub fn integer(&mut self) -> View {
        self.within(-3, 4)
    }

    pub fn size(&mut self) -> View {
        if self.random.bool() { View::constant(self.random.i64(1..=3)) } else { self.within(0, 3) }
    }

    pub fn several<T>(&mut self, most: usize, mut item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.random.usize(2..=most)).map(|_| item(self)).collect()
    }

    fn literal(&mut self) -> View {
        let boolean = self.model.add_boolean();
        pick(self.random, &[boolean, !boolean])
    }

    fn guard(&mut self) -> View {
        if self.random.bool() { View::TRUE } else { self.literal() }
    }

    pub fn span(&mut self, horizon: i64) -> Span {
        Span { start: self.within(0, horizon), length: self.size() }
    }

    fn linear(&mut self, relation: Relation) -> Constraint {
        let terms = self.several(3, |draft| {
            let view = View { offset: 0, ..draft.integer() };
            Term::new(pick(draft.random, &[1, 1, 2, 3]), view)
        });
        let (guard, constant) = (self.guard(), self.random.i64(-4..=4));
        Constraint::Linear(Linear { guard, terms, relation, constant })
    }

    fn equal(&mut self, right: View) -> Constraint {
        let (one, other) = (self.literal(), self.literal());
        let forms = [(one, !one), (one, other), (one, View::FALSE), (View::FALSE, one)];
        let (when, unless) = pick(self.random, &forms);
        Constraint::Equal { when, unless, left: self.integer(), right }
    }

    /// Positions in an array of their own length.
    pub fn positions(&mut self, count: i64) -> Vec<View> {
        (0..count).map(|_| self.view_of(IntSet::range(0, count - 1))).collect()
    }
}

pub fn families() -> impl Iterator<Item = Family> {
    PRIMITIVES.iter().copied().chain(Global::families())
}

const PRIMITIVES: &[Family] = &[
    |draft| Constraint::Clause(draft.several(10, Draft::literal)),
    |draft| draft.linear(Relation::AtMost),
    |draft| draft.linear(Relation::NotEqual),
    |draft| {
        let terms = vec![Term::new(1, draft.integer())];
        let (guard, constant) = (draft.literal(), draft.random.i64(-2..=2));
        Constraint::Linear(Linear { guard, terms, relation: Relation::AtMost, constant })
    },
    |draft| {
        let value = View::constant(draft.random.i64(-2..=2));
        draft.equal(value)
    },
    |draft| {
        let right = draft.integer();
        draft.equal(right)
    },
    |draft| {
        let (guard, item, set) = (draft.guard(), draft.integer(), draft.subset(-3, 4));
        Constraint::Member { guard, item, set }
    },
    |draft| {
        let (left, right, result) = (draft.integer(), draft.integer(), draft.within(-9, 12));
        Constraint::Product { left, right, result }
    },
    |draft| {
        let (base, exponent, result) = (draft.integer(), draft.within(-1, 3), draft.within(-9, 27));
        Constraint::Power { base, exponent, result }
    },
    |draft| Constraint::Maximum {
        items: draft.several(3, Draft::integer),
        result: draft.integer(),
    },
    |draft| {
        let values = draft.several(70, |draft| draft.random.i64(-4..=5));
        let index = draft.within(0, values.len() as i64 - 1);
        Constraint::Lookup { index, values: values.into(), result: draft.integer() }
    },
    |draft| {
        let items = draft.several(3, Draft::integer);
        let index = draft.within(0, items.len() as i64 - 1);
        Constraint::Element { index, items, result: draft.view_of(IntSet::range(-2, 3)) }
    },
];
