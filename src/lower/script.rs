//! Reads the calls of MiniZinc's `on_restart` library.

use anyhow::Result;

use super::builder::{Builder, integer, within_limit};
use crate::flatzinc::{Argument, OnRestart};
use crate::model::{Draw, Recall, Script};

/// `None` if there are no calls.
pub fn read(builder: &Builder, calls: &[OnRestart]) -> Result<Option<Script>> {
    let recall = |input: &Argument, result: &Argument| -> Result<_> {
        Ok(Recall { input: builder.view(input)?, result: builder.view(result)? })
    };
    let mut script = Script::default();
    for call in calls {
        match call {
            OnRestart::Status { result } => script.statuses.push(builder.view(result)?),
            OnRestart::Solution { input, result } => script.solutions.push(recall(input, result)?),
            OnRestart::LastValue { input, result } => {
                script.last_values.push(recall(input, result)?)
            }
            OnRestart::Uniform { low, high, result } => script.draws.push(Draw {
                low: within_limit(integer(low))?,
                high: within_limit(integer(high))?,
                result: builder.view(result)?,
            }),
            OnRestart::Complete { marker } => script.markers.push(builder.view(marker)?),
        }
    }
    Ok((!calls.is_empty()).then_some(script))
}
