//! Rows, cuts and searches against brute force, with the real simplex and with one that lies.

use fastrand::Rng;

use super::Lp;
use super::combination::Adder;
use super::cuts::Round;
use super::highs::Highs;
use super::pool::Pool;
use super::relaxation::Relaxation;
use super::rows::{Column, ColumnId, Row};
use super::simplex::{Answer, Simplex, Status};
use crate::cdcl::tests::{all_hold, brute_force, image_of, learning_model};
use crate::cdcl::trail::Trail;
use crate::cdcl::{Advice, Branching, Grain, Halt, Solver};
use crate::kernel::image::Image;
use crate::model::{Model, View};
use crate::presolve::presolve;
use crate::tests::harness::{self, Size, linear, pick, seeds};
use crate::{flatzinc, lower};

/// HiGHS, with some of what it says replaced by noise.
struct Liar {
    highs: Highs,
    random: Rng,
    /// The chance that a number is changed.
    odds: f64,
}

impl Liar {
    fn new(relaxation: &Relaxation, odds: f64, seed: u64) -> Self {
        let cost = relaxation.objective.map(|objective| (objective.column, objective.sign as f64));
        Self {
            highs: Highs::new(relaxation.columns.len(), cost),
            random: Rng::with_seed(seed),
            odds,
        }
    }

    fn distort(&mut self, numbers: &mut [f64]) {
        for number in numbers {
            let (truth, noise) = (*number, self.random.f64() - 0.5);
            let lies = [
                truth + 1e-7 * noise,
                truth + noise,
                -truth,
                noise,
                1e18 * noise,
                1e-305,
                f64::NAN,
                f64::INFINITY,
            ];
            *number =
                if self.random.f64() < self.odds { pick(&mut self.random, &lies) } else { truth };
        }
    }
}

impl Simplex for Liar {
    fn set_bounds(&mut self, bounds: &[(ColumnId, f64, f64)]) {
        self.highs.set_bounds(bounds);
    }

    fn add_rows(&mut self, rows: &[&Row]) {
        self.highs.add_rows(rows);
    }

    fn remove_rows(&mut self, is_removed: &[bool]) {
        self.highs.remove_rows(is_removed);
    }

    fn remove_columns(&mut self, is_removed: &[bool]) {
        self.highs.remove_columns(is_removed);
    }

    fn start_from(&mut self, basic: &[(ColumnId, usize)]) {
        self.highs.start_from(basic);
    }

    fn solve(&mut self, cutoff: f64, iterations: u64, answer: &mut Answer) -> Status {
        let status = self.highs.solve(cutoff, iterations, answer);
        self.distort(&mut answer.point);
        self.distort(&mut answer.multipliers);
        let lie = pick(
            &mut self.random,
            &[Status::Optimal, Status::CutOff, Status::Infeasible, Status::Failed],
        );
        if self.random.f64() < self.odds { lie } else { status }
    }

    fn basis(&mut self) -> Vec<Option<ColumnId>> {
        self.highs.basis()
    }

    fn tableau_row(&mut self, position: usize) -> Vec<f64> {
        let mut multipliers = self.highs.tableau_row(position);
        self.distort(&mut multipliers);
        multipliers
    }
}

struct Sample {
    seed: u64,
    /// As the relaxation sees it. The image and the solutions are those of its learning form.
    model: Model,
    image: Image,
    solutions: Vec<Vec<i64>>,
}

fn sample(text: &str, seed: u64) -> Option<Sample> {
    let learning = learning_model(text)?;
    let lowered = lower::lower(&flatzinc::parse("random", text).unwrap()).ok()?;
    let model = presolve(lowered, |model| Some(model.domains.clone())).ok()?.model?;
    let solutions = brute_force(&learning, &Vec::from_iter(0..learning.domains.len()))?;
    println!("seed {seed}\n{model}");
    Some(Sample { seed, image: image_of(&learning, seed)?, model, solutions })
}

fn samples(count: u64) -> impl Iterator<Item = Sample> {
    let clusters = seeds(count / 4).filter_map(|seed| sample(&linear::clusters(seed), seed));
    let others = seeds(count).filter_map(|seed| match seed % 8 {
        0 => sample(&harness::mixed(seed, Size::Small), seed),
        1 => sample(&linear::tour(seed), seed),
        2 => sample(&linear::queue(seed), seed),
        _ => sample(&linear::rows(seed), seed),
    });
    others.chain(clusters)
}

impl Sample {
    fn assert_valid(&self, row: &Row, columns: &[Column]) {
        for values in &self.solutions {
            let term = |&(column, weight): &(ColumnId, i64)| {
                i128::from(weight) * i128::from(columns[column].value_in(values))
            };
            let sum: i128 = row.terms.iter().map(term).sum();
            assert!(
                sum == row.limit || (sum < row.limit && !row.is_equation),
                "{row:?} over {columns:?} excludes {values:?}"
            );
        }
    }

    fn relaxation(&self) -> Option<Relaxation> {
        Relaxation::new(&self.model, &Trail::new(&self.image, 16, 0))
    }

    /// Improves until it cannot, checking each nogood. Returns the number of failures.
    fn optimise(&self, lp: Option<Lp>) -> u64 {
        let mut solver =
            Solver::with_trail(&self.image, [16, 4096][self.seed as usize % 2], Grain::Atoms, 0);
        lp.into_iter().for_each(|lp| solver.add_propagator(lp));
        let advice = [Advice::Dive, Advice::Prove, Advice::Agree][self.seed as usize % 3];
        solver.branch_by(Branching::Advised(advice));
        solver.failures_left = u64::MAX;
        let objective =
            |values: &[i64]| self.model.objective.map_or(0, |each| each.value_in(values));
        let mut better: Vec<_> = self.solutions.iter().collect();
        loop {
            match solver.step(u64::MAX) {
                Ok(()) if solver.take_counts().nogoods > 0 => {
                    let nogood = &solver.analysis.nogood;
                    assert!(
                        !better.iter().any(|values| all_hold(nogood.iter().copied(), values)),
                        "{nogood:?}"
                    );
                }
                Ok(()) => {}
                Err(Halt::Solved) => {
                    let values = solver.take_solution().to_vec();
                    assert!(better.contains(&&values), "{values:?}");
                    better.retain(|other| objective(other) > objective(&values));
                    solver.require(solver.objective_at_least(objective(&values) + 1));
                }
                Err(halt) => {
                    assert_eq!((halt, better.first()), (Halt::Refuted, None));
                    return u64::MAX - solver.failures_left;
                }
            }
        }
    }
}

#[test]
fn every_row_holds_in_every_solution() {
    let singles = seeds(12).flat_map(|seed| {
        harness::names().filter_map(move |name| sample(&harness::single(name, seed), seed))
    });
    let mut checked = 0;
    for sample in singles.chain(samples(400)) {
        let Some(relaxation) = sample.relaxation() else { continue };
        relaxation.rows.iter().for_each(|row| sample.assert_valid(row, &relaxation.columns));
        checked += relaxation.rows.len();
    }
    assert!(checked > 2000, "only {checked} rows were checked");
}

/// Booleans that imply comparisons, in sums and clauses that gain or lose by them.
fn wishful(random: &mut Rng) -> String {
    let mut text = "array [1..2] of var 1..3: x; array [1..6] of var bool: b; \
        array [1..6] of var 0..1: n;"
        .to_owned();
    for each in 1..=6 {
        let (item, value) = (1 + each % 2, random.i64(1..=3));
        let call = match random.u8(..6) {
            0 => format!("int_ne_imp(x[{item}], {value}"),
            1 => format!("int_eq_reif(x[{item}], {value}"),
            2 => format!("set_in_imp(x[{item}], {{1, 3}}"),
            3 => format!("int_le_imp(x[{item}], {value}"),
            _ => format!("int_eq_imp(x[{item}], {value}"),
        };
        text +=
            &format!("constraint {call}, b[{each}]); constraint bool2int(b[{each}], n[{each}]);");
    }
    let weights = harness::list((0..6).map(|_| random.i64(-3..=1)));
    let [one, other, denied] = [(); 3].map(|()| random.usize(1..=6));
    text + &format!(
        "constraint int_lin_le([{weights}], n, -2);
         constraint bool_clause([b[{one}], b[{other}]], [b[{denied}]]); solve satisfy;"
    )
}

#[test]
fn rows_hold_with_comparisons_in_place_of_wishes() {
    let mut granted = 0;
    for seed in seeds(200) {
        let Some(mut sample) = sample(&wishful(&mut Rng::with_seed(seed)), seed) else { continue };
        let Some(relaxation) = sample.relaxation() else { continue };
        relaxation.rows.iter().for_each(|row| sample.assert_valid(row, &relaxation.columns));
        sample.model.objective = Some(View::TRUE);
        granted +=
            sample.relaxation().unwrap().columns.len().saturating_sub(relaxation.columns.len());
    }
    assert!(granted > 100, "{granted}");
}

#[test]
fn every_kind_of_cut_holds_in_every_solution() {
    let mut counts = [0; 8];
    for sample in samples(1200) {
        let Some(relaxation) = sample.relaxation() else { continue };
        let mut random = Rng::with_seed(sample.seed);
        let simplex = &mut Liar::new(&relaxation, pick(&mut random, &[0.0, 0.0, 0.1]), sample.seed);
        let Relaxation { columns, ranges, rows, structures, .. } = relaxation;
        let bounds =
            (0..).zip(&ranges).map(|(column, range)| (column, range.0 as f64, range.1 as f64));
        simplex.set_bounds(&bounds.collect::<Vec<_>>());
        let (mut pool, mut answer, adder) =
            (Pool::new(rows, simplex), Answer::default(), &mut Adder::new(columns.len()));
        for _ in 0..4 {
            simplex.solve(f64::NEG_INFINITY, 1000, &mut answer);
            let (point, random) = (&answer.point, &mut random);
            let mut round = Round {
                point,
                columns: &columns,
                ranges: &ranges,
                pool: &pool,
                adder,
                random,
                found: Vec::new(),
                work: 0,
            };
            for (kind, count) in counts.iter_mut().enumerate() {
                let before = round.found.len();
                match kind {
                    0 => structures.circuits.iter().for_each(|circuit| round.subtours(circuit)),
                    1 => structures.resources.iter().for_each(|resource| round.energy(resource)),
                    2 => round.implied_bounds(),
                    3 => round.cliques(),
                    4 => round.covers(),
                    5 => round.aggregations(),
                    6 => round.triangles(&structures.equalities),
                    _ => round.gomory(simplex),
                }
                *count += round.found.len() - before;
            }
            let cuts: Vec<_> = round.found.into_iter().map(|cut| cut.1).collect();
            cuts.iter().for_each(|cut| sample.assert_valid(cut, &columns));
            pool.add_cuts(cuts, simplex);
        }
    }
    assert!(counts.iter().all(|&count| count >= 20), "cuts of each kind: {counts:?}");
}

#[test]
fn the_optimum_is_right_whatever_the_simplex_says() {
    let (mut without, mut with) = (0, 0);
    for sample in samples(800) {
        for (odds, makes_cuts) in [(0.0, true), (0.0, false), (0.05, true), (1.0, true)] {
            let Some(relaxation) = sample.relaxation() else { break };
            let simplex = Box::new(Liar::new(&relaxation, odds, sample.seed));
            let failures =
                sample.optimise(Some(Lp::with(relaxation, simplex, makes_cuts, sample.seed)));
            if odds == 0.0 && makes_cuts {
                (without, with) = (without + sample.optimise(None), with + failures);
            }
        }
    }
    assert!(3 * with < 2 * without, "{with} failures with the relaxation, and {without} without");
}
