//! However and whenever a run is stopped, it prints what it has and leaves nothing behind.
//!
//! Each test waits for a sign that the run has reached the stage it is about, never for a time.

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::thread;
use std::time::Duration;

use crate::running::{Running, await_that};
use crate::support::{
    COMPLETE, Folder, LONG_RULER, PAIRS, PHAROS, Printed, SEPARATOR, UNKNOWN, run,
};

const SIGNALS: [&str; 2] = ["INT", "TERM"];
/// What the log says of a new best solution.
const IMPROVED: &str = " reached ";
const ENDLESS_COMPILATION: &str =
    "int: n = sum (i, j, k in 1..1000000 where i + j + k = 0) (1); var 0..n: x;";
/// A cycle through two maxima, where root propagation refutes only those through one.
const ENDLESS_PROPAGATION: &str = "array [1..6] of var 1..1000000000: x;
    constraint int_max(x[1], x[2], x[3]); constraint int_max(x[4], x[5], x[6]);
    constraint int_lt(x[1], x[6]); constraint int_lt(x[2], x[6]);
    constraint int_lt(x[4], x[3]); constraint int_lt(x[5], x[3]); solve satisfy;";
const ENDLESS_LIST: &str = "array [1..40] of var 0..9: digit;";

/// Whether some process was given one of the run's temporary files.
fn has_child(folder: &Folder) -> bool {
    let temporary = folder.join("temporary").display().to_string();
    let processes = fs::read_dir("/proc").unwrap().flatten();
    let mut lines = processes.flat_map(|entry| fs::read_to_string(entry.path().join("cmdline")));
    lines.any(|line| line.contains(&temporary))
}

#[track_caller]
fn assert_nothing_is_left(folder: &Folder) {
    assert!(!has_child(folder));
    assert_eq!(fs::read_dir(folder.join("temporary")).unwrap().count(), 0);
}

/// Holds `ruler.mzn` and `ruler.fzn`.
fn ruler() -> Folder {
    let folder = Folder::with(&[("ruler.mzn", LONG_RULER)]);
    folder.write("ruler.fzn", folder.solve("--compile-only ruler.mzn").output);
    folder
}

#[track_caller]
fn assert_has_only_its_best(printed: &Printed) {
    let solutions = printed.solutions();
    assert_eq!((solutions.len(), printed.status()), (1, None), "{printed:#?}");
    assert!(solutions[0].contains(&printed.statistic("objective").to_string()), "{printed:#?}");
}

#[test]
fn a_signal_during_the_search_brings_the_best_solution() {
    let folder = ruler();
    for (signal, file) in [("INT", "ruler.mzn"), ("TERM", "ruler.fzn"), ("HUP", "ruler.mzn")] {
        let mut running = Running::start(folder.pharos(&format!("-s -v {file}")));
        running.await_log(IMPROVED);
        assert_has_only_its_best(&running.stop(signal));
        assert_nothing_is_left(&folder);
    }
}

#[test]
fn a_signal_during_reading() {
    const MORE_THAN_A_PIPE_HOLDS: usize = 2 << 20;
    for signal in SIGNALS {
        let folder = Folder::with(&[]);
        let mut running = Running::start(folder.pharos("-s -"));
        let mut input = running.child.stdin.take().unwrap();
        input.write_all(" ".repeat(MORE_THAN_A_PIPE_HOLDS).as_bytes()).unwrap();
        let printed = running.stop(signal);
        assert_eq!((printed.statistic("nodes"), printed.status()), (0.0, Some(UNKNOWN)));
    }
}

#[test]
fn a_signal_during_compilation() {
    let folder = Folder::with(&[("model.mzn", ENDLESS_COMPILATION)]);
    for signal in SIGNALS {
        let running = Running::start(folder.pharos("model.mzn"));
        await_that(|| has_child(&folder));
        assert_eq!(running.stop(signal).output.trim(), UNKNOWN);
        assert_nothing_is_left(&folder);
    }
}

#[test]
fn a_killed_run_leaves_no_compiler_even_behind_a_script() {
    let folder = Folder::with(&[("model.mzn", ENDLESS_COMPILATION)]);
    folder.write("minizinc", "#!/bin/sh\n\"$REAL\" \"$@\" &\necho started\nwait\n");
    fs::set_permissions(folder.join("minizinc"), fs::Permissions::from_mode(0o755)).unwrap();
    for is_behind_script in [false, true] {
        let mut command = folder.pharos("model.mzn");
        if is_behind_script {
            command.env("PATH", folder.join("")).env("REAL", which::which("minizinc").unwrap());
        }
        let mut running = Running::start(command);
        if is_behind_script {
            running.await_log("started");
        }
        await_that(|| has_child(&folder));
        running.kill();
        await_that(|| !has_child(&folder));
    }
}

#[test]
fn a_signal_during_root_propagation() {
    let folder = Folder::with(&[("model.fzn", ENDLESS_PROPAGATION)]);
    for signal in SIGNALS {
        let mut running = Running::start(folder.pharos("-v model.fzn"));
        running.await_log("read 6 variables");
        assert_eq!(running.stop(signal).output.trim(), UNKNOWN);
    }
}

#[test]
fn a_signal_does_not_wait_for_a_kernel_build() {
    let folder = ruler();
    let mut command = folder.pharos("-s -v --devices host,cpu ruler.fzn");
    command.env("POCL_CACHE_DIR", folder.join("cold cache"));
    let mut running = Running::start(command);
    running.await_log(IMPROVED);
    assert_has_only_its_best(&running.stop("TERM"));
}

#[test]
fn the_time_limit_holds_at_every_stage() {
    let folder = ruler();
    folder.write("endless.mzn", ENDLESS_COMPILATION);
    folder.write("endless.fzn", ENDLESS_PROPAGATION);
    folder.write("list.mzn", ENDLESS_LIST);
    for arguments in ["endless.mzn", "endless.fzn", "ruler.mzn", "ruler.fzn", "-a list.mzn"] {
        let printed = folder.solve(&format!("-s -t 500 {arguments}"));
        let count = printed.solutions().len();
        assert_eq!(printed.statistic("solutions"), count as f64, "{arguments}");
        assert_eq!(printed.status(), (count == 0).then_some(UNKNOWN), "{arguments}");
        assert_nothing_is_left(&folder);
    }
}

#[test]
fn the_run_ends_with_its_parent() {
    let folder = ruler();
    let mut shell = folder.command("sh", "-c");
    shell.args([r#""$0" -s -v ruler.mzn & cat"#, PHAROS]);
    let mut running = Running::start(shell);
    running.await_log(IMPROVED);
    // The shell ends with its input, and the pipes close only when Pharos has gone too.
    assert_has_only_its_best(&running.finish());
    assert_nothing_is_left(&folder);
}

#[test]
fn a_run_under_nohup_outlasts_a_hang_up_and_its_shell() {
    let folder = Folder::with(&[("pairs.fzn", PAIRS)]);
    run(folder.command("mkfifo", "model.fzn")).success();
    let mut shell = folder.command("sh", "-c");
    // Opening the pipe waits for Pharos, which by then is watching its signals and its parent.
    let script = r#"nohup "$0" -a model.fzn & exec 3> model.fzn; kill -s HUP $!
        (sleep 1; cat pairs.fzn >&3) &"#;
    shell.args([script, PHAROS]);
    let printed = Running::start(shell).finish();
    assert_eq!((printed.solutions().len(), printed.status()), (6, Some(COMPLETE)));
}

#[test]
fn the_run_ends_quietly_when_its_reader_does() {
    let folder = ruler();
    folder.write("list.mzn", ENDLESS_LIST);
    // One is writing when the pipe closes, and the other has nothing to write.
    for (arguments, sign) in [("-a list.mzn", SEPARATOR), ("--print-model ruler.fzn", "%")] {
        let mut running = Running::start(folder.pharos(arguments));
        running.await_output(sign);
        drop(running.child.stdout.take());
        assert_eq!(running.finish().errors, "");
        assert_nothing_is_left(&folder);
    }
}

#[test]
fn a_signal_does_not_wait_for_a_reader_that_takes_nothing() {
    let folder = Folder::with(&[("list.mzn", ENDLESS_LIST)]);
    let mut running = Running::start(folder.pharos("-a list.mzn"));
    running.await_output(SEPARATOR);
    let _unread = running.child.stdout.take();
    // Long enough to fill the pipe, as a rule; the run must end either way.
    thread::sleep(Duration::from_secs(1));
    assert_eq!(running.stop("TERM").errors, "");
    assert_nothing_is_left(&folder);
}

#[test]
fn a_slow_reader_loses_nothing() {
    // Their solutions are more than the pipe and the solver's own backlog hold.
    const BITS: usize = 17;
    let folder = Folder::with(&[("bits.mzn", &format!("array [1..{BITS}] of var 0..1: bit;"))]);
    folder.write("bits.fzn", folder.solve("--compile-only bits.mzn").output);
    let running = Running::start(folder.pharos("-a bits.fzn"));
    thread::sleep(Duration::from_secs(1));
    let printed = running.finish();
    let mut solutions = printed.solutions();
    assert_eq!((solutions.len(), printed.status()), (1 << BITS, Some(COMPLETE)));
    solutions.sort();
    assert!(solutions.is_sorted_by(|left, right| left < right), "a solution is printed twice");
}

#[test]
fn a_terminal_shows_progress_until_ctrl_c() {
    const CTRL_C: u8 = 3;
    let folder = ruler();
    let mut terminal = folder.command("script", "--quiet --return /dev/null --command");
    terminal.arg(r#"exec "$PHAROS" -p 1 ruler.mzn"#).env("PHAROS", PHAROS);
    terminal.env("SHELL", "/bin/sh").env("TERM", "xterm");
    let mut running = Running::start(terminal);
    running.await_output(" s, best ");
    running.await_output("% of the tree");
    let mut keyboard = running.child.stdin.take().unwrap();
    keyboard.write_all(&[CTRL_C]).unwrap();
    let shown = running.finish().output;
    assert!(shown.contains("length ") && shown.contains(SEPARATOR), "{shown}");
    assert_nothing_is_left(&folder);
}
