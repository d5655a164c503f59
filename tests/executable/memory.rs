//! Too little memory, too few threads, and input that would take too much of either.

use std::process::Command;

use crate::support::{COMPLETE, Folder, LONG_RULER, PAIRS, PHAROS, Printed, UNKNOWN, run};

const REFUSED: &str = "out of memory: the system refused";
/// In KiB. A small search fits in this address space, and none of the large models does.
const SMALL_SPACE: u32 = 700_000;
const AMPLE_SPACE: u32 = 4_000_000;

/// Once the host has solutions, it takes all the memory there is. Loaded before Pharos, it stands
/// in for HiGHS.
const GREEDY_LIBRARY: &str = r#"
    #include <cerrno>
    #include <cstdlib>
    #include <cstring>
    #include <thread>
    #include <unistd.h>
    static char *volatile block;
    static void gorge() {
        while (access("go", F_OK) != 0) usleep(1000);
        for (size_t size = 1 << 24;; size = block || size == 64 ? size : size / 2) { TAKE; }
    }
    __attribute__((constructor)) static void start() {
        if (!getenv("LD_PRELOAD")) gorge();
        if (!strcmp(program_invocation_short_name, "pharos")) std::thread(gorge).detach();
    }"#;
const IN_PHAROS: (&str, &str) = ("LD_PRELOAD", "./libOpenCL.so.1");
const AS_DRIVER: (&str, &str) = ("LD_LIBRARY_PATH", ".");

fn within(folder: &Folder, kibibytes: u32, arguments: &str) -> Command {
    let mut shell = folder.command("sh", "-c");
    shell.args([&format!(r#"ulimit -v {kibibytes}; exec "$0" {arguments}"#), PHAROS]);
    shell
}

/// Runs the ruler until it has a solution, and then lets a library loose that allocates like this.
fn beside_library((variable, value): (&str, &str), take: &str, flags: &str) -> Printed {
    let driver = GREEDY_LIBRARY.replace("TAKE", take);
    let folder = Folder::with(&[("driver.cpp", &driver), ("ruler.mzn", LONG_RULER)]);
    run(folder.command("c++", "-shared -fPIC driver.cpp -o libOpenCL.so.1")).success();
    let script = format!(
        r#"{{ (ulimit -v {AMPLE_SPACE}; exec "$0" -s -v -p 2 {flags} ruler.mzn); echo "status $?" >&2; }} \
            2>&1 > output | while read -r line; do
                echo "$line" >&2; case $line in *" reached "*) : > go; esac
            done; cat output"#
    );
    let mut command = folder.command("sh", "-c");
    // With one heap for all threads, the library leaves the search nothing.
    command.args([&script, PHAROS]).env("MALLOC_ARENA_MAX", "1");
    command.env(variable, value);
    run(command)
}

#[track_caller]
fn assert_has_its_best(printed: &Printed, cause: &str) {
    let is_explained = printed.errors.contains(cause) && !printed.errors.contains("error");
    assert!(printed.errors.ends_with("status 0\n") && is_explained, "{printed:#?}");
    assert_eq!(printed.status(), None);
    assert_eq!(printed.solutions(), [format!("length {}", printed.statistic("objective"))]);
}

#[test]
fn the_best_solution_survives_when_foreign_code_takes_all_memory() {
    for take in [
        // The search is the first to be refused; then C++; then C that aborts, or does not check.
        "block = (char *)malloc(size); if (!block && size == 64) pause()",
        "block = new char[size]",
        "block = (char *)malloc(size); if (!block) abort()",
        "block = (char *)malloc(size); *block = 1",
    ] {
        assert_has_its_best(&beside_library(IN_PHAROS, take, "--devices host"), REFUSED);
    }
}

#[test]
fn the_limit_counts_what_foreign_code_holds() {
    let take = "block = (char *)malloc(1 << 20); usleep(1000);
        for (int at = 0; at < 1 << 20; at += 512) block[at] = 1";
    for (place, devices) in [(IN_PHAROS, "host"), (AS_DRIVER, "all")] {
        let printed =
            beside_library(place, take, &format!("--memory-limit 120 --devices {devices}"));
        assert_has_its_best(&printed, "the --memory-limit of 120 MiB was reached");
    }
}

#[test]
fn a_crash_with_memory_to_spare_is_not_put_down_to_memory() {
    for (crash, status) in [("abort()", "status 134"), ("*block = 1", "status 139")] {
        let printed = beside_library(IN_PHAROS, crash, "--devices host");
        let is_reported = printed.errors.contains(status) && !printed.errors.contains(REFUSED);
        assert!(printed.solutions().is_empty() && is_reported, "{printed:#?}");
    }
}

#[test]
fn many_threads_in_a_small_space_end_in_order() {
    let folder = Folder::with(&[("ruler.mzn", LONG_RULER)]);
    for threads in [24, 1000] {
        let arguments = format!("-s -p {threads} --devices host ruler.mzn");
        let mut command = within(&folder, SMALL_SPACE, &arguments);
        // Each heap takes 64 MiB of the space, and their number would depend on the cores.
        command.env("MALLOC_ARENA_MAX", "64");
        let printed = run(command).success();
        assert!(printed.errors.contains(REFUSED), "{printed:#?}");
        let found = printed.output.contains("objective=");
        assert_eq!(printed.solutions().len(), usize::from(found), "{printed:#?}");
        assert_eq!(printed.status(), (!found).then_some(UNKNOWN));
        assert!(threads == 24 || printed.errors.contains("not every thread"), "{printed:#?}");
    }
}

#[test]
fn a_model_that_does_not_fit_ends_unknown() {
    let model = "array [1..9000000] of var 1..9: x; solve satisfy;";
    let folder = Folder::with(&[("large.fzn", model), ("small.fzn", PAIRS)]);
    for (command, cause) in [
        (within(&folder, SMALL_SPACE, "large.fzn"), REFUSED),
        (folder.pharos("--memory-limit 60 large.fzn"), "--memory-limit of 60 MiB"),
    ] {
        let printed = run(command).success();
        assert!(printed.output.trim() == UNKNOWN && printed.errors.contains(cause), "{printed:#?}");
    }
    let printed = folder.solve("-a --devices host --memory-limit 200 small.fzn");
    assert_eq!((printed.status(), &*printed.errors), (Some(COMPLETE), ""));
}

/// The small space shows that they are refused before the memory is spent.
#[test]
fn models_past_a_size_limit_are_refused_before_they_are_built() {
    let count = "constraint pharos_count(x,7,3);\n";
    let bitmaps = format!("array [1..270000] of var 1..65536: x;\n{count}solve satisfy;");
    let calls = format!("array [1..100000] of var 0..9: x;\n{}solve satisfy;", count.repeat(1400));
    let folder = Folder::with(&[("bitmaps.fzn", &bitmaps), ("calls.fzn", &calls)]);
    let refusal = |arguments| run(within(&folder, SMALL_SPACE, arguments));
    refusal("--domains bitmap bitmaps.fzn").assert_refused("its domains' bitmaps take");
    refusal("calls.fzn").assert_refused("pharos_count: the model is too large: it expands to");
}

#[test]
fn too_many_threads_are_refused() {
    let printed = run(Folder::with(&[("model.fzn", PAIRS)]).pharos("-p 100000 model.fzn"));
    assert!(printed.code == Some(2) && printed.errors.contains("4096 threads"), "{printed:#?}");
}
