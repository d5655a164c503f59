//! The files that make Pharos a MiniZinc solver: its configurations and its globals library.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use fs_err as fs;
use include_dir::{Dir, File, include_dir};

use super::configuration::{configuration, explaining_configuration};

static LIBRARY: Dir = include_dir!("$CARGO_MANIFEST_DIR/share/minizinc/pharos");

/// A place for those files, laid out as MiniZinc's own `share/minizinc` is.
pub struct Plugin {
    pub solvers_folder: PathBuf,
    pub configuration: PathBuf,
    pub explaining_configuration: PathBuf,
    pub library_folder: PathBuf,
}

impl Plugin {
    pub fn under(root: &Path) -> Self {
        let solvers_folder = root.join("solvers");
        Self {
            configuration: solvers_folder.join("pharos.msc"),
            explaining_configuration: solvers_folder.join("pharos-explain.msc"),
            solvers_folder,
            library_folder: root.join("pharos"),
        }
    }

    pub fn configurations(&self) -> [PathBuf; 2] {
        [self.configuration.clone(), self.explaining_configuration.clone()]
    }

    /// The files that `write` puts in the library folder, by their paths from there.
    pub fn library_files() -> impl Iterator<Item = &'static Path> {
        files_in(&LIBRARY).into_iter().map(File::path)
    }

    /// Writes the library, and configurations that name the running executable.
    pub fn write(&self) -> Result<()> {
        let executable = std::env::current_exe().context("cannot find the running executable")?;
        let executable = executable.to_str().with_context(|| {
            format!("MiniZinc cannot run {}, whose path is not UTF-8", executable.display())
        })?;
        fs::create_dir_all(&self.library_folder)?;
        LIBRARY.extract(&self.library_folder).with_context(|| {
            format!("cannot write the library to {}", self.library_folder.display())
        })?;
        fs::create_dir_all(&self.solvers_folder)?;
        fs::write(&self.explaining_configuration, explaining_configuration(executable))?;
        Ok(fs::write(&self.configuration, configuration(executable, "../pharos"))?)
    }
}

fn files_in(folder: &'static Dir) -> Vec<&'static File<'static>> {
    folder.files().chain(folder.dirs().flat_map(files_in)).collect()
}
