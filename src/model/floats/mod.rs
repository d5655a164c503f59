//! A program's floats, as they relate to its model's integers.
//!
//! A *quantity* is a float that the integers decide. Its *image* is an integer that equals it once
//! scaled, or nearly so. A *column* is a continuous float. Whatever the model's own constraints say
//! too coarsely is kept here, and then the model is only a relaxation: each of its solutions must
//! be *completed*.
//!
//! Integers are named by their place among the model's sources, so presolve need not know of this.

mod cancellation;
mod evaluation;
mod narrowing;
mod objective;

use std::ops::Neg;
use std::sync::Arc;

pub use self::evaluation::Values;
pub use self::objective::{Figure, Objective, grade, threshold};
use serde::{Deserialize, Serialize};

use crate::real::{Function, Number, Rational, Span};

/// A position in [`Floats::quantities`]. A definition names only earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct QuantityId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Float {
    Decided(QuantityId),
    /// A position in [`Floats::columns`].
    Column(usize),
}

/// A weighted sum of floats, plus a constant.
#[derive(Clone, Debug, Default)]
pub struct Form {
    pub terms: Vec<(Float, Number)>,
    pub constant: Number,
}

/// The quantity lies within `error` of `unit * source + offset`.
#[derive(Clone, Debug)]
pub struct Image {
    pub source: usize,
    /// Positive.
    pub unit: Rational,
    pub offset: Rational,
    pub error: f64,
}

#[derive(Clone, Debug)]
pub enum Definition {
    /// It is its image, exactly.
    Exact,
    Sum(Form),
    Apply(Function, Vec<QuantityId>),
    /// The item at a position, which the model keeps within the array.
    Lookup(QuantityId, Arc<[Number]>),
    Element(QuantityId, Vec<QuantityId>),
}

#[derive(Clone, Debug)]
pub struct Quantity {
    pub definition: Definition,
    pub image: Option<Image>,
    /// Of its values in solutions.
    pub span: Span,
    /// The most [noise](Number::noise) that a value of it has.
    pub noise: f64,
}

/// The least and the greatest value, where there is one.
pub type Limits = [Option<Rational>; 2];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sense {
    Zero,
    AtMostZero,
    Negative,
}

/// What a form must be if the Boolean source `guard` is true.
#[derive(Clone, Debug)]
pub struct Row {
    pub guard: usize,
    pub form: Form,
    pub sense: Sense,
}

#[derive(Clone, Debug, Default)]
pub struct Floats {
    pub quantities: Vec<Quantity>,
    pub columns: Vec<Limits>,
    pub rows: Vec<Row>,
    /// Functions that the model does not constrain. Each must be defined, and its image, which
    /// has no offset, must be the nearest multiple of the unit.
    pub untabulated: Vec<QuantityId>,
    /// The program's float variables, in order.
    pub variables: Vec<Float>,
    /// Those of them that are printed, and are not among the model's outputs.
    pub outputs: Vec<Float>,
    /// `None` unless the objective is a float.
    pub objective: Option<Objective>,
}

/// What makes a solution of the relaxation one of the program.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Completion {
    /// By column.
    pub point: Vec<f64>,
    /// Of a graded objective: the grade up to which another solution would be no real improvement.
    pub grade: Option<i64>,
    /// Of a graded objective: how far rounded numbers may have moved it. This is infinite if it is
    /// unbounded, but perhaps only by their rounding.
    pub noise: f64,
    /// Of a graded objective: by how much it falls short of a value that is only approached.
    pub shortfall: f64,
}

impl Floats {
    pub fn quantity(&self, id: QuantityId) -> &Quantity {
        &self.quantities[id.0]
    }

    /// Whether the model is only a relaxation.
    pub fn need_completion(&self) -> bool {
        !(self.columns.is_empty() && self.rows.is_empty() && self.untabulated.is_empty())
            || self.graded().is_some()
    }

    /// Of the rows and of a graded objective.
    fn forms(&self) -> impl Iterator<Item = &Form> {
        self.rows.iter().map(|row| &row.form).chain(self.graded().map(|graded| graded.1))
    }

    pub fn have_rounded_weights(&self) -> bool {
        self.forms().flat_map(Form::columns).any(|(_, weight)| !weight.is_exact())
    }

    /// Whether a rounded weight meets an integer without bounds, so that only leaves judge its form.
    pub fn have_boundless_noise(&self) -> bool {
        self.forms().any(|form| self.noise_of(form).is_infinite())
    }

    pub fn have_continuous_output(&self) -> bool {
        self.outputs.iter().any(|output| matches!(output, Float::Column(_)))
    }

    /// The source of a graded objective, and the form that it maximises.
    pub fn graded(&self) -> Option<(usize, &Form)> {
        match &self.objective {
            Some(Objective::Graded { source, gain }) => Some((*source, gain)),
            _ => None,
        }
    }

    pub fn span(&self, float: Float) -> Span {
        match float {
            Float::Decided(id) => self.quantity(id).span,
            Float::Column(column) => {
                let [low, high] = &self.columns[column];
                Span::new(
                    low.as_ref().map_or(Span::ALL.low, |low| Span::around(low).low),
                    high.as_ref().map_or(Span::ALL.high, |high| Span::around(high).high),
                )
            }
        }
    }

    pub fn span_of(&self, form: &Form) -> Span {
        let terms = form
            .terms
            .iter()
            .map(|(float, weight)| Span::around(&weight.value) * self.span(*float));
        terms.fold(Span::around(&form.constant.value), |sum, term| sum + term)
    }

    /// The most noise that the decided part of a form has.
    pub fn noise_of(&self, form: &Form) -> f64 {
        let product = |a: f64, b: f64| (Span::point(a) * Span::point(b)).high;
        let terms = form.decided().map(|(id, weight)| {
            let Quantity { span, noise, .. } = *self.quantity(id);
            product(noise, weight.nearest().abs()) + product(weight.noise, span.magnitude())
        });
        form.constant.noise + terms.sum::<f64>()
    }
}

impl Float {
    pub fn decided(self) -> Option<QuantityId> {
        match self {
            Self::Decided(id) => Some(id),
            Self::Column(_) => None,
        }
    }
}

impl Image {
    pub fn value_at(&self, integer: i64) -> Rational {
        &self.unit * Rational::from(integer) + &self.offset
    }

    /// Of the quantity, given its source's bounds.
    pub fn span(&self, bounds: (i64, i64)) -> Span {
        let low = (bounds.0 > i64::MIN).then(|| Span::around(&self.value_at(bounds.0)).low);
        let high = (bounds.1 < i64::MAX).then(|| Span::around(&self.value_at(bounds.1)).high);
        Span::new(low.unwrap_or(Span::ALL.low), high.unwrap_or(Span::ALL.high)).widened(self.error)
    }
}

impl Form {
    pub fn constant(constant: Number) -> Self {
        Self { terms: Vec::new(), constant }
    }

    pub fn decided(&self) -> impl Iterator<Item = (QuantityId, &Number)> {
        self.terms.iter().filter_map(|(float, weight)| Some((float.decided()?, weight)))
    }

    pub fn columns(&self) -> impl Iterator<Item = (usize, &Number)> {
        self.terms.iter().filter_map(|(float, weight)| match float {
            Float::Column(column) => Some((*column, weight)),
            Float::Decided(_) => None,
        })
    }

    pub fn is_decided(&self) -> bool {
        self.columns().next().is_none()
    }

    pub fn plus(mut self, weight: &Number, other: &Self) -> Self {
        self.terms.extend(other.terms.iter().map(|(float, own)| (*float, weight * own)));
        Self { constant: self.constant + weight * &other.constant, ..self }
    }

    pub fn minus(self, other: &Self) -> Self {
        self.plus(&-Number::ONE, other)
    }

    /// With each float once, in order, and no weight of 0.
    pub fn merged(mut self) -> Self {
        self.terms.sort_by_key(|term| term.0);
        self.terms.dedup_by(|later, earlier| {
            let is_same = later.0 == earlier.0;
            if is_same {
                earlier.1 = earlier.1.clone() + later.1.clone();
            }
            is_same
        });
        self.terms.retain(|term| term.1.sign().is_ne());
        self
    }
}

impl From<Float> for Form {
    fn from(float: Float) -> Self {
        Self { terms: vec![(float, Number::ONE)], constant: Number::ZERO }
    }
}

impl From<QuantityId> for Form {
    fn from(id: QuantityId) -> Self {
        Float::Decided(id).into()
    }
}

impl Neg for &Form {
    type Output = Form;

    fn neg(self) -> Form {
        Form::default().minus(self)
    }
}
