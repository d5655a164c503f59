//! Random mixed-integer programs against HiGHS.

use std::fmt::Write;

use fastrand::Rng;

use super::highs::{self, Answer, Column, Row};
use crate::tests::harness::{Case, list, pick, seeds};

const INFINITY: f64 = f64::INFINITY;

/// One program in both forms. Its rows are drawn around a point, so most have a solution.
#[derive(Default)]
struct Twin {
    random: Rng,
    /// Whether its numbers may be irrational.
    is_rough: bool,
    columns: Vec<Column>,
    rows: Vec<Row>,
    point: Vec<f64>,
    switches: Vec<usize>,
    declarations: String,
    constraints: String,
}

fn literal(value: f64) -> String {
    format!("{value:?}").replace("inf", "infinity")
}

fn arguments(terms: &[(usize, f64)]) -> String {
    let weights = list(terms.iter().map(|term| literal(term.1)));
    format!("[{weights}],[{}]", list(terms.iter().map(|term| format!("f{}", term.0))))
}

impl Twin {
    fn number(&mut self, size: i64) -> f64 {
        let divisor = pick(&mut self.random, &[1, 1, 2, 3, 10, 100]);
        let number = self.random.i64(-size * divisor..=size * divisor) as f64 / divisor as f64;
        if self.is_rough && self.random.bool() {
            number * (0.5 + self.random.f64())
        } else {
            number
        }
    }

    fn add_column(&mut self, has_open_ends: bool) {
        let (index, kind, cost) = (self.columns.len(), self.random.u8(..4), self.number(9));
        let range = match kind {
            0 => (0.0, 1.0),
            1 => (self.random.i64(-4..=0) as f64, self.random.i64(1..=12) as f64),
            _ => {
                let (low, width) = (self.number(5), self.number(20).abs());
                let mut end =
                    |end, open| if has_open_ends && self.random.u8(..3) == 0 { open } else { end };
                (end(low, -INFINITY), end(low + width, INFINITY))
            }
        };
        let (low, high) = (range.0.max(-5.0).min(range.1), range.1.min(20.0).max(range.0));
        let value = low + (high - low) * self.random.u8(..=4) as f64 / 4.0;
        self.point.push(if kind < 2 { value.round() } else { value });
        self.columns.push(Column { range, cost, is_integer: kind < 2 });
        let (declarations, constraints) = (&mut self.declarations, &mut self.constraints);
        let domain = match range {
            (low, INFINITY) if low.is_infinite() => "float".into(),
            (low, high) => format!("{}..{}", literal(low), literal(high)),
        };
        writeln!(declarations, "var {domain}: f{index} :: output_var;").unwrap();
        if kind < 2 {
            writeln!(declarations, "var {}..{}: i{index};", range.0, range.1).unwrap();
            writeln!(constraints, "constraint int2float(i{index},f{index});").unwrap();
        }
        if kind == 0 {
            writeln!(declarations, "var bool: b{index};").unwrap();
            writeln!(constraints, "constraint bool2int(b{index},i{index});").unwrap();
            self.switches.push(index);
        }
    }

    fn add_row(&mut self) {
        let length = self.random.usize(1..=6);
        let columns = self.random.choose_multiple(0..self.columns.len(), length);
        let terms: Vec<_> = columns.into_iter().map(|column| (column, self.number(9))).collect();
        let at_point: f64 = terms.iter().map(|&(column, weight)| weight * self.point[column]).sum();
        let is_equation = self.random.u8(..5) == 0;
        let limit = at_point + if is_equation { 0.0 } else { self.number(4) + 3.0 };
        let extreme = |sign: f64| {
            let ends = terms.iter().filter(|term| term.1 != 0.0).map(|&(column, weight)| {
                let (low, high) = self.columns[column].range;
                (sign * weight * low).max(sign * weight * high)
            });
            ends.sum::<f64>() - sign * limit
        };
        let excess = [extreme(1.0), extreme(-1.0)];
        let is_free = |switch: &&usize| terms.iter().all(|term| term.0 != **switch);
        let switches: Vec<_> = self.switches.iter().filter(is_free).copied().collect();
        let switch = self.random.choice(switches).filter(|_| (excess[0] + excess[1]).is_finite());
        let name = if is_equation { "float_lin_eq" } else { "float_lin_le" };
        let call = format!("{},{}", arguments(&terms), literal(limit));
        let Some(switch) = switch.filter(|_| self.random.u8(..3) == 0) else {
            writeln!(self.constraints, "constraint {name}({call});").unwrap();
            return self
                .rows
                .push(Row { terms, range: (if is_equation { limit } else { -INFINITY }, limit) });
        };
        writeln!(self.constraints, "constraint {name}_imp({call},b{switch});").unwrap();
        for (sign, excess) in [1.0, -1.0].into_iter().zip(excess).take(1 + usize::from(is_equation))
        {
            let (terms, excess) =
                (terms.iter().map(|term| (term.0, sign * term.1)), excess.max(0.0));
            let terms = terms.chain([(switch, excess)]).collect();
            self.rows.push(Row { terms, range: (-INFINITY, sign * limit + excess) });
        }
    }
}

#[test]
fn the_optimum_is_that_of_highs() {
    let mut counts = [0; 3];
    for seed in seeds(125) {
        let mut random = Rng::with_seed(seed);
        let mut twin =
            Twin { random: random.fork(), is_rough: random.u8(..4) == 0, ..Twin::default() };
        let (size, has_open_ends) = (pick(&mut random, &[4, 8, 16, 30]), random.u8(..3) == 0);
        (0..random.usize(size / 2..=size)).for_each(|_| twin.add_column(has_open_ends));
        (0..random.usize(size / 2..=size)).for_each(|_| twin.add_row());
        let (sign, direction) = pick(&mut random, &[(1.0, "minimize"), (-1.0, "maximize")]);
        let costs: Vec<_> =
            twin.columns.iter().map(|column| sign * column.cost).enumerate().collect();
        let text = format!(
            "{}var float: f{};\n{}constraint float_lin_eq({},0.0);\nsolve {direction} f{1};",
            twin.declarations,
            costs.len(),
            twin.constraints,
            arguments(&[&costs[..], &[(costs.len(), -1.0)]].concat()),
        );
        let (case, options) = (Case::new(text), super::options(&mut random));
        let (expected, outcome) =
            (highs::minimise(&twin.columns, &twin.rows), case.run(&options).outcome);
        let (kind, agrees) = match (expected, outcome.float_objective) {
            (Answer::Infeasible, found) => (0, found.is_none() && outcome.exhausted),
            (Answer::Unbounded, _) => (1, outcome.is_unbounded),
            (Answer::Least(least), found) => {
                let is_near =
                    |found: f64| (sign * found - least).abs() <= 2e-6 + 1e-8 * least.abs();
                (2, outcome.exhausted && found.is_some_and(|found| is_near(found.0)))
            }
        };
        assert!(agrees, "seed {seed}: {expected:?}, not {outcome:?}\n{options:?}\n{}", case.text);
        counts[kind] += 1;
    }
    println!("infeasible, unbounded and optimal: {counts:?}");
    assert!(counts.iter().all(|&count| count >= 1), "{counts:?}");
}
