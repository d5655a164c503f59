//! Elements and tables. A table is a row variable with a `Lookup` for each column.

use std::ptr;
use std::sync::Arc;

use anyhow::Result;

use super::builder::{Builder, array, fits, within_limit};
use crate::flatzinc::Argument;
use crate::int_set::IntSet;
use crate::model::{Constraint, VALUE_LIMIT, View};

/// A column can number the rows if that makes the arrays at most this many times as long.
const KEY_SPREAD: u64 = 4;

impl Builder<'_> {
    pub fn element(&mut self, index: View, items: &Argument, result: View) -> Result<()> {
        self.restrict_to_positions(index, array(items).len());
        let constraint = match self.constant_array(array(items)) {
            Some(values) => Constraint::Lookup { index, values, result },
            None => Constraint::Element { index, items: self.views(items)?, result },
        };
        self.post(constraint);
        Ok(())
    }

    /// A flat index is tied to the row and the column by lookups, which keep holes.
    pub fn element_2d(
        &mut self,
        [row, column]: [View; 2],
        columns: i64,
        cells: &Argument,
        result: View,
    ) -> Result<()> {
        let length = array(cells).len() as i64;
        if length == 0 {
            self.fail();
            return Ok(());
        }
        let index = self.model.add_variable(IntSet::range(0, length - 1));
        self.lookup(index, &(0..length).map(|cell| cell / columns).collect::<Vec<_>>(), row);
        self.lookup(index, &(0..length).map(|cell| cell % columns).collect::<Vec<_>>(), column);
        self.element(index, cells, result)
    }

    /// `items`, which is not empty, is one of the rows that `cells` holds end to end.
    pub fn table(&mut self, items: &[View], cells: &[i64]) -> Result<()> {
        let domains: Vec<IntSet> = items.iter().map(|&item| self.model.domain(item)).collect();
        let first_column = |item| items.iter().position(|other| other == item);
        let firsts: Vec<usize> = items.iter().filter_map(first_column).collect();
        let is_possible = |row: &&[i64]| {
            (0..row.len()).all(|column| {
                domains[column].contains(row[column]) && row[column] == row[firsts[column]]
            })
        };
        let mut rows: Vec<&[i64]> = cells.chunks_exact(items.len()).filter(is_possible).collect();
        rows.sort_unstable();
        rows.dedup();
        if rows.is_empty() {
            self.fail();
            return Ok(());
        }
        for &cell in rows.iter().copied().flatten() {
            within_limit(cell)?;
        }

        let key =
            (0..items.len()).rev().find_map(|column| Some((column, key_values(&rows, column)?)));
        let (index, positions): (View, Vec<usize>) = if let Some((column, values)) = key {
            self.restrict(items[column], &values);
            let low = values.bounds().0;
            (items[column] + -low, rows.iter().map(|row| (row[column] - low) as usize).collect())
        } else {
            (
                self.model.add_variable(IntSet::range(0, rows.len() as i64 - 1)),
                (0..rows.len()).collect(),
            )
        };
        let length = positions.iter().max().map_or(0, |last| last + 1);
        for (column, &item) in items.iter().enumerate() {
            if firsts[column] == column && item.variable != index.variable {
                // The positions that no row has are outside the index's domain.
                let mut values = vec![rows[0][column]; length];
                for (row, &position) in rows.iter().zip(&positions) {
                    values[position] = row[column];
                }
                self.lookup(index, &values, item);
            }
        }
        Ok(())
    }

    /// Posts `result = function(inputs)` as a table, unless that could have more than `row_limit`
    /// rows. The function returns `None` where it is undefined or overflows.
    pub fn tabulate(
        &mut self,
        inputs: &[View],
        result: View,
        row_limit: u64,
        function: impl Fn(&[i64]) -> Option<i64>,
    ) -> Result<bool> {
        let items = [inputs, &[result]].concat();
        // Only then does a value that overflows lie outside the result's domain.
        if items.iter().any(|&item| self.interval(item).magnitude() > VALUE_LIMIT.into()) {
            return Ok(false);
        }
        let domains: Vec<IntSet> = inputs.iter().map(|&input| self.model.domain(input)).collect();
        let rows = domains.iter().map(IntSet::size).fold(1, u64::saturating_mul);
        if rows == 0 || rows > row_limit {
            return Ok(false);
        }
        let choices: Vec<Vec<i64>> =
            domains.iter().map(|domain| domain.values().collect()).collect();
        let mut cells = Vec::with_capacity(rows as usize * items.len());
        for mut number in 0..rows as usize {
            let start = cells.len();
            for values in &choices {
                cells.push(values[number % values.len()]);
                number /= values.len();
            }
            match function(&cells[start..]) {
                Some(value) => cells.push(value),
                None => cells.truncate(start),
            }
        }
        self.table(&items, &cells)?;
        Ok(true)
    }

    fn lookup(&mut self, index: View, values: &[i64], result: View) {
        let values = self.arrays.share(values);
        self.post(Constraint::Lookup { index, values, result });
    }

    /// The array's values, if they are all constants within the limit.
    fn constant_array(&mut self, items: &[Argument]) -> Option<Arc<[i64]>> {
        if let Some(values) = self.constant_arrays.get(&ptr::from_ref(items)) {
            return Some(values.clone());
        }
        let constant = |item| self.operand(item).as_constant().filter(|&value| fits(value));
        let values = items.iter().map(constant).collect::<Option<Vec<_>>>()?;
        let values = self.arrays.share(&values);
        self.constant_arrays.insert(ptr::from_ref(items), values.clone());
        Some(values)
    }
}

/// A column's values, if they tell the rows apart and lie close together.
fn key_values(rows: &[&[i64]], column: usize) -> Option<IntSet> {
    let values: IntSet = rows.iter().map(|row| row[column]).collect();
    let ((low, high), rows) = (values.bounds(), rows.len() as u64);
    (values.size() == rows && high.abs_diff(low) < KEY_SPREAD * rows).then_some(values)
}
