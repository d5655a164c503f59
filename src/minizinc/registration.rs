//! Asking MiniZinc what it knows of itself and of Pharos.

use std::io;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use super::configuration::SOLVER_ID;
use super::tools::find_driver;

/// The copy of Pharos that `minizinc --solver pharos` runs.
pub struct Registration {
    pub configuration: PathBuf,
    pub version: String,
    /// `None` if it is no longer where the configuration says.
    pub executable: Option<PathBuf>,
}

impl Registration {
    pub fn find() -> io::Result<Option<Self>> {
        let answer = ask(&["--solver-json", SOLVER_ID])?;
        let answer: Value = serde_json::from_str(&answer).unwrap_or_default();
        let path = |key| answer["extraInfo"][key].as_str().map(PathBuf::from);
        Ok(path("configFile").map(|configuration| Self {
            configuration,
            version: answer["version"].as_str().unwrap_or_default().to_owned(),
            executable: path("executable"),
        }))
    }
}

/// The version of MiniZinc, such as `2.6.4`.
pub fn version() -> io::Result<String> {
    let banner = ask(&["--version"])?;
    let mut words = banner.split([' ', ',', '\r', '\n']).skip_while(|&word| word != "version");
    words.nth(1).map(str::to_owned).ok_or_else(|| io::Error::other("it gives no version"))
}

fn ask(arguments: &[&str]) -> io::Result<String> {
    let answer = Command::new(find_driver()?).args(arguments).output()?;
    Ok(String::from_utf8_lossy(&answer.stdout).into_owned())
}
