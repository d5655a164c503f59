//! The dual simplex of HiGHS (Huangfu and Hall, Mathematical Programming Computation 2018).
#![allow(unsafe_code, reason = "this is a C boundary")]

use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut};

use highs_sys::*;

use super::rows::{ColumnId, Row};
use super::simplex::{Answer, Simplex, Status};

const SWITCHES: [(&CStr, bool); 1] = [(c"output_flag", false)];
const CHOICES: [(&CStr, &CStr); 3] =
    [(c"presolve", c"off"), (c"solver", c"simplex"), (c"parallel", c"off")];
/// The rows are scaled here, once, which saves HiGHS doing and undoing it in every solve. Devex
/// pricing, which is 1, costs less to start again after rows have changed.
const NUMBERS: [(&CStr, HighsInt); 3] =
    [(c"threads", 1), (c"simplex_scale_strategy", 0), (c"simplex_dual_edge_weight_strategy", 1)];

/// Where a column or a row's sum stands in a basis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Low,
    Basic,
    High,
}

/// HiGHS has a column for each of `columns` and a row for each scale, which is what makes the calls
/// sound. Once it has refused a change that no longer holds, and it is not called again.
pub struct Highs {
    handle: *mut c_void,
    columns: Vec<ColumnId>,
    /// Each column's place among those, until it is removed.
    places: Vec<Option<HighsInt>>,
    /// What each column was multiplied by, and the objective with its column.
    units: Vec<f64>,
    objective_unit: f64,
    /// What each row was multiplied by.
    scales: Vec<f64>,
    is_broken: bool,
}

impl Highs {
    pub fn new(columns: usize, objective: impl IntoIterator<Item = (ColumnId, f64)>) -> Self {
        let (zeros, mut costs) = (vec![0.0; columns], vec![0.0; columns]);
        objective.into_iter().for_each(|(column, weight)| costs[column] = -weight);
        // SAFETY: the names are C strings, and each array has an item for each new column.
        unsafe {
            let handle = Highs_create();
            for (name, value) in SWITCHES {
                Highs_setBoolOptionValue(handle, name.as_ptr(), value.into());
            }
            for (name, value) in CHOICES {
                Highs_setStringOptionValue(handle, name.as_ptr(), value.as_ptr());
            }
            for (name, value) in NUMBERS {
                Highs_setIntOptionValue(handle, name.as_ptr(), value);
            }
            let (count, bounds) = (columns as HighsInt, zeros.as_ptr());
            let status = Highs_addCols(
                handle,
                count,
                costs.as_ptr(),
                bounds,
                bounds,
                0,
                null(),
                null(),
                null(),
            );
            let places = (0..count).map(Some).collect();
            Self {
                handle,
                columns: (0..columns).collect(),
                places,
                units: vec![1.0; columns],
                objective_unit: 1.0,
                scales: Vec::new(),
                is_broken: status == STATUS_ERROR,
            }
        }
    }

    /// Has HiGHS see each column times its unit. It must have no rows or bounds yet.
    pub fn with_units(mut self, units: Vec<f64>, objective: Option<ColumnId>) -> Self {
        self.objective_unit = objective.map_or(1.0, |column| units[column]);
        self.units = units;
        self
    }

    /// Takes each row's terms, its limit, and whether it is an equation.
    pub fn add_rounded_rows(
        &mut self,
        rows: impl Iterator<Item = (Vec<(ColumnId, f64)>, f64, bool)>,
    ) {
        let (mut lows, mut highs, mut starts) = (Vec::new(), Vec::new(), Vec::new());
        let (mut columns, mut values) = (Vec::new(), Vec::new());
        for (mut terms, limit, is_equation) in rows {
            terms.iter_mut().for_each(|term| term.1 /= self.units[term.0]);
            let sizes = || terms.iter().map(|term| term.1.abs().log2().floor() as i32);
            let middle = sizes().min().unwrap_or(0).midpoint(sizes().max().unwrap_or(0));
            let scale = 0.5_f64.powi(middle);
            highs.push(scale * limit);
            lows.push(if is_equation { scale * limit } else { f64::NEG_INFINITY });
            starts.push(columns.len() as HighsInt);
            for &(column, weight) in &terms {
                columns.extend(self.places[column]);
                values.resize(columns.len(), scale * weight);
            }
            self.scales.push(scale);
        }
        let (count, entries) = (starts.len() as HighsInt, columns.len() as HighsInt);
        // SAFETY: three arrays have an item for each row and two for each entry, as counted.
        self.change(|handle| unsafe {
            let (lows, highs, starts) = (lows.as_ptr(), highs.as_ptr(), starts.as_ptr());
            Highs_addRows(
                handle,
                count,
                lows,
                highs,
                entries,
                starts,
                columns.as_ptr(),
                values.as_ptr(),
            )
        });
    }

    /// Of the columns and then the rows, after a solve. It may be no basis.
    pub fn standings(&mut self) -> Vec<Standing> {
        let mut columns = vec![kHighsBasisStatusLower; self.columns.len()];
        let mut rows = vec![kHighsBasisStatusBasic; self.scales.len()];
        // SAFETY: the arrays have an item for each column and each row.
        self.change(|handle| unsafe {
            Highs_getBasis(handle, columns.as_mut_ptr(), rows.as_mut_ptr())
        });
        let standing = |status| match status {
            _ if status == kHighsBasisStatusBasic => Standing::Basic,
            _ if status == kHighsBasisStatusUpper => Standing::High,
            _ => Standing::Low,
        };
        columns.into_iter().chain(rows).map(standing).collect()
    }

    fn change(&mut self, call: impl FnOnce(*mut c_void) -> HighsInt) {
        self.is_broken = self.is_broken || call(self.handle) == STATUS_ERROR;
    }

    /// Turns multipliers of the scaled rows into those of the rows as they were given.
    fn unscale(&self, multipliers: &mut [f64], sign: f64) {
        multipliers.iter_mut().zip(&self.scales).for_each(|(each, scale)| *each *= sign * scale);
    }
}

impl Simplex for Highs {
    fn set_bounds(&mut self, bounds: &[(ColumnId, f64, f64)]) {
        let placed = bounds.iter().filter_map(|&(column, low, high)| {
            Some((self.places[column]?, low * self.units[column], high * self.units[column]))
        });
        let (columns, lows, highs): (Vec<_>, Vec<_>, Vec<_>) = placed.collect();
        // SAFETY: the three arrays have the length given, and HiGHS checks the columns.
        self.change(|handle| unsafe {
            let count = columns.len() as HighsInt;
            Highs_changeColsBoundsBySet(
                handle,
                count,
                columns.as_ptr(),
                lows.as_ptr(),
                highs.as_ptr(),
            )
        });
    }

    fn add_rows(&mut self, rows: &[&Row]) {
        self.add_rounded_rows(rows.iter().map(|row| {
            let terms = row.terms.iter().map(|&(column, weight)| (column, weight as f64));
            (terms.collect(), row.limit as f64, row.is_equation)
        }));
    }

    fn remove_rows(&mut self, is_removed: &[bool]) {
        assert_eq!(is_removed.len(), self.scales.len());
        let mut mask: Vec<HighsInt> = is_removed.iter().map(|&each| each.into()).collect();
        // SAFETY: the mask has an item for each row.
        self.change(|handle| unsafe { Highs_deleteRowsByMask(handle, mask.as_mut_ptr()) });
        let mut is_removed = is_removed.iter();
        self.scales.retain(|_| is_removed.next() == Some(&false));
    }

    fn remove_columns(&mut self, is_removed: &[bool]) {
        let mut mask: Vec<HighsInt> =
            self.columns.iter().map(|&each| is_removed[each].into()).collect();
        // SAFETY: the mask has an item for each column.
        self.change(|handle| unsafe { Highs_deleteColsByMask(handle, mask.as_mut_ptr()) });
        self.columns.retain(|&column| !is_removed[column]);
        self.places.fill(None);
        self.columns.iter().zip(0..).for_each(|(&column, place)| self.places[column] = Some(place));
    }

    fn start_from(&mut self, basic: &[(ColumnId, usize)]) {
        let mut columns = vec![kHighsBasisStatusNonbasic; self.places.len()];
        let mut rows = vec![kHighsBasisStatusBasic; self.scales.len()];
        basic
            .iter()
            .for_each(|&(column, row)| std::mem::swap(&mut columns[column], &mut rows[row]));
        let columns: Vec<_> = self.columns.iter().map(|&column| columns[column]).collect();
        // SAFETY: the arrays have an item for each column and each row.
        self.change(|handle| unsafe { Highs_setBasis(handle, columns.as_ptr(), rows.as_ptr()) });
    }

    fn solve(&mut self, cutoff: f64, iterations: u64, answer: &mut Answer) -> Status {
        answer.point = vec![0.0; self.places.len()];
        answer.multipliers.resize(self.scales.len(), 0.0);
        if self.is_broken {
            return Status::Failed;
        }
        let (handle, multipliers) = (self.handle, answer.multipliers.as_mut_ptr());
        let (mut done, mut has_ray, mut point) = (0, 0, vec![0.0; self.columns.len()]);
        // SAFETY: the names are C strings, and the arrays have an item for each column or row.
        let status = unsafe {
            Highs_setDoubleOptionValue(
                handle,
                c"objective_bound".as_ptr(),
                -cutoff * self.objective_unit,
            );
            let iterations = iterations.try_into().unwrap_or(HighsInt::MAX);
            Highs_setIntOptionValue(handle, c"simplex_iteration_limit".as_ptr(), iterations);
            Highs_run(handle);
            Highs_getIntInfoValue(handle, c"simplex_iteration_count".as_ptr(), &mut done);
            let status = match Highs_getModelStatus(handle) {
                MODEL_STATUS_OPTIMAL => Status::Optimal,
                MODEL_STATUS_OBJECTIVE_BOUND => Status::CutOff,
                MODEL_STATUS_INFEASIBLE => Status::Infeasible,
                MODEL_STATUS_REACHED_ITERATION_LIMIT => Status::Unfinished,
                _ => Status::Failed,
            };
            match status {
                Status::Infeasible => Highs_getDualRay(handle, &mut has_ray, multipliers),
                Status::Failed => Highs_clearSolver(handle),
                _ => Highs_getSolution(
                    handle,
                    point.as_mut_ptr(),
                    null_mut(),
                    null_mut(),
                    multipliers,
                ),
            };
            status
        };
        self.columns
            .iter()
            .zip(point)
            .for_each(|(&column, value)| answer.point[column] = value / self.units[column]);
        answer.iterations = done.max(0) as u64;
        self.unscale(&mut answer.multipliers, -1.0);
        status
    }

    fn basis(&mut self) -> Vec<Option<ColumnId>> {
        let mut basic = vec![-1; self.scales.len()];
        if !self.is_broken {
            // SAFETY: the array has an item for each row.
            unsafe { Highs_getBasicVariables(self.handle, basic.as_mut_ptr()) };
        }
        basic.into_iter().map(|place| Some(self.columns[usize::try_from(place).ok()?])).collect()
    }

    fn tableau_row(&mut self, position: usize) -> Vec<f64> {
        let mut multipliers = vec![0.0; self.scales.len()];
        if !self.is_broken {
            let (row, dense) = (position as HighsInt, multipliers.as_mut_ptr());
            // SAFETY: the array has an item for each row, and HiGHS checks the position.
            unsafe { Highs_getBasisInverseRow(self.handle, row, dense, null_mut(), null_mut()) };
        }
        self.unscale(&mut multipliers, 1.0);
        multipliers
    }
}

impl Drop for Highs {
    fn drop(&mut self) {
        // SAFETY: the handle came from `Highs_create`, and is not used again.
        unsafe { Highs_destroy(self.handle) }
    }
}
