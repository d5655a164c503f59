//! Branching by the simplex's point.

use super::cuts::TOLERANCE;
use super::rows::{Column, ColumnId, Range};
use crate::cdcl::literal::Literal;
use crate::cdcl::propagator::Advice;

/// The least loss that a side counts as, so that the other side still matters in their product.
const LEAST_LOSS: f64 = 1e-6;

/// The objective lost for each unit that a column was moved, on average (Bénichou et al., 1971).
#[derive(Clone, Copy, Default)]
struct PseudoCost {
    total: f64,
    trials: f64,
}

/// A decision whose effect is yet to be seen.
struct Trial {
    column: ColumnId,
    is_up: bool,
    distance: f64,
    objective: f64,
    level: usize,
}

pub struct Adviser {
    /// By column: down, and up.
    costs: Vec<[PseudoCost; 2]>,
    /// Over binary columns, and over others.
    usual: [PseudoCost; 2],
    trial: Option<Trial>,
    pub root_point: Vec<f64>,
}

/// A point that is optimal within the ranges.
pub struct Node<'a> {
    pub columns: &'a [Column],
    pub ranges: &'a [Range],
    pub point: &'a [f64],
    pub objective: f64,
    pub objective_column: Option<ColumnId>,
    /// A column with a wider range is not branched on.
    pub widest: i64,
    pub level: usize,
    pub best: Option<&'a [i64]>,
}

impl PseudoCost {
    fn add(&mut self, loss: f64) {
        *self = Self { total: self.total + loss, trials: self.trials + 1.0 };
    }

    fn mean(self) -> Option<f64> {
        (self.trials > 0.0).then(|| self.total / self.trials)
    }
}

impl Node<'_> {
    pub fn open_columns(&self) -> impl Iterator<Item = ColumnId> {
        (0..self.columns.len()).filter(|&column| {
            (1..=self.widest).contains(&(self.ranges[column].1 - self.ranges[column].0))
                && self.columns[column].is_integer()
                && Some(column) != self.objective_column
        })
    }

    /// Within the column's range, whatever the simplex said.
    fn value(&self, column: ColumnId) -> f64 {
        self.point[column].max(self.ranges[column].0 as f64).min(self.ranges[column].1 as f64)
    }

    fn fraction(&self, column: ColumnId) -> Option<f64> {
        let fraction = self.value(column) - self.value(column).floor();
        (TOLERANCE..1.0 - TOLERANCE).contains(&fraction).then_some(fraction)
    }

    fn is_binary(&self, column: ColumnId) -> bool {
        self.ranges[column].1 - self.ranges[column].0 == 1
    }

    /// A step towards fixing some columns to given values. What rises goes first, as it propagates.
    fn towards(&self, values: impl Iterator<Item = (ColumnId, i64)>) -> Option<Literal> {
        let mut lowering = None;
        for (column, value) in values {
            let (low, high) = self.ranges[column];
            if value > low {
                return Some(self.columns[column].at_least(value.min(high)));
            }
            lowering = lowering.or(Some(self.columns[column].at_most(low)));
        }
        lowering
    }
}

impl Adviser {
    pub fn new(columns: usize) -> Self {
        Self {
            costs: vec![Default::default(); columns],
            usual: Default::default(),
            trial: None,
            root_point: Vec::new(),
        }
    }

    /// After a solve at some level, with the objective's bound there.
    pub fn observe(&mut self, level: usize, objective: f64, ranges: &[Range]) {
        if let Some(trial) =
            self.trial.take().filter(|trial| trial.level + 1 == level && objective.is_finite())
        {
            let loss = (trial.objective - objective).max(0.0) / trial.distance;
            self.costs[trial.column][usize::from(trial.is_up)].add(loss);
            self.usual[usize::from(ranges[trial.column].1 - ranges[trial.column].0 > 1)].add(loss);
        }
    }

    pub fn advise(&mut self, node: &Node, advice: Advice) -> Option<Literal> {
        let agreed = (advice == Advice::Agree).then(|| self.agreed(node)).flatten();
        agreed.or_else(|| self.split(node, advice)).or_else(|| {
            node.towards(
                node.open_columns().map(|column| (column, node.value(column).round() as i64)),
            )
        })
    }

    /// Keeps what the root's point and the best solution agree on, which is the neighbourhood of
    /// Danna, Rothberg and Le Pape's RINS (Mathematical Programming 2005).
    fn agreed(&self, node: &Node) -> Option<Literal> {
        let best = node.best.filter(|_| !self.root_point.is_empty())?;
        let values =
            node.open_columns().map(|column| (column, node.columns[column].value_in(best)));
        node.towards(values.filter(|&(column, value)| {
            let (low, high) = node.ranges[column];
            (low..=high).contains(&value)
                && (self.root_point[column] - value as f64).abs() < TOLERANCE
        }))
    }

    fn split(&mut self, node: &Node, advice: Advice) -> Option<Literal> {
        let losses = |column: ColumnId, fraction: f64| {
            let usual = self.usual[usize::from(!node.is_binary(column))].mean().unwrap_or(1.0);
            let [down, up] = self.costs[column].map(|cost| cost.mean());
            let cost = |own: Option<f64>, other: Option<f64>| {
                own.or(other).unwrap_or(usual).max(LEAST_LOSS)
            };
            (cost(down, up) * fraction, cost(up, down) * (1.0 - fraction))
        };
        let merit = |column: ColumnId, fraction: f64| match advice {
            Advice::Dive => fraction,
            _ => losses(column, fraction).0 * losses(column, fraction).1,
        };
        let fractional =
            node.open_columns().filter_map(|column| Some((column, node.fraction(column)?)));
        let rated = fractional.map(|(column, fraction)| {
            ((node.is_binary(column), merit(column, fraction)), column, fraction)
        });
        let (_, column, fraction) = rated
            .max_by(|left, right| left.0.0.cmp(&right.0.0).then(left.0.1.total_cmp(&right.0.1)))?;
        let below = node.value(column).floor() as i64;
        let is_up = match (advice, node.best) {
            (Advice::Dive, _) => node.is_binary(column) || fraction > 0.5,
            (_, Some(best)) => node.columns[column].value_in(best) > below,
            _ => fraction > 0.5,
        };
        let distance = if is_up { 1.0 - fraction } else { fraction };
        self.trial =
            Some(Trial { column, is_up, distance, objective: node.objective, level: node.level });
        Some(if is_up {
            node.columns[column].at_least(below + 1)
        } else {
            node.columns[column].at_most(below)
        })
    }
}
