//! Finding MiniZinc's programs, and running them as children that do not outlive their use.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use anyhow::{Context, Result, bail};
use which::which;

pub const INSTALL_ADVICE: &str = "Install MiniZinc with `sudo apt install minizinc` (Debian, \
    Ubuntu), with `brew install minizinc` (macOS), or from https://www.minizinc.org/downloads";

/// The compiler and the solution formatter.
pub enum Tools {
    /// `minizinc`, which is both.
    Driver(PathBuf),
    /// The same two under their older names.
    Separate { mzn2fzn: PathBuf, solns2out: PathBuf },
}

impl Tools {
    pub fn find() -> Result<Self> {
        if let Ok(driver) = which("minizinc") {
            return Ok(Self::Driver(driver));
        }
        let (Ok(mzn2fzn), Ok(solns2out)) = (which("mzn2fzn"), which("solns2out")) else {
            bail!("a .mzn model needs `minizinc`, which is not on the PATH. {INSTALL_ADVICE}");
        };
        Ok(Self::Separate { mzn2fzn, solns2out })
    }

    pub fn compiler(&self) -> Command {
        match self {
            Self::Driver(driver) => in_mode(driver, "--compile"),
            Self::Separate { mzn2fzn, .. } => Command::new(mzn2fzn),
        }
    }

    /// Its next argument is the `.ozn` file.
    pub fn formatter(&self) -> Command {
        match self {
            Self::Driver(driver) => in_mode(driver, "--ozn-file"),
            Self::Separate { solns2out, .. } => Command::new(solns2out),
        }
    }
}

fn in_mode(driver: &Path, mode: &str) -> Command {
    let mut command = Command::new(driver);
    command.arg(mode);
    command
}

/// A child that is killed and reaped when dropped.
///
/// It has a process group of its own, so Ctrl-C reaches Pharos alone, which still has its best
/// solution to send through the formatter.
pub struct Process(pub Child);

impl Process {
    pub fn start(command: &mut Command) -> Result<Self> {
        let child = spawn_in_own_group(command);
        Ok(Self(child.with_context(|| format!("cannot run {}", command.get_program().display()))?))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // These fail only if the child is already gone.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[cfg(unix)]
fn spawn_in_own_group(command: &mut Command) -> io::Result<Child> {
    use std::os::unix::process::CommandExt;
    command.process_group(0).spawn()
}

#[cfg(windows)]
fn spawn_in_own_group(command: &mut Command) -> io::Result<Child> {
    use std::os::windows::process::CommandExt;
    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
    command.creation_flags(CREATE_NEW_PROCESS_GROUP).spawn()
}
