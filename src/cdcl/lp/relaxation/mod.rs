//! The rows that every solution of a model obeys.

mod builder;
mod equalities;
mod floats;
mod globals;
mod primitives;
mod wishes;

use self::builder::Builder;
pub use self::equalities::Equalities;
use super::rows::{Column, ColumnId, Expression, Range, Row};
use crate::cdcl::trail::Trail;
use crate::model::{Constraint, Model};

/// A model with more of either is not relaxed: one solve would take seconds.
const MOST_CONSTRAINTS: usize = 200_000;
const MOST_TERMS: usize = 1_500_000;

#[derive(Default)]
pub struct Relaxation {
    pub columns: Vec<Column>,
    /// At the root that it was built for, outside of which its rows need not hold.
    pub ranges: Vec<Range>,
    pub rows: Vec<Row>,
    pub objective: Option<Objective>,
    pub structures: Structures,
    /// If the model has floats: what each column is multiplied by for the simplex.
    pub units: Option<Vec<f64>>,
}

/// The objective is a constant plus this column times `sign`.
#[derive(Clone, Copy)]
pub struct Objective {
    pub column: ColumnId,
    pub sign: i64,
}

/// What has too many rows to list, so that they are separated as cuts.
#[derive(Default)]
pub struct Structures {
    /// For each node, its successors with whether each is taken.
    pub circuits: Vec<Vec<Vec<(usize, Expression)>>>,
    pub resources: Vec<Resource>,
    pub equalities: Equalities,
}

pub struct Resource {
    pub capacity: i64,
    /// Each start, with the task's least length and demand.
    pub tasks: Vec<(Expression, i64, i64)>,
}

impl Relaxation {
    /// Within the root of `trail`, whose first variables are the model's. `None` if it is too large
    /// or has no rows.
    pub fn new(model: &Model, trail: &Trail) -> Option<Self> {
        if model.constraints.len() > MOST_CONSTRAINTS {
            return None;
        }
        let mut builder = Builder::new(model, trail);
        let has_wishes = builder.wishes.is_some();
        // Whether a variable has a column for each value is settled by those that gain most from it.
        let turn = |constraint: &Constraint| match constraint {
            Constraint::Lookup { .. } | Constraint::Element { .. } => 0,
            Constraint::Equal { .. } => 1,
            Constraint::Global(_) => 2,
            // A wish must be granted before a row names it.
            Constraint::Member { .. } if has_wishes => 3,
            _ => 4,
        };
        for wanted in 0..5 {
            for constraint in model.constraints.iter().filter(|&each| turn(each) == wanted) {
                builder.relax(constraint);
                if builder.terms > MOST_TERMS {
                    return None;
                }
            }
        }
        model.floats.iter().for_each(|floats| builder.relax_floats(floats));
        let mut relaxation = builder.finish();
        relaxation.units = model.floats.is_some().then(|| relaxation.scaled_units());
        Some(relaxation).filter(|relaxation| !relaxation.rows.is_empty())
    }
}
