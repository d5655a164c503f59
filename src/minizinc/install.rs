//! `pharos install` and `pharos uninstall`.
//!
//! An installation lists its library files in a manifest. So any version can remove exactly what
//! another wrote, and an upgrade leaves no old file to override part of MiniZinc's library.

use std::io::{self, ErrorKind, Write};
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, bail};
use fs_err as fs;

use super::plugin::Plugin;
use super::{INSTALL_ADVICE, Registration};

const MANIFEST_FILE: &str = "installed-files.txt";

/// Registers the running executable with MiniZinc, and tells `report` what was done.
pub fn install(prefix: Option<&Path>, report: &mut impl Write) -> Result<()> {
    let plugin = Plugin::under(&root(prefix)?);
    remove(&plugin)?;
    let library = Plugin::library_files().map(|name| plugin.library_folder.join(name));
    // A link counts even if it leads nowhere: writing would follow it.
    let is_taken = |file: &PathBuf| file.symlink_metadata().is_ok();
    if let Some(file) = library.chain(plugin.configurations()).find(is_taken) {
        bail!("{} was not written by `pharos install`; move it away first", file.display());
    }

    let manifest: String =
        Plugin::library_files().map(|name| format!("{}\n", name.display())).collect();
    fs::create_dir_all(&plugin.library_folder)?;
    // The manifest goes first, so that an installation cut short can be removed or repeated.
    fs::write(plugin.library_folder.join(MANIFEST_FILE), manifest)?;
    plugin.write()?;

    writeln!(report, "Installed {}", plugin.configuration.display())?;
    match obstacle(&plugin)? {
        Some(obstacle) => log::warn!("{obstacle}"),
        None => writeln!(
            report,
            "Run `minizinc --solver pharos`, or restart the IDE and choose Pharos."
        )?,
    }
    Ok(())
}

/// Removes what [`install`] wrote, and tells `report` what was done.
pub fn uninstall(prefix: Option<&Path>, report: &mut impl Write) -> Result<()> {
    let root = root(prefix)?;
    let outcome = if remove(&Plugin::under(&root))? {
        "Removed Pharos from"
    } else {
        "Pharos is not installed in"
    };
    Ok(writeln!(report, "{outcome} {}", root.display())?)
}

/// The folder in whose `solvers` MiniZinc looks for configurations.
fn root(prefix: Option<&Path>) -> Result<PathBuf> {
    let root = match prefix {
        Some(prefix) => Some(prefix.join("share").join("minizinc")),
        None if cfg!(windows) => {
            std::env::var_os("APPDATA").map(|data| Path::new(&data).join("MiniZinc"))
        }
        None => std::env::home_dir().map(|home| home.join(".minizinc")),
    };
    Ok(path::absolute(root.context("this user has no home folder; give a --prefix")?)?)
}

/// Whether there was an installation to remove.
fn remove(plugin: &Plugin) -> io::Result<bool> {
    let manifest = plugin.library_folder.join(MANIFEST_FILE);
    if !manifest.exists() {
        return Ok(false);
    }
    for configuration in plugin.configurations() {
        ignoring(ErrorKind::NotFound, fs::remove_file(configuration))?;
    }
    for name in fs::read_to_string(&manifest)?.lines() {
        ignoring(ErrorKind::NotFound, fs::remove_file(plugin.library_folder.join(name)))?;
        for folder in Path::new(name).ancestors().skip(1) {
            // Each stays until the last file in it has gone.
            _ = fs::remove_dir(plugin.library_folder.join(folder));
        }
    }
    fs::remove_file(manifest)?;
    ignoring(ErrorKind::DirectoryNotEmpty, fs::remove_dir(&plugin.library_folder))?;
    Ok(true)
}

fn ignoring(harmless: ErrorKind, result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == harmless { Ok(()) } else { Err(error) })
}

/// Why `minizinc --solver pharos` would not run this installation.
fn obstacle(plugin: &Plugin) -> io::Result<Option<String>> {
    let chosen = Registration::find().map(|found| found.map(|found| found.configuration));
    Ok(match chosen {
        // The IDE has a `minizinc` of its own, and looks in the same folder of the user's.
        Err(error) if error.kind() == ErrorKind::NotFound => Some(format!(
            "`minizinc` is not on the PATH, so the installation was not checked. If you have the \
             IDE, restart it and choose Pharos. Otherwise: {INSTALL_ADVICE}"
        )),
        Err(error) => Some(format!("cannot run `minizinc` to check the installation: {error}")),
        Ok(None) => Some(format!(
            "MiniZinc does not look in {}; add that folder to MZN_SOLVER_PATH",
            plugin.solvers_folder.display()
        )),
        Ok(Some(chosen))
            if fs::canonicalize(&chosen)? != fs::canonicalize(&plugin.configuration)? =>
        {
            Some(format!("MiniZinc finds {} first, which hides this copy", chosen.display()))
        }
        Ok(Some(_)) => None,
    })
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use tempfile::TempDir;

    use super::*;

    fn installed() -> (TempDir, Plugin) {
        let prefix = TempDir::with_prefix("préfixe with 'spaces' ").unwrap();
        install(Some(prefix.path()), &mut io::sink()).unwrap();
        let plugin = Plugin::under(&prefix.path().join("share/minizinc"));
        (prefix, plugin)
    }

    #[test]
    fn minizinc_finds_the_installed_solver_and_its_library() {
        let (prefix, plugin) = installed();
        let model = prefix.path().join("model.mzn");
        fs::write(
            &model,
            r#"include "circuit.mzn"; array [1..4] of var 1..4: x; constraint circuit(x);"#,
        )
        .unwrap();
        let compiled = Command::new("minizinc")
            .env("MZN_SOLVER_PATH", &plugin.solvers_folder)
            .args(["--solver", "pharos", "--compile", "--output-fzn-to-stdout"])
            .arg(model)
            .output()
            .unwrap();
        assert!(String::from_utf8_lossy(&compiled.stdout).contains("constraint pharos_circuit("));
    }

    #[test]
    fn an_upgrade_removes_the_old_versions_files() {
        let (prefix, plugin) = installed();
        let manifest = plugin.library_folder.join(MANIFEST_FILE);
        let retired = plugin.library_folder.join("fzn_retired.mzn");
        fs::write(&retired, "").unwrap();
        fs::write(&manifest, fs::read_to_string(&manifest).unwrap() + "fzn_retired.mzn\n").unwrap();
        install(Some(prefix.path()), &mut io::sink()).unwrap();
        assert!(!retired.exists() && plugin.configuration.exists());
    }

    #[test]
    fn uninstalling_leaves_only_the_users_own_files() {
        let (prefix, plugin) = installed();
        fs::write(plugin.library_folder.join("mine.mzn"), "").unwrap();
        uninstall(Some(prefix.path()), &mut io::sink()).unwrap();
        assert_eq!(fs::read_dir(&plugin.solvers_folder).unwrap().count(), 0);
        let left = fs::read_dir(&plugin.library_folder).unwrap();
        assert_eq!(left.map(|file| file.unwrap().file_name()).collect::<Vec<_>>(), ["mine.mzn"]);
    }

    #[test]
    fn a_configuration_of_the_users_own_is_neither_replaced_nor_removed() {
        let (prefix, plugin) = installed();
        uninstall(Some(prefix.path()), &mut io::sink()).unwrap();
        fs::write(&plugin.configuration, "mine").unwrap();
        let failure = install(Some(prefix.path()), &mut io::sink()).unwrap_err();
        assert!(failure.to_string().contains("move it away"), "{failure}");
        uninstall(Some(prefix.path()), &mut io::sink()).unwrap();
        assert_eq!(fs::read_to_string(&plugin.configuration).unwrap(), "mine");
    }
}
