//! Joins the exchanges of several processes, the *members* of a run, into a tree.
//!
//! To its parent, a member and all below it are one worker: it is sent a [`Dispatch`], and answers
//! with a [`Report`] that takes effect as a whole. The two alternate strictly. So a link never has
//! more than one letter under way, a report accounts for every subproblem that was ever sent, and
//! a parent that cannot keep up just waits with its answer. Only the root draws a verdict.
//!
//! Like the exchange, the links have no clock, no lock and no network.

mod downlink;
mod gossip;
mod letters;
mod uplink;

use std::collections::BTreeMap;
use std::time::Duration;

use super::exchange::Exchange;
use crate::place::Member;
use downlink::Downlink;
pub use letters::Letter;
use uplink::Uplink;

/// How long either end of a link keeps the turn when it has nothing urgent to say.
const PAUSE: Duration = Duration::from_millis(10);

pub struct Links {
    parent: Option<(Member, Uplink)>,
    children: BTreeMap<Member, Downlink>,
}

impl Links {
    pub fn new(exchange: &mut Exchange, parent: Option<Member>) -> Self {
        let parent = parent.map(|parent| (parent, Uplink::new(exchange, parent)));
        Self { parent, children: BTreeMap::new() }
    }

    /// The child must be searching the same task. It waits for the first letter.
    pub fn adopt(&mut self, exchange: &mut Exchange, child: Member) {
        self.children.insert(child, Downlink::new(exchange, child));
    }

    pub fn read(&mut self, exchange: &mut Exchange, from: Member, letter: Letter, time: Duration) {
        const UNASKED: &str = "letters come only over a link";
        match letter {
            Letter::Dispatch(dispatch) => {
                self.parent.as_mut().expect(UNASKED).1.read(exchange, *dispatch, time);
            }
            Letter::Report(report) => {
                self.children.get_mut(&from).expect(UNASKED).read(exchange, *report, time);
            }
        }
    }

    /// The letters that are due. Call it about every millisecond.
    pub fn write(&mut self, exchange: &mut Exchange, time: Duration) -> Vec<(Member, Letter)> {
        let mut letters = Vec::new();
        // A search that has ended no longer keeps its books.
        if exchange.verdict.is_some() {
            return letters;
        }
        for (&child, link) in &mut self.children {
            let dispatch = link.write(exchange, time);
            letters.extend(dispatch.map(|dispatch| (child, Letter::Dispatch(dispatch.into()))));
        }
        if let Some((parent, link)) = &mut self.parent {
            let report = link.write(exchange, time);
            letters.extend(report.map(|report| (*parent, Letter::Report(report.into()))));
        }
        letters
    }
}
