//! `pharos doctor`.

use std::env;
use std::io::{self, Write};
use std::process::Command;
use std::thread;
use std::time::Instant;

use anyhow::{Context, Result, anyhow, ensure};
use fs_err as fs;
use tempfile::NamedTempFile;

use crate::kernel::device::Class;
use crate::kernel::device::opencl::{self, Found, LARGE_TEAM_SIZE};
use crate::minizinc::{self, INSTALL_ADVICE, Registration};
use crate::portfolio::HOST;
use crate::workers::table::WALKS;

const OLDEST_MINIZINC: [u32; 2] = [2, 6];
const REINSTALL: &str = "Run `pharos install`.";

/// Eight queens, as a model and as FlatZinc.
const QUEENS: usize = 8;
const KNOWN_ANSWER: &str = "%%%mzn-stat: solutions=92";
const SOLUTION_END: &str = "----------";
/// Local search cannot fail, only go on for ever.
const TRIAL_MILLISECONDS: &str = "120000";
const MODEL: &str = r#"
    include "all_different.mzn";
    array [1..8] of var 1..8: queen;
    constraint forall (slope in -1..1) (all_different([queen[row] + slope * row | row in 1..8]));
"#;

/// With `larger_globals`, it needs the kernel that has those.
fn flatzinc(larger_globals: bool) -> String {
    let queens: Vec<_> = (0..QUEENS).map(|row| format!("queen{row}")).collect();
    let mut text: String =
        queens.iter().map(|queen| format!("var 1..{QUEENS}: {queen} :: output_var;\n")).collect();
    let (items, strength) = (queens.join(", "), if larger_globals { " :: bounds" } else { "" });
    text += &format!("constraint pharos_all_different([{items}], {{}}){strength};\n");
    for (row, upper) in queens.iter().enumerate() {
        for (gap, lower) in (1..).zip(&queens[row + 1..]) {
            for diagonal in [gap, -gap] {
                text +=
                    &format!("constraint int_lin_ne([1, -1], [{upper}, {lower}], {diagonal});\n");
            }
        }
    }
    text + "solve satisfy;\n"
}

struct Report<W> {
    output: W,
    problems: usize,
}

impl<W: Write> Report<W> {
    /// Returns whether the finding is a good one.
    fn check(&mut self, subject: &str, finding: Result<String>, remedy: &str) -> io::Result<bool> {
        match &finding {
            Ok(text) => self.line("ok", subject, text)?,
            Err(problem) => {
                self.problems += 1;
                self.line("PROBLEM", subject, &format!("{problem:#}"))?;
                self.line("", "", remedy)?;
            }
        }
        Ok(finding.is_ok())
    }

    fn line(&mut self, mark: &str, subject: &str, text: &str) -> io::Result<()> {
        writeln!(self.output, "{mark:9}{subject:15}{text}")
    }
}

pub fn examine(output: &mut impl Write) -> Result<()> {
    let mut report = Report { output, problems: 0 };
    if report.check("MiniZinc", minizinc_version(), INSTALL_ADVICE)? {
        report.check("registration", registration(), REINSTALL)?;
    }
    if let Some(fault) = opencl::listing_fault() {
        report.check("OpenCL", Err(anyhow!(fault)), "Update or remove the driver that fails.")?;
    }
    let devices = list_devices();
    for device in &devices {
        let remedy = match device.label.as_str() {
            HOST => "Please report this as a bug.",
            _ => "Update its OpenCL driver, or choose the other devices with --devices.",
        };
        report.check(&device.label, try_device(device), remedy)?;
    }
    if devices.iter().all(|device| device.is_cpu) {
        let advice = "none found. If there is one, install its maker's OpenCL driver and an \
            OpenCL loader (Debian, Ubuntu: ocl-icd-libopencl1).";
        report.line("note", "GPU", advice)?;
    }
    ensure!(report.problems == 0, "{} of these checks failed", report.problems);
    Ok(())
}

fn minizinc_version() -> Result<String> {
    let version = minizinc::version().context("cannot run `minizinc`")?;
    let numbers = version.split('.').map_while(|part| part.parse::<u32>().ok());
    let [major, minor] = OLDEST_MINIZINC;
    ensure!(numbers.ge(OLDEST_MINIZINC), "version {version} is older than {major}.{minor}");
    Ok(format!("version {version}"))
}

fn registration() -> Result<String> {
    let found = Registration::find()?.context("MiniZinc does not list Pharos")?;
    let name = found.configuration.display();
    let executable = found.executable.and_then(|path| fs::canonicalize(path).ok());
    let executable = executable.with_context(|| format!("{name} names a missing executable"))?;
    ensure!(
        executable == fs::canonicalize(env::current_exe()?)?,
        "{name} runs another copy, {}",
        executable.display()
    );
    ensure!(found.version == env!("CARGO_PKG_VERSION"), "{name} is of version {}", found.version);
    let flags = ["--solver", "pharos", "--count", "--devices", HOST];
    expect(Command::new(minizinc::find_driver()?).args(flags), ".mzn", MODEL, KNOWN_ANSWER)?;
    Ok(name.to_string())
}

struct Device {
    label: String,
    name: String,
    is_cpu: bool,
}

fn list_devices() -> Vec<Device> {
    let host = Device { label: HOST.to_owned(), name: "CPU threads".to_owned(), is_cpu: true };
    let describe = |found: Found| Device {
        label: found.label(),
        name: found.name.clone(),
        is_cpu: found.class == Class::Cpu,
    };
    [host].into_iter().chain(opencl::discover().into_iter().map(describe)).collect()
}

/// Tries the kernels and variants that most models need, so that they are cached.
fn try_device(Device { label, name, is_cpu }: &Device) -> Result<String> {
    let large = format!("--team-size={LARGE_TEAM_SIZE}");
    let shapes: &[&[&str]] = match is_cpu {
        true => &[&[]],
        false => &[&[], &["--memory=global"], &[&large], &[&large, "--memory=global"]],
    };
    let started = Instant::now();
    let trial = |shape: &[&str], larger_globals: bool| {
        let flags = ["--count", "--specialise", "off", "--devices", label];
        let mut solver = Command::new(env::current_exe()?);
        expect(solver.args(flags).args(shape), ".fzn", &flatzinc(larger_globals), KNOWN_ANSWER)
    };
    thread::scope(|scope| {
        let variants = shapes.iter().flat_map(|shape| [(shape, false), (shape, true)]);
        let trials: Vec<_> =
            variants.map(|(shape, globals)| scope.spawn(move || trial(shape, globals))).collect();
        let walking = scope.spawn(|| {
            let flags =
                ["--workers", WALKS.name, "-f", "-t", TRIAL_MILLISECONDS, "--devices", label];
            expect(
                Command::new(env::current_exe()?).args(flags),
                ".fzn",
                &flatzinc(false),
                SOLUTION_END,
            )
        });
        trials
            .into_iter()
            .chain([walking])
            .try_for_each(|trial| trial.join().expect("a trial does not panic"))
    })
    .with_context(|| name.to_owned())?;
    Ok(format!("{name}: the right answer in {:.2} s", started.elapsed().as_secs_f64()))
}

fn expect(solver: &mut Command, suffix: &str, text: &str, answer: &str) -> Result<()> {
    let file = NamedTempFile::with_suffix(suffix)?;
    fs::write(&file, text)?;
    let run = solver.arg(file.path()).output()?;
    let errors = String::from_utf8_lossy(&run.stderr);
    ensure!(run.status.success(), "the trial failed ({}): {}", run.status, errors.trim());
    let is_right = String::from_utf8_lossy(&run.stdout).lines().any(|line| line == answer);
    ensure!(is_right, "the trial gave a wrong answer");
    Ok(())
}
