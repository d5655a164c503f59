//! Compiling a `.mzn` model to FlatZinc, in a child process and a temporary folder.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use fs_err as fs;
use tempfile::TempDir;

use super::input::extension;
use super::plugin::Plugin;
use super::tools::{Process, Tools};
use super::{Formatter, Sources};

const FLATZINC_FILE: &str = "model.fzn";
const OUTPUT_MODEL_FILE: &str = "model.ozn";

/// Dropping it stops the compiler and removes its files, so it must outlive its [`Formatter`].
pub struct Compilation {
    // Fields drop in this order: the compiler has stopped writing when the folder goes.
    compiler: Process,
    folder: TempDir,
    tools: Tools,
}

impl Compilation {
    /// Returns at once. Whatever the compiler prints goes to standard error, unchanged.
    pub fn start(sources: &Sources) -> Result<Self> {
        let tools = Tools::find()?;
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
        for (index, file) in sources.files.iter().enumerate() {
            command.args(file_arguments(file, &folder.path().join(index.to_string()))?);
        }
        let compiler = Process::start(command.stdin(Stdio::null()).stdout(io::stderr()))?;
        Ok(Self { compiler, folder, tools })
    }

    /// Whether the FlatZinc is ready. It never blocks, so the caller can give up at any moment.
    pub fn is_finished(&mut self) -> Result<bool> {
        let Some(status) = self.compiler.0.try_wait()? else { return Ok(false) };
        ensure!(status.success(), "MiniZinc could not compile the model ({status})");
        Ok(true)
    }

    pub fn flatzinc(&self) -> PathBuf {
        self.folder.path().join(FLATZINC_FILE)
    }

    /// A formatter that prints to `output`. It takes a moment to load, so start it before searching.
    pub fn formatter(&self, output: impl Write + Send + 'static) -> Result<Formatter> {
        let output_model = self.folder.path().join(OUTPUT_MODEL_FILE);
        Formatter::start(self.tools.formatter().arg(output_model), output)
    }
}

/// The compiler knows only lower-case extensions. It reads any other file from a copy in
/// `spare_folder`, and is told where the original's includes are.
fn file_arguments(file: &Path, spare_folder: &Path) -> Result<Vec<OsString>> {
    // An absolute path cannot be taken for a flag.
    let file = path::absolute(file)?;
    ensure!(!fs::metadata(&file)?.is_dir(), "{} is a folder, not a file", file.display());
    let renamed = file.with_extension(extension(&file));
    match (renamed.parent(), renamed.file_name()) {
        (Some(home), Some(name)) if renamed != file => {
            let copy = spare_folder.join(name);
            fs::create_dir(spare_folder)?;
            fs::copy(&file, &copy)?;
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
        Compilation::start(&Sources { files, defines }).unwrap()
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
    fn solutions_are_formatted_and_statistics_pass_through() {
        let compilation = compile(&[("model.mzn", MODEL)], &["n=8"]).unwrap();
        let (reader, writer) = io::pipe().unwrap();
        let mut formatter = compilation.formatter(writer).unwrap();
        let rest = "----------\n%%%mzn-stat: solutions=8\n%%%mzn-stat-end\n==========\n";
        write!(formatter, "x = 3;\n{rest}").unwrap();
        formatter.finish().unwrap();
        assert_eq!(io::read_to_string(reader).unwrap(), format!("x is 3 of 8\n{rest}"));
    }

    #[test]
    fn a_closed_output_is_a_broken_pipe() {
        let compilation = compile(&[("model.mzn", MODEL)], &["n=8"]).unwrap();
        let (_, writer) = io::pipe().unwrap();
        let mut formatter = compilation.formatter(writer).unwrap();
        let failure = loop {
            if let Err(failure) = formatter.write_all(b"% a comment\n") {
                break failure;
            }
        };
        assert_eq!(failure.kind(), io::ErrorKind::BrokenPipe);
        assert_eq!(formatter.finish().unwrap_err().kind(), io::ErrorKind::BrokenPipe);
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
