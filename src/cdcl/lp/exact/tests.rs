use fastrand::Rng;

use super::*;
use crate::tests::harness::seeds;

fn problem(random: &mut Rng) -> Problem {
    let (columns, rows) = (random.usize(1..7), random.usize(..7));
    let mut number =
        |size: i64| Rational::from(random.i64(-size..=size)) / Rational::from(random.i64(1..4));
    let limits = (0..columns).map(|_| {
        let (low, width) = (number(5), number(4));
        let has = [number(1), number(1)].map(|lot| !lot.is_zero());
        [has[0].then(|| low.clone()), has[1].then(|| low + width.sqr())]
    });
    let limits = limits.collect();
    let rows = (0..rows).map(|_| Inequality {
        terms: (0..columns)
            .map(|column| (column, number(2)))
            .filter(|term| !term.1.is_zero())
            .collect(),
        limit: number(9),
        is_equation: number(2).is_zero(),
    });
    let rows = rows.collect();
    Problem { limits, rows, gains: (0..columns).map(|_| number(3)).collect() }
}

fn assert_feasible(problem: &Problem, point: &[Rational]) {
    for (value, [low, high]) in point.iter().zip(&problem.limits) {
        assert!(low.iter().all(|low| low <= value) && high.iter().all(|high| value <= high));
    }
    for row in &problem.rows {
        let slack = row.slack_at(point);
        assert!(slack.is_zero() || (!row.is_equation && slack > Rational::ZERO), "{problem:?}");
    }
}

#[test]
fn every_verdict_is_certified_from_any_basis() {
    let mut counts = [0; 3];
    for seed in seeds(600) {
        let problem = problem(&mut Rng::with_seed(seed));
        let mut cold = Tableau::new(&problem);
        cold.start_from(&[]);
        let status = problem.rounded().solve(f64::NEG_INFINITY, u64::MAX, &mut Answer::default());
        match [cold.solve(), problem.solve(|_| false)] {
            [Verdict::Infeasible(first), Verdict::Infeasible(second)] => {
                assert!(problem.is_refuted_by(&first) && problem.is_refuted_by(&second));
                assert_ne!(status, Status::Optimal, "seed {seed}");
                counts[0] += 1;
            }
            [Verdict::Optimal(first), Verdict::Optimal(second)] => {
                assert_eq!([&first.bound, &second.value, &second.bound], [&first.value; 3]);
                [first, second].iter().for_each(|each| assert_feasible(&problem, &each.point));
                counts[1] += 1;
            }
            [Verdict::Unbounded(first), Verdict::Unbounded(second)] => {
                [first, second].iter().for_each(|point| assert_feasible(&problem, point));
                assert_ne!(status, Status::Optimal, "seed {seed}");
                counts[2] += 1;
            }
            verdicts => panic!("seed {seed}: {verdicts:?}"),
        }
    }
    assert!(counts.iter().all(|&count| count > 40), "{counts:?}");
}
