//! Constant arrays of floats, and functions whose arguments can take few values.

use std::ptr;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::scaling::{COEFFICIENT_BITS, Scaled, grid, rounded, size};
use super::{Lowering, float};
use crate::flatzinc::Argument;
use crate::int_set::IntSet;
use crate::model::floats::{Definition, Quantity, QuantityId};
use crate::model::{Constraint, VALUE_LIMIT, VariableId, View};
use crate::real::{Number, Rational, Span, bits, common_unit, nearest};

/// The most rows of a function's table, and the most evaluations for all tables together.
const MOST_ROWS: u64 = 1 << 14;
const MOST_EVALUATIONS: u64 = 1 << 21;
/// The most quantities that are evaluated for one row.
const LARGEST_CONE: usize = 64;

#[derive(Default)]
pub struct Tables {
    /// The program's constant arrays by address, so that a long one is read only once.
    arrays: FxHashMap<*const [Argument], Rc<Array>>,
    evaluations: u64,
}

/// Numbers, each within `error` of its multiple of the unit.
struct Array {
    numbers: Arc<[Number]>,
    multiples: Arc<[i64]>,
    unit: Rational,
    error: f64,
}

/// The assignments of some variables for which a quantity is defined, and its value for each.
pub struct Cases {
    pub inputs: Vec<View>,
    pub rows: Vec<(Vec<i64>, Number)>,
}

impl Array {
    fn new(numbers: Arc<[Number]>) -> Self {
        let largest = numbers.iter().map(|each| each.nearest().abs()).fold(0.0, f64::max);
        let common = numbers.iter().all(Number::is_exact).then(|| {
            common_unit(numbers.iter().map(|each| &each.value))
                .filter(|unit| bits(largest / nearest(unit)) <= COEFFICIENT_BITS)
        });
        let (unit, error) = match common.flatten() {
            Some(unit) => (unit, 0.0),
            None => (grid(largest), size(&grid(largest)) / 2.0),
        };
        let multiples = numbers.iter().map(|each| rounded(&(&each.value / &unit))).collect();
        Self { numbers, multiples, unit, error }
    }
}

impl Lowering<'_, '_> {
    /// The item of a constant array at a position, which lies within it.
    pub fn lookup(&mut self, index: View, items: &[Argument]) -> Result<QuantityId> {
        let key = ptr::from_ref(items);
        if !self.tables.arrays.contains_key(&key) {
            let numbers = items.iter().map(|item| self.number(float(item)));
            let array = Array::new(numbers.collect::<Result<_>>()?);
            self.tables.arrays.insert(key, Rc::new(array));
        }
        Ok(self.lookup_in(index, &self.tables.arrays[&key].clone()))
    }

    /// Any of some numbers, of which there is at least one.
    pub fn choice(&mut self, mut numbers: Vec<Number>) -> QuantityId {
        numbers.sort_by(|left, right| left.value.cmp(&right.value));
        numbers.dedup();
        let index = self.builder.model.add_variable(IntSet::range(0, numbers.len() as i64 - 1));
        self.builder.model.decisions.push(index);
        self.lookup_in(index, &Array::new(numbers.into()))
    }

    fn lookup_in(&mut self, index: View, array: &Array) -> QuantityId {
        let positions = self.builder.model.domain(index);
        let positions = positions.values().map(|position| position as usize);
        let definition = Definition::Lookup(self.integer(index), array.numbers.clone());
        let (result, quantity) = self.one_of(definition, array, positions);
        let values = array.multiples.clone();
        self.builder.post(Constraint::Lookup { index, values, result });
        quantity
    }

    /// A quantity that is an array's item at one of some positions, and the view of its image.
    fn one_of(
        &mut self,
        definition: Definition,
        array: &Array,
        positions: impl Iterator<Item = usize>,
    ) -> (View, QuantityId) {
        let (mut low, mut high, mut noise) = (i64::MAX, i64::MIN, 0.0_f64);
        let mut span = Span::new(f64::INFINITY, f64::NEG_INFINITY);
        for position in positions {
            let (number, multiple) = (&array.numbers[position], array.multiples[position]);
            (low, high, noise) = (low.min(multiple), high.max(multiple), noise.max(number.noise));
            span = span.hull(Span::around(&number.value));
        }
        let view = self.builder.model.add_variable(IntSet::range(low, high));
        let scaled = Scaled::of(view, array.unit.clone(), array.error);
        (view, self.add(definition, Some(scaled), span, noise))
    }

    /// `None` if there would be more than `most_rows`, or they would take too long to evaluate.
    pub fn cases(&mut self, quantity: &Quantity, most_rows: u64) -> Option<Cases> {
        let (floats, model) = (&self.floats, &self.builder.model);
        let cone = Vec::from_iter(floats.cone(quantity.operands(), LARGEST_CONE)?);
        let parts: Vec<_> = cone.iter().map(|&id| floats.quantity(id)).chain([quantity]).collect();
        let images = parts.iter().filter_map(|part| part.exact_image());
        let mut variables: Vec<_> =
            images.map(|image| model.sources[image.source].variable).collect();
        variables.sort_unstable();
        variables.dedup();
        let domain = |variable: &VariableId| &model.domains[variable.index()];
        let count = variables.iter().map(|each| domain(each).size()).fold(1, u64::saturating_mul);
        let cost = count.saturating_mul(parts.len() as u64);
        let fits = |each: &VariableId| self.reach(View::of(*each)) < VALUE_LIMIT as f64;
        if count > most_rows
            || self.tables.evaluations + cost > MOST_EVALUATIONS
            || !variables.iter().all(fits)
        {
            return None;
        }
        let choices: Vec<Vec<i64>> =
            variables.iter().map(|each| domain(each).values().collect()).collect();
        let row = |mut number: usize| {
            let next = |values: &Vec<i64>| {
                let value = values[number % values.len()];
                number /= values.len();
                value
            };
            let inputs: Vec<_> = choices.iter().map(next).collect();
            let source = |source: usize| {
                let view = model.sources[source];
                view.apply(inputs[variables.partition_point(|&each| each < view.variable)])
            };
            let mut values = Vec::with_capacity(parts.len());
            for part in &parts {
                let operand = |id| &values[cone.partition_point(|&each| each < id)];
                let value = part.evaluate(source, operand)?;
                values.push(value);
            }
            Some((inputs, values.pop()?))
        };
        let rows = (0..count as usize).filter_map(row).collect();
        self.tables.evaluations += cost;
        Some(Cases { inputs: variables.into_iter().map(View::of).collect(), rows })
    }

    /// Leaves out the rows whose value is outside `wanted`. `None` if the table would be too long.
    pub fn tabulate(
        &mut self,
        definition: &Definition,
        wanted: Span,
    ) -> Result<Option<QuantityId>> {
        let draft =
            Quantity { definition: definition.clone(), image: None, span: wanted, noise: 0.0 };
        let Some(Cases { inputs, mut rows }) = self.cases(&draft, MOST_ROWS) else {
            return Ok(None);
        };
        rows.retain(|(_, value)| wanted.widened(value.noise).contains(value.nearest()));
        if rows.is_empty() {
            return Ok(Some(self.impossible()));
        }
        let array = Array::new(rows.iter().map(|row| row.1.clone()).collect());
        let (result, quantity) = self.one_of(draft.definition, &array, 0..rows.len());
        let rows = rows.iter().zip(&*array.multiples);
        let cells: Vec<_> =
            rows.flat_map(|(row, last)| row.0.iter().chain([last])).copied().collect();
        self.builder.table(&[&inputs[..], &[result]].concat(), &cells)?;
        Ok(Some(quantity))
    }
}
