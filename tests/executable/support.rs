//! Running Pharos in a folder of its own, and reading what it prints.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::thread;
use std::time::{Duration, Instant};

use tempfile::TempDir;

pub const PHAROS: &str = env!("CARGO_BIN_EXE_pharos");
pub const PROJECT: &str = env!("CARGO_MANIFEST_DIR");
/// Only a run that hangs comes near this.
pub const HANG_GUARD: Duration = Duration::from_secs(240);

pub const SEPARATOR: &str = "----------";
pub const COMPLETE: &str = "==========";
pub const UNSATISFIABLE: &str = "=====UNSATISFIABLE=====";
pub const UNKNOWN: &str = "=====UNKNOWN=====";

/// Six solutions, and the leftmost is `x = 1; y = 2;`.
pub const PAIRS: &str = "\
var 1..4: x :: output_var;
var 1..4: y :: output_var;
constraint int_lt(x, y);
solve :: int_search([x, y], input_order, indomain_min, complete) satisfy;
";

/// A solution comes at once, and the proof of the best one never does.
pub const LONG_RULER: &str = r#"
    include "all_different.mzn";
    array [1..18] of var 0..1000: mark;
    constraint forall (index in 2..18) (mark[index - 1] < mark[index]);
    constraint all_different([mark[right] - mark[left] | left, right in 1..18 where left < right]);
    solve :: int_search(mark, input_order, indomain_min) minimize mark[18];
    output ["length \(mark[18])\n"];
"#;

/// The working folder of a test's commands, with their home and temporary folders inside.
pub struct Folder(TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::with_prefix("Zoë's models ").unwrap());
        for name in ["home", "temporary"] {
            fs::create_dir(folder.join(name)).unwrap();
        }
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn join(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.join(name), contents).unwrap();
    }

    pub fn command(&self, program: impl AsRef<Path>, arguments: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(arguments.split_whitespace()).current_dir(&self.0);
        command.env("HOME", self.join("home")).env("TMPDIR", self.join("temporary"));
        command.env("APPDATA", self.join("home")).env("TMP", self.join("temporary"));
        // Without a shared cache, every test would build the same kernel again.
        command.env("POCL_CACHE_DIR", concat!(env!("CARGO_TARGET_TMPDIR"), "/pocl"));
        command.env("PHAROS_CACHE_DIR", concat!(env!("CARGO_TARGET_TMPDIR"), "/builds"));
        command.env_remove("MZN_SOLVER_PATH");
        command
    }

    pub fn pharos(&self, arguments: &str) -> Command {
        self.command(PHAROS, arguments)
    }

    /// Runs Pharos, which must succeed.
    pub fn solve(&self, arguments: &str) -> Printed {
        run(self.pharos(arguments)).success()
    }
}

pub fn run(command: Command) -> Printed {
    assert_cmd::Command::from_std(command).timeout(HANG_GUARD).output().unwrap().into()
}

#[track_caller]
pub fn await_that(mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < HANG_GUARD, "it never came about");
        thread::sleep(Duration::from_millis(10));
    }
}

#[derive(Debug)]
pub struct Printed {
    pub code: Option<i32>,
    pub output: String,
    pub errors: String,
}

impl From<Output> for Printed {
    fn from(run: Output) -> Self {
        let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
        Self { code: run.status.code(), output: text(run.stdout), errors: text(run.stderr) }
    }
}

impl Printed {
    #[track_caller]
    pub fn success(self) -> Self {
        assert_eq!(self.code, Some(0), "{self:#?}");
        self
    }

    #[track_caller]
    pub fn assert_refused(&self, cause: &str) {
        let is_clean = self.code == Some(1) && self.output.is_empty();
        assert!(is_clean && self.errors.contains(cause), "wanted `{cause}`: {self:#?}");
    }

    /// The lines of each solution, joined by spaces and without comments.
    pub fn solutions(&self) -> Vec<String> {
        let lines: Vec<_> = self.output.lines().filter(|line| !line.starts_with('%')).collect();
        let mut blocks: Vec<_> =
            lines.split(|&line| line == SEPARATOR).map(|block| block.join(" ")).collect();
        blocks.pop();
        blocks
    }

    /// The constraints that `--explain` lists.
    pub fn conflict(&self) -> Vec<&str> {
        self.output.lines().filter_map(|line| line.strip_prefix("%   ")).collect()
    }

    /// The status line, which comes last if there is one.
    pub fn status(&self) -> Option<&str> {
        self.output.lines().last().filter(|line| line.starts_with("====="))
    }

    #[track_caller]
    pub fn statistic(&self, name: &str) -> f64 {
        let prefix = format!("%%%mzn-stat: {name}=");
        let value = self.output.lines().rev().find_map(|line| line.strip_prefix(&prefix));
        value.unwrap_or_else(|| panic!("no {name} in {self:#?}")).parse().unwrap()
    }
}
