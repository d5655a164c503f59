//! The root's part: it tells the others what to search.

use std::sync::{Arc, OnceLock};

use super::courier::{Command, Reins};
use super::message::{Order, Stage};
use crate::flatzinc::Program;
use crate::options::Options;
use crate::place::Place;
use crate::solve::Handle;

pub struct Leader {
    reins: Reins,
    /// `None` if there are no others.
    place: Option<Place>,
    calls_read: OnceLock<usize>,
}

impl Leader {
    pub(super) fn new(reins: Reins, place: Option<Place>) -> Self {
        Self { reins, place, calls_read: OnceLock::new() }
    }

    /// Hands out the FlatZinc that `program` has just been read from.
    pub fn publish(&self, text: &str, program: &Program) {
        self.calls_read.set(program.constraints.len()).expect("a run has one program");
        self.reins.command(Command::Order(Order::Read(text.into())));
    }

    /// Has the others prepare a search, and join it once it runs under `handle`. Returns the
    /// options to prepare it with here.
    pub fn enlist(&self, program: &Program, options: &Options, handle: &Arc<Handle>) -> Options {
        let calls_read = *self.calls_read.get().expect("the program is published");
        let stage = Stage::of(program, calls_read, options);
        self.reins.command(Command::Begin(stage.into(), handle.clone()));
        Options { place: self.place.clone(), ..options.clone() }
    }

    /// Whether another member wants the run stopped.
    pub fn is_interrupted(&self) -> bool {
        self.reins.is_interrupted()
    }

    /// Ends the others' processes, and this one's part in the network.
    pub fn disband(&self) {
        self.reins.command(Command::Order(Order::Disband));
        if !self.reins.await_closing() {
            log::warn!("MPI has not shut down in time, so the ranks leave without it");
        }
    }
}
