//! A relaxation under construction: columns for variables and for their values, and rows over them.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::wishes::Wishes;
use super::{Objective, Relaxation};
use crate::cdcl::lp::rows::{Column, ColumnId, Expression, Row};
use crate::cdcl::trail::Trail;
use crate::model::{Constraint, Model, VariableId, View};

/// The most values of one variable that get columns, and the most such columns in all.
const MOST_VALUES: u64 = 2048;
const MOST_VALUE_COLUMNS: usize = 100_000;
/// A guarded row that needs a larger coefficient on its guard says next to nothing.
const LARGEST_GUARD: i128 = 1 << 30;

/// Each value of a variable, ascending, with an expression that is 1 if it is taken and 0 if not.
pub type Encoding = Rc<[(i64, Expression)]>;

pub struct Builder<'a> {
    pub model: &'a Model,
    pub trail: &'a Trail<'a>,
    pub relaxation: Relaxation,
    pub terms: usize,
    variable_columns: Vec<Option<ColumnId>>,
    encodings: BTreeMap<VariableId, Encoding>,
    value_columns: usize,
    /// The model's own Booleans for a variable's taking a value.
    booleans: FxHashMap<(VariableId, i64), View>,
    /// How many comparisons each variable has with a value.
    pub comparisons: Vec<u64>,
    pub wishes: Option<Wishes>,
    /// What stands for the variable of each wish that has been granted.
    granted: FxHashMap<VariableId, Expression>,
}

impl<'a> Builder<'a> {
    pub fn new(model: &'a Model, trail: &'a Trail<'a>) -> Self {
        let (mut booleans, mut comparisons) = (FxHashMap::default(), vec![0; model.domains.len()]);
        for constraint in &model.constraints {
            if let Constraint::Equal { when, unless, left, right } = *constraint
                && let Some(value) = right.as_constant()
            {
                comparisons[left.variable.index()] += 1;
                if when == !unless {
                    booleans.insert((left.variable, left.invert(value)), when);
                }
            }
        }
        Self {
            model,
            trail,
            relaxation: Relaxation::default(),
            terms: 0,
            variable_columns: vec![None; model.domains.len()],
            encodings: BTreeMap::new(),
            value_columns: 0,
            booleans,
            comparisons,
            wishes: Wishes::of(model),
            granted: FxHashMap::default(),
        }
    }

    pub fn add_column(&mut self, column: Column) -> ColumnId {
        self.relaxation.columns.push(column);
        self.relaxation.ranges.push(column.range(self.trail));
        self.relaxation.columns.len() - 1
    }

    pub fn bounds(&self, view: View) -> (i64, i64) {
        view.bounds_for(self.trail.bounds(view.variable.index()))
    }

    pub fn value(&mut self, view: View) -> Expression {
        let (variable, (low, high)) = (view.variable.index(), self.bounds(view));
        if low == high {
            return Expression::constant(low);
        }
        let own = self.granted.get(&view.variable).cloned().unwrap_or_else(|| {
            let known = self.variable_columns[variable];
            let column = known.unwrap_or_else(|| self.add_column(Column::Variable(variable)));
            self.variable_columns[variable] = Some(column);
            Expression::of(column)
        });
        own * if view.negated { -1 } else { 1 } + Expression::constant(view.offset)
    }

    /// A constraint's guard implies `holds`, which is 0 or 1 in every solution.
    pub fn imply(&mut self, guard: View, holds: Expression) {
        if self.bounds(guard) == (0, 1)
            && self.variable_columns[guard.variable.index()].is_none()
            && self.wishes.as_ref().is_some_and(|wishes| wishes.contains(guard))
        {
            let own =
                (holds - Expression::constant(guard.offset)) * if guard.negated { -1 } else { 1 };
            self.granted.insert(guard.variable, own);
        } else {
            let guard = self.value(guard);
            self.at_most(guard, holds);
        }
    }

    pub fn is_encoded(&self, view: View) -> bool {
        self.encodings.contains_key(&view.variable)
    }

    /// Whether it has columns for its values, or spans so few that it may as well.
    pub fn is_small(&self, view: View, span: u64) -> bool {
        let (low, high) = self.bounds(view);
        self.is_encoded(view)
            || (high.abs_diff(low) < span
                && (high - low <= 1 || self.trail.has_bitmap(view.variable.index())))
    }

    /// The values of a view, each with whether it is taken. `None` if they cannot have columns.
    pub fn values(&mut self, view: View) -> Option<Vec<(i64, Expression)>> {
        let encoding = self.encoding(view.variable)?;
        Some(encoding.iter().map(|(value, taken)| (view.apply(*value), taken.clone())).collect())
    }

    /// Whether a view takes a value. `None` if its values cannot have columns.
    pub fn takes(&mut self, view: View, value: i64) -> Option<Expression> {
        let encoding = self.encoding(view.variable)?;
        let place = encoding.binary_search_by_key(&view.invert(value), |each| each.0);
        Some(place.map_or_else(|_| Expression::default(), |place| encoding[place].1.clone()))
    }

    fn encoding(&mut self, id: VariableId) -> Option<Encoding> {
        if let Some(encoding) = self.encodings.get(&id) {
            return Some(encoding.clone());
        }
        let (variable, (low, high)) = (id.index(), self.trail.bounds(id.index()));
        if high - low <= 1 {
            let is_high = self.value(View::of(id) + -low);
            let pair = [(low, Expression::constant(1) - is_high.clone()), (high, is_high)];
            return Some(pair[..=(high - low) as usize].into());
        }
        let is_affordable =
            high.abs_diff(low) < MOST_VALUES && self.value_columns < MOST_VALUE_COLUMNS;
        if !is_affordable || !self.trail.has_bitmap(variable) {
            return None;
        }
        let trail = self.trail;
        let present =
            (low..=high).filter(|&value| Column::Value(variable, value).range(trail).1 == 1);
        let taken = |value| match self.booleans.get(&(id, value)) {
            Some(&boolean) => (value, self.value(boolean)),
            None => (value, Expression::of(self.add_column(Column::Value(variable, value)))),
        };
        let encoding: Encoding = present.map(taken).collect();
        self.value_columns += encoding.len();
        self.equal(encoding.iter().map(|each| each.1.clone()).sum(), Expression::constant(1));
        self.encodings.insert(id, encoding.clone());
        Some(encoding)
    }

    pub fn add_row(&mut self, expression: Expression, is_equation: bool) {
        if let Some(row) =
            Row::new(expression, is_equation, &self.relaxation.columns, &self.relaxation.ranges)
        {
            self.terms += row.terms.len();
            self.relaxation.rows.push(row);
        }
    }

    pub fn at_most(&mut self, left: Expression, right: Expression) {
        self.add_row(left - right, false);
    }

    pub fn equal(&mut self, left: Expression, right: Expression) {
        self.add_row(left - right, true);
    }

    /// `left <= right` if `guard`, which is 0 or 1, is 1.
    pub fn at_most_if(&mut self, guard: &Expression, left: Expression, right: Expression) {
        let difference = (left - right).merged();
        let excess = difference.greatest(&self.relaxation.ranges);
        let is_constant = guard.terms.is_empty();
        if excess > 0 && (is_constant || excess <= LARGEST_GUARD) {
            self.at_most(difference, (Expression::constant(1) - guard.clone()) * excess);
        }
    }

    pub fn equal_if(&mut self, guard: &Expression, left: Expression, right: Expression) {
        if guard.terms.is_empty() && guard.constant == 1 {
            return self.equal(left, right);
        }
        self.at_most_if(guard, left.clone(), right.clone());
        self.at_most_if(guard, right, left);
    }

    pub fn finish(mut self) -> Relaxation {
        let is_graded = self.model.floats.as_ref().is_some_and(|floats| floats.graded().is_some());
        if let Some(objective) = self.model.objective.filter(|_| !is_graded) {
            let term = self.value(objective).terms.first().copied();
            self.relaxation.objective =
                term.map(|(column, sign)| Objective { column, sign: sign as i64 });
        }
        // A variable that no row names needs no column beside those of its values.
        for (id, encoding) in std::mem::take(&mut self.encodings) {
            if let Some(column) = self.variable_columns[id.index()] {
                let least = encoding[0].0;
                let parts = encoding.iter().map(|(value, taken)| taken.clone() * (value - least));
                self.equal(
                    Expression::of(column),
                    parts.sum::<Expression>() + Expression::constant(least),
                );
            }
        }
        self.relaxation
    }
}
