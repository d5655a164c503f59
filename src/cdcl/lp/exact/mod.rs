//! Linear programs in exact fractions.
//!
//! HiGHS suggests a point and multipliers, which are checked here. Where those do not settle the
//! matter, an exact simplex goes on from its basis (Applegate, Cook, Dash and Espinoza, Operations
//! Research Letters 2007). So every bound and every refutation has an exact certificate.

mod tableau;
#[cfg(test)]
mod tests;

use self::tableau::Tableau;
use super::highs::Highs;
use super::simplex::{Answer, Simplex, Status};
use crate::model::floats::Limits;
use crate::real::{Rational, exactly, nearest, simplest_near, total};

/// A suggested point may break a row by this share of the row's largest term.
const VIOLATION: f64 = 1e-12;
/// A suggested number is taken for a simple fraction that lies within this share of it.
const SNAP: f64 = 1e-13;

/// The terms add up to at most `limit`, or to exactly that. No column repeats.
#[derive(Clone, Debug)]
pub struct Inequality {
    pub terms: Vec<(usize, Rational)>,
    pub limit: Rational,
    pub is_equation: bool,
}

/// Maximises the sum of each column times its gain.
#[derive(Clone, Debug)]
pub struct Problem {
    pub limits: Vec<Limits>,
    pub gains: Vec<Rational>,
    pub rows: Vec<Inequality>,
}

#[derive(Debug)]
pub struct Optimum {
    pub point: Vec<Rational>,
    pub value: Rational,
    /// No point is worth more, as the rows times these multipliers show.
    pub bound: Rational,
    pub multipliers: Vec<Rational>,
}

#[derive(Debug)]
pub enum Verdict {
    /// The rows times these multipliers add up to one that no point within the limits obeys.
    Infeasible(Vec<Rational>),
    Optimal(Optimum),
    /// A ray of ever better points starts at this one.
    Unbounded(Vec<Rational>),
}

impl Inequality {
    pub fn slack_at(&self, point: &[Rational]) -> Rational {
        let terms = self.terms.iter().map(|(column, weight)| weight * &point[*column]);
        &self.limit - total(terms)
    }

    pub fn largest_term(&self, point: &[Rational]) -> f64 {
        let terms =
            self.terms.iter().map(|(column, weight)| nearest(weight) * nearest(&point[*column]));
        terms.map(f64::abs).fold(nearest(&self.limit).abs(), f64::max)
    }

    fn nearly_holds(&self, point: &[Rational]) -> bool {
        let slack = nearest(&self.slack_at(point));
        let excess = if self.is_equation { slack.abs() } else { -slack };
        excess <= 0.0 || excess <= VIOLATION * self.largest_term(point)
    }
}

fn snapped(suggestion: f64) -> Rational {
    match suggestion.is_normal() {
        true => simplest_near(suggestion, SNAP).unwrap_or_else(|| exactly(suggestion)),
        false => Rational::ZERO,
    }
}

impl Problem {
    /// An optimum that HiGHS suggests is taken if it `suffices`. Its point may be off by a little.
    /// Any other is exact, and its value is its bound.
    pub fn solve(&self, suffices: impl Fn(&Optimum) -> bool) -> Verdict {
        let (mut highs, mut answer) = (self.rounded(), Answer::default());
        match highs.solve(f64::NEG_INFINITY, u64::MAX, &mut answer) {
            Status::Optimal => {
                if let Some(optimum) = self.checked(&answer).filter(suffices) {
                    return Verdict::Optimal(optimum);
                }
            }
            Status::Infeasible => {
                let mut rays = [1.0, -1.0].into_iter().map(|sign| self.multipliers(&answer, sign));
                if let Some(ray) = rays.find(|ray| self.is_refuted_by(ray)) {
                    return Verdict::Infeasible(ray);
                }
            }
            _ => {}
        }
        let mut tableau = Tableau::new(self);
        tableau.start_from(&highs.standings());
        tableau.solve()
    }

    pub fn value_at(&self, point: &[Rational]) -> Rational {
        total(self.gains.iter().zip(point).map(|(gain, value)| gain * value))
    }

    fn rounded(&self) -> Highs {
        let mut highs = Highs::new(self.limits.len(), self.gains.iter().map(nearest).enumerate());
        let bounds = self.limits.iter().enumerate().map(|(column, [low, high])| {
            let low = low.as_ref().map_or(f64::NEG_INFINITY, nearest);
            (column, low, high.as_ref().map_or(f64::INFINITY, nearest))
        });
        highs.set_bounds(&Vec::from_iter(bounds));
        highs.add_rounded_rows(self.rows.iter().map(|row| {
            let terms = row.terms.iter().map(|(column, weight)| (*column, nearest(weight)));
            (terms.collect(), nearest(&row.limit), row.is_equation)
        }));
        highs
    }

    fn multipliers(&self, answer: &Answer, sign: f64) -> Vec<Rational> {
        let pairs = self.rows.iter().zip(&answer.multipliers);
        let allowed = |(row, each): (&Inequality, &f64)| match row.is_equation {
            true => sign * each,
            false => (sign * each).max(0.0),
        };
        pairs.map(allowed).map(snapped).collect()
    }

    fn checked(&self, answer: &Answer) -> Option<Optimum> {
        let within = |(&value, [low, high]): (&f64, &Limits)| {
            let value = low.iter().cloned().fold(snapped(value), Ord::max);
            high.iter().cloned().fold(value, Ord::min)
        };
        let point: Vec<_> = answer.point.iter().zip(&self.limits).map(within).collect();
        let multipliers = self.multipliers(answer, 1.0);
        let bound = self.bound(&multipliers, self.gains.clone())?;
        (self.rows.iter().all(|row| row.nearly_holds(&point))).then(|| Optimum {
            value: self.value_at(&point),
            point,
            bound,
            multipliers,
        })
    }

    /// What some multipliers show that no point's gains exceed, if anything.
    fn bound(&self, multipliers: &[Rational], mut gains: Vec<Rational>) -> Option<Rational> {
        let mut bound = Rational::ZERO;
        for (row, multiplier) in self.rows.iter().zip(multipliers).filter(|each| !each.1.is_zero())
        {
            if !row.is_equation && *multiplier < Rational::ZERO {
                return None;
            }
            bound += multiplier * &row.limit;
            row.terms.iter().for_each(|(column, weight)| gains[*column] -= multiplier * weight);
        }
        for (gain, limits) in gains.into_iter().zip(&self.limits).filter(|each| !each.0.is_zero()) {
            bound += limits[usize::from(gain > Rational::ZERO)].as_ref()? * gain;
        }
        Some(bound)
    }

    /// By how much the rows times some multipliers are violated at best, if they must be.
    pub fn excess(&self, multipliers: &[Rational]) -> Option<Rational> {
        let bound = self.bound(multipliers, vec![Rational::ZERO; self.limits.len()])?;
        (bound < Rational::ZERO).then(|| -bound)
    }

    fn is_refuted_by(&self, multipliers: &[Rational]) -> bool {
        self.excess(multipliers).is_some()
    }
}
