//! Constraints on which values an array takes: `all_different`, `table` and the counts.

use super::Arguments;

pub fn distinct(values: impl Iterator<Item = i128>) -> bool {
    let mut values: Vec<_> = values.collect();
    values.sort_unstable();
    values.windows(2).all(|pair| pair[0] != pair[1])
}

pub fn count(values: impl Iterator<Item = i128>, counts: impl Fn(i128) -> bool) -> i128 {
    values.map(|value| i128::from(counts(value))).sum()
}

/// Whether `items` is one of the rows that `cells` holds end to end.
pub fn is_row(items: Arguments<'_>, cells: Arguments<'_>) -> bool {
    let mut row_starts = (0..cells.len()).step_by(items.len());
    row_starts
        .any(|start| (0..items.len()).all(|column| items.int(column) == cells.int(start + column)))
}
