//! Drivers that crash, hang or are wrong, and builds that outlast their run. `driver.c` plays them.

use std::process::Command;
use std::sync::LazyLock;
use std::{fs, thread};

use crate::running::{Running, await_that};
use crate::support::{COMPLETE, Folder, LONG_RULER, PROJECT, Printed, run};

const QUEENS: &str = r#"
    include "all_different.mzn";
    array [1..9] of var 1..9: queen;
    constraint forall (slope in -1..1) (all_different([queen[row] + slope * row | row in 1..9]));
"#;
/// Every task has a compulsory part from the start, so each run of the propagator sorts them all.
const LONG_LAUNCH: &str = r#"
    include "cumulative.mzn";
    array [1..3000] of var 0..30000: start;
    constraint forall (task in 1..3000) (start[task] in 5 * task..5 * task + 8);
    constraint cumulative(start, [12 | _ in 1..3000], [1 + task mod 3 | task in 1..3000], 7);
"#;
const SOLUTIONS: usize = 352;
/// More teams than a self-test has, of a variant that other tests build too.
const SHAPE: &str = "--teams 256 --team-size 1 --memory global";
const WARNING: &str = "pharos: warning: ";
/// Far more than a step takes once PoCL has its builds, even on a busy machine.
const TIMEOUT_SECONDS: &str = "10";

const LISTING_STAGES: [&str; 2] = ["load", "list"];
const STARTING_STAGES: [&str; 4] = ["open", "build", "allocate", "release"];
const WORKING_STAGES: [&str; 3] = ["write", "launch", "read"];
const WRONGS: [&str; 3] = ["idle", "garbage", "miscompile"];

/// The driver, and the model as FlatZinc.
static MADE: LazyLock<(Vec<u8>, String)> = LazyLock::new(|| {
    let folder = Folder::with(&[("queens.mzn", QUEENS)]);
    let mut compiler =
        folder.command("cc", "-shared -fPIC -Wall -Wextra -Werror -Wl,-Bsymbolic -o driver.so");
    compiler.arg(format!("{PROJECT}/tests/executable/driver.c"));
    run(compiler).success();
    (fs::read(folder.join("driver.so")).unwrap(), folder.solve("--compile-only queens.mzn").output)
});

#[derive(Clone, Copy, Debug, Default)]
struct Fault {
    kind: &'static str,
    stage: &'static str,
    /// Launches on the real problem.
    after: Option<usize>,
    /// Whether the model's own kernel runs too.
    specialises: bool,
    lists: bool,
}

impl Fault {
    fn at(kind: &'static str, stage: &'static str) -> Self {
        Self { kind, stage, ..Self::default() }
    }

    fn folder(self) -> Folder {
        let folder = Folder::with(&[("queens.fzn", &MADE.1), ("ruler.mzn", LONG_RULER)]);
        fs::create_dir(folder.join("vendors")).unwrap();
        let faulty = LISTING_STAGES.contains(&self.stage).then_some("faulty");
        for name in faulty.into_iter().chain(["sound"]) {
            folder.write(&format!("{name}.so"), &MADE.0);
            folder.write(&format!("vendors/{name}.icd"), format!("./{name}.so\n"));
        }
        folder
    }

    fn pharos(self, folder: &Folder, arguments: &str) -> Command {
        let mut command = folder.pharos(arguments);
        command.env("OCL_ICD_VENDORS", folder.join("vendors"));
        command.env("PHAROS_CACHE_DIR", folder.join("cache"));
        command.env("FAULT", self.kind).env("STAGE", self.stage);
        command.envs(self.after.map(|launches| ("AFTER", launches.to_string())));
        command
    }

    fn arguments(self, devices: &str) -> String {
        let question = if self.lists { "-a" } else { "--count" };
        let specialise = if self.specialises { "auto" } else { "off" };
        format!("{question} --specialise {specialise} --devices {devices} {SHAPE} queens.fzn")
    }

    /// The sound device gets going only after the warning, so it has all the rest to do.
    fn check(self) {
        println!("{self:?}");
        let folder = self.folder();
        let mut command = self.pharos(&folder, &self.arguments("gpu"));
        if self.kind == "hang" {
            fill_pocls_cache();
            command.env("PHAROS_DRIVER_TIMEOUT", TIMEOUT_SECONDS);
        }
        let mut running = Running::start(command);
        running.await_log(WARNING);
        folder.write("go", "");
        let printed = running.finish();
        let culprit = if LISTING_STAGES.contains(&self.stage) { "faulty.icd" } else { "gpu:0" };
        let is_one_warning = printed.errors.lines().next().unwrap().contains(culprit)
            && !printed.errors.contains(WARNING);
        assert!(is_one_warning && folder.join("struck").exists(), "{self:?}: {printed:#?}");
        assert!(self.is_answered_by(&printed), "{self:?}: {printed:#?}");
    }

    fn is_answered_by(self, printed: &Printed) -> bool {
        if !self.lists {
            return printed.statistic("solutions") == SOLUTIONS as f64;
        }
        let mut solutions = printed.solutions();
        let listed = solutions.len();
        solutions.sort();
        solutions.dedup();
        (listed, solutions.len(), printed.status()) == (SOLUTIONS, SOLUTIONS, Some(COMPLETE))
    }
}

fn fill_pocls_cache() {
    static FILLED: LazyLock<()> = LazyLock::new(|| {
        let (sound, folder) = (Fault::default(), Fault::default().folder());
        for specialise in ["on", "off"] {
            let arguments = format!("{} --specialise {specialise}", sound.arguments("gpu:0"));
            assert!(sound.is_answered_by(&run(sound.pharos(&folder, &arguments)).success()));
        }
    });
    *FILLED
}

/// Hangs cost time and no work, so they run at once.
fn check_together(faults: impl IntoIterator<Item = Fault>) {
    thread::scope(|scope| {
        faults.into_iter().for_each(|fault| _ = scope.spawn(move || fault.check()))
    });
}

#[test]
fn a_crash_at_any_stage_costs_one_warning() {
    for (number, stage) in
        [&LISTING_STAGES[..], &STARTING_STAGES, &WORKING_STAGES].concat().into_iter().enumerate()
    {
        let after = WORKING_STAGES.contains(&stage).then_some(number % 2);
        let kind = ["crash", "abort", "exit"][number % 3];
        Fault {
            after,
            lists: number % 2 == 1,
            specialises: stage == "build",
            ..Fault::at(kind, stage)
        }
        .check();
    }
}

#[test]
fn a_hang_costs_one_warning() {
    let late = Fault { after: Some(1), ..Fault::at("hang", "launch") };
    check_together([Fault::at("hang", "load"), Fault::at("hang", "build"), late]);
}

#[test]
fn a_device_that_is_wrong_fails_its_self_test() {
    WRONGS.into_iter().for_each(|kind| Fault::at(kind, "").check());
    Fault { specialises: true, ..Fault::at("garbage", "") }.check();
}

#[test]
#[ignore = "takes several minutes"]
fn two_hundred_faults_each_cost_one_warning() {
    let draw = |seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        let stages = [&LISTING_STAGES[..], &STARTING_STAGES, &WORKING_STAGES].concat();
        let kinds =
            [&["crash", "abort", "exit", "hang", "hang", "hang", "error"][..], &WRONGS].concat();
        let (kind, stage) = (random.choice(kinds).unwrap(), random.choice(stages).unwrap());
        // Nobody hears of an error at those stages, and it does no harm.
        let is_silent = kind == "error" && (LISTING_STAGES.contains(&stage) || stage == "release");
        let stage = if WRONGS.contains(&kind) {
            ""
        } else if is_silent {
            "launch"
        } else {
            stage
        };
        let after = (WORKING_STAGES.contains(&stage) && random.bool()).then(|| random.usize(..2));
        Fault {
            kind,
            stage,
            after,
            // A model's own kernel releases nothing, and would finish before the other's fault told.
            specialises: random.u8(..4) == 0 && after.is_none() && stage != "release",
            lists: random.bool(),
        }
    };
    let (hangs, others): (Vec<_>, Vec<_>) =
        (0..200).map(draw).partition(|fault| fault.kind == "hang");
    others.chunks(2).chain(hangs.chunks(5)).for_each(|faults| check_together(faults.to_vec()));
}

/// The processes that serve drivers for a run in this folder.
fn children(folder: &Folder) -> usize {
    let is_child = |process: &fs::DirEntry| {
        let line = fs::read_to_string(process.path().join("cmdline")).unwrap_or_default();
        let place = fs::read_link(process.path().join("cwd"));
        line.contains("serve-opencl") && place.is_ok_and(|place| place == folder.join(""))
    };
    fs::read_dir("/proc").unwrap().flatten().filter(is_child).count()
}

#[test]
fn the_host_goes_on_beside_a_driver_that_hangs_and_leaves_it_no_life() {
    for (stage, signal) in [("load", "TERM"), ("launch", "INT"), ("launch", "KILL")] {
        let fault = Fault::at("hang", stage);
        let folder = fault.folder();
        let arguments = format!("-v -p 2 --strategy complete -f {SHAPE} ruler.mzn");
        let mut running = Running::start(fault.pharos(&folder, &arguments));
        running.await_log(" reached ");
        await_that(|| folder.join("struck").exists());
        assert!(children(&folder) > 0);
        if signal == "KILL" {
            running.kill();
        } else {
            assert_eq!(running.stop(signal).solutions().len(), 1);
        }
        await_that(|| children(&folder) == 0);
    }
}

#[test]
fn a_build_outlasts_a_short_run_and_serves_the_next() {
    let fault = Fault::at("hang", "build");
    let folder = fault.folder();
    let pharos = || fault.pharos(&folder, &format!("-v {}", fault.arguments("gpu:0")));
    fill_pocls_cache();
    let running = Running::start(pharos());
    await_that(|| folder.join("struck").exists());
    // Its output ends although the build goes on.
    running.stop("TERM");
    assert_eq!(children(&folder), 1);
    folder.write("resume", "");
    await_that(|| children(&folder) == 0);

    let assert_kernel_is = |how: &str, is_tested: bool| {
        let printed = run(pharos()).success();
        assert!(fault.is_answered_by(&printed) && printed.errors.contains(how), "{printed:#?}");
        assert_eq!(printed.errors.contains("passed its self-test"), is_tested, "{printed:#?}");
    };
    assert_kernel_is("`search` loaded", true);
    assert_kernel_is("`search` loaded", false);
    for entry in fs::read_dir(folder.join("cache")).unwrap() {
        fs::write(entry.unwrap().path(), "damaged beyond any repair").unwrap();
    }
    assert_kernel_is("`search` built", true);
}

#[test]
fn a_gpu_is_spared_a_constraint_that_would_trip_its_watchdog() {
    let (sound, folder) = (Fault::default(), Fault::default().folder());
    folder.write("long.mzn", LONG_LAUNCH);
    let printed = run(sound.pharos(&folder, "-f --devices gpu:0 --workers tree long.mzn"));
    let warning = "gpu:0 is dropped: this model has a constraint too long";
    assert!(printed.errors.contains(warning), "{printed:#?}");
}
