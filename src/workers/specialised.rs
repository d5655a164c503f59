//! The kernel that is made for one model, as a worker. It searches the whole tree by itself.

use std::time::Instant;

use anyhow::Result;

use super::messages::{Find, Inbox, Lap, Outbox, Solution, Worker};
use crate::kernel::specialised::Kernel;
use crate::kernel::teams::Rank;

pub struct Specialised<'a>(pub Kernel<'a>);

impl Worker for Specialised<'_> {
    fn turn(&mut self, _: Inbox) -> Result<Outbox> {
        let started = Instant::now();
        let harvest = self.0.launch()?;
        let find = |values| Find {
            solution: Solution { values, objective: 0, completion: None },
            rank: Rank::new(),
            finder: "Specialised".into(),
        };
        Ok(Outbox {
            counts: harvest.counts,
            finds: harvest.solutions.into_iter().map(find).collect(),
            lap: Some(Lap {
                found: harvest.found,
                lasted: started.elapsed(),
                share_done: harvest.share_done,
                exhausted: harvest.exhausted,
            }),
            ..Outbox::default()
        })
    }
}
