//! No answer depends on which devices take part, when they join, or where they fail.

use fastrand::Rng;

use super::shared_job;
use super::unreliable::{self, CALLS_PER_LAUNCH, Habits};
use crate::kernel::image::Capacity;
use crate::options::{Options, Specialise, Strategy};
use crate::portfolio::{Job, Verdict};
use crate::tests::harness::{self, Case, Question, Run, Size, classics, pick, seeds};
use crate::workers::Order;

/// What a series of runs went through, to show that it tested something.
#[derive(Debug, Default)]
struct Ordeal {
    runs: usize,
    faults: usize,
    /// Runs in which more than one device searched.
    shared: usize,
}

impl Ordeal {
    /// Up to three devices that fail, and one that lasts.
    fn run(&mut self, case: &Case, mut job: Job, random: &mut Rng) -> (Run, Vec<Habits>) {
        let mut devices = vec![Habits::draw(random)];
        for _ in 0..random.usize(1..=3) {
            let launches = pick(random, &[2, 6, 30]);
            let sound_calls = random.usize(..launches * CALLS_PER_LAUNCH);
            devices.push(Habits { sound_calls, ..Habits::draw(random) });
        }
        random.shuffle(&mut devices);
        if random.bool() {
            job.task.capacity = Capacity { trail: random.i64(8..200), path: random.i64(2..12) };
        }
        job.parameters.subproblems = pick(random, &[0, 0, 50]);
        let run = case.run_on(job, |search| unreliable::start(search, &devices));
        let run = run.unwrap_or_else(|error| panic!("{error:#}\n{devices:?}\n{}", case.text));
        let searchers = run.statistics.rows.values().filter(|row| row.counts.nodes() > 0);
        self.runs += 1;
        self.faults += run.dropped;
        self.shared += usize::from(searchers.count() > 1);
        (run, devices)
    }

    fn check(&mut self, case: &Case, question: Question, options: &Options, seed: u64) {
        let options = Options { seed, ..options.clone() };
        if let Some(job) = shared_job(case, question, &options) {
            let (run, devices) = self.run(case, job, &mut Rng::with_seed(seed));
            case.assert_answers(question, &run, &(seed, devices));
        }
    }

    fn assert_was_hard(&self) {
        assert!(self.faults > self.runs / 10 && self.shared > self.runs / 10, "{self:?}");
    }
}

#[test]
fn counts_and_listings_are_exact() {
    // With queens hidden, an assignment of the others has several completions.
    let cases = [(8, "first_fail,indomain_median"), (3, "input_order,indomain_split")]
        .map(|(shown, choices)| Case::new(classics::queens(8, shown, choices)));
    let mut ordeal = Ordeal::default();
    for seed in seeds(200) {
        let question = if seed % 4 < 2 { Question::Count } else { Question::All };
        ordeal.check(&cases[seed as usize % 2], question, &Options::default(), seed);
    }
    ordeal.assert_was_hard();
}

#[test]
fn the_optimum_is_found_and_proved() {
    let cases = [
        Case::with_optimum(classics::ruler(6), classics::SHORTEST_RULERS[6]),
        Case::with_optimum(classics::job_shop(24), classics::SHORTEST_JOB_SHOP),
    ];
    let mut ordeal = Ordeal::default();
    for seed in seeds(60) {
        let strategy = [Strategy::Auto, Strategy::Complete, Strategy::Lns][seed as usize % 3];
        let options = Options { strategy, ..Options::default() };
        ordeal.check(&cases[seed as usize % 2], Question::All, &options, seed);
    }
    ordeal.assert_was_hard();
}

#[test]
fn random_models_keep_their_answers() {
    let mut ordeal = Ordeal::default();
    for seed in seeds(60) {
        let case = Case::new(harness::mixed(seed, Size::Small));
        for &question in case.questions() {
            ordeal.check(&case, question, &Options::default(), seed);
        }
    }
    assert!(ordeal.faults > 0, "{ordeal:?}");
}

#[test]
fn the_first_solution_is_the_leftmost() {
    let mut ordeal = Ordeal::default();
    for choices in ["input_order,indomain_min", "anti_first_fail,indomain_max"] {
        let case = Case::new(classics::queens(8, 8, choices));
        let alone = Options {
            devices: "host".to_owned(),
            threads: 1,
            strategy: Strategy::Complete,
            specialise: Specialise::Off,
            ..Options::default()
        };
        let leftmost = case.run(&alone).printed;
        for seed in seeds(40) {
            let question = if seed % 2 == 0 { Question::One } else { Question::All };
            let mut job = shared_job(&case, question, &Options::default()).unwrap();
            (job.task.order, job.task.explores) = (Order::Leftmost, false);
            let (run, devices) = ordeal.run(&case, job, &mut Rng::with_seed(seed));
            case.assert_answers(question, &run, &(seed, &devices));
            assert_eq!(run.printed[..1], leftmost, "{choices}, seed {seed}: {devices:?}");
        }
    }
    ordeal.assert_was_hard();
}

#[test]
fn the_failure_of_every_device_is_an_error() {
    let case = Case::new(classics::queens(12, 12, "input_order,indomain_min"));
    for sound_calls in 0..3 * CALLS_PER_LAUNCH {
        let mut random = Rng::with_seed(sound_calls as u64);
        let devices = [(); 2].map(|()| Habits { sound_calls, ..Habits::draw(&mut random) });
        let job = shared_job(&case, Question::Count, &Options::default()).unwrap();
        let error = case.run_on(job, |search| unreliable::start(search, &devices)).unwrap_err();
        assert_eq!(error.to_string(), "every device has failed");
    }
}

#[test]
fn a_stop_is_never_taken_for_exhaustion() {
    let case = Case::new(classics::queens(20, 20, "input_order,indomain_min"));
    for seed in seeds(5) {
        let devices = [(); 3].map(|()| Habits::draw(&mut Rng::with_seed(seed)));
        let job = shared_job(&case, Question::Count, &Options::default()).unwrap();
        let run = case.run_on(job, |search| {
            unreliable::start(search, &devices);
            while search.hub.lock().statistics.total().nodes() == 0 {
                std::thread::yield_now();
            }
            search.hub.end(Verdict::Stopped);
        });
        assert!(!run.unwrap().outcome.exhausted);
    }
}

/// The others' last turns are lost with the ring, whenever it breaks.
#[test]
fn a_failure_in_rounds_ends_the_run_with_its_cause() {
    let case = Case::new(classics::queens(12, 12, "input_order,indomain_min"));
    for sound_calls in (0..30 * CALLS_PER_LAUNCH).step_by(5) {
        let job = shared_job(&case, Question::Count, &Options::default()).unwrap();
        let outcome = case.run_on(job, |search| {
            unreliable::start_in_rounds(search, [sound_calls, usize::MAX, usize::MAX])
        });
        assert_eq!(outcome.unwrap_err().to_string(), "a planted fault");
    }
}
