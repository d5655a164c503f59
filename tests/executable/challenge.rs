//! The MiniZinc Challenge's command line, set up as `challenge/Dockerfile` does it.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;

use serde_json::Value;

use crate::support::{COMPLETE, Folder, PHAROS, PROJECT, run};

const ROOT: u32 = 0;
const NOBODY: u32 = 65534;

#[test]
fn an_unprivileged_user_with_a_read_only_home_runs_every_class() {
    let folder = Folder::with(&[]);
    let copy = |from: &str, to: &str| {
        let mut command = folder.command("cp", "");
        command.args([from, to]);
        run(command).success()
    };
    copy(PHAROS, "pharos");
    copy(&format!("{PROJECT}/examples/deliveries.mzn"), ".");
    run(folder.command(folder.join("pharos"), "install")).success();
    copy(&format!("{PROJECT}/challenge/Preferences.json"), "home/.minizinc");
    for modes in ["-R a+rX .", "-R a-w home", "a+w temporary"] {
        run(folder.command("chmod", modes)).success();
    }

    for (class, threads) in [("", 1), ("-f", 1), ("-p 4", 4)] {
        let flags = "-i --output-mode dzn --output-objective --verbose-solving";
        let mut entry = folder.command("minizinc", &format!("{flags} {class} deliveries.mzn"));
        if fs::metadata(folder.join("home")).unwrap().uid() == ROOT {
            entry.uid(NOBODY).gid(NOBODY);
        }
        let printed = run(entry).success();
        assert!(printed.solutions().last().unwrap().contains("_objective = 98;"), "{printed:#?}");
        assert_eq!(printed.status(), Some(COMPLETE));
        assert!(printed.errors.contains(&format!("host threads: {threads}\n")), "{printed:#?}");
    }
    run(folder.command("chmod", "-R u+w home")).success();
}

#[test]
fn only_the_cores_that_the_process_may_use_are_counted() {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let allowed = status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:")).unwrap();
    let first = allowed.split(['-', ',']).next().unwrap();
    let folder = Folder::with(&[]);
    let mut pinned = folder.command("taskset", &format!("--cpu-list {first}"));
    pinned.args([PHAROS, "devices", "--json"]);
    let devices: Value = serde_json::from_str(&run(pinned).success().output).unwrap();
    assert_eq!(devices[0]["computeUnits"], 1);
}
