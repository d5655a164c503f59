//! The branch and cut of HiGHS, which Pharos itself never calls.
#![allow(unsafe_code, reason = "this is a C boundary")]

use std::ptr::null;

use highs_sys::*;

pub struct Column {
    pub range: (f64, f64),
    pub cost: f64,
    pub is_integer: bool,
}

pub struct Row {
    pub terms: Vec<(usize, f64)>,
    pub range: (f64, f64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Answer {
    Infeasible,
    Least(f64),
    Unbounded,
}

pub fn minimise(columns: &[Column], rows: &[Row]) -> Answer {
    // Once there is a solution, the problem is unbounded if it is not solved.
    match (run(columns, rows, 0.0).0, run(columns, rows, 1.0)) {
        (MODEL_STATUS_INFEASIBLE, _) => Answer::Infeasible,
        (MODEL_STATUS_OPTIMAL, (MODEL_STATUS_OPTIMAL, least)) => Answer::Least(least),
        (
            MODEL_STATUS_OPTIMAL,
            (MODEL_STATUS_UNBOUNDED | MODEL_STATUS_UNBOUNDED_OR_INFEASIBLE, _),
        ) => Answer::Unbounded,
        statuses => panic!("HiGHS ends with {statuses:?}"),
    }
}

/// The status and the objective, with the costs times `weight`.
fn run(columns: &[Column], rows: &[Row], weight: f64) -> (HighsInt, f64) {
    // SAFETY: the names are C strings, each row's arrays have the length given, and the handle is
    // not used after it is destroyed.
    unsafe {
        let highs = Highs_create();
        Highs_setBoolOptionValue(highs, c"output_flag".as_ptr(), 0);
        Highs_setIntOptionValue(highs, c"threads".as_ptr(), 1);
        Highs_setStringOptionValue(highs, c"presolve".as_ptr(), c"off".as_ptr());
        for name in [c"mip_rel_gap", c"mip_abs_gap", c"mip_feasibility_tolerance"] {
            Highs_setDoubleOptionValue(highs, name.as_ptr(), 1e-8);
        }
        for (index, Column { range, cost, is_integer }) in (0..).zip(columns) {
            Highs_addCol(highs, weight * cost, range.0, range.1, 0, null(), null());
            Highs_changeColIntegrality(highs, index, (*is_integer).into());
        }
        for Row { terms, range } in rows {
            let (indices, values): (Vec<_>, Vec<_>) =
                terms.iter().map(|term| (term.0 as HighsInt, term.1)).unzip();
            Highs_addRow(
                highs,
                range.0,
                range.1,
                terms.len() as HighsInt,
                indices.as_ptr(),
                values.as_ptr(),
            );
        }
        Highs_run(highs);
        let outcome = (Highs_getModelStatus(highs), Highs_getObjectiveValue(highs));
        Highs_destroy(highs);
        outcome
    }
}
