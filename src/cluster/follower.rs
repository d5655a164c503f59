//! The part of every member but the root: it searches what it is told to.

use std::sync::mpsc::Receiver;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use log::LevelFilter;

use super::courier::{Chore, Command, Reins};
use super::message::Stage;
use crate::flatzinc::{self, Program};
use crate::memory;
use crate::options::Options;
use crate::place::{Member, Place};
use crate::portfolio::Job;
use crate::solve;

const WATCH_INTERVAL: Duration = Duration::from_millis(10);
/// An interrupted follower waits this long for the root, which has a solution to print first.
const LAST_WAIT: Duration = Duration::from_secs(20);

pub struct Follower {
    pub(super) reins: Reins,
    pub(super) place: Place,
    /// From its own command line.
    pub(super) options: Options,
    pub(super) inbox: Receiver<Chore>,
}

impl Follower {
    pub fn member(&self) -> Member {
        self.place.member
    }

    /// Returns when the root has ended the run. Once `should_stop`, it asks for that.
    pub fn serve(self, should_stop: impl Fn() -> bool) -> Result<()> {
        let (reins, mut asked) = (self.reins.clone(), None);
        let thread = thread::Builder::new().name("solve".into());
        thread.spawn(move || self.do_chores()).context("cannot start a thread")?;
        while !reins.is_disbanding() {
            thread::sleep(WATCH_INTERVAL);
            if asked.is_none() && should_stop() {
                reins.command(Command::Interrupt);
                asked = Some(Instant::now());
            }
            let is_late = asked.is_some_and(|asked| asked.elapsed() > LAST_WAIT);
            ensure!(!is_late, "stopped without word from {}", Member::ROOT);
        }
        // If this fails, the root says so.
        reins.await_closing();
        Ok(())
    }

    fn do_chores(self) {
        let mut read = None;
        for chore in &self.inbox {
            match chore {
                Chore::Read(text) => {
                    let program = memory::expendable(|| flatzinc::parse("the FlatZinc", &text));
                    read = program.ok().map(|program| (program.constraints.len(), program));
                }
                Chore::Search(stage, handle) => match self.prepare(&stage, read.as_mut()) {
                    Ok(Some(job)) if job.parameters.place.is_some() => _ = handle.start(job),
                    // The root needs no search, or no help with it.
                    Ok(_) => {}
                    Err(error) => self.reins.command(Command::Fail(handle, format!("{error:#}"))),
                },
            }
        }
    }

    fn prepare(&self, stage: &Stage, read: Option<&mut (usize, Program)>) -> Result<Option<Job>> {
        let (calls_read, program) = read.context("it cannot read the FlatZinc")?;
        let Options { ref devices, teams, team_size, memory, verbose, .. } = self.options;
        let (devices, place) = (devices.clone(), Some(self.place.clone()));
        let options = Options { devices, teams, team_size, memory, place, ..stage.options.clone() };
        // The root gives the same warnings.
        let level = log::max_level();
        log::set_max_level(if verbose { level } else { LevelFilter::Off });
        let prepared = memory::expendable(|| {
            stage.amend(program, *calls_read);
            solve::prepare(program, &options)
        });
        log::set_max_level(level);
        Ok(prepared?.job)
    }
}
