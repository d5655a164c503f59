//! Every variant of every kernel, through the compilers of GPUs that the tests cannot run on.
//! `scripts/compile-kernels` installs those and runs this.
//!
//! Intel's compiler of 2022 recurses without end on some loads whose address comes from a value
//! that a loop passes round through choices. The usual cure is to make that value an `i32`.

use std::fs;
use std::process::Command;

use crate::kernel::device::opencl::{SEARCH, Variant, WALK};
use crate::kernel::specialised::{self, Plan};
use crate::selftest::problems;

const WALKING_TEAM_SIZE: usize = 128;

/// The source and options of each, as a release has them.
fn variants(team_size: usize) -> Vec<(String, String)> {
    let search = (0..8).map(|choices| {
        let [wide, with_globals, local_store] = [1, 2, 4].map(|bit| choices & bit != 0);
        (SEARCH, Variant { wide, with_globals, local_store, team_size })
    });
    let general = search.chain([(WALK, Variant::of_walks(WALKING_TEAM_SIZE))]);
    let made_for_a_model = [u32::BITS, u64::BITS].map(|width| {
        let model = problems::for_specialised(width).task().unwrap().model;
        (specialised::source(&model, &Plan::new(&model, true).unwrap()), "-DPTX=0".to_owned())
    });
    general
        .map(|((_, source), variant)| (source.to_owned(), variant.definitions(0, false)))
        .chain(made_for_a_model)
        .collect()
}

/// `compiler` reads `kernel.cl`. Its product is looked for, as `ocloc` hides a crash.
fn assert_all_compile(team_size: usize, compiler: impl Fn(&str) -> Command) {
    let mut failures = Vec::new();
    for (source, options) in variants(team_size) {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("kernel.cl"), source).unwrap();
        let run = compiler(&options).current_dir(folder.path()).output().unwrap();
        if !run.status.success() || !folder.path().join("kernel.bin").exists() {
            let printed = [run.stdout, run.stderr].concat();
            failures.push(format!(
                "{options}: {}\n{}",
                run.status,
                String::from_utf8_lossy(&printed)
            ));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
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
