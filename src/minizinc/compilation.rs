//! Compiling a `.mzn` model to FlatZinc, in a child process and a temporary folder.

use std::ffi::OsString;
use std::io;
use std::path::{self, Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use fs_err as fs;
use tempfile::TempDir;

use super::child::Process;
use super::input::{extension, is_model};
use super::plugin::Plugin;
use super::tools::Tools;
use super::{Formatter, Sources};
use crate::flatzinc::{BYTE_ORDER_MARK, refuse_utf16};

const FLATZINC_FILE: &str = "model.fzn";
const OUTPUT_MODEL_FILE: &str = "model.ozn";

/// Dropping it stops MiniZinc and removes its files, so it must outlive its [`Formatter`].
pub struct Compilation {
    /// The compiler, and later the formatter. It is dropped first, and so never misses the folder.
    process: Process,
    folder: TempDir,
    tools: Tools,
}

impl Compilation {
    /// Returns at once. Whatever the compiler prints goes to standard error, unchanged.
    pub fn start(sources: &Sources) -> Result<Self> {
        Self::start_with(sources, || io::stderr().into())
    }

    /// For a model whose warnings have been shown before: the compiler is only heard with `-v`.
    pub fn start_quietly(sources: &Sources) -> Result<Self> {
        if log::log_enabled!(log::Level::Info) {
            Self::start(sources)
        } else {
            Self::start_with(sources, Stdio::null)
        }
    }

    fn start_with(sources: &Sources, messages: fn() -> Stdio) -> Result<Self> {
        let tools =
            sources.driver.clone().map_or_else(Tools::find, |path| Ok(Tools::Driver(path)))?;
        let folder = TempDir::with_prefix("pharos-").context("cannot make a temporary folder")?;
        let plugin = Plugin::under(folder.path());
        plugin.write()?;

        let mut command = tools.compiler();
        command.arg("--solver").arg(&plugin.configuration);
        command.arg("--fzn").arg(folder.path().join(FLATZINC_FILE));
        command.arg("--ozn").arg(folder.path().join(OUTPUT_MODEL_FILE));
        for define in &sources.defines {
            command.arg("-D").arg(define);
        }
        for search_folder in &sources.search_folders {
            command.arg("-I").arg(search_folder);
        }
        command.args(&sources.flags);
        for (index, file) in sources.files.iter().enumerate() {
            command.args(file_arguments(file, &folder.path().join(index.to_string()))?);
        }
        let process =
            Process::start(command.stdin(Stdio::null()).stdout(messages()).stderr(messages()))?;
        Ok(Self { process, folder, tools })
    }

    /// Whether the FlatZinc is ready. It never blocks, so the caller can give up at any moment.
    pub fn is_finished(&mut self) -> Result<bool> {
        let Some(status) = self.process.child.try_wait()? else { return Ok(false) };
        ensure!(status.success(), "MiniZinc could not compile the model ({status})");
        Ok(true)
    }

    pub fn flatzinc(&self) -> PathBuf {
        self.folder.path().join(FLATZINC_FILE)
    }

    /// For a finished compilation. It takes a moment to load, so start it before searching.
    pub fn formatter(&mut self) -> Result<Formatter> {
        let output_model = self.folder.path().join(OUTPUT_MODEL_FILE);
        // The compiler may say so whether an optional variable occurs, and leave it undefined.
        let text = fs::read(&output_model)?;
        if memchr::memmem::find(&text, b"= int_ne(").is_some() {
            fs::write(
                &output_model,
                [&text[..], b"\ntest int_ne(int: a, int: b) = a != b;\n"].concat(),
            )?;
        }
        let mut command = self.tools.formatter();
        command.arg(output_model);
        self.process = Process::start(command.stdin(Stdio::piped()).stdout(Stdio::piped()))?;
        Formatter::of(&mut self.process.child)
    }
}

/// The compiler refuses upper-case extensions and byte-order marks. It reads such a file from a
/// copy in `spare_folder`, and is told where the original's includes are.
fn file_arguments(file: &Path, spare_folder: &Path) -> Result<Vec<OsString>> {
    // An absolute path cannot be taken for a flag.
    let file = path::absolute(file)?;
    ensure!(!fs::metadata(&file)?.is_dir(), "{} is a folder, not a file", file.display());
    let renamed = file.with_extension(extension(&file));
    let saved = fs::read(&file)?;
    refuse_utf16(file.display(), &saved)?;
    let text = saved.strip_prefix(BYTE_ORDER_MARK.as_bytes()).unwrap_or(&saved);
    // The compiler would take it for a model with one solution.
    ensure!(!(is_model(&file) && text.trim_ascii().is_empty()), "{} is empty", file.display());
    match (renamed.parent(), renamed.file_name()) {
        (Some(home), Some(name)) if renamed != file || text.len() < saved.len() => {
            let copy = spare_folder.join(name);
            fs::create_dir(spare_folder)?;
            fs::write(&copy, text)?;
            Ok(vec!["-I".into(), home.into(), copy.into()])
        }
        _ => Ok(vec![file.into()]),
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    const MODEL: &str = r#"int: n; var 1..n: x; output ["x is \(x) of \(n)\n"];"#;

    /// Writes `files` to `folder`, and starts on all but those that are only included.
    fn start(folder: &TempDir, files: &[(&str, &str)], defines: &[&str]) -> Compilation {
        for (name, text) in files {
            fs::write(folder.path().join(name), text).unwrap();
        }
        let given = files.iter().filter(|(name, _)| !name.starts_with("included"));
        let files = given.map(|(name, _)| folder.path().join(name)).collect();
        let defines = defines.iter().map(|&define| define.into()).collect();
        Compilation::start(&Sources { files, defines, ..Sources::default() }).unwrap()
    }

    fn compile(files: &[(&str, &str)], defines: &[&str]) -> Result<Compilation> {
        let folder = TempDir::with_prefix("café models ").unwrap();
        let mut compilation = start(&folder, files, defines);
        while !compilation.is_finished()? {
            std::thread::sleep(Duration::from_millis(5));
        }
        Ok(compilation)
    }

    #[test]
    fn a_batch_larger_than_the_pipes_is_formatted_whole() {
        let mut compilation = compile(&[("model.mzn", MODEL)], &["n=9000"]).unwrap();
        let mut formatter = compilation.formatter().unwrap();
        let batch = |line: fn(u32) -> String| -> String {
            (1..=9000).map(|x| line(x) + "\n----------\n").collect()
        };
        let formatted = formatter.format(&batch(|x| format!("x = {x};"))).unwrap();
        assert!(formatted == batch(|x| format!("x is {x} of 9000")).as_bytes());
    }

    #[test]
    fn an_output_item_that_fails_is_an_error() {
        let model = r#"var 1..2: x; output [assert(fix(x) = 1, "no", "yes")];"#;
        let mut compilation = compile(&[("model.mzn", model)], &[]).unwrap();
        let failure = compilation.formatter().unwrap().format("x = 2;\n----------\n").unwrap_err();
        assert!(failure.to_string().contains("could not format"), "{failure}");
    }

    #[test]
    fn upper_case_files_compile_and_find_their_includes() {
        let files = [
            ("MODEL.MZN", r#"include "included.mzn";"#),
            ("included.mzn", MODEL),
            ("DATA.JSON", r#"{"n": 77}"#),
        ];
        let compilation = compile(&files, &[]).unwrap();
        assert!(fs::read_to_string(compilation.flatzinc()).unwrap().contains("var 1..77: x"));
    }

    #[test]
    fn a_model_that_does_not_compile_is_an_error() {
        let failure = compile(&[("lacks-its-data.mzn", MODEL)], &[]).err().unwrap();
        assert!(failure.to_string().contains("could not compile"), "{failure}");
    }

    #[test]
    fn an_endless_compilation_can_be_abandoned_and_leaves_no_files() {
        let endless = "int: n = sum (i, j, k in 1..1000000 where i + j + k = 0) (1); var 0..n: x;";
        let models = TempDir::new().unwrap();
        let mut compilation = start(&models, &[("model.mzn", endless)], &[]);
        assert!(!compilation.is_finished().unwrap());
        let folder = compilation.folder.path().to_owned();
        drop(compilation);
        assert!(!folder.exists());
    }
}
