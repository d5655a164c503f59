//! Which rows the simplex has. An inequality joins when it is violated, and leaves when it is idle.

use super::rows::Row;
use super::simplex::{Answer, Simplex};

/// A relaxation of up to this many rows starts with them all.
const FEW_ROWS: usize = 300;
/// A row that is violated by less than this distance is not worth adding.
pub const LEAST_EFFICACY: f64 = 1e-5;
/// The most that join at once: this many, and a share of those that are there.
const BATCH: usize = 50;
const BATCH_ODDS: usize = 3;
/// A row leaves after so many solves without a part in the answer, or fewer at the root.
const IDLE_SOLVES: u32 = 60;
const IDLE_SOLVES_AT_ROOT: u32 = 3;
/// Cuts that wait may have this many terms in all; the oldest go first.
const WAITING_CUT_TERMS: usize = 100_000;

pub struct Entry {
    pub row: Row,
    pub is_cut: bool,
    idle_solves: u32,
}

#[derive(Default)]
pub struct Pool {
    /// In the simplex's order.
    pub active: Vec<Entry>,
    pub waiting: Vec<Entry>,
    pub active_terms: usize,
    pub work: u64,
}

impl Pool {
    pub fn new(rows: Vec<Row>, simplex: &mut dyn Simplex) -> Self {
        let are_few = rows.len() <= FEW_ROWS;
        let entries = rows.into_iter().map(|row| Entry { row, is_cut: false, idle_solves: 0 });
        // Without the rows over a column that lacks an end, there may be no point to check others at.
        let (first, waiting) =
            entries.partition(|entry| are_few || entry.row.is_equation || !entry.row.is_closed);
        let mut pool = Self { waiting, ..Self::default() };
        pool.activate(first, simplex);
        pool
    }

    pub fn rows(&self) -> impl Iterator<Item = &Row> + Clone {
        self.active.iter().map(|entry| &entry.row)
    }

    /// The model's own, in or out of the simplex, whose columns all have both ends.
    pub fn closed_rows(&self) -> impl Iterator<Item = &Row> {
        let entries = self.active.iter().chain(&self.waiting);
        entries.filter(|entry| !entry.is_cut && entry.row.is_closed).map(|entry| &entry.row)
    }

    fn activate(&mut self, entries: Vec<Entry>, simplex: &mut dyn Simplex) -> bool {
        if entries.is_empty() {
            return false;
        }
        simplex.add_rows(&entries.iter().map(|entry| &entry.row).collect::<Vec<_>>());
        self.active_terms += entries.iter().map(|entry| entry.row.terms.len()).sum::<usize>();
        self.active.extend(entries);
        true
    }

    /// Returns whether there were any.
    pub fn add_cuts(&mut self, cuts: Vec<Row>, simplex: &mut dyn Simplex) -> bool {
        let entries = cuts.into_iter().map(|row| Entry { row, is_cut: true, idle_solves: 0 });
        self.activate(entries.collect(), simplex)
    }

    /// Adds the waiting rows that a point violates most. Returns whether there were any.
    pub fn add_violated(&mut self, point: &[f64], simplex: &mut dyn Simplex) -> bool {
        self.work +=
            self.waiting.iter().map(|entry| 2 + entry.row.terms.len() as u64).sum::<u64>() / 4;
        let efficacies = self.waiting.iter().map(|entry| entry.row.efficacy(point)).zip(0..);
        let mut violated: Vec<(f64, usize)> =
            efficacies.filter(|each| each.0 > LEAST_EFFICACY).collect();
        violated.sort_by(|left, right| right.0.total_cmp(&left.0));
        violated.truncate(BATCH + self.active.len() / BATCH_ODDS);
        let mut is_chosen = vec![false; self.waiting.len()];
        violated.into_iter().for_each(|(_, place)| is_chosen[place] = true);
        let mut is_chosen = is_chosen.into_iter();
        let entries = self.waiting.extract_if(.., |_| is_chosen.next() == Some(true)).collect();
        self.activate(entries, simplex)
    }

    /// They must be 0 in every solution.
    pub fn remove_columns(&mut self, is_removed: &[bool], simplex: &mut dyn Simplex) {
        simplex.remove_columns(is_removed);
        for entry in self.active.iter_mut().chain(&mut self.waiting) {
            entry.row.terms.retain(|term| !is_removed[term.0]);
        }
        self.active_terms = self.rows().map(|row| row.terms.len()).sum();
    }

    pub fn note_answer(&mut self, answer: &Answer) {
        for (entry, &multiplier) in self.active.iter_mut().zip(&answer.multipliers) {
            entry.idle_solves = if multiplier == 0.0 { entry.idle_solves + 1 } else { 0 };
        }
    }

    /// Only rows with a slack leave, so that the basis stays one.
    pub fn remove_idle(&mut self, point: &[f64], at_root: bool, simplex: &mut dyn Simplex) {
        let patience = if at_root { IDLE_SOLVES_AT_ROOT } else { IDLE_SOLVES };
        let is_idle = |entry: &Entry| {
            entry.idle_solves >= patience
                && !entry.row.is_equation
                && entry.row.efficacy(point) < -LEAST_EFFICACY
        };
        let is_removed: Vec<_> = self.active.iter().map(is_idle).collect();
        if !is_removed.contains(&true) {
            return;
        }
        simplex.remove_rows(&is_removed);
        let mut is_removed = is_removed.into_iter();
        for entry in self.active.extract_if(.., |_| is_removed.next() == Some(true)) {
            self.active_terms -= entry.row.terms.len();
            self.waiting.push(Entry { idle_solves: 0, ..entry });
        }
        let terms = |entry: &Entry| if entry.is_cut { entry.row.terms.len() } else { 0 };
        let mut total: usize = self.waiting.iter().map(terms).sum();
        self.waiting.retain(|entry| {
            let stays = !entry.is_cut || total <= WAITING_CUT_TERMS;
            total -= if stays { 0 } else { terms(entry) };
            stays
        });
    }
}
