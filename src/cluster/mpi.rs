//! The transport over MPI.

use std::sync::Arc;
use std::{env, ptr, thread};

use anyhow::{Context, Result, ensure};
use mpi::environment::Universe;
use mpi::point_to_point::MatchedReceiveVec;
use mpi::request::{Request, StaticScope};
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Source};
use mpi::{Tag, Threading};

use super::transport::{POLL_INTERVAL, Transport};
use crate::place::Member;

/// MPI counts bytes in 32 bits, so a message goes in pieces. The tag says whether more follow.
const PIECE: usize = 1 << 24;
const LAST: Tag = 0;
const MORE: Tag = 1;
/// Where the launchers of MPICH, Open MPI and Slurm say how many ranks they have started. The first
/// that is set counts, as the first two may run inside the last.
const RANKS_STARTED: [&str; 3] = ["PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"];

/// A piece under way, with the message that MPI reads until the request is complete.
type Transfer = (Request<'static, [u8]>, Arc<[u8]>);

struct Mpi {
    world: SimpleCommunicator,
    sending: Vec<Transfer>,
    is_closed: bool,
    /// Dropping this ends MPI.
    _universe: Universe,
}

pub fn connect() -> Result<Box<dyn Transport>> {
    let (universe, threading) =
        keeping_signals(|| mpi::initialize_with_threading(Threading::Funneled))
            .context("MPI is already running")?;
    ensure!(threading >= Threading::Funneled, "this MPI library does not allow threads");
    let world = universe.world();
    // Under a foreign launcher, each rank would search alone and print its own answer.
    let started = RANKS_STARTED.iter().find_map(|name| env::var(name).ok()?.parse().ok());
    ensure!(
        world.size() > 1 || started.unwrap_or(1) == 1,
        "the ranks cannot see each other; use the mpirun of the MPI library that Pharos was built \
         with, or give srun --mpi=pmi2 (MPICH) or --mpi=pmix (Open MPI)"
    );
    Ok(Box::new(Mpi { world, sending: Vec::new(), is_closed: false, _universe: universe }))
}

/// As it starts, MPICH takes SIGUSR1 for itself, and UCX takes SIGHUP. Both are to stop the run.
#[cfg(unix)]
#[allow(unsafe_code, reason = "this is a C boundary")]
fn keeping_signals<T>(start: impl FnOnce() -> T) -> T {
    // SAFETY: zeros are a valid action, and without a new one the call only reads.
    let actions = [libc::SIGUSR1, libc::SIGHUP].map(|signal| unsafe {
        let mut action = std::mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action);
        (signal, action)
    });
    let started = start();
    for (signal, action) in actions {
        // SAFETY: it is the action that this signal had before.
        unsafe { libc::sigaction(signal, &action, ptr::null_mut()) };
    }
    started
}

#[cfg(not(unix))]
fn keeping_signals<T>(start: impl FnOnce() -> T) -> T {
    start()
}

impl Mpi {
    fn free_what_is_sent(&mut self) {
        for (request, message) in std::mem::take(&mut self.sending) {
            self.sending.extend(request.test().err().map(|request| (request, message)));
        }
    }
}

impl Drop for Mpi {
    fn drop(&mut self) {
        if !self.is_closed {
            self.world.abort(1);
        }
    }
}

impl Transport for Mpi {
    fn own(&self) -> Member {
        Member(self.world.rank() as usize)
    }

    fn members(&self) -> usize {
        self.world.size() as usize
    }

    #[allow(unsafe_code, reason = "this is a C boundary")]
    fn send(&mut self, to: Member, message: Arc<[u8]>) {
        let process = self.world.process_at_rank(to.0 as i32);
        // SAFETY: each request is kept with a share of the message, until it is complete.
        let mut rest: &'static [u8] = unsafe { &*ptr::from_ref(&*message) };
        loop {
            let piece;
            (piece, rest) = rest.split_at(rest.len().min(PIECE));
            let tag = if rest.is_empty() { LAST } else { MORE };
            let request = process.immediate_send_with_tag(StaticScope, piece, tag);
            self.sending.push((request, message.clone()));
            if tag == LAST {
                return;
            }
        }
    }

    fn poll(&mut self, from: Option<Member>) -> Option<(Member, Vec<u8>)> {
        self.free_what_is_sent();
        let probe = || match from {
            Some(from) => self.world.process_at_rank(from.0 as i32).immediate_matched_probe(),
            None => self.world.any_process().immediate_matched_probe(),
        };
        // A probe that finds nothing may yet have fetched a message from the network.
        let (mut message, mut status) = probe().or_else(probe)?.matched_receive_vec::<u8>();
        let sender = self.world.process_at_rank(status.source_rank());
        while status.tag() == MORE {
            let piece;
            (piece, status) = sender.receive_vec::<u8>();
            message.extend(piece);
        }
        Some((Member(status.source_rank() as usize), message))
    }

    fn close(mut self: Box<Self>) {
        while !self.sending.is_empty() {
            thread::sleep(POLL_INTERVAL);
            self.free_what_is_sent();
        }
        // A rank that is early sleeps here, and goes on answering the others.
        let mut barrier = self.world.immediate_barrier();
        while let Err(pending) = barrier.test() {
            barrier = pending;
            thread::sleep(POLL_INTERVAL);
        }
        self.is_closed = true;
    }
}
