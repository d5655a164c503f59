//! Finding MiniZinc's programs.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use anyhow::{Result, bail};
use which::which;

pub const INSTALL_ADVICE: &str = "Install MiniZinc with `sudo apt install minizinc` (Debian, \
    Ubuntu), with `brew install minizinc` (macOS), or from https://www.minizinc.org/downloads";

/// `minizinc` from the PATH, or else the IDE's own, which its installers do not put there.
pub fn find_driver() -> io::Result<PathBuf> {
    let mut of_ide = ide_folders().into_iter().map(|folder| which(folder.join("minizinc")));
    let found = which("minizinc").ok().or_else(|| of_ide.find_map(Result::ok));
    found.ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "it is not on the PATH"))
}

fn ide_folders() -> Vec<PathBuf> {
    let under = |variable, folder| Some(Path::new(&env::var_os(variable)?).join(folder));
    if cfg!(windows) {
        let for_this_user = under("LOCALAPPDATA", r"Programs\MiniZinc");
        for_this_user.into_iter().chain(under("ProgramFiles", "MiniZinc")).collect()
    } else if cfg!(target_os = "macos") {
        vec!["/Applications/MiniZincIDE.app/Contents/Resources".into()]
    } else {
        Vec::new()
    }
}

/// The compiler and the solution formatter.
pub enum Tools {
    /// `minizinc`, which is both.
    Driver(PathBuf),
    /// The same two under their older names.
    Separate { mzn2fzn: PathBuf, solns2out: PathBuf },
}

impl Tools {
    pub fn find() -> Result<Self> {
        if let Ok(driver) = find_driver() {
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
