//! The linear program of one leaf, some of whose inequalities may be strict.
//!
//! Those have a solution exactly if they can all hold with some margin. The best value may then be
//! only approached, and a point within the tolerance of it will do.

use crate::cdcl::lp::exact::{Optimum, Problem, Verdict};
use crate::model::floats::Limits;
use crate::real::{Rational, exactly, nearest};

/// A solution is optimal if none is better by more than this share of its size, and by this much
/// more if the objective is continuous.
const RELATIVE_TOLERANCE: f64 = 1e-9;
const ABSOLUTE_TOLERANCE: f64 = 9e-7;
/// Margins are shares of their row's largest term, or of 1. None above this is sought.
const WIDEST_MARGIN: f64 = 1.0 / 1024.0;
/// A point that is not exact is only trusted to have a margin above this.
const CLEAR_MARGIN: f64 = 1e-10;
/// A margin that outlasts the rounding of a row's terms to doubles, and their printing.
const VISIBLE_MARGIN: f64 = 4.0 * f64::EPSILON;
/// Rows that contradict each other by less than this share of their terms are taken to do so only
/// by the rounding of their numbers. So many such contradictions are mended at one leaf.
const ROUNDING: f64 = 1e-13;
const MOST_MENDED: usize = 100;
/// A ray that gains less than this share of the greatest gain may do so only by rounding.
const CLEAR_GAIN: f64 = 1e-11;

pub fn tolerance(objective: f64, is_continuous: bool) -> f64 {
    RELATIVE_TOLERANCE * objective.abs() + if is_continuous { ABSOLUTE_TOLERANCE } else { 0.0 }
}

pub struct Strict {
    pub closure: Problem,
    /// The rows that must have some slack.
    pub strict: Vec<usize>,
    /// By row: how far rounding may have moved its limit.
    pub noises: Vec<f64>,
    /// By row: the sum of the sizes of the terms that its limit stands for.
    pub sizes: Vec<f64>,
    /// The objective is this plus the gains.
    pub offset: f64,
}

impl Strict {
    /// Its point is within the range of doubles. An optimum's value is within the [`tolerance`] of
    /// its bound, unless doubles cannot come so near and still keep the strict rows.
    pub fn solve(mut self) -> Verdict {
        let overflows = |point: &[Rational]| point.iter().any(|each| nearest(each).is_infinite());
        let is_unbounded = match self.solve_in_reals() {
            Verdict::Optimal(Optimum { point, .. }) if overflows(&point) => false,
            Verdict::Unbounded(point) if overflows(&point) => true,
            verdict => return verdict,
        };
        for [low, high] in &mut self.closure.limits {
            *low = low.take().max(Some(exactly(f64::MIN)));
            *high = high.take().into_iter().chain([exactly(f64::MAX)]).min();
        }
        if self.closure.limits.iter().any(|[low, high]| low > high) {
            return Verdict::Infeasible(vec![Rational::ZERO; self.closure.rows.len()]);
        }
        match self.solve_in_reals() {
            Verdict::Optimal(optimum) if is_unbounded => Verdict::Unbounded(optimum.point),
            verdict => verdict,
        }
    }

    fn solve_in_reals(&mut self) -> Verdict {
        if self.closure.limits.is_empty() {
            let [value, bound] = [Rational::ZERO; 2];
            return Verdict::Optimal(Optimum {
                point: Vec::new(),
                value,
                bound,
                multipliers: Vec::new(),
            });
        }
        let mut mends = 0..MOST_MENDED;
        loop {
            let verdict = match self.attempt(true) {
                Verdict::Optimal(Optimum { point, .. }) if !self.has_margin(&point, 0.0) => {
                    self.attempt(false)
                }
                verdict => verdict,
            };
            match &verdict {
                Verdict::Infeasible(multipliers)
                    if mends.next().and_then(|_| self.mend(multipliers)).is_some() => {}
                _ => return verdict,
            }
        }
    }

    /// For an unbounded program: whether some ray gains more than rounded weights could explain.
    pub fn has_clear_ray(self) -> bool {
        let mut cone = self.closure;
        cone.rows.iter_mut().for_each(|row| row.limit = Rational::ZERO);
        for limits in &mut cone.limits {
            let reach =
                |side: usize, sign: i64| Some((sign * i64::from(limits[side].is_none())).into());
            *limits = [reach(0, -1), reach(1, 1)];
        }
        let greatest = cone.gains.iter().map(|gain| nearest(gain).abs()).fold(0.0, f64::max);
        matches!(cone.solve(|_| false), Verdict::Optimal(ray) if nearest(&ray.value) > CLEAR_GAIN * greatest)
    }

    /// Moves the limit of one row by just enough to void a refutation, if that is mere rounding.
    fn mend(&mut self, multipliers: &[Rational]) -> Option<()> {
        let Problem { rows, limits, .. } = &self.closure;
        let used = (0..rows.len()).filter(|&row| !multipliers[row].is_zero());
        let end = |limits: &Limits| limits.iter().flatten().min_by_key(|end| end.sqr()).cloned();
        let ends: Vec<_> = limits.iter().map(|limits| end(limits).unwrap_or_default()).collect();
        let weight = |row: usize| nearest(&multipliers[row]).abs() * rows[row].largest_term(&ends);
        let heaviest =
            used.clone().max_by(|&left, &right| weight(left).total_cmp(&weight(right)))?;
        let noise: f64 =
            used.clone().map(|row| nearest(&multipliers[row]).abs() * self.noises[row]).sum();
        let excess = self
            .closure
            .excess(multipliers)
            .filter(|excess| nearest(excess) < ROUNDING * weight(heaviest) + noise)?;
        if used.into_iter().any(|row| self.strict.contains(&row)) {
            return None;
        }
        self.closure.rows[heaviest].limit += excess / &multipliers[heaviest];
        Some(())
    }

    fn tolerance_at(&self, value: &Rational) -> f64 {
        tolerance(self.offset + nearest(value), true)
    }

    fn scale(&self, row: usize, point: &[Rational]) -> f64 {
        self.closure.rows[row].largest_term(point).max(self.sizes[row]).clamp(1.0, f64::MAX)
    }

    fn has_margin(&self, point: &[Rational], margin: f64) -> bool {
        let slack = |row: usize| self.closure.rows[row].slack_at(point);
        self.strict.iter().all(|&row| slack(row) > exactly(margin * self.scale(row, point)))
    }

    /// Takes suggested points if it `trusts` them, and then may return one that is not strict.
    fn attempt(&self, trusts: bool) -> Verdict {
        let is_near = |optimum: &Optimum| {
            trusts
                && nearest(&(&optimum.bound - &optimum.value))
                    <= self.tolerance_at(&optimum.value) / 4.0
        };
        let mut verdict = self.closure.solve(is_near);
        let point = match &verdict {
            Verdict::Optimal(Optimum { point, .. }) | Verdict::Unbounded(point)
                if !self.has_margin(point, CLEAR_MARGIN) =>
            {
                point
            }
            _ => return verdict,
        };
        let columns = point.len();
        let mut inner = self.with_margin(point);
        let is_clear = |optimum: &Optimum| trusts && nearest(&optimum.value) > CLEAR_MARGIN;
        let mut widest = match inner.solve(|each| each.bound <= Rational::ZERO || is_clear(each)) {
            Verdict::Optimal(widest) if widest.bound > Rational::ZERO => widest,
            Verdict::Optimal(Optimum { multipliers, .. }) | Verdict::Infeasible(multipliers) => {
                return Verdict::Infeasible(multipliers);
            }
            Verdict::Unbounded(_) => unreachable!("the margin has a limit"),
        };
        let Verdict::Optimal(outer) = &mut verdict else {
            widest.point.truncate(columns);
            return Verdict::Unbounded(widest.point);
        };
        // The best point with half that margin, and from there as far out as the tolerance needs.
        inner.limits[columns][0] = Some(&widest.value / Rational::from(2));
        inner.gains = [&self.closure.gains[..], &[Rational::ZERO]].concat();
        if let Verdict::Optimal(better) = inner.solve(|_| trusts) {
            widest = better;
        }
        let loss = &outer.value - self.closure.value_at(&widest.point);
        let allowed = exactly((self.tolerance_at(&outer.value) / 2.0).min(f64::MAX));
        let share = if loss > allowed { allowed / loss } else { Rational::ONE };
        let share = share.max(self.least_share(&outer.point, &widest.point)).min(Rational::ONE);
        for (value, inside) in outer.point.iter_mut().zip(widest.point) {
            *value += (inside - &*value) * &share;
        }
        outer.value = self.closure.value_at(&outer.point);
        verdict
    }

    /// How far to go from a point towards an inner one, for each strict row to hold in doubles.
    fn least_share(&self, outer: &[Rational], inner: &[Rational]) -> Rational {
        let share = |&position: &usize| {
            let row = &self.closure.rows[position];
            let terms = row.terms.iter().map(|(column, weight)| weight * &outer[*column]);
            let size = self.sizes[position] + terms.map(|term| nearest(&term).abs()).sum::<f64>();
            let (slack, wider) = (row.slack_at(outer), row.slack_at(inner));
            let wanted = exactly(VISIBLE_MARGIN * size.min(f64::MAX));
            (wider > slack).then(|| (wanted - &slack) / (wider - slack))
        };
        self.strict.iter().filter_map(share).max().unwrap_or_default()
    }

    /// The problem of the widest margin, which is its last column.
    fn with_margin(&self, point: &[Rational]) -> Problem {
        let mut problem = self.closure.clone();
        for &row in &self.strict {
            let scale = exactly(self.scale(row, point).log2().floor().exp2());
            problem.rows[row].terms.push((point.len(), scale));
        }
        problem.limits.push([Some(Rational::ZERO), Some(exactly(WIDEST_MARGIN))]);
        problem.gains.fill(Rational::ZERO);
        problem.gains.push(Rational::ONE);
        problem
    }
}
