//! Every predicate and every kind of record against brute force, on the host, PoCL and Oclgrind.

use std::collections::BTreeSet;
use std::env;
use std::process::Command;

use strum::VariantArray;

use super::{DOMAINS, one_worker};
use crate::kernel::device::opencl::{self, Overrides};
use crate::kernel::device::{self, Device, Selection};
use crate::kernel::image::Image;
use crate::kernel::layout::{
    Goal, KIND_LIMIT, Kind, Orders, Propagator, Queue, TACTIC_COUNT, Tactic, TacticOrders, WHOLE,
};
use crate::kernel::teams::Squad;
use crate::kernel::walk;
use crate::options::{Memory, Options, Strategy};
use crate::tests::harness::{self, Case, Question, Size, classics, seeds};

const OCLGRIND_DRIVER: &str = "/usr/lib/oclgrind/liboclgrind-rt-icd.so";

/// The effort of a brief search.
const BRIEF_NODES: u64 = 12;
const BRIEF_PROPAGATIONS: u64 = 1000;

/// The kinds that one lane runs when they are short, and a team when they are long.
const EITHER_CREW: [Kind; 8] = {
    use Kind::*;
    [Linear, Maximum, Lookup, Element, AllDifferent, Inverse, Count, Apart]
};

/// The parts of the kernel that a run reaches. Presolve could hide any of them from a test.
pub type Coverage = BTreeSet<String>;

fn record(kind: Kind, by_team: bool) -> String {
    format!("{kind:?}{}", if by_team && EITHER_CREW.contains(&kind) { " by a team" } else { "" })
}

pub fn every_record() -> impl Iterator<Item = String> {
    Kind::VARIANTS.iter().flat_map(|&kind| [record(kind, false), record(kind, true)])
}

fn variant(wide: bool, memory: Memory) -> String {
    format!("{} words in {memory:?} memory", if wide { "wide" } else { "narrow" })
}

pub fn coverage_of(image: &Image, memory: Memory) -> Coverage {
    let header = &image.header;
    let propagators = image.array::<Propagator>(header.propagators, header.propagator_count);
    let records = propagators.iter().map(|propagator| {
        let kind = Kind::VARIANTS[(image.words[propagator.record as usize] % KIND_LIMIT) as usize];
        record(kind, propagator.queue == Queue::Team as i64)
    });
    records.chain([variant(image.wide, memory)]).collect()
}

/// Whether it needs a search, but one short enough for Oclgrind, which interprets every lane.
fn is_brief(case: &Case, patience: u64) -> bool {
    let (most_nodes, most_propagations) = (BRIEF_NODES * patience, BRIEF_PROPAGATIONS * patience);
    let effort = case.run(&Question::All.put_to(&one_worker())).statistics.total();
    (2..=most_nodes).contains(&effort.nodes()) && effort.propagations <= most_propagations
}

/// Runs cases on one runtime, and keeps track of what they have reached.
struct Trial {
    options: Options,
    memories: &'static [Memory],
    reached: Coverage,
    /// Turns through the questions and settings.
    turn: usize,
}

impl Trial {
    fn new(options: Options, memories: &'static [Memory]) -> Self {
        Self { options, memories, reached: Coverage::new(), turn: 0 }
    }

    /// Checks the case under the next setting, unless `is_wanted` turns down what that would
    /// reach, given all that is reached so far. Returns whether it was checked.
    fn offer(&mut self, case: &Case, is_wanted: impl Fn(&Coverage, &Coverage) -> bool) -> bool {
        self.turn += 1;
        let mut random = fastrand::Rng::with_seed(self.turn as u64);
        // A listing shows the most, so it is drawn most often.
        let question = harness::pick(&mut random, &[case.questions(), &[Question::All]].concat());
        let options = question.put_to(&Options {
            domains: harness::pick(&mut random, &DOMAINS),
            memory: harness::pick(&mut random, self.memories),
            seed: random.u64(..),
            ..self.options.clone()
        });
        let prepared = case.prepare(&options);
        let coverage =
            prepared.job.as_ref().map(|job| coverage_of(&job.task.image, options.memory));
        let coverage = coverage.unwrap_or_default();
        let wanted = is_wanted(&coverage, &self.reached);
        if wanted {
            case.assert_answers(question, &case.run_prepared(prepared), &options);
            self.reached.extend(coverage);
        }
        wanted
    }

    fn check(&mut self, case: &Case) {
        self.offer(case, |_, _| true);
    }

    /// Checks the first brief models that each reach something new, until nothing is left to reach.
    fn complete(mut self) {
        const SEEDS: u64 = 20;
        let shortest = classics::SHORTEST_JOB_SHOP;
        self.check(&Case::with_optimum(classics::job_shop(shortest + 1), shortest));
        let variants = self
            .memories
            .iter()
            .flat_map(|&memory| [false, true].map(|wide| variant(wide, memory)));
        let everything: Coverage = every_record().chain(variants).collect();
        let models = (0..SEEDS).flat_map(|seed| {
            let short = harness::names().map(move |name| harness::single(name, seed));
            let long = harness::long_names().map(move |name| harness::long(name, seed));
            short.chain(long).map(move |text| (text, 1 + seed))
        });
        for (text, patience) in models {
            if self.reached == everything {
                return;
            }
            let case = Case::new(text);
            self.offer(&case, |coverage, reached| {
                !coverage.is_subset(reached) && is_brief(&case, patience)
            });
        }
        panic!("never reached: {:?}", &everything - &self.reached);
    }
}

fn check_every_way(case: &Case) {
    for domains in DOMAINS {
        for &question in case.questions() {
            case.check(question, &Options { domains, ..one_worker() });
        }
    }
}

#[test]
fn every_predicate_is_right_on_the_host() {
    for name in harness::names() {
        seeds(10).for_each(|seed| check_every_way(&Case::new(harness::single(name, seed))));
    }
}

#[test]
fn long_calls_are_right_on_the_host() {
    for name in harness::long_names() {
        seeds(10).for_each(|seed| check_every_way(&Case::new(harness::long(name, seed))));
    }
}

#[test]
fn mixed_models_are_right_on_the_host() {
    seeds(500).for_each(|seed| check_every_way(&Case::new(harness::mixed(seed, Size::Small))));
}

#[test]
fn every_strategy_is_right_on_the_host() {
    for seed in seeds(100) {
        let case = Case::new(harness::mixed(seed, Size::Small));
        for strategy in [Strategy::Auto, Strategy::Complete, Strategy::Lns, Strategy::Learn] {
            let (threads, free_search) = (1 + seed as usize % 3, seed % 2 == 1);
            let options = Options { strategy, threads, free_search, seed, ..one_worker() };
            for &question in case.questions() {
                case.check(question, &options);
            }
        }
    }
}

#[test]
fn every_record_is_right_on_the_host() {
    let options = Options { strategy: Strategy::Lns, ..one_worker() };
    Trial::new(options, &[Memory::Global]).complete();
}

fn on_opencl(devices: &str, teams: usize, team_size: usize) -> Trial {
    let options = Options {
        devices: devices.to_owned(),
        teams,
        team_size,
        strategy: Strategy::Auto,
        ..one_worker()
    };
    Trial::new(options, &[Memory::Local, Memory::Global])
}

#[test]
fn every_predicate_and_record_is_right_on_pocl() {
    /// Presolve leaves nothing of some predicates, whatever the seed.
    const ATTEMPTS: u64 = 10;
    let mut trial = on_opencl("cpu:0", 4, 1);
    for seed in seeds(1) {
        for name in harness::names() {
            let _ = (1..=ATTEMPTS).any(|attempt| {
                let case = Case::new(harness::single(name, seed * ATTEMPTS + attempt));
                trial.offer(&case, |coverage, _| coverage.len() > 1 || attempt == ATTEMPTS)
            });
        }
    }
    seeds(30).for_each(|seed| trial.check(&Case::new(harness::mixed(seed, Size::Small))));
    trial.complete();
}

/// Exploring proves nothing, so no answer would show that the two compilers read it differently.
#[test]
fn a_team_explores_alike_on_the_host_and_on_pocl() {
    let options = Options { strategy: Strategy::Lns, ..one_worker() };
    let task = Case::new(classics::ruler(10)).prepare(&options).job.unwrap().task;
    let mut tactics = [TacticOrders::default(); TACTIC_COUNT as usize];
    for tactic in [Tactic::AnnotatedDive, Tactic::RandomSubset, Tactic::Graph] {
        tactics[tactic as usize] = TacticOrders { weight: 1, size: WHOLE / 2, failures: 8 };
    }
    let orders = Orders {
        goal: Goal::Optimise as i64,
        budget: 1_000_000,
        idle_limit: 1,
        tactics,
        ..Orders::default()
    };
    let explore = |device: Box<dyn Device + '_>| {
        let mut squad = Squad::new(device, &task.image, task.capacity, 1).unwrap();
        squad.holdings.assign_roles(0);
        let tallies = squad.launch(orders, task.image.objective_bounds().0).unwrap().tally.tactics;
        tallies.map(|tally| (tally.exhausted, tally.cut_off, tally.improved))
    };
    let found = Selection::parse("cpu:0").unwrap().named.remove(0);
    let shape = Overrides { teams: 1, ..Overrides::default() };
    let on_host = explore(device::host(&task.image));
    assert!(on_host.iter().any(|&(_, cut_off, _)| cut_off > 5), "{on_host:?}");
    assert_eq!(explore(opencl::open(&found, &task.image, shape).unwrap()), on_host);
}

/// A process chooses its OpenCL drivers once, so this test starts itself again under Oclgrind.
#[test]
fn every_record_is_right_in_teams_of_32_on_oclgrind() {
    const FINISHED: &str = "finished under Oclgrind";
    if env::var("OCL_ICD_VENDORS").is_ok_and(|driver| driver == OCLGRIND_DRIVER) {
        let mut trial = on_opencl("gpu:0", 2, 32);
        let mixed = seeds(12).map(|seed| Case::new(harness::mixed(seed, Size::Small)));
        mixed.filter(|case| is_brief(case, 2)).for_each(|case| trial.check(&case));
        trial.complete();
        walk::tests::check_on_opencl("gpu:0", 8, 6);
        return println!("{FINISHED}");
    }
    let test = "tests::runtimes::every_record_is_right_in_teams_of_32_on_oclgrind";
    let output = Command::new(env::current_exe().unwrap())
        .args(["--exact", test, "--nocapture"])
        .env("OCL_ICD_VENDORS", OCLGRIND_DRIVER)
        // Its optimiser emits intrinsics that its interpreter lacks.
        .env("OCLGRIND_BUILD_OPTIONS", "-cl-opt-disable")
        .env("PHAROS_DRIVER_TIMEOUT", "600")
        .env("OCLGRIND_NUM_THREADS", "1")
        .env("OCLGRIND_MAX_ERRORS", "3")
        .output()
        .unwrap();
    // An invalid access or a divergent barrier is only reported here, beside the compiler's tally.
    let reports = String::from_utf8_lossy(&output.stderr);
    let is_clean = reports.lines().all(|line| line.ends_with("warnings generated."));
    assert!(output.status.success() && is_clean, "{reports}");
    assert!(String::from_utf8_lossy(&output.stdout).contains(FINISHED));
}
