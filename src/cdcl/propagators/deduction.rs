//! Reasons that are written down as a pruning is made, for rules that are dear to work out again.

use std::ops::Deref;

use crate::cdcl::literal::Literal;
use crate::cdcl::propagator::{Context, Event, Failure};
use crate::cdcl::trail::Trail;
use crate::kernel::layout;
use crate::model::View;

fn slot_of(view: View) -> usize {
    layout::View::from(view).bound as usize
}

pub fn at_least(view: View, value: i64) -> Literal {
    Literal::at_least(slot_of(view), value - view.offset)
}

pub fn at_most(view: View, value: i64) -> Literal {
    at_least(-view, -value)
}

/// The view's lower bound rises.
pub fn rises(view: View) -> Event {
    Event::Bound(slot_of(view))
}

#[derive(Clone, Copy)]
struct Premise {
    literal: Literal,
    /// Whether the conclusion's bound gives way by just as much as this one does.
    slides: bool,
}

struct Record {
    level: usize,
    /// Its premises end here, and begin where those of the record before it end.
    end: usize,
    conclusion: Literal,
}

/// The reasons of one propagator's prunings, as a stack. A tag is a place in it.
#[derive(Default)]
pub struct Reasons {
    premises: Vec<Premise>,
    records: Vec<Record>,
}

impl Reasons {
    /// Keeps the reasons of levels 1 to `level`. Nothing asks for those of the root.
    pub fn return_to(&mut self, level: usize) {
        while self.records.pop_if(|record| record.level > level).is_some() {}
        if level == 0 {
            self.records.clear();
        }
        self.premises.truncate(self.records.last().map_or(0, |record| record.end));
    }

    pub fn recall(&self, tag: u32, needed: Literal, reason: &mut Vec<Literal>) {
        let record = &self.records[tag as usize];
        let start = self.records[..tag as usize].last().map_or(0, |earlier| earlier.end);
        let surplus = record.conclusion.value - needed.value;
        reason.extend(self.premises[start..record.end].iter().map(
            |&Premise { literal, slides }| Literal {
                value: literal.value - if slides { surplus } else { 0 },
                ..literal
            },
        ));
    }
}

/// The domains, for a propagator that cites its premises and then draws its conclusion.
pub struct Deduction<'d, 't, 'a> {
    context: &'d mut Context<'t, 'a>,
    reasons: &'d mut Reasons,
}

impl<'a> Deref for Deduction<'_, '_, 'a> {
    type Target = Trail<'a>;

    fn deref(&self) -> &Trail<'a> {
        self.context
    }
}

impl<'d, 't, 'a> Deduction<'d, 't, 'a> {
    pub fn new(context: &'d mut Context<'t, 'a>, reasons: &'d mut Reasons) -> Self {
        reasons.return_to(context.level());
        Self { context, reasons }
    }

    pub fn low(&self, view: View) -> i64 {
        self.least(slot_of(view)) + view.offset
    }

    pub fn high(&self, view: View) -> i64 {
        self.greatest(slot_of(view)) + view.offset
    }

    /// In the kernels' units. Premises and conclusions are counted already.
    pub fn charge(&mut self, work: usize) {
        self.context.work += work as u64;
    }

    pub fn cite(&mut self, literal: Literal) {
        self.push(Premise { literal, slides: false });
    }

    /// Cites a bound that may be weakened by as much as the one bound that is concluded.
    pub fn cite_sliding(&mut self, literal: Literal) {
        self.push(Premise { literal, slides: true });
    }

    fn push(&mut self, premise: Premise) {
        let literal = premise.literal;
        debug_assert!(self.is_true(literal), "a premise does not hold");
        self.charge(1);
        let holds_at_root = match literal.is_bound() {
            true => self.root[literal.slot()] >= literal.value,
            false => self.locate(literal).is_none(),
        };
        if !holds_at_root {
            self.reasons.premises.push(premise);
        }
    }

    /// Imposes what follows from the premises cited since the last conclusion.
    pub fn conclude(&mut self, conclusion: Literal) -> Result<(), Failure> {
        let (level, end) = (self.level(), self.reasons.premises.len());
        self.reasons.records.push(Record { level, end, conclusion });
        self.conclude_too(conclusion)
    }

    /// Imposes something else that follows from the last conclusion's premises, if none slides.
    pub fn conclude_too(&mut self, conclusion: Literal) -> Result<(), Failure> {
        self.charge(2);
        self.context.impose(conclusion, self.reasons.records.len() as u32 - 1)
    }
}
