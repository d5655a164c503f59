//! Machines that lack something, and drivers that talk.

use crate::support::{Folder, LONG_RULER, PAIRS, Printed, run};

const MODEL: &str = r#"var 3..3: x; output ["x is \(x)\n"];"#;

/// Runs Pharos with the test's folder as the value of a variable that names a search path.
fn looking_in(folder: &Folder, variable: &str, arguments: &str) -> Printed {
    let mut command = folder.pharos(arguments);
    command.env(variable, folder.join(""));
    run(command)
}

fn assert_only_the_host_is_used(folder: &Folder, variable: &str) {
    folder.write("model.fzn", PAIRS);
    let pharos = |arguments| looking_in(folder, variable, arguments);
    let listed = pharos("devices").success().output;
    assert!(listed.starts_with("host ") && listed.lines().count() == 1, "{listed}");
    // With one thread it looks for a GPU before it starts.
    assert_eq!(pharos("-p 1 model.fzn").success().output, "x = 1;\ny = 2;\n----------\n");
    pharos("--devices cpu model.fzn").assert_refused("no device cpu");
}

#[test]
fn the_host_solves_without_an_opencl_platform() {
    assert_only_the_host_is_used(&Folder::with(&[]), "OCL_ICD_VENDORS");
}

#[test]
fn the_host_solves_without_an_opencl_loader() {
    assert_only_the_host_is_used(&Folder::with(&[("libOpenCL.so.1", "")]), "LD_LIBRARY_PATH");
}

#[test]
fn what_a_driver_prints_goes_to_standard_error() {
    let driver = r#"#include <stdio.h>
        __attribute__((constructor)) static void greet(void) { puts("Acme"); fflush(stdout); }"#;
    let folder = Folder::with(&[("driver.c", driver)]);
    run(folder.command("cc", "-shared -fPIC driver.c -o libOpenCL.so.1")).success();
    assert_only_the_host_is_used(&folder, "LD_LIBRARY_PATH");
    assert_eq!(looking_in(&folder, "LD_LIBRARY_PATH", "-p 1 model.fzn").errors, "Acme\n");
}

#[test]
fn a_missing_compiler_comes_with_advice() {
    let folder = Folder::with(&[("model.mzn", MODEL)]);
    looking_in(&folder, "PATH", "model.mzn").assert_refused("apt install minizinc");
}

#[test]
fn the_compilers_older_names_will_do() {
    let folder = Folder::with(&[("model.mzn", MODEL)]);
    let minizinc = which::which("minizinc").unwrap();
    for name in ["mzn2fzn", "solns2out"] {
        std::os::unix::fs::symlink(&minizinc, folder.join(name)).unwrap();
    }
    assert_eq!(looking_in(&folder, "PATH", "model.mzn").success().output, "x is 3\n----------\n");
}

#[test]
fn a_compiler_may_end_its_lines_as_on_windows() {
    let script = "#!/bin/sh\n\"$REAL\" \"$@\" | \"$SED\" --unbuffered 's/$/\\r/'\n";
    let folder = Folder::with(&[("model.mzn", MODEL), ("minizinc", script)]);
    run(folder.command("chmod", "+x minizinc")).success();
    let mut pharos = folder.pharos("-a model.mzn");
    for (variable, program) in [("REAL", "minizinc"), ("SED", "sed")] {
        pharos.env(variable, which::which(program).unwrap());
    }
    pharos.env("PATH", folder.join(""));
    assert_eq!(run(pharos).success().output, "x is 3\n----------\n==========\n");
}

#[test]
fn nothing_but_the_protocol_is_piped_from_a_long_run() {
    let folder = Folder::with(&[("ruler.mzn", LONG_RULER)]);
    folder.write("ruler.fzn", folder.solve("--compile-only ruler.mzn").output);
    assert_eq!(folder.solve("-p 1 -t 2000 ruler.fzn").errors, "");
}
