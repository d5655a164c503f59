//! Telling FlatZinc from MiniZinc among the files on the command line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use crate::cli::Cli;

#[derive(Debug, PartialEq, Eq)]
pub enum Input {
    /// A file to solve as it is; `-` is standard input.
    FlatZinc(PathBuf),
    MiniZinc(Sources),
}

/// What the compiler is given. Each file is a model or data, and at least one is a model.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sources {
    pub(super) files: Vec<PathBuf>,
    pub(super) defines: Vec<String>,
    pub(super) search_folders: Vec<PathBuf>,
    pub(super) flags: Vec<OsString>,
    /// The `minizinc` to compile with, if not the one on the path.
    pub(super) driver: Option<PathBuf>,
}

impl Sources {
    /// Compiled from these, each call has its source, and most changes to domains are calls.
    pub fn traced(&self) -> Self {
        let mut traced = self.clone();
        traced.flags.extend(["-g".into(), "--keep-paths".into()]);
        traced
    }
}

impl Input {
    /// Goes by the files' names. One with no known extension, such as a pipe, is FlatZinc.
    pub fn of(cli: &Cli) -> Result<Self> {
        let Cli { files, defines, compile_only, .. } = cli;
        if files.iter().any(|file| is_model(file)) {
            if let Some(stray) = files.iter().find(|file| !is_model(file) && !is_data(file)) {
                bail!("{} is neither a model (.mzn) nor data (.dzn, .json)", stray.display());
            }
            let (files, defines) = (files.clone(), defines.clone());
            return Ok(Self::MiniZinc(Sources { files, defines, ..Sources::default() }));
        }
        if let Some(data) = files.iter().find(|file| is_data(file)) {
            let name = data.display();
            let is_flatzinc = extension(&data.with_extension("")) == "fzn";
            ensure!(!is_flatzinc, "{name} is JSON FlatZinc; Pharos reads the text form (.fzn)");
            bail!("{name} is data, and needs its model: pharos MODEL.mzn {name}");
        }
        let [file] = files.as_slice() else {
            bail!("Pharos solves one FlatZinc file at a time, and was given {}", files.len());
        };
        ensure!(defines.is_empty(), "-D needs a .mzn model, and {} is not one", file.display());
        ensure!(
            !compile_only,
            "--compile-only needs a .mzn model, and {} is not one",
            file.display()
        );
        Ok(Self::FlatZinc(file.clone()))
    }
}

/// In lower case, and empty if there is none.
pub(super) fn extension(file: &Path) -> String {
    file.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub(super) fn is_model(file: &Path) -> bool {
    extension(file) == "mzn"
}

pub(super) fn is_data(file: &Path) -> bool {
    matches!(extension(file).as_str(), "dzn" | "json")
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    fn input(line: &str) -> Result<Input> {
        Input::of(&Cli::parse_from(["pharos"].into_iter().chain(line.split(' '))))
    }

    #[test]
    fn a_lone_file_is_flatzinc_unless_named_otherwise() {
        for file in ["model.fzn", "MODEL.FZN", "-", "pipe"] {
            assert_eq!(input(file).unwrap(), Input::FlatZinc(file.into()));
        }
    }

    #[test]
    fn a_model_takes_data_in_any_order_and_case() {
        let files = ["a.json", "MODEL.MZN", "b.Dzn"].map(PathBuf::from).to_vec();
        let sources = Sources { files, defines: vec!["n=8".into()], ..Sources::default() };
        assert_eq!(input("a.json MODEL.MZN b.Dzn -D n=8").unwrap(), Input::MiniZinc(sources));
    }

    #[test]
    fn a_wrong_mix_is_refused_with_its_cause() {
        for (line, cause) in [
            ("small.dzn", "small.dzn is data, and needs its model"),
            ("model.fzn small.dzn", "small.dzn is data, and needs its model"),
            ("model.fzn.json", "JSON FlatZinc"),
            ("model.mzn other.fzn", "other.fzn is neither a model"),
            ("one.fzn two.fzn", "one FlatZinc file at a time"),
            ("model.fzn -D n=8", "-D needs a .mzn model"),
            ("model.fzn --compile-only", "--compile-only needs a .mzn model"),
        ] {
            let message = input(line).unwrap_err().to_string();
            assert!(message.contains(cause), "{line}: {message}");
        }
    }
}
