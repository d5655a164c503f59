//! Finding MiniZinc's programs.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail};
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
