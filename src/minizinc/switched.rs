//! Copies of a model's files in which every constraint has [a switch](super::switches).
//!
//! The copies lie to each other as the originals do, so the compiler finds includes by its own rules.

use std::path::{self, Component, Path, PathBuf};

use anyhow::{Context, Result};
use fs_err as fs;
use rustc_hash::FxHashSet;

use super::Sources;
use super::input::is_model;
use super::switches::{Division, Site, rewrite};
use crate::flatzinc::BYTE_ORDER_MARK;

const LIBRARY: &str = include_str!("../../share/minizinc/switches.mzn");

/// The standard library cannot reify these. With an empty `fzn_NAME_reif.mzn` in its way, the
/// compiler takes the plain decomposition, which is all that a switch needs.
const UNREIFIABLE: &str = "\
    bounded_dpath_enum bounded_dpath_int bounded_path_enum bounded_path_int connected cost_mdd \
    cost_regular dag dconnected dpath_enum dpath_int dreachable_enum dreachable_int dsteiner \
    dtree_enum dtree_int dwst neural_net path_enum path_int piecewise_linear \
    piecewise_linear_non_continuous reachable_enum reachable_int regular_nfa regular_nfa_set \
    seq_precede_chain_set steiner tree_enum tree_int value_precede_chain_set value_precede_set \
    wst";

/// Writes the copies in `folder`. Returns what to compile, and the switches' sites by number.
pub fn write_switched(
    sources: &Sources,
    division: Division,
    folder: &Path,
) -> Result<(Sources, Vec<Site>)> {
    let mut copier = Copier {
        root: folder.join("copies"),
        search_folders: &sources.search_folders,
        division,
        copied: FxHashSet::default(),
        sites: Vec::new(),
    };
    let mut switched = sources.clone();
    for file in switched.files.iter_mut().filter(|file| is_model(file)) {
        *file = copier.copy(file)?;
    }
    let library = folder.join("library");
    fs::create_dir(&library)?;
    for name in UNREIFIABLE.split_whitespace() {
        fs::write(library.join(format!("fzn_{name}_reif.mzn")), "")?;
    }
    let definitions = library.join("pharos_switches.mzn");
    fs::write(&definitions, LIBRARY)?;
    switched.files.push(definitions);
    let copies = sources.search_folders.iter().map(|folder| copier.place_of(folder));
    let originals = sources.search_folders.iter().cloned().map(Ok);
    switched.search_folders =
        copies.chain(originals).chain([Ok(library)]).collect::<Result<_>>()?;
    switched
        .search_folders
        .iter()
        .filter(|path| path.starts_with(folder))
        .try_for_each(fs::create_dir_all)?;
    Ok((switched, copier.sites))
}

struct Copier<'a> {
    root: PathBuf,
    search_folders: &'a [PathBuf],
    division: Division,
    copied: FxHashSet<PathBuf>,
    sites: Vec<Site>,
}

impl Copier<'_> {
    /// Copies a file and those that it includes, and returns the copy's path.
    fn copy(&mut self, file: &Path) -> Result<PathBuf> {
        let copy = self.place_of(file)?;
        if !self.copied.insert(copy.clone()) {
            return Ok(copy);
        }
        let bytes = fs::read(file)?;
        let text = String::from_utf8_lossy(&bytes);
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let text = text.trim_start_matches(BYTE_ORDER_MARK);
        let rewritten = rewrite(&name, text, self.division, &mut self.sites)
            .with_context(|| format!("the brackets of {name} do not match"))?;
        fs::create_dir_all(copy.parent().unwrap_or(&self.root))?;
        let mut text = rewritten.text;
        for include in &rewritten.includes {
            let folders = self.search_folders.iter().map(PathBuf::as_path).chain(file.parent());
            for found in folders.map(|folder| folder.join(include)).filter(|path| path.is_file()) {
                let included = self.copy(&found)?;
                if Path::new(include).is_absolute() {
                    text = text.replace(&format!("{include:?}"), &format!("{included:?}"));
                }
            }
        }
        fs::write(&copy, text)?;
        Ok(copy)
    }

    /// The same path below the root, which no `..` can leave.
    fn place_of(&self, original: &Path) -> Result<PathBuf> {
        let mut below = PathBuf::new();
        for component in path::absolute(original)?.components() {
            match component {
                // Two drives may hold the same path.
                Component::Prefix(drive) => {
                    below.push(drive.as_os_str().to_string_lossy().replace([':', '?', '\\'], "_"));
                }
                Component::Normal(name) => below.push(name),
                Component::ParentDir => _ = below.pop(),
                _ => {}
            }
        }
        Ok(self.root.join(below))
    }
}
