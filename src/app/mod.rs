//! The executable: its commands, its output, and how it stops.

mod devices;
mod doctor;
mod explanation;
mod launcher;
mod output;
mod patience;
mod process;
mod progress;
mod protocol;
mod refusal;
mod session;

use std::collections::HashSet;
use std::io::{self, Write};
use std::sync::Mutex;
use std::time::Instant;

use anyhow::Result;
use clap::Parser;
use log::LevelFilter;

use self::process::speaker;
use crate::cli::{Cli, Command};
use crate::kernel::device::opencl;
use crate::minizinc;

/// Runs the command line of this process, and ends the process.
pub fn run() -> ! {
    let started = Instant::now();
    let cli = Cli::parse();
    // A run may solve many programs, and each can give the same warning.
    let warned = Mutex::new(HashSet::new());
    let is_new = move |text| warned.lock().is_ok_and(|mut warned| warned.insert(text));
    env_logger::Builder::new()
        .filter_module(
            "pharos",
            if cli.options.verbose { LevelFilter::Debug } else { LevelFilter::Warn },
        )
        .format(move |line, record| match record.level() {
            log::Level::Error => writeln!(line, "{}: error: {}", speaker(), record.args()),
            log::Level::Warn if !is_new(record.args().to_string()) => Ok(()),
            log::Level::Warn => writeln!(line, "{}: warning: {}", speaker(), record.args()),
            _ => {
                let seconds = started.elapsed().as_secs_f64();
                writeln!(line, "{}: {seconds:8.3}s {}", speaker(), record.args())
            }
        })
        .init();
    let code = match dispatch(cli, started) {
        Err(error) if !is_broken_pipe(&error) => {
            // There is nobody left to tell if this fails too.
            let _ = writeln!(io::stderr(), "{}: error: {error:#}", speaker());
            1
        }
        _ => 0,
    };
    // Exit handlers would wait for drivers, or tear down a compiler that a thread is still in.
    signal_hook::low_level::exit(code)
}

fn dispatch(cli: Cli, started: Instant) -> Result<()> {
    let mut output = process::take_stdout()?;
    match &cli.command {
        None if launcher::is_wanted(&cli) => launcher::run(&cli, output, started),
        None => session::run(cli, output, started),
        Some(Command::Devices { json }) => devices::list(*json, &mut output),
        Some(Command::Install { prefix }) => minizinc::install(prefix.as_deref(), &mut output),
        Some(Command::Uninstall { prefix }) => minizinc::uninstall(prefix.as_deref(), &mut output),
        Some(Command::Doctor) => doctor::examine(&mut output),
        Some(Command::ServeOpencl) => opencl::serve(output),
    }
}

/// A reader that has seen enough is no error.
fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

#[test]
#[ignore = "the tests that use OpenCL start it, in place of the executable"]
fn be_a_drivers_process() {
    opencl::serve(process::take_stdout().unwrap())
}
