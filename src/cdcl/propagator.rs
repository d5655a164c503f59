//! Propagators written in Rust, for reasoning that needs state or growing memory.
//!
//! They run once the nogoods and the kernels' propagators are at a fixpoint, the earliest added
//! first, and each change that one makes gives those another turn.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Deref;

use smallvec::SmallVec;

use super::literal::Literal;
use super::trail::Trail;
use crate::kernel::layout::{CAUSE_RUST, Change, NO_ENTRY};
use crate::model::floats::Completion;

pub trait Propagator {
    /// The changes after which it runs again, its own among them. It first runs when it is added.
    fn events(&self) -> Vec<Event>;

    /// Once all its variables are fixed, it must fail unless they satisfy it.
    fn propagate(&mut self, context: &mut Context) -> Result<(), Failure>;

    /// Adds literals that held in the `past`, and imply `needed` by its constraint. That is what it
    /// imposed under `tag`, or something weaker.
    fn explain(&mut self, past: &Past, tag: u32, needed: Literal, reason: &mut Vec<Literal>);

    /// All that happened above `level` has been taken back.
    fn backtrack(&mut self, _level: usize) {}

    /// At a fixpoint: a decision that it would take, given the best solution so far.
    fn advise(&mut self, _: &Trail, _: Advice, _best: Option<&[i64]>) -> Option<Literal> {
        None
    }

    /// In a solution: the floats' values, if this is the propagator that finds them.
    fn completion(&self) -> Option<&Completion> {
        None
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Event {
    /// The bound in this slot rises.
    Bound(usize),
    /// This variable loses a value from its bitmap.
    Hole(usize),
    /// A search has propagated all else. This is for the one costly propagator that a solver may
    /// have, which must be redundant, as settling the root does not wait for it.
    Fixpoint,
}

/// What a decision is to be good for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Advice {
    /// Reaching a good solution soon.
    Dive,
    /// A small tree.
    Prove,
    /// Searching near the best solution.
    Agree,
}

/// The domains allow no solution. Only a [`Context`] makes one, having noted why.
#[derive(Debug)]
pub struct Failure(());

/// The domains, for one run of a propagator.
pub struct Context<'t, 'a> {
    trail: &'t mut Trail<'a>,
    cause: i64,
    /// What the run cost, in the kernels' units.
    pub work: u64,
    runs_again: bool,
    /// A decision to take next, if it is open by then.
    pub wish: Option<Literal>,
}

impl<'a> Deref for Context<'_, 'a> {
    type Target = Trail<'a>;

    fn deref(&self) -> &Trail<'a> {
        self.trail
    }
}

impl Context<'_, '_> {
    /// For the costly propagator, if it is not done: the search can then pause in between.
    pub fn run_again(&mut self) {
        self.runs_again = true;
    }

    /// To fail outright, impose [`Literal::FALSE`]. `tag` comes back in [`Propagator::explain`].
    pub fn impose(&mut self, literal: Literal, tag: u32) -> Result<(), Failure> {
        self.trail.stepper.impose(literal.into(), self.cause, tag.into());
        if self.trail.stepper.registers().failed == 0 { Ok(()) } else { Err(Failure(())) }
    }
}

/// The domains as they were just before a change.
pub struct Past<'t, 'a> {
    trail: &'t Trail<'a>,
    entry: usize,
}

impl Past<'_, '_> {
    /// The changes of a bound until then, the latest first.
    pub fn changes(&self, slot: usize) -> impl Iterator<Item = Change> {
        let stepper = &self.trail.stepper;
        let known = |entry: i64| (entry != NO_ENTRY).then_some(entry as usize);
        let earlier = move |&entry: &usize| known(stepper.reason(entry).previous);
        let entries = std::iter::successors(known(stepper.latest(slot)), earlier);
        entries.skip_while(|&entry| entry >= self.entry).map(|entry| stepper.trail()[entry])
    }

    pub fn least(&self, slot: usize) -> i64 {
        self.changes(slot).next().map_or(self.trail.root[slot], |change| change.after)
    }
}

/// A solver's propagators, and which of them wait to run.
#[derive(Default)]
pub struct Propagators<'a> {
    all: Vec<Box<dyn Propagator + 'a>>,
    /// By bound slot.
    watchers: Vec<SmallVec<[u32; 4]>>,
    /// By variable, as the slots of bitmaps move when variables are added.
    hole_watchers: Vec<SmallVec<[u32; 4]>>,
    woken: BinaryHeap<Reverse<u32>>,
    is_woken: Vec<bool>,
    /// The one that waits for fixpoints, and whether anything has changed since it ran.
    costly: Option<u32>,
    is_costly_due: bool,
    reason: Vec<Literal>,
    /// The latest decision that one has asked for, until the search backtracks.
    pub wish: Option<Literal>,
    pub work: u64,
}

impl<'a> Propagators<'a> {
    pub fn add(&mut self, propagator: Box<dyn Propagator + 'a>) {
        let number = self.all.len() as u32;
        let events = propagator.events();
        self.all.push(propagator);
        self.is_woken.push(false);
        for event in events {
            let (watchers, index) = match event {
                Event::Bound(slot) => (&mut self.watchers, slot),
                Event::Hole(variable) => (&mut self.hole_watchers, variable),
                Event::Fixpoint => {
                    assert_eq!(self.costly.replace(number), None);
                    return self.note_change();
                }
            };
            watchers.resize_with(watchers.len().max(index + 1), SmallVec::new);
            watchers[index].push(number);
        }
        self.is_woken[number as usize] = true;
        self.woken.push(Reverse(number));
    }

    pub fn wake_all(&mut self) {
        self.is_woken.fill(true);
        self.woken = (0..self.all.len() as u32)
            .filter(|&each| Some(each) != self.costly)
            .map(Reverse)
            .collect();
    }

    #[inline]
    pub fn notice(&mut self, change: Change) {
        for &number in self.watchers.get(change.slot as usize).into_iter().flatten() {
            if !std::mem::replace(&mut self.is_woken[number as usize], true) {
                self.woken.push(Reverse(number));
            }
        }
    }

    /// As [`notice`](Self::notice), for a change to a bitmap.
    #[inline]
    pub fn notice_holes(&mut self, trail: &Trail, change: Change) {
        if self.hole_watchers.is_empty() {
            return;
        }
        for &number in self.hole_watchers.get(trail.owner(change.slot).0).into_iter().flatten() {
            if !std::mem::replace(&mut self.is_woken[number as usize], true) {
                self.woken.push(Reverse(number));
            }
        }
    }

    /// Returns false if none was waiting. A failure is left in the stepper.
    pub fn run_next(&mut self, trail: &mut Trail, is_searching: bool) -> bool {
        let costly =
            || self.costly.filter(|_| is_searching && std::mem::take(&mut self.is_costly_due));
        let Some(number) = self.woken.pop().map(|next| next.0).or_else(costly) else {
            return false;
        };
        self.is_woken[number as usize] = false;
        let mut context = Context {
            trail,
            cause: CAUSE_RUST - i64::from(number),
            work: 1,
            runs_again: false,
            wish: None,
        };
        _ = self.all[number as usize].propagate(&mut context);
        self.work += context.work;
        self.is_costly_due |= context.runs_again;
        self.wish = context.wish.or(self.wish);
        true
    }

    /// Why the propagator behind a trail entry, or behind the failure, could claim `needed`.
    pub fn explain(&mut self, trail: &Trail, entry: usize, needed: Literal) -> &[Literal] {
        let reason = trail.stepper.entry(entry).1;
        let propagator = &mut self.all[(CAUSE_RUST - reason.record) as usize];
        self.reason.clear();
        propagator.explain(&Past { trail, entry }, reason.detail as u32, needed, &mut self.reason);
        &self.reason
    }

    /// The domains are not what the costly propagator last saw.
    pub fn note_change(&mut self) {
        self.is_costly_due = true;
    }

    pub fn advise(
        &mut self,
        trail: &Trail,
        advice: Advice,
        best: Option<&[i64]>,
    ) -> Option<Literal> {
        self.all[self.costly? as usize].advise(trail, advice, best)
    }

    pub fn completion(&self) -> Option<&Completion> {
        self.all.iter().rev().find_map(|propagator| propagator.completion())
    }

    pub fn backtrack(&mut self, level: usize) {
        self.note_change();
        self.wish = None;
        self.woken.drain().for_each(|Reverse(number)| self.is_woken[number as usize] = false);
        self.all.iter_mut().for_each(|propagator| propagator.backtrack(level));
    }
}
