//! What a member says to its parent and its children.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::flatzinc::{Annotation, Argument, Call, Goal, Program};
use crate::options::Options;
use crate::portfolio::Letter;

/// Which of a run's searches a message is about. A hierarchy of goals has several.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Epoch(pub u32);

#[derive(Serialize, Deserialize)]
pub enum Message {
    /// It goes down the whole tree.
    Order(Order),
    /// The child is searching a task with this fingerprint.
    Ready(Epoch, u64),
    Letter(Epoch, Letter),
    /// The child, or one below it, cannot go on with the search, for this reason.
    Failure(Epoch, String),
    /// The child, or one below it, has been told to stop or has run out of memory.
    Interrupted,
    /// The answer to [`Order::Disband`], and the child's last message.
    Farewell,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Order {
    /// The FlatZinc. It comes first.
    Read(Arc<str>),
    Begin(Arc<Stage>),
    End,
    Disband,
}

/// A search of the program as it was read, or as a hierarchy of goals has amended it.
#[derive(Serialize, Deserialize)]
pub struct Stage {
    pub options: Options,
    /// The name and arguments of each call that the file does not have.
    calls: Vec<(String, Box<[Argument]>)>,
    goal: Goal,
    annotations: Vec<Annotation>,
}

impl Stage {
    /// The file has the first `calls_read` of the program's calls.
    pub fn of(program: &Program, calls_read: usize, options: &Options) -> Self {
        let calls = program.constraints[calls_read..].iter();
        Self {
            options: options.clone(),
            calls: calls.map(|call| (call.name.to_owned(), call.arguments.clone())).collect(),
            goal: program.goal.clone(),
            annotations: program.annotations.clone(),
        }
    }

    pub fn amend(&self, program: &mut Program, calls_read: usize) {
        let calls = self.calls.iter().map(|(name, arguments)| Call::named(name, arguments.clone()));
        program.constraints.splice(calls_read.., calls);
        (program.goal, program.annotations) = (self.goal.clone(), self.annotations.clone());
    }
}

pub fn encode(value: &impl Serialize) -> Arc<[u8]> {
    postcard::to_stdvec(value).expect("plain data can be written").into()
}

/// `None` if the bytes are not exactly one value.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let (value, rest) = postcard::take_from_bytes(bytes).ok()?;
    rest.is_empty().then_some(value)
}
