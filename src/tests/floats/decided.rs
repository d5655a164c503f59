//! Random formulas over floats that two integers decide, against brute force in exact fractions.

use std::collections::BTreeSet;
use std::fmt::Write;

use fastrand::Rng;

use crate::options::Options;
use crate::real::{Rational, exactly, nearest};
use crate::tests::harness::{Case, list, pick, seeds};

type Library = fn(f64) -> f64;

const FUNCTIONS: &[(&str, Library)] = &[
    ("sqrt", f64::sqrt),
    ("exp", f64::exp),
    ("ln", f64::ln),
    ("log2", f64::log2),
    ("log10", f64::log10),
    ("sin", f64::sin),
    ("cos", f64::cos),
    ("tan", f64::tan),
    ("asin", f64::asin),
    ("acos", f64::acos),
    ("atan", f64::atan),
    ("sinh", f64::sinh),
    ("cosh", f64::cosh),
    ("tanh", f64::tanh),
    ("asinh", f64::asinh),
    ("acosh", f64::acosh),
    ("atanh", f64::atanh),
];
/// Sides that are rounded are equal if they are nearer than the first share of their size, and
/// differ if they are further than the second. A model with anything between has no one answer.
const GREY_ZONE: (f64, f64) = (1e-14, 1e-8);

/// An assignment that is still possible, with the value of each float so far.
struct Row {
    integers: [i64; 2],
    values: Vec<Rational>,
}

struct Formula {
    random: Rng,
    rows: Vec<Row>,
    /// By float.
    is_rounded: Vec<bool>,
    declarations: String,
    constraints: String,
}

fn literal(value: &Rational) -> String {
    format!("{:?}", nearest(value))
}

impl Formula {
    fn new(mut random: Rng) -> Self {
        // The wide ones are too much for a table of both, or of one.
        let is_wide = random.u8(..12) == 0;
        let choices: &[_] =
            if is_wide { &[[140, 120], [16_500, 2]] } else { &[[4, 3], [9, 7], [30, 12]] };
        let sizes = pick(&mut random, choices);
        let ranges = sizes.map(|size| {
            let low = pick(&mut random, &[0, 1, -size / 3]);
            low..=low + size - 1
        });
        let pairs = ranges[0].clone().flat_map(|a| ranges[1].clone().map(move |b| [a, b]));
        let declarations = ranges.iter().enumerate().map(|(index, range)| {
            format!(
                "var {}..{}: i{index} :: output_var; var float: f{index};\n",
                range.start(),
                range.end()
            )
        });
        Self {
            random,
            rows: pairs
                .map(|integers| Row { integers, values: integers.map(Rational::from).into() })
                .collect(),
            is_rounded: vec![false; 2],
            declarations: declarations.collect(),
            constraints: "constraint int2float(i0,f0); constraint int2float(i1,f1);\n".into(),
        }
    }

    fn number(&mut self) -> Rational {
        Rational::from(self.random.i64(-30..=30))
            / Rational::from(pick(&mut self.random, &[1, 3, 7, 10, 10, 100]))
    }

    fn float(&mut self) -> usize {
        let count = self.is_rounded.len();
        self.random.usize(..count).max(self.random.usize(..count))
    }

    /// `call` names the new float `@`.
    fn define(&mut self, call: String, is_rounded: bool, value: impl Fn(&Row) -> Option<Rational>) {
        let name = format!("f{}", self.is_rounded.len());
        writeln!(self.declarations, "var float: {name};").unwrap();
        writeln!(self.constraints, "constraint {};", call.replace('@', &name)).unwrap();
        self.is_rounded.push(is_rounded);
        self.rows.retain_mut(|row| {
            let value = value(row).filter(|value| nearest(value).is_finite());
            value.map(|value| row.values.push(value)).is_some()
        });
    }

    fn grow(&mut self, is_rational: bool) {
        let (a, b, [u, v, w]) = (self.float(), self.float(), [(); 3].map(|()| self.number()));
        let (first, both) = (self.is_rounded[a], self.is_rounded[a] || self.is_rounded[b]);
        let library = |value: f64| value.is_finite().then(|| exactly(value));
        let (name, function) = pick(&mut self.random, FUNCTIONS);
        match self.random.u8(..if is_rational { 9 } else { 15 }) {
            0 | 1 => {
                let call = format!(
                    "float_lin_eq([{},{},-1.0],[f{a},f{b},@],{})",
                    literal(&u),
                    literal(&v),
                    literal(&w)
                );
                self.define(call, both, |row| Some(&u * &row.values[a] + &v * &row.values[b] - &w));
            }
            2 => self.define(format!("float_times(f{a},f{b},@)"), both, |row| {
                Some(&row.values[a] * &row.values[b])
            }),
            3 if !self.is_rounded[b] => {
                self.define(format!("float_div(f{a},f{b},@)"), both, |row| {
                    (!row.values[b].is_zero()).then(|| &row.values[a] / &row.values[b])
                })
            }
            4 => self.define(
                format!("array_float_maximum(@,[f{a},f{b},{}])", literal(&u)),
                both,
                |row| [&row.values[a], &row.values[b], &u].into_iter().max().cloned(),
            ),
            5 => self.define(format!("float_min(f{a},f{b},@)"), both, |row| {
                Some((&row.values[a]).min(&row.values[b]).clone())
            }),
            3 | 6 => self.define(format!("float_abs(f{a},@)"), first, |row| {
                Some(row.values[a].clone().max(-&row.values[a]))
            }),
            7 => self.define(
                format!("array_var_float_element(i1,[f{a},{},f{b}],@)", literal(&u)),
                both,
                |row| {
                    [&row.values[a], &u, &row.values[b]]
                        .get(usize::try_from(row.integers[1] - 1).ok()?)
                        .copied()
                        .cloned()
                },
            ),
            8 => {
                let exponent = pick(&mut self.random, &[2, 3, 5]);
                self.define(format!("float_pow(f{a},{exponent}.0,@)"), first, |row| {
                    Some(row.values[a].pow(exponent))
                });
            }
            9 => {
                let items: Vec<_> = (0..8).map(|_| self.random.f64() * 100.0 - 30.0).collect();
                let call = format!(
                    "array_float_element(i0,[{}],@)",
                    list(items.iter().map(|item| format!("{item:?}")))
                );
                self.define(call, true, |row| {
                    library(*items.get(usize::try_from(row.integers[0] - 1).ok()?)?)
                });
            }
            10 => {
                let factor = self.random.f64() * 10.0;
                self.define(format!("float_times({factor:?},f{a},@)"), true, |row| {
                    Some(exactly(factor) * &row.values[a])
                });
            }
            // The last bits of a rounded argument could decide whether the function is defined.
            _ if first => self.define(format!("float_atan(f{a},@)"), true, |row| {
                library(nearest(&row.values[a]).atan())
            }),
            11 => self.define(format!("float_pow(f{a},1.5,@)"), true, |row| {
                library(nearest(&row.values[a]).powf(1.5))
            }),
            _ => self.define(format!("float_{name}(f{a},@)"), true, |row| {
                library(function(nearest(&row.values[a])))
            }),
        }
    }

    /// Compares a float with another, or with a number that it often equals. `None` in the grey zone.
    fn compare(&mut self) -> Option<()> {
        let (a, b) = (self.float(), self.float());
        let reached = self.random.choice(&self.rows).map(|row| row.values[a].clone());
        let is_simple =
            |value: &Rational| *value.denominator() < 1000_u32.into() && nearest(value).abs() < 1e4;
        let near = |value: Rational| {
            Rational::from((value * Rational::from(8)).round()) / Rational::from(8)
        };
        let constant = reached
            .map(|value| if is_simple(&value) { value } else { near(value) })
            .filter(is_simple);
        let constant = constant.filter(|_| self.random.u8(..4) > 0);
        let is_rounded = self.is_rounded[a] || (constant.is_none() && self.is_rounded[b]);
        let name = pick(&mut self.random, &["eq", "ne", "le", "le", "le", "lt", "lt", "lt"]);
        let (right, is_negated) =
            (constant.as_ref().map_or(format!("f{b}"), literal), self.random.bool());
        let call = if is_negated {
            format!("float_{name}_reif(f{a},{right},false)")
        } else {
            format!("float_{name}(f{a},{right})")
        };
        writeln!(self.constraints, "constraint {call};").unwrap();
        let mut is_clear = true;
        self.rows.retain(|row| {
            let (left, right) = (&row.values[a], constant.as_ref().unwrap_or(&row.values[b]));
            let size = row.values.iter().map(|value| nearest(value).abs()).fold(1.0, f64::max);
            let (distance, tie) =
                (nearest(&(left - right)).abs(), GREY_ZONE.0 * nearest(left).abs());
            let is_tie = left == right || (is_rounded && distance < tie);
            is_clear &= is_tie || distance > if is_rounded { GREY_ZONE.1 * size } else { tie };
            is_negated
                != match name {
                    "eq" => is_tie,
                    "ne" => !is_tie,
                    "le" => is_tie || left < right,
                    _ => !is_tie && left < right,
                }
        });
        is_clear.then_some(())
    }
}

#[test]
fn the_solutions_and_the_optimum_are_those_of_brute_force() {
    // Of the models that are exact, rounded, and checked at their leaves.
    let mut counts = [0; 3];
    for seed in seeds(80) {
        let mut random = Rng::with_seed(seed);
        let (mut formula, is_rational) = (Formula::new(random.fork()), random.bool());
        (0..random.usize(1..=5)).for_each(|_| formula.grow(is_rational));
        if (0..random.usize(1..=3)).try_for_each(|_| formula.compare()).is_none() {
            continue;
        }
        let last = formula.is_rounded.len() - 1;
        let text = format!("{}{}", formula.declarations, formula.constraints);
        let options = super::options(&mut random);

        let case = Case::new(format!("{text}solve satisfy;"));
        let is_relaxed = case.prepare(&options).job.is_some_and(|job| job.task.completes());
        counts[if is_relaxed { 2 } else { usize::from(formula.is_rounded.contains(&true)) }] += 1;
        let print = |Row { integers: [a, b], .. }: &Row| format!("i0 = {a};\ni1 = {b};\n");
        let expected = Vec::from_iter(BTreeSet::from_iter(formula.rows.iter().map(print)));
        let mut run = case.run(&Options { all_solutions: true, ..options.clone() });
        run.printed.sort();
        assert!(
            run.outcome.exhausted && run.printed == expected,
            "seed {seed}: {:?} for {} solutions\n{text}",
            run.outcome,
            expected.len()
        );

        let values = formula.rows.iter().map(|row| &row.values[last]);
        let (direction, best) =
            if random.bool() { ("minimize", values.min()) } else { ("maximize", values.max()) };
        let outcome = Case::new(format!("{text}solve {direction} f{last};")).run(&options).outcome;
        let agrees = match (best.map(nearest), outcome.float_objective) {
            (Some(best), Some(found)) => (best - found.0).abs() <= 1e-6 + 2e-9 * best.abs(),
            (best, found) => best.is_none() && found.is_none(),
        };
        assert!(
            agrees && outcome.exhausted,
            "seed {seed}: {outcome:?} for {:?} to {direction}\n{text}",
            best.map(nearest)
        );
    }
    println!("exact, rounded and checked at leaves: {counts:?}");
    assert!(counts.iter().all(|&count| count >= 3), "{counts:?}");
}
