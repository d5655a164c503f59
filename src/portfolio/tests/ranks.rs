//! No answer depends on how many members take part, or on when their letters arrive.

use fastrand::Rng;

use super::census::coverage;
use super::simulation::{Cluster, Measures, Simulated};
use crate::options::{Options, Specialise, Strategy};
use crate::place::Member;
use crate::tests::harness::{self, Case, Question, Run, Size, classics, pick, seeds};

/// Sizes, and their solutions.
const QUEENS_12: (usize, u64) = (12, 14_200);
const QUEENS_14: (usize, u64) = (14, 365_596);

/// Any tree of up to nine members. Their letters can take far longer than their turns.
fn any_cluster(seed: u64) -> Cluster {
    let mut random = Rng::with_seed(seed);
    let followers = 1..=random.usize(1..9);
    Cluster {
        parents: followers.map(|member| Member(random.usize(..member))).collect(),
        threads_each: random.usize(1..=3),
        delay: 0..pick(&mut random, &[1, 1000, 100_000]),
        lateness: 0..pick(&mut random, &[1, 50_000]),
        slowness: pick(&mut random, &[300, 3000, 10_000]),
        takes_censuses: random.bool(),
        seed,
    }
}

/// How many of a series of runs were searched by several members, to show that it tested something.
#[derive(Debug, Default)]
struct Series {
    runs: usize,
    shared: usize,
}

impl Series {
    fn check(&mut self, case: &Case, question: Question, options: &Options, seed: u64) -> Run {
        let cluster = any_cluster(seed);
        let Some(Simulated { run, measures, .. }) = cluster.solve(case, &question.put_to(options))
        else {
            return Run::default();
        };
        case.assert_answers(question, &run, &(cluster, options));
        self.runs += 1;
        self.shared += usize::from(measures.searchers > 1);
        run
    }

    fn assert_was_shared(&self, one_in: usize) {
        assert!(self.shared > self.runs / one_in, "{self:?}");
    }
}

#[test]
fn counts_and_listings_are_exact() {
    // With queens hidden, an assignment of the others has several completions.
    let cases = [(8, "first_fail,indomain_median"), (3, "input_order,indomain_split")]
        .map(|(shown, choices)| Case::new(classics::queens(8, shown, choices)));
    let mut series = Series::default();
    for seed in seeds(100) {
        let question = if seed % 4 < 2 { Question::Count } else { Question::All };
        let options = Options { free_search: seed % 8 < 4, ..Options::default() };
        series.check(&cases[seed as usize % 2], question, &options, seed);
    }
    series.assert_was_shared(2);
}

#[test]
fn the_optimum_is_found_and_proved() {
    let cases = [
        Case::with_optimum(classics::ruler(6), classics::SHORTEST_RULERS[6]),
        Case::with_optimum(classics::job_shop(24), classics::SHORTEST_JOB_SHOP),
    ];
    let mut series = Series::default();
    for seed in seeds(40) {
        let strategies = [Strategy::Auto, Strategy::Complete, Strategy::Lns, Strategy::Learn];
        let options = Options { strategy: strategies[seed as usize / 2 % 4], ..Options::default() };
        series.check(&cases[seed as usize % 2], Question::All, &options, seed);
    }
    series.assert_was_shared(2);
}

#[test]
fn random_models_keep_their_answers() {
    let mut series = Series::default();
    for seed in seeds(150) {
        let case = Case::new(harness::mixed(seed, Size::Small));
        for &question in case.questions() {
            series.check(&case, question, &Options::default(), seed);
        }
    }
    series.assert_was_shared(4);
}

#[test]
fn the_first_solution_is_the_leftmost() {
    let alone = Options {
        devices: "host".to_owned(),
        threads: 1,
        strategy: Strategy::Complete,
        specialise: Specialise::Off,
        ..Options::default()
    };
    let mut series = Series::default();
    for choices in ["input_order,indomain_min", "anti_first_fail,indomain_max"] {
        let case = Case::new(classics::queens(8, 8, choices));
        let leftmost = case.run(&alone).printed;
        for seed in seeds(40) {
            let question = if seed % 2 == 0 { Question::One } else { Question::All };
            let run = series.check(&case, question, &Options::default(), seed);
            assert_eq!(run.printed[..1], leftmost, "{choices}, seed {seed}");
        }
    }
    series.assert_was_shared(2);
}

#[test]
fn a_snapshot_accounts_for_each_solution_once() {
    let case = Case::new(classics::queens(8, 8, "first_fail,indomain_median"));
    let mut taken = 0;
    for seed in seeds(40) {
        let cluster = Cluster { takes_censuses: true, ..any_cluster(seed) };
        let options = Options { free_search: seed % 2 == 0, ..Options::default() };
        let [list, count] = [Question::All, Question::Count]
            .map(|question| cluster.solve(&case, &question.put_to(&options)).unwrap());
        for snapshot in &list.snapshots {
            for (values, covered) in list.solutions.iter().zip(coverage(snapshot, &list.solutions))
            {
                let waiting = snapshot.finds.iter().filter(|(_, found)| found.values == *values);
                assert_eq!(snapshot.counted as usize + waiting.count() + covered, 1, "{cluster:?}");
            }
        }
        for snapshot in &count.snapshots {
            let open: usize = coverage(snapshot, &list.solutions).sum();
            assert_eq!(snapshot.counted + open as u64, 92, "{cluster:?}");
        }
        taken += list.snapshots.len().min(count.snapshots.len());
    }
    assert!(taken > 100, "{taken}");
}

/// Any member would begin it afresh, so it must not be passed from one to the next.
#[test]
fn a_subproblem_that_cannot_be_split_is_finished() {
    let case = Case::new(classics::creeping(20_000));
    let options = Options { count: true, strategy: Strategy::Complete, ..Options::default() };
    let count = case.run(&Options { devices: "host".to_owned(), ..options.clone() }).outcome;
    for seed in seeds(6) {
        let cluster = Cluster { slowness: 100, ..any_cluster(seed) };
        assert_eq!(cluster.solve(&case, &options).unwrap().run.outcome, count);
    }
}

/// Counts queens on 256 members of two threads, which start within 50 ms.
fn count_on_many((size, solutions): (usize, u64), slowness: u32, delay: u64) -> Measures {
    let cluster = Cluster {
        parents: (1..256).filter_map(|member| Member(member).parent()).collect(),
        threads_each: 2,
        delay: delay..delay + 100,
        lateness: 0..50_000,
        slowness,
        takes_censuses: false,
        seed: 0,
    };
    let case = Case::new(classics::queens(size, size, "first_fail,indomain_min"));
    let Simulated { run, measures, .. } =
        cluster.solve(&case, &Options { count: true, ..Options::default() }).unwrap();
    assert_eq!((run.outcome.solutions, run.outcome.exhausted), (solutions, true));
    println!("{size} queens, delay {delay} µs: {measures:?}");
    measures
}

/// The clock is simulated, so this does not depend on the machine.
#[test]
fn many_members_share_a_short_count_on_little_traffic() {
    let measures = count_on_many(QUEENS_12, 1000, 100);
    assert_eq!(measures.searchers, 256);
    let seconds = measures.lasted.as_secs_f64();
    assert!(measures.most_letters as f64 / seconds < 10_000.0, "{measures:?}");
    assert!(measures.most_bytes as f64 / seconds < 500_000.0, "{measures:?}");
}

#[test]
#[ignore = "it prints the manual's figures, and takes minutes"]
fn many_members_stay_busy_on_a_long_count() {
    let measures = count_on_many(QUEENS_14, 300, 100);
    assert!(measures.busy_share > 0.85, "{measures:?}");
    count_on_many(QUEENS_14, 300, 20_000);
}
