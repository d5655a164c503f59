//! An exact simplex on a sparse tableau, which first repairs its basis (Dutertre and de Moura, CAV
//! 2006) and then improves it. Bland's rule keeps both from cycling.
//!
//! The variables are the columns, then the sum of each row, then the objective.

use std::cmp::Ordering;

use super::{Optimum, Problem, Verdict};
use crate::cdcl::lp::highs::Standing;
use crate::model::floats::Limits;
use crate::real::{Rational, total};

/// A basic variable as a sum of others, which are not basic, in order.
struct Line {
    basic: usize,
    terms: Vec<(usize, Rational)>,
}

pub struct Tableau<'a> {
    problem: &'a Problem,
    /// The objective's is the last.
    lines: Vec<Line>,
    limits: Vec<Limits>,
    /// Those of the variables that are not basic lie within their limits.
    values: Vec<Rational>,
}

impl Line {
    fn weight(&self, variable: usize) -> Option<&Rational> {
        let place = self.terms.binary_search_by_key(&variable, |term| term.0).ok()?;
        Some(&self.terms[place].1)
    }

    fn take(&mut self, variable: usize) -> Option<Rational> {
        let place = self.terms.binary_search_by_key(&variable, |term| term.0).ok()?;
        Some(self.terms.remove(place).1)
    }

    fn add(&mut self, factor: &Rational, terms: &[(usize, Rational)]) {
        let mut own = std::mem::take(&mut self.terms).into_iter().peekable();
        for (variable, weight) in terms {
            self.terms.extend(std::iter::from_fn(|| own.next_if(|term| term.0 < *variable)));
            let before = own.next_if(|term| term.0 == *variable).map(|term| term.1);
            let sum = before.into_iter().fold(factor * weight, |sum, before| sum + before);
            self.terms.extend((!sum.is_zero()).then_some((*variable, sum)));
        }
        self.terms.extend(own);
    }
}

fn is_positive(value: &Rational) -> bool {
    *value > Rational::ZERO
}

impl<'a> Tableau<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        let sums = problem.rows.iter().map(|row| row.terms.clone());
        let sums = sums.chain([problem.gains.iter().cloned().enumerate().collect()]);
        let lines = (problem.limits.len()..).zip(sums).map(|(basic, mut terms)| {
            terms.retain(|term| !term.1.is_zero());
            terms.sort_by_key(|term| term.0);
            Line { basic, terms }
        });
        let rows = problem.rows.iter();
        let rows =
            rows.map(|row| [row.is_equation.then(|| row.limit.clone()), Some(row.limit.clone())]);
        let limits: Vec<_> =
            problem.limits.iter().cloned().chain(rows).chain([[None, None]]).collect();
        Self { problem, lines: lines.collect(), values: vec![Rational::ZERO; limits.len()], limits }
    }

    /// Takes as much of a basis as is one. The standings are by variable, and may be missing.
    pub fn start_from(&mut self, standings: &[Standing]) {
        let standing = |variable: usize| standings.get(variable).copied();
        let is_leaving =
            |line: &Line| standing(line.basic).is_some_and(|each| each != Standing::Basic);
        for column in 0..self.problem.limits.len() {
            let lines =
                self.lines.iter().enumerate().filter(|_| standing(column) == Some(Standing::Basic));
            let lines = lines.filter(|(_, line)| is_leaving(line) && line.weight(column).is_some());
            if let Some((position, _)) = lines.min_by_key(|(_, line)| line.terms.len()) {
                self.pivot(position, column);
            }
        }
        for (variable, [low, high]) in self.limits.iter().enumerate() {
            let ends =
                if standing(variable) == Some(Standing::High) { [high, low] } else { [low, high] };
            self.values[variable] = ends.into_iter().flatten().next().cloned().unwrap_or_default();
        }
        for line in &self.lines {
            let terms =
                line.terms.iter().map(|(variable, weight)| weight * &self.values[*variable]);
            self.values[line.basic] = total(terms);
        }
    }

    pub fn solve(mut self) -> Verdict {
        if let Err(multipliers) = self.repair() {
            assert!(self.problem.is_refuted_by(&multipliers), "the simplex is exact");
            return Verdict::Infeasible(multipliers);
        }
        let is_bounded = self.improve();
        let point = self.values[..self.problem.limits.len()].to_vec();
        if !is_bounded {
            return Verdict::Unbounded(point);
        }
        let multipliers = self.multipliers(self.lines[self.lines.len() - 1].terms.iter().cloned());
        let bound = self.problem.bound(&multipliers, self.problem.gains.clone());
        let (value, bound) = (self.problem.value_at(&point), bound.expect("the simplex is exact"));
        Verdict::Optimal(Optimum { point, value, bound, multipliers })
    }

    /// Brings every variable within its limits, or returns the multipliers that refute the rows.
    fn repair(&mut self) -> Result<(), Vec<Rational>> {
        loop {
            let broken = self.lines.iter().enumerate().filter_map(|(position, line)| {
                let (value, [low, high]) = (&self.values[line.basic], &self.limits[line.basic]);
                let raised = low.as_ref().filter(|&low| value < low);
                let target = raised.or(high.as_ref().filter(|&high| value > high))?;
                Some((line.basic, position, target - value))
            });
            let Some((basic, position, change)) = broken.min_by_key(|each| each.0) else {
                return Ok(());
            };
            let (line, rises) = (&self.lines[position], is_positive(&change));
            let Some((entering, weight)) = self.mover(line, rises) else {
                let sign = if rises { Rational::ONE } else { Rational::NEG_ONE };
                let terms = line.terms.iter().map(|(variable, weight)| (*variable, weight * &sign));
                return Err(self.multipliers(terms.chain([(basic, -&sign)])));
            };
            self.shift(entering, change / weight);
            self.pivot(position, entering);
        }
    }

    /// Returns whether the objective has a maximum.
    fn improve(&mut self) -> bool {
        while let Some((entering, gain)) = self.mover(&self.lines[self.lines.len() - 1], true) {
            let rises = is_positive(&gain);
            // How far the entering variable moves until one that moves at some rate meets a limit.
            let room = |variable: usize, rate: &Rational| {
                let limit =
                    self.limits[variable][usize::from(is_positive(rate) == rises)].as_ref()?;
                Some((limit - &self.values[variable]) / rate)
            };
            let own = room(entering, &Rational::ONE).map(|step| (step, entering, None));
            let others = self.lines.iter().enumerate().filter_map(|(position, line)| {
                Some((room(line.basic, line.weight(entering)?)?, line.basic, Some(position)))
            });
            let nearer = |order: Ordering| if rises { order } else { order.reverse() };
            let first = others.chain(own).min_by(|a, b| nearer(a.0.cmp(&b.0)).then(a.1.cmp(&b.1)));
            let Some((step, _, position)) = first else { return false };
            self.shift(entering, step);
            position.into_iter().for_each(|position| self.pivot(position, entering));
        }
        true
    }

    /// The first term that can move a line's basic variable up, or down.
    fn mover(&self, line: &Line, upwards: bool) -> Option<(usize, Rational)> {
        let can_move = |(variable, weight): &&(usize, Rational)| {
            let limit = &self.limits[*variable][usize::from(is_positive(weight) == upwards)];
            limit.as_ref() != Some(&self.values[*variable])
        };
        line.terms.iter().find(can_move).cloned()
    }

    /// Changes a variable that is not basic.
    fn shift(&mut self, variable: usize, change: Rational) {
        for line in &self.lines {
            if let Some(weight) = line.weight(variable) {
                self.values[line.basic] += weight * &change;
            }
        }
        self.values[variable] += change;
    }

    fn pivot(&mut self, position: usize, entering: usize) {
        let mut old = std::mem::replace(
            &mut self.lines[position],
            Line { basic: entering, terms: Vec::new() },
        );
        let factor = Rational::NEG_ONE / old.take(entering).expect("the variable is in the line");
        old.add(&Rational::NEG_ONE, &[(old.basic, Rational::ONE)]);
        old.terms.iter_mut().for_each(|term| term.1 *= &factor);
        for line in &mut self.lines {
            if let Some(weight) = line.take(entering) {
                line.add(&weight, &old.terms);
            }
        }
        self.lines[position].terms = old.terms;
    }

    /// The weights that some terms give the rows' sums.
    fn multipliers(&self, terms: impl Iterator<Item = (usize, Rational)>) -> Vec<Rational> {
        let mut multipliers = vec![Rational::ZERO; self.problem.rows.len()];
        for (variable, weight) in terms {
            if let Some(row) = variable.checked_sub(self.problem.limits.len()) {
                multipliers[row] = weight;
            }
        }
        multipliers
    }
}
