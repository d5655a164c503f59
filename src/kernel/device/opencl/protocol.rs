//! What Pharos and a driver's process tell each other.
//!
//! | The child's | Carries |
//! |---|---|
//! | Standard input | A [`Request`] to a line, in JSON. Its end tells the child to go |
//! | Standard output | No stream, but the file of the [windows](super::window) |
//! | Standard error | Each [`Reply`] after [`REPLY_MARK`], among whatever the driver prints |
//!
//! A *channel* has one kernel, one window and one thread in the child, and at most one request
//! under way. Bulk goes through the windows, so no pipe fills up and no write to one blocks.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::description::Description;

/// The hidden command that makes the executable a driver's process.
pub const CHILD_COMMAND: &str = "serve-opencl";
pub const REPLY_MARK: &str = "%%%pharos-reply: ";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ChannelId(pub usize);

#[derive(Debug, Serialize, Deserialize)]
pub struct Request {
    pub channel: ChannelId,
    pub order: Order,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Order {
    /// Answered with a [`Description`] of each device.
    List,
    /// Answered with whether the build came from the cache.
    Build(Box<Build>),
    Run(Vec<Step>),
    /// Not answered.
    Close,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Build {
    pub device: Description,
    /// The source is at the start of the window.
    pub source_bytes: usize,
    pub options: String,
    pub kernel: String,
    /// The work-items of each group that will be launched.
    pub group_size: usize,
    /// Names the build in the cache.
    pub key: u128,
}

/// Buffers go by the kernel's argument that they are bound to, and are measured in bytes.
#[derive(Debug, Serialize, Deserialize)]
pub enum Step {
    Reserve { argument: usize, bytes: usize },
    ReserveLocal { argument: usize, bytes: usize },
    Write { argument: usize, offset: usize, window: Range<usize> },
    Read { argument: usize, offset: usize, window: Range<usize> },
    Launch { groups: usize, group_size: usize },
}

pub type Outcome = Result<serde_json::Value, String>;

#[derive(Debug, Serialize, Deserialize)]
pub struct Reply {
    pub channel: ChannelId,
    pub outcome: Outcome,
}
