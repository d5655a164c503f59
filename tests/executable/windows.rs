//! What Windows does in its own way: line ends, pipes, jobs and folders.
//!
//! The models suit both MiniZinc and `stand_in_compiler.c`, which takes its place under Wine.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::thread;

use crate::support::{COMPLETE, Folder, PAIRS, PHAROS, Printed, await_that, run};

/// A solution comes at once. A better one would put 21 pigeons in 20 holes.
fn pigeons() -> Folder {
    let mut text = "array [1..21] of var 1..21: hole; var 1..21: last :: output_var;".to_owned();
    for left in 1..=21 {
        text += &format!("constraint int_le(hole[{left}], last);");
        text.extend(
            (1..left).map(|right| format!("constraint int_ne(hole[{left}], hole[{right}]);")),
        );
    }
    text += "solve :: int_search(hole, input_order, indomain_min, complete) minimize last;";
    Folder::with(&[("pigeons.fzn", &text)])
}

/// Returns once `sign` is on standard error.
fn start_until(mut command: Command, sign: &str) -> Child {
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(child.stderr.as_mut().unwrap()).lines();
    assert!(log.any(|line| line.unwrap().contains(sign)), "no `{sign}`");
    child
}

#[test]
fn a_run_with_nothing_to_write_ends_when_its_reader_does() {
    let folder = pigeons();
    let pharos = folder.pharos("-v -p 1 --devices host --workers tree pigeons.fzn");
    let mut child = start_until(pharos, " reached ");
    drop(child.stdout.take());
    await_that(|| child.try_wait().unwrap().is_some());
    assert!(!Printed::from(child.wait_with_output().unwrap()).success().errors.contains("error"));
}

#[test]
fn an_opencl_device_lists_from_a_process_of_its_own() {
    let printed = Folder::with(&[("pairs.fzn", PAIRS)]).solve("-a --devices cpu pairs.fzn");
    assert_eq!((printed.solutions().len(), printed.status()), (6, Some(COMPLETE)), "{printed:#?}");
}

#[test]
fn install_writes_where_the_ide_looks() {
    let folder = Folder::with(&[]);
    let configuration = folder.join("home/MiniZinc/solvers/pharos.msc");
    folder.solve("install");
    let written: serde_json::Value =
        serde_json::from_slice(&fs::read(&configuration).unwrap()).unwrap();
    let executable = fs::canonicalize(written["executable"].as_str().unwrap()).unwrap();
    assert_eq!(executable, fs::canonicalize(PHAROS).unwrap());
    folder.solve("uninstall");
    assert!(!configuration.exists() && !folder.join("home/MiniZinc/pharos").exists());
}

#[test]
fn minizinc_is_found_in_the_ides_folder() {
    let folder = Folder::with(&[("model.mzn", "var 3..3: x;")]);
    let ide = folder.join("Programs/MiniZinc");
    fs::create_dir_all(&ide).unwrap();
    // Pharos stands in for it, and complains of the first flag.
    fs::copy(PHAROS, ide.join("minizinc.exe")).unwrap();
    let mut pharos = folder.pharos("model.mzn");
    pharos.env("PATH", "").env("LOCALAPPDATA", folder.join(""));
    run(pharos).assert_refused("unexpected argument '--compile'");
}

#[test]
fn a_model_is_compiled_and_its_solutions_are_formatted() {
    let model = "var 1..2: x :: output_var;\r\nsolve satisfy;\r\n";
    let printed = Folder::with(&[("model.mzn", model)]).solve("-a -p 1 --devices host model.mzn");
    assert_eq!(printed.output, "x = 1;\n----------\nx = 2;\n----------\n==========\n");
}

#[test]
fn a_killed_run_leaves_no_compiler() {
    let endless = r#"int: n = sum (i, j, k in 1..trace("started\n", 1000000) where i + j + k = 0) (1);
        var 0..n: x;"#;
    let folder = Folder::with(&[("model.mzn", endless)]);
    let mut child = start_until(folder.pharos("model.mzn"), "started");
    child.kill().unwrap();
    child.wait().unwrap();
    // The compiler holds this pipe for as long as it lives.
    let mut errors = child.stderr.take().unwrap();
    let reader = thread::spawn(move || errors.read_to_end(&mut Vec::new()));
    await_that(|| reader.is_finished());
}
