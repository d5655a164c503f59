//! Each worker by its name, against brute force.

use super::harness::{self, Case, Question, Size, classics, seeds};
use super::one_worker;
use crate::options::{Options, Strategy};
use crate::workers::table::{self, Method, TREE};

fn choosing(workers: &str) -> Options {
    Options { workers: workers.to_owned(), strategy: Strategy::Auto, ..one_worker() }
}

/// Those that prove nothing need the shared tree beside them.
fn lineups() -> impl Iterator<Item = String> {
    table::ALL.iter().filter_map(|settings| match settings.method {
        // `greedy` retires as soon as it can, and has tests of its own.
        Method::Specialised | Method::Greedy => None,
        // Only models with floats have a use for it.
        Method::Lister => None,
        Method::Teams(_) | Method::Lns(_) | Method::Walks => {
            Some(format!("{},{}", settings.name, TREE.name))
        }
        _ => Some(settings.name.to_owned()),
    })
}

#[test]
fn every_worker_gives_the_right_answers() {
    for seed in seeds(120) {
        let case = Case::new(harness::mixed(seed, Size::Small));
        for lineup in lineups() {
            case.check(Question::One, &Options { seed, ..choosing(&lineup) });
        }
    }
}

#[test]
fn every_worker_has_its_row_of_statistics() {
    let case = Case::with_optimum(classics::ruler(8), classics::SHORTEST_RULERS[8]);
    for lineup in lineups() {
        let run = case.check(
            Question::One,
            &Options { deterministic: true, threads: 2, ..choosing(&lineup) },
        );
        let rows = &run.statistics.rows;
        for name in lineup.split(',') {
            assert!(rows[&("host".into(), name)].counts.work > 0, "{name}");
        }
        assert!(rows.keys().all(|(_, name)| lineup.contains(name)), "{lineup}: {rows:?}");
        let improvements: u64 = run.statistics.improvements.values().sum();
        assert_eq!(rows.values().map(|row| row.solutions).sum::<u64>(), improvements);
        assert!(lineup.contains(TREE.name) || rows.values().any(|row| row.bounds > 0), "{lineup}");
    }
}

#[test]
fn cores_prove_weighted_sums() {
    for seed in seeds(300) {
        let case = Case::new(classics::weighted_cover(seed));
        case.check(Question::All, &Options { seed, ..choosing("cores") });
        case.check(Question::One, &Options { threads: 2, ..choosing("cores,bound,cdcl") });
    }
}
