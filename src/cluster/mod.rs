//! One search on many processes, which MPI calls ranks and this code calls members.
//!
//! After the `roll_call`, each member has a `courier`: a thread that owns the `transport`, and carries
//! the letters of the portfolio's links. The root is a [`Leader`]. It sends the FlatZinc down the
//! tree of members, and each `follower` prepares the same task from it.

mod courier;
mod follower;
mod leader;
mod message;
#[cfg(feature = "mpi")]
mod mpi;
mod roll_call;
#[cfg(test)]
mod tests;
mod transport;

use std::sync::mpsc;
use std::thread;

use anyhow::{Context, Result};

use crate::options::Options;
use crate::place::Member;
use courier::Courier;
pub use follower::Follower;
pub use leader::Leader;
use roll_call::Machine;
use transport::Transport;

pub enum Role {
    Leader(Leader),
    Follower(Box<Follower>),
    /// A follower in a run that the root has refused, and says why.
    Unneeded,
}

/// An error unless this build has MPI.
pub fn require_mpi(flag: &str) -> Result<()> {
    anyhow::ensure!(
        cfg!(feature = "mpi"),
        "{flag} needs a build with MPI: cargo install --locked --features mpi --path ."
    );
    Ok(())
}

/// Joins the other processes that the MPI launcher has started.
pub fn join(options: &Options) -> Result<Role> {
    require_mpi("--mpi")?;
    #[cfg(feature = "mpi")]
    let connect = mpi::connect;
    #[cfg(not(feature = "mpi"))]
    let connect = || unreachable!("that has been refused");
    join_by(connect, env!("CARGO_PKG_VERSION"), options)
}

/// `connect` runs on the courier's thread, since MPI is to be called from one thread alone.
fn join_by(
    connect: impl FnOnce() -> Result<Box<dyn Transport>> + Send + 'static,
    version: &'static str,
    options: &Options,
) -> Result<Role> {
    let ((sender, joined), options) = (mpsc::channel(), options.clone());
    let carry = move || match connect().and_then(|transport| muster(transport, version, options)) {
        Ok((role, courier)) => {
            _ = sender.send(Ok(role));
            courier.into_iter().for_each(Courier::run);
        }
        Err(error) => _ = sender.send(Err(error)),
    };
    thread::Builder::new().name("courier".into()).spawn(carry).context("cannot start a thread")?;
    joined.recv().context("internal error while joining the other ranks")?
}

fn muster(
    mut transport: Box<dyn Transport>,
    version: &str,
    options: Options,
) -> Result<(Role, Option<Courier>)> {
    let place = match roll_call::take(&mut *transport, version, Machine::survey(&options)) {
        Ok(Some(place)) => place,
        refusal => {
            transport.close();
            return refusal.map(|_| (Role::Unneeded, None));
        }
    };
    let ((chores, inbox), is_alone) = (mpsc::channel(), transport.members() == 1);
    let (courier, reins) = Courier::new(transport, chores);
    let role = match place.member {
        Member::ROOT => Role::Leader(Leader::new(reins, (!is_alone).then_some(place))),
        _ => Role::Follower(Box::new(Follower { reins, place, options, inbox })),
    };
    Ok((role, Some(courier)))
}
