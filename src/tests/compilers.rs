//! Every variant of every kernel, through the compilers of GPUs that the tests cannot run on.
//! `scripts/compile-kernels` installs those and runs this.
//!
//! Intel's compiler of 2022 recurses without end on some loads whose address comes from a value
//! that a loop passes round through choices. The usual cure is to make that value an `i32`.

use std::process::Command;
use std::sync::Mutex;
use std::{fs, iter, thread};

use crate::kernel::device::opencl::{SEARCH, Variant, WALK};
use crate::kernel::specialised::{self, Plan};
use crate::selftest::problems;

/// Of the local search, and of the search on wide models.
const LARGE_TEAM: usize = 128;

/// A source and its options, as a release has them.
type Build = (String, String);

/// Large teams change little but constants, so only the fullest variants are tried with them.
fn builds(wave: usize) -> Vec<Build> {
    let search = |team_size, [wide, with_globals, local_store]: [bool; 3]| {
        (SEARCH.1, Variant { wide, with_globals, local_store, team_size })
    };
    let usual = (0..8).map(|choices| search(wave, [1, 2, 4].map(|bit| choices & bit != 0)));
    let large = [[true, true, false], [false, true, true]].map(|each| search(LARGE_TEAM, each));
    let general = usual.chain(large).chain([(WALK.1, Variant::of_walks(LARGE_TEAM))]);
    let made_for_a_model = [u32::BITS, u64::BITS].map(|width| {
        let model = problems::for_specialised(width).task().unwrap().model;
        (specialised::source(&model, &Plan::new(&model, true).unwrap()), "-DPTX=0".to_owned())
    });
    let build = |(source, variant): (&str, Variant)| (source.into(), variant.definitions(0, false));
    general.map(build).chain(made_for_a_model).collect()
}

/// `compiler` makes `kernel.bin` of `kernel.cl`.
fn assert_all_compile(wave: usize, compiler: impl Fn(&str) -> Command + Sync) {
    let fault = |(source, options): Build| {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("kernel.cl"), source).unwrap();
        let run = compiler(&options).current_dir(folder.path()).output().unwrap();
        let is_made = run.status.success() && folder.path().join("kernel.bin").exists();
        let printed = String::from_utf8([run.stdout, run.stderr].concat()).unwrap();
        (!is_made).then(|| format!("{options}: {}\n{printed}", run.status))
    };
    let waiting = Mutex::new(builds(wave));
    let work =
        || String::from_iter(iter::from_fn(|| waiting.lock().unwrap().pop()).filter_map(fault));
    let faults = thread::scope(|scope| {
        let other = scope.spawn(work);
        work() + &other.join().unwrap()
    });
    assert!(faults.is_empty(), "{faults}");
}

fn for_amd(processor: &str, wave: usize) {
    assert_all_compile(wave, |options| {
        let mut clang = Command::new("clang-15");
        clang.args(["-target", "amdgcn-amd-amdhsa", &format!("-mcpu={processor}"), "-nogpulib"]);
        // A driver defines the version.
        clang.args(["-cl-std=CL1.2", "-D__OPENCL_VERSION__=120", "-O3", "-c", "kernel.cl"]);
        clang.args(["-o", "kernel.bin"]).args(options.split(' '));
        clang
    });
}

#[test]
#[ignore = "needs ocloc"]
fn every_variant_compiles_for_intel_tgllp() {
    assert_all_compile(32, |options| {
        let mut ocloc = Command::new("ocloc");
        ocloc.args(["compile", "-device", "tgllp", "-file", "kernel.cl", "-options", options]);
        ocloc.args(["-output", "kernel.bin", "-output_no_suffix"]);
        ocloc
    });
}

#[test]
#[ignore = "needs clang-15"]
fn every_variant_compiles_for_amd_gfx90a() {
    for_amd("gfx90a", 64);
}

#[test]
#[ignore = "needs clang-15"]
fn every_variant_compiles_for_amd_gfx1100() {
    for_amd("gfx1100", 32);
}
