//! `--launcher`: has an MPI launcher run this same command line, as ranks.
//!
//! Launchers answer a signal by killing the ranks, or by printing among the solutions. So this
//! process keeps signals from the launcher, and asks rank 0 to stop through its standard input.

use std::env;
use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::patience::Patience;
use super::process::Interruption;
use crate::cli::Cli;
use crate::cluster;
use crate::memory::Gauge;
use crate::minizinc::Process;

/// Ranks that have not stopped this long after being asked to are killed.
const LAST_WAIT: Duration = Duration::from_secs(30);

/// Whether this process is to start the ranks, and is not one of them.
pub fn is_wanted(cli: &Cli) -> bool {
    !cli.launched && !cli.options.launcher.trim().is_empty()
}

pub fn run(cli: &Cli, stdout: File, started: Instant) -> Result<()> {
    cluster::require_mpi("--launcher")?;
    ensure!(!cli.mpi, "--launcher starts the ranks, and --mpi is for one of them; give only one");
    ensure!(
        !cli.files.iter().any(|file| file == Path::new("-")),
        "--launcher needs the model in a file, not on standard input"
    );
    let words = shell_words::split(&cli.options.launcher).context("cannot read --launcher")?;
    let (program, arguments) = words.split_first().context("--launcher names no program")?;
    let interruption = Interruption::watch(&stdout, Gauge::new(0))?;
    let mut command = Command::new(program);
    command.args(arguments).arg(env::current_exe()?).arg("--launched").args(env::args_os().skip(1));
    let mut launcher = Process::start_launcher(command.stdin(Stdio::piped()).stdout(stdout))?;
    let mut input = launcher.child.stdin.take().expect("it is piped");

    let mut has_ended = || Ok(launcher.child.try_wait()?.is_some());
    // The ranks start their clock later than this process did.
    let is_due = || cli.options.time_limit.is_some_and(|limit| started.elapsed() >= limit);
    if !Patience(&|| is_due() || interruption.age().is_some()).waits_for(&mut has_ended)? {
        // This fails only if the launcher has just ended.
        _ = input.write_all(b"\n");
        let asked = Instant::now();
        let has_obeyed = Patience(&|| asked.elapsed() > LAST_WAIT).waits_for(has_ended)?;
        ensure!(has_obeyed, "{program} was killed, as its ranks did not stop in {LAST_WAIT:?}");
    }
    let status = launcher.child.wait()?;
    ensure!(status.success(), "{program} failed ({status})");
    Ok(())
}
