//! `--checkpoint`: saves a search to a file, and resumes it from there.
//!
//! The `file` holds the FlatZinc and a `state`, which speaks only of the variables in the `glossary`.
//! So it means the same whatever presolve makes of the model, provided that keeps every solution.
//! `saving` takes a snapshot of the search for `record` to translate, and `resuming` has `restore`
//! translate it back.

mod file;
mod glossary;
mod record;
mod restore;
mod resuming;
mod saving;
mod state;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Error, Result, ensure};

use self::state::{Solution, State};
use crate::flatzinc::{Assignment, BYTE_ORDER_MARK, Program};
use crate::options::Options;
pub use saving::LAST_WAIT;

#[derive(Debug)]
pub struct Checkpoint {
    path: PathBuf,
    flatzinc: String,
    /// As it was last read or saved.
    state: Option<State>,
    /// The goal of a hierarchy that this run has come to.
    stage: usize,
    /// Whether the file is to stay as it is.
    is_closed: bool,
    /// Of the latest save.
    failure: Option<Error>,
    /// The user's choice, if any.
    interval: Option<Duration>,
    opened: Instant,
    due: Instant,
}

impl Checkpoint {
    /// Reads the file, if there is one. `program` is what the FlatZinc says.
    pub fn open(options: &Options, flatzinc: &str, program: &Program) -> Result<Option<Self>> {
        let Some(path) = options.checkpoint() else { return Ok(None) };
        ensure!(
            program.directives.on_restart.is_empty(),
            "--checkpoint cannot save a model that uses on_restart"
        );
        let (seconds, now) = (options.checkpoint_interval, Instant::now());
        let mut checkpoint = Self {
            // A link stays one.
            path: std::fs::canonicalize(path)
                .ok()
                .filter(|_| path.is_symlink())
                .unwrap_or(path.into()),
            flatzinc: flatzinc.trim_start_matches(BYTE_ORDER_MARK).to_owned(),
            state: None,
            stage: 0,
            is_closed: false,
            failure: None,
            interval: (seconds > 0.0)
                .then(|| Duration::from_secs_f64(seconds.min(u32::MAX.into()))),
            opened: now,
            due: now,
        };
        checkpoint.read().with_context(|| checkpoint.refusal())?;
        file::draft(&checkpoint.path).with_context(|| checkpoint.cannot_save())?;
        Ok(Some(checkpoint))
    }

    fn read(&mut self) -> Result<()> {
        let Some((state, flatzinc)) = file::read(&self.path)? else { return Ok(()) };
        ensure!(
            file::are_same_flatzinc(&flatzinc, &self.flatzinc),
            "it is for another model, other data or another compiler; to go on with its own \
             FlatZinc, give it as the model too"
        );
        (self.state, self.flatzinc) = (Some(state), flatzinc);
        Ok(())
    }

    /// The last goal's saved optimum need not be the printed one, which bounds the next goal.
    pub fn begin_stage(&mut self, program: &Program, printed: &Assignment) {
        if let Some(state) = self.state.as_mut().filter(|state| state.stage < self.stage) {
            state.solution = Some(Solution::of(program, printed));
        }
    }

    /// A later goal rests on the optimum of this one, so without that it is not saved.
    pub fn end_stage(&mut self, is_proved: bool) {
        self.stage += 1;
        self.is_closed |= !is_proved;
    }

    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    /// An error unless the file has all that the run has done.
    pub fn close(self) -> Result<()> {
        self.failure.map_or(Ok(()), Err)
    }

    fn refusal(&self) -> String {
        format!("cannot resume from {}, which is left as it is", self.path.display())
    }

    fn cannot_save(&self) -> String {
        format!("cannot save the checkpoint {}", self.path.display())
    }
}
