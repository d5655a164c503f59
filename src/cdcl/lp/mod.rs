//! A linear relaxation as a propagator (Perron, Didier and Gay, "The CP-SAT-LP solver", CP 2023).
//!
//! Floating point only suggests. The simplex's multipliers are rounded to integers, the rows are
//! added up exactly, and that one inequality is propagated. Cuts are made in the same way. So a
//! wrong answer of the simplex costs time, and never a solution.

mod advice;
mod allowance;
mod combination;
mod continuous;
mod crash;
mod cuts;
mod deductions;
pub mod exact;
mod highs;
#[cfg(all(windows, target_env = "gnu"))]
mod mingw;
mod pool;
mod relaxation;
mod rounding;
mod rows;
mod separation;
mod simplex;
#[cfg(test)]
mod tests;

use self::advice::{Adviser, Node};
use self::allowance::Allowance;
use self::combination::{Adder, Precision};
use self::continuous::Ends;
use self::cuts::{Round, TOLERANCE};
use self::deductions::Deductions;
use self::highs::Highs;
use self::pool::Pool;
use self::relaxation::{Objective, Relaxation, Structures};
use self::rounding::Rounding;
use self::rows::{Column, Expression, Range, UNBOUNDED};
use self::separation::Separation;
use self::simplex::{Answer, Simplex, Status};
use super::literal::Literal;
use super::propagator::{Advice, Context, Event, Failure, Past, Propagator};
use super::trail::Trail;
use crate::model::Model;

/// The work of a solve before its first iteration: a fixed part, and one for each row and column.
const SOLVE_WORK: u64 = 8_000;
const LINE_WORK: u64 = 12;
/// A solve is cut short after about this much work, but not before so many iterations.
const LONGEST_SOLVE: u64 = 2_000_000;
const LEAST_ITERATIONS: u64 = 100;
/// The simplex stops this far past the cutoff, so that the exact sum is past it as well.
const CUTOFF_MARGIN: f64 = 0.01;
/// Below the root, a node adds violated rows and solves again this often.
const ROUNDS_AT_A_NODE: u32 = 3;
/// Columns are dropped once no more than this share would be left.
const SHRUNK_SHARE: f64 = 0.8;
/// Beside floats, a wider integer is branched on last. It may be a finely scaled sum of the others,
/// whose steps are below the simplex's tolerance, and branching on that would creep.
const WIDEST_BRANCHED: i64 = 1 << 24;

pub struct Lp {
    columns: Vec<Column>,
    /// About how many of them the simplex still has.
    live_columns: usize,
    objective: Option<Objective>,
    /// `None` if it makes no cuts.
    structures: Option<Structures>,
    simplex: Box<dyn Simplex>,
    pool: Pool,
    /// The columns' ranges now, and as of the last solve.
    ranges: Vec<Range>,
    solved_ranges: Vec<Range>,
    answer: Answer,
    /// Whether the answer's point is optimal for the rows and `solved_ranges`.
    is_optimal: bool,
    /// Whether it is also within the ranges of the current node.
    is_current: bool,
    rounds: u32,
    separation: Separation,
    adder: Adder,
    deductions: Deductions,
    adviser: Adviser,
    allowance: Allowance,
    /// `None` unless the model has floats.
    ends: Option<Ends>,
    /// Whether it has continuous columns, which nothing else reasons about until a leaf.
    is_essential: bool,
    rounding: Rounding,
    /// Whether the root has yet to have a point that obeys all the rows.
    seeks_first_point: bool,
    random: fastrand::Rng,
}

impl Lp {
    /// For a solver at its widest root. Cuts rest on the root of their time, so a solver that is
    /// [restored](super::Solver::restore) must do without. `None` if there is no useful relaxation.
    pub fn new(model: &Model, trail: &Trail, makes_cuts: bool, seed: u64) -> Option<Self> {
        let relaxation = Relaxation::new(model, trail)?;
        let cost = relaxation.objective.map(|objective| (objective.column, objective.sign as f64));
        let mut simplex = Highs::new(relaxation.columns.len(), cost);
        if let Some(units) = relaxation.units.clone() {
            simplex = simplex.with_units(units, cost.map(|cost| cost.0));
        }
        Some(Self::with(relaxation, Box::new(simplex), makes_cuts, seed))
    }

    fn with(
        relaxation: Relaxation,
        mut simplex: Box<dyn Simplex>,
        makes_cuts: bool,
        seed: u64,
    ) -> Self {
        let Relaxation { columns, ranges, rows, objective, structures, units } = relaxation;
        log::info!("the linear relaxation has {} columns and {} rows", columns.len(), rows.len());
        let end = |column: usize, end: i64| match end.abs() == UNBOUNDED
            && !columns[column].is_integer()
        {
            true => f64::INFINITY.copysign(end as f64),
            false => end as f64,
        };
        let mut bounds: Vec<_> = (0..)
            .zip(&ranges)
            .map(|(column, range)| (column, end(column, range.0), end(column, range.1)))
            .collect();
        // At a bound of its own, the objective would leave the point arbitrary.
        if let Some(Objective { column, sign }) = objective {
            let (_, low, high) = bounds[column];
            bounds[column] = if sign > 0 {
                (column, f64::NEG_INFINITY, high + 1.0)
            } else {
                (column, low - 1.0, f64::INFINITY)
            };
        }
        simplex.set_bounds(&bounds);
        let pool = Pool::new(rows, &mut *simplex);
        if let Some(objective) = objective {
            simplex.start_from(&crash::definitions(&pool, objective.column, &ranges));
        }
        let is_essential = columns.iter().any(|column| !column.is_integer());
        Self {
            objective,
            structures: makes_cuts.then_some(structures),
            pool,
            simplex,
            solved_ranges: ranges.clone(),
            ranges,
            answer: Answer::default(),
            is_optimal: false,
            is_current: false,
            rounds: 0,
            separation: Separation::default(),
            adder: Adder::new(columns.len()),
            deductions: Deductions::default(),
            adviser: Adviser::new(columns.len()),
            allowance: Allowance::new(),
            ends: units.map(|_| Ends::default()),
            is_essential,
            rounding: if is_essential && makes_cuts { Rounding::Waiting } else { Rounding::Over },
            seeks_first_point: true,
            random: fastrand::Rng::with_seed(seed),
            live_columns: columns.len(),
            columns,
        }
    }

    fn is_objective(&self, column: usize) -> bool {
        self.objective.is_some_and(|objective| objective.column == column)
    }

    fn seeks_any_point(&self) -> bool {
        self.seeks_first_point && self.objective.is_none()
    }

    /// At the point, apart from its constant.
    fn objective_value(&self) -> f64 {
        self.objective.map_or(0.0, |each| each.sign as f64 * self.answer.point[each.column])
    }

    /// The least that the objective may be within some ranges, likewise.
    fn cutoff(&self, ranges: &[Range]) -> f64 {
        self.objective.map_or(f64::NEG_INFINITY, |Objective { column, sign }| {
            (if sign > 0 { ranges[column].0 } else { -ranges[column].1 }) as f64
        })
    }

    /// Whether another solve would give the same answer, and prune no more.
    fn still_holds(&self) -> bool {
        let holds = |(column, (now, then)): (usize, (&Range, &Range))| {
            let inside = now.0 as f64 - TOLERANCE..=now.1 as f64 + TOLERANCE;
            now == then
                || self.is_objective(column)
                || (then.0 <= now.0
                    && now.1 <= then.1
                    && inside.contains(&self.answer.point[column]))
        };
        self.is_optimal
            && self.cutoff(&self.ranges) == self.cutoff(&self.solved_ranges)
            && self.ranges.iter().zip(&self.solved_ranges).enumerate().all(holds)
    }

    /// Returns the status, and the work that it took.
    fn solve(&mut self) -> (Status, u64) {
        let changed = (0..self.columns.len()).filter(|&column| {
            self.ranges[column] != self.solved_ranges[column] && !self.is_objective(column)
        });
        let bounds: Vec<_> = changed
            .map(|column| (column, self.ranges[column].0 as f64, self.ranges[column].1 as f64))
            .collect();
        self.simplex.set_bounds(&bounds);
        self.solved_ranges.copy_from_slice(&self.ranges);
        let (rows, columns, terms) = (
            self.pool.active.len() as u64,
            self.live_columns as u64,
            self.pool.active_terms as u64,
        );
        // Fitted to HiGHS's times, as a clock would keep runs from repeating.
        let iteration_work = 200 + 2 * rows + columns / 2 + terms / 16;
        let iterations = (LONGEST_SOLVE / iteration_work).max(LEAST_ITERATIONS);
        let status = self.simplex.solve(
            self.cutoff(&self.ranges) - CUTOFF_MARGIN,
            iterations,
            &mut self.answer,
        );
        self.is_optimal = status == Status::Optimal;
        self.pool.note_answer(&self.answer);
        (
            status,
            SOLVE_WORK
                + LINE_WORK * (rows + columns)
                + terms
                + self.answer.iterations * iteration_work,
        )
    }

    /// Returns whether it pruned.
    fn deduce(&mut self, context: &mut Context, status: Status) -> Result<bool, Failure> {
        let signs: &[i64] = match status {
            Status::Infeasible => &[1, -1],
            _ if status == Status::Failed || self.objective.is_none() => &[],
            _ => &[1],
        };
        for &sign in signs {
            let (rows, multipliers) = (self.pool.rows(), &self.answer.multipliers);
            let inequality = match &self.ends {
                None => self.adder.derive(rows, multipliers, sign, Precision::USUAL),
                Some(ends) => (self.adder.derive(rows, multipliers, sign, Precision::FINE))
                    .and_then(|sum| ends.eliminate(sum, &self.columns, &self.ranges)),
            };
            let is_telling =
                |each: &Expression| status != Status::Infeasible || each.least(&self.ranges) > 0;
            if let Some(inequality) = inequality.filter(is_telling) {
                return self.deductions.enforce(context, &inequality, &self.columns, &self.ranges);
            }
        }
        Ok(false)
    }

    /// At a root that only narrows: drops the columns that are fixed to 0, once they are many.
    fn shrink(&mut self, trail: &Trail) {
        if !self.is_optimal || trail.level() > 0 || self.structures.is_none() {
            return;
        }
        let mut is_removed: Vec<_> = self.ranges.iter().map(|&range| range == (0, 0)).collect();
        let left = |is_removed: &[bool]| is_removed.iter().filter(|&&each| !each).count();
        if (left(&is_removed) as f64) < SHRUNK_SHARE * self.live_columns as f64 {
            self.live_columns = left(&is_removed);
            let kept = self
                .simplex
                .basis()
                .into_iter()
                .flatten()
                .chain(self.objective.map(|each| each.column));
            kept.for_each(|column| is_removed[column] = false);
            self.pool.remove_columns(&is_removed, &mut *self.simplex);
            self.is_optimal = false;
        }
    }

    /// After an optimal solve. Returns whether it added rows.
    fn strengthen(&mut self, at_root: bool) -> bool {
        let (point, simplex) = (&self.answer.point, &mut *self.simplex);
        if at_root {
            self.adviser.root_point.clone_from(point);
        } else if self.rounds >= ROUNDS_AT_A_NODE {
            return false;
        }
        let was_violated = self.pool.add_violated(point, simplex);
        self.seeks_first_point &= was_violated;
        let wants_cuts = at_root && matches!(self.rounding, Rounding::Over);
        let has_added = was_violated || (wants_cuts && self.add_cuts());
        // The basis is factorised again anyway. Without an objective every row seems idle, and
        // the first point would be sought in circles.
        if has_added && !self.seeks_any_point() {
            self.pool.remove_idle(&self.answer.point, at_root, &mut *self.simplex);
        }
        has_added
    }

    /// Returns whether there were any.
    fn add_cuts(&mut self) -> bool {
        let bound = self.objective_value();
        let Some(structures) = self.structures.as_ref().filter(|_| self.separation.goes_on(bound))
        else {
            return false;
        };
        let mut round = Round {
            point: &self.answer.point,
            columns: &self.columns,
            ranges: &self.ranges,
            pool: &self.pool,
            adder: &mut self.adder,
            random: &mut self.random,
            found: Vec::new(),
            work: 0,
        };
        let cuts = round.separate(structures, &mut *self.simplex);
        self.pool.work += round.work;
        let rows = self.pool.active.len();
        log::debug!(
            "the relaxation reaches {bound:.2} with {rows} rows, and gets {} cuts",
            cuts.len()
        );
        self.pool.add_cuts(cuts, &mut *self.simplex)
    }
}

impl Propagator for Lp {
    fn events(&self) -> Vec<Event> {
        vec![Event::Fixpoint]
    }

    fn propagate(&mut self, context: &mut Context) -> Result<(), Failure> {
        self.is_current = false;
        match self.rounding {
            Rounding::Descending(_) => return Ok(()),
            // The search takes no advice.
            Rounding::Waiting if context.level() > 0 => self.rounding = Rounding::Over,
            _ => {}
        }
        // The ends must follow each root, even one that has widened. And without an objective, the
        // first point may be all that it ever tells, if there is none.
        let is_needed = self.is_essential
            || (context.level() == 0 && (self.ends.is_some() || self.seeks_any_point()));
        if !(self.allowance.permits(context.stepper.registers().work) || is_needed) {
            return Ok(());
        }
        context.work += self.columns.len() as u64;
        self.ranges
            .iter_mut()
            .zip(&self.columns)
            .for_each(|(range, column)| *range = column.range(context));
        if let Some(ends) = self.ends.as_mut().filter(|_| context.level() == 0) {
            let entries = self.pool.active.iter().chain(&self.pool.waiting);
            context.work +=
                ends.update(entries.map(|entry| &entry.row), &self.columns, &self.ranges);
        }
        if self.still_holds() {
            self.is_current = true;
            self.shrink(context);
            return Ok(());
        }
        let (status, work) = self.solve();
        let bound = if status == Status::Infeasible {
            self.cutoff(&self.ranges)
        } else {
            self.objective_value()
        };
        self.adviser.observe(context.level(), bound, &self.ranges);
        let outcome = self.deduce(context, status);
        let has_added = self.is_optimal && outcome.is_ok() && self.strengthen(context.level() == 0);
        self.is_optimal &= !has_added;
        self.is_current = self.is_optimal;
        self.shrink(context);
        let goes_on = has_added || (status == Status::Unfinished && context.level() == 0);
        self.rounds = if goes_on { self.rounds + 1 } else { 0 };
        if goes_on {
            context.run_again();
        }
        self.separation.note_solve();
        context.work +=
            work + std::mem::take(&mut self.adder.work) + std::mem::take(&mut self.pool.work);
        self.allowance.note_solve(context.work, outcome.is_err(), matches!(outcome, Ok(true)));
        outcome.map(drop)
    }

    fn explain(&mut self, _: &Past, tag: u32, needed: Literal, reason: &mut Vec<Literal>) {
        self.deductions.explain(tag, needed, reason);
    }

    fn backtrack(&mut self, level: usize) {
        self.deductions.backtrack(level);
        self.is_current = false;
        if matches!(self.rounding, Rounding::Descending(_)) {
            self.rounding = Rounding::Over;
        }
    }

    fn advise(&mut self, trail: &Trail, advice: Advice, best: Option<&[i64]>) -> Option<Literal> {
        if let Some(literal) = self.rounding.next(&self.columns, |column| column.range(trail)) {
            return Some(literal);
        }
        let objective = self.is_current.then(|| self.objective_value())?;
        let node = Node {
            columns: &self.columns,
            ranges: &self.ranges,
            point: &self.answer.point,
            objective,
            objective_column: self.objective.map(|objective| objective.column),
            widest: if self.ends.is_some() { WIDEST_BRANCHED } else { i64::MAX },
            level: trail.level(),
            best,
        };
        if matches!(self.rounding, Rounding::Waiting) {
            self.rounding = Rounding::of(node.open_columns(), node.point, node.ranges);
            // So that the root is solved again, and gets its cuts.
            self.is_optimal = false;
            return self.rounding.next(&self.columns, |column| column.range(trail));
        }
        self.adviser
            .advise(&node, advice)
            .or_else(|| self.adviser.advise(&Node { widest: i64::MAX, ..node }, advice))
    }
}
