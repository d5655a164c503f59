//! A first basis in which the objective, and the columns that only carry its terms, are basic.
//!
//! All cost lies on one column, so from the usual first basis every other would look alike, and
//! the dual simplex would wander.

use super::pool::Pool;
use super::rows::{ColumnId, Range};

/// Columns, each with the position of the active equation that defines it.
pub fn definitions(pool: &Pool, objective: ColumnId, ranges: &[Range]) -> Vec<(ColumnId, usize)> {
    let mut uses = vec![Vec::new(); ranges.len()];
    for (position, entry) in pool.active.iter().chain(&pool.waiting).enumerate() {
        entry.row.terms.iter().for_each(|term| uses[term.0].push(position));
    }
    let (mut has_basic, mut definitions) =
        (vec![false; pool.active.len() + pool.waiting.len()], Vec::new());
    let mut waiting = vec![objective];
    while let Some(column) = waiting.pop() {
        // A row with no basic column keeps the basis triangular.
        let is_free = |&&position: &&usize| {
            let row = pool.active.get(position).map(|entry| &entry.row);
            row.is_some_and(|row| row.is_equation && !has_basic[position])
        };
        if let Some(&position) = uses[column].iter().find(is_free) {
            uses[column].iter().for_each(|&position| has_basic[position] = true);
            definitions.push((column, position));
            let carries =
                |&other: &ColumnId| uses[other].len() == 2 && ranges[other].1 - ranges[other].0 > 1;
            waiting
                .extend(pool.active[position].row.terms.iter().map(|term| term.0).filter(carries));
        }
    }
    definitions
}
