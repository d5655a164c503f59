//! The model behind the FlatZinc that `minizinc` passes to Pharos.
//!
//! The driver tells a solver nothing of the sources, so they are read from its own command line.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde_json::Value;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use super::Sources;
use super::input::{extension, is_data, is_model};

/// Flags whose value may look like a model or data, and is neither.
const OUTPUT_FLAGS: &[&str] = &["-o", "--output-to-file", "--output-raw", "--output-non-canonical"];

/// `None` unless this process was started by `minizinc`, and that on a model.
pub fn sources_of_parent() -> Option<Sources> {
    let (mut system, own) = (System::new(), sysinfo::get_current_pid().ok()?);
    let details =
        ProcessRefreshKind::nothing().with_cmd(UpdateKind::Always).with_exe(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, details);
    let parent = system.process(own)?.parent()?;
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[parent]), false, details);
    let parent = system.process(parent)?;
    let driver = parent.exe().filter(|path| path.file_stem() == Some("minizinc".as_ref()))?;
    let sources = sources_in(parent.cmd().iter().skip(1).cloned().collect())?;
    Some(Sources { driver: Some(driver.into()), ..sources })
}

fn sources_in(mut arguments: VecDeque<OsString>) -> Option<Sources> {
    let mut sources = Sources::default();
    while let Some(argument) = arguments.pop_front() {
        let (word, path) = (argument.to_string_lossy(), Path::new(&argument));
        match &*word {
            "-" | "--input-from-stdin" => return None,
            "-D" | "--cmdline-data" => {
                sources.defines.push(arguments.pop_front()?.into_string().ok()?)
            }
            "-I" | "--search-dir" => sources.search_folders.push(arguments.pop_front()?.into()),
            "-d" | "--data" | "-m" | "--model" => sources.files.push(arguments.pop_front()?.into()),
            "--cmdline-json-data" | "--stdlib-dir" => {
                sources.flags.extend([argument.clone(), arguments.pop_front()?]);
            }
            "--allow-multiple-assignments" => sources.flags.push(argument.clone()),
            "--param-file" | "--param-file-no-push" => {
                let file = PathBuf::from(arguments.pop_front()?);
                let home = if word == "--param-file" { file.parent()? } else { Path::new("") };
                arguments.extend(parameters_in(&file, home)?);
            }
            flag if OUTPUT_FLAGS.contains(&flag) => _ = arguments.pop_front(),
            _ if word.starts_with("-D") => sources.defines.push(word[2..].into()),
            _ if word.starts_with("-I") => sources.search_folders.push(word[2..].into()),
            _ if extension(path) == "mpc" => arguments.extend(parameters_in(path, path.parent()?)?),
            _ if is_model(path) || is_data(path) => sources.files.push(path.into()),
            _ => {}
        }
    }
    // A solution checker is no part of the model.
    sources.files.retain(|file| extension(&file.with_extension("")) != "mzc");
    sources.files.iter().any(|file| is_model(file)).then_some(sources)
}

/// The flags that a parameter file stands for, as the IDE writes one for each run. Its paths
/// start at `home`.
fn parameters_in(file: &Path, home: &Path) -> Option<Vec<OsString>> {
    let parameters: Value = serde_json::from_slice(&fs_err::read(file).ok()?).ok()?;
    let mut arguments = Vec::new();
    for (key, values) in parameters.as_object()? {
        let flag =
            OsString::from(if key.starts_with('-') { key.clone() } else { format!("--{key}") });
        let is_path = matches!(
            key.trim_start_matches('-'),
            "d" | "data" | "m" | "model" | "I" | "search-dir"
        );
        for value in values.as_array().map_or(std::slice::from_ref(values), Vec::as_slice) {
            match value {
                Value::Bool(true) => arguments.push(flag.clone()),
                Value::String(path) if is_path => {
                    arguments.extend([flag.clone(), home.join(path).into()])
                }
                Value::String(text) => arguments.extend([flag.clone(), text.into()]),
                Value::Object(_) => arguments.extend([flag.clone(), value.to_string().into()]),
                _ => {}
            }
        }
    }
    Some(arguments)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sources(line: &str) -> Option<Sources> {
        sources_in(line.split(' ').map(OsString::from).collect())
    }

    #[test]
    fn only_what_makes_up_the_model_is_taken() {
        let line =
            "--solver pharos -o out.json a.mzn -Dn=1 -d b.dzn a.mzc.mzn -I lib -D m=2 c.json -t 5";
        let wanted = Sources {
            files: ["a.mzn", "b.dzn", "c.json"].map(PathBuf::from).into(),
            defines: vec!["n=1".into(), "m=2".into()],
            search_folders: vec!["lib".into()],
            ..Sources::default()
        };
        assert_eq!(sources(line), Some(wanted));
    }

    #[test]
    fn a_model_that_cannot_be_read_again_is_none() {
        assert_eq!(sources("--solver pharos model.fzn"), None);
        assert_eq!(sources("--solver pharos part.mzn --input-from-stdin"), None);
    }
}
