//! `install`, `doctor` and `uninstall` in an empty home, and Pharos as MiniZinc then runs it.

use std::fs;

use serde_json::Value;

use crate::support::{Folder, PHAROS, PROJECT, Printed, run};

const CONFIGURATION: &str = "home/.minizinc/solvers/pharos.msc";

fn installed() -> Folder {
    let folder = Folder::with(&[]);
    for example in ["queens.mzn", "deliveries.mzn"] {
        fs::copy(format!("{PROJECT}/examples/{example}"), folder.join(example)).unwrap();
    }
    assert_eq!(folder.solve("install").errors, "");
    folder
}

fn minizinc(folder: &Folder, arguments: &str) -> Printed {
    run(folder.command("minizinc", arguments)).success()
}

/// The doctor's report on a machine without OpenCL.
fn examine(folder: &Folder, variables: &[&str]) -> Printed {
    let mut doctor = folder.pharos("doctor");
    for variable in variables.iter().chain(&["OCL_ICD_VENDORS"]) {
        doctor.env(variable, folder.join("temporary"));
    }
    run(doctor)
}

#[track_caller]
fn assert_problem(report: &Printed, subject: &str, words: &[&str]) {
    let has_all = words.iter().all(|word| report.output.contains(word));
    let is_named = report.output.contains(&format!("PROBLEM  {subject}"));
    assert!(report.code == Some(1) && is_named && has_all, "{report:#?}");
}

#[test]
fn minizinc_runs_pharos_from_install_to_uninstall() {
    let folder = installed();
    assert!(minizinc(&folder, "--solvers").output.contains("Pharos "));
    let counted = minizinc(&folder, "--solver pharos --count --devices host queens.mzn");
    assert_eq!(counted.statistic("solutions"), 724.0);
    folder.solve("uninstall");
    assert!(!folder.join(CONFIGURATION).exists() && !folder.join("home/.minizinc/pharos").exists());
}

#[test]
fn a_json_stream_carries_solutions_statistics_and_the_status() {
    let printed = minizinc(&installed(), "--solver pharos --json-stream -i -s deliveries.mzn");
    let messages: Vec<Value> =
        printed.output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let last = |kind: &str| messages.iter().rfind(|message| message["type"] == kind).unwrap();
    assert!(last("solution")["output"]["default"].as_str().unwrap().contains("98 blocks"));
    assert_eq!(last("status")["status"], "OPTIMAL_SOLUTION");
    assert!(messages.iter().any(|message| message["statistics"]["objective"] == 98));
}

#[test]
fn a_copy_that_hides_the_new_one_is_named() {
    let warning = installed().solve("install --prefix elsewhere").errors;
    assert!(warning.contains(CONFIGURATION) && warning.contains("hides"), "{warning}");
}

#[test]
fn the_doctor_tries_every_device() {
    let report = installed().solve("doctor").output;
    for subject in ["MiniZinc", "registration", "host", "cpu:0"] {
        assert!(report.contains(&format!("ok       {subject} ")), "{report}");
    }
}

#[test]
fn the_doctor_says_how_to_mend_what_is_missing() {
    let folder = Folder::with(&[]);
    assert_problem(&examine(&folder, &["PATH"]), "MiniZinc", &["apt install", "OpenCL driver"]);
    assert_problem(&examine(&folder, &[]), "registration", &["does not list", "pharos install"]);

    folder.solve("install");
    let configuration = fs::read_to_string(folder.join(CONFIGURATION)).unwrap();
    let executable = fs::canonicalize(PHAROS).unwrap().display().to_string();
    for (old, new, cause) in [
        (executable.as_str(), "moved/pharos", "missing executable"),
        (executable.as_str(), "/bin/true", "another copy"),
        (env!("CARGO_PKG_VERSION"), "0.0.1", "version 0.0.1"),
    ] {
        folder.write(CONFIGURATION, configuration.replace(old, new));
        assert_problem(&examine(&folder, &[]), "registration", &[cause, "pharos install"]);
    }
}
