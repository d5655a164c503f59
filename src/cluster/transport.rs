//! What the members need of a network.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use crate::place::Member;

/// MPI's calls that wait keep a core busy, so a member asks this often and sleeps in between.
pub const POLL_INTERVAL: Duration = Duration::from_millis(1);

/// Delivers every message, and those between one pair of members in order. No call waits for
/// another member, except to finish a transfer that has begun.
pub trait Transport {
    fn own(&self) -> Member;

    fn members(&self) -> usize;

    fn send(&mut self, to: Member, message: Arc<[u8]>);

    /// From one member, or from any.
    fn poll(&mut self, from: Option<Member>) -> Option<(Member, Vec<u8>)>;

    /// Every member calls this last, having received all that was sent to it. To drop a transport
    /// instead ends the processes of all.
    fn close(self: Box<Self>);

    fn wait_for(&mut self, from: Member) -> Vec<u8> {
        loop {
            match self.poll(Some(from)) {
                Some((_, message)) => return message,
                None => thread::sleep(POLL_INTERVAL),
            }
        }
    }
}
