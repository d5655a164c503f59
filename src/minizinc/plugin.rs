//! The files that make Pharos a MiniZinc solver: its configuration and its globals library.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use fs_err as fs;
use include_dir::{Dir, include_dir};

use super::configuration::configuration;

static LIBRARY: Dir = include_dir!("$CARGO_MANIFEST_DIR/share/minizinc/pharos");

/// A place for those files, laid out as MiniZinc's own `share/minizinc` is.
pub struct Plugin {
    pub solvers_folder: PathBuf,
    pub configuration: PathBuf,
    pub library_folder: PathBuf,
}

impl Plugin {
    pub fn under(root: &Path) -> Self {
        let solvers_folder = root.join("solvers");
        let configuration = solvers_folder.join("pharos.msc");
        Self { solvers_folder, configuration, library_folder: root.join("pharos") }
    }

    /// The names of the files that `write` puts in the library folder.
    pub fn library_files() -> impl Iterator<Item = &'static Path> {
        LIBRARY.files().map(|file| file.path())
    }

    /// Writes the library, and a configuration that names the running executable.
    pub fn write(&self) -> Result<()> {
        let executable = std::env::current_exe().context("cannot find the running executable")?;
        let executable = executable.to_str().with_context(|| {
            format!("MiniZinc cannot run {}, whose path is not UTF-8", executable.display())
        })?;
        fs::create_dir_all(&self.library_folder)?;
        for file in LIBRARY.files() {
            fs::write(self.library_folder.join(file.path()), file.contents())?;
        }
        fs::create_dir_all(&self.solvers_folder)?;
        Ok(fs::write(&self.configuration, configuration(executable, "../pharos"))?)
    }
}
