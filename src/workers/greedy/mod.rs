//! One pass over the variables, for a first solution of a large easy model in nearly linear time.
//!
//! A search pays for a long constraint's whole length at each decision: to choose a variable, to
//! add up a sum, or to take a value from all the other items. Here the order is fixed beforehand,
//! and the engine propagates only the rest. Each long constraint has a *ledger*, which finds room
//! for the one variable at hand and checks it. No decision is ever taken back, so this proves
//! nothing, and it retires at its first dead end.

mod books;
mod ledgers;
mod leftmost;
mod order;
#[cfg(test)]
mod tests;

use anyhow::Result;

use self::books::{Books, Cells};
use self::ledgers::{Ledger, Values};
use self::leftmost::Leftmost;
use super::messages::{Find, Inbox, Outbox, Status, Worker};
use super::task::{Order, Task};
use crate::cdcl::Literal;
use crate::int_set::IntSet;
use crate::kernel::Counts;
use crate::kernel::image::{Image, Purpose};
use crate::kernel::layout::{self, CAUSE_DECISION, Outcome};
use crate::kernel::stepper::Stepper;
use crate::model::{Model, VariableId, View};

/// A constraint with more arguments than this is long.
const SHORT: usize = 64;
/// It gives up after this many refused values for each variable.
const FAILURES_PER_VARIABLE: u64 = 4;
/// In the kernels' units. A propagation that takes longer is taken to creep.
const STEP_WORK: i32 = 1 << 26;
/// The work of running a propagator, or of asking a ledger.
const VISIT_WORK: u64 = 2;

pub struct Greedy<'a> {
    task: &'a Task,
    /// Made in its first turn, unless a solution is known by then.
    pass: Option<Pass>,
    /// Beside the pass, if the annotation's order matters.
    leftmost: Option<Leftmost>,
}

impl<'a> Greedy<'a> {
    pub fn new(task: &'a Task) -> Self {
        Self { task, pass: None, leftmost: None }
    }

    /// Whether it should have the first go at a task.
    pub fn suits(task: &Task) -> bool {
        let can_follow = || {
            !task.goal.enumerates() && task.keeps_annotated_orders() && Leftmost::suits(&task.model)
        };
        task.is_large() && if task.order == Order::Free { task.explores } else { can_follow() }
    }
}

impl Worker for Greedy<'_> {
    fn turn(&mut self, inbox: Inbox) -> Result<Outbox> {
        let retired = Outbox { status: Status::Retired, ..Outbox::default() };
        if inbox.solutions.is_some_and(|pool| !pool.is_empty()) {
            return Ok(retired);
        }
        let pass = match &mut self.pass {
            Some(pass) => pass,
            vacant => {
                let model = &self.task.model;
                self.leftmost = (self.task.order != Order::Free).then(|| Leftmost::new(model));
                vacant.insert(Pass::new(model, self.task.image.root(), SHORT)?)
            }
        };
        let progress = pass.advance(self.leftmost.as_mut(), inbox.budget);
        let counts = std::mem::take(&mut pass.counts);
        Ok(match progress {
            Progress::Paused => Outbox { counts, ..Outbox::default() },
            Progress::Stuck => Outbox { counts, ..retired },
            Progress::Solved(values) => {
                let solution = self.task.solution(values);
                // The empty rank comes before all others.
                let find = Find { solution, rank: Vec::new(), finder: "Greedy".into() };
                Outbox { counts, finds: vec![find], ..retired }
            }
        })
    }
}

enum Progress {
    Paused,
    Stuck,
    Solved(Vec<i64>),
}

/// An item of a ledger, listed under one of its variables.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Mention {
    variable: VariableId,
    ledger: u32,
    item: u32,
}

/// Between steps the stepper is at a fixpoint with an empty trail, and the books are committed.
struct Pass {
    stepper: Stepper<'static>,
    /// The model's, for their holes.
    domains: Vec<IntSet>,
    ledgers: Vec<Box<dyn Ledger>>,
    books: Books,
    /// Sorted.
    mentions: Vec<Mention>,
    /// By variable: whether the ledgers have been told that it is fixed.
    told: Cells,
    /// The views still to be fixed, the next one last.
    agenda: Vec<View>,
    failures_left: u64,
    /// Since they were last taken.
    counts: Counts,
}

impl Pass {
    /// `root` begins with the bounds of a fixpoint of the whole model.
    fn new(model: &Model, root: &[i64], short: usize) -> Result<Self> {
        let (mut books, mut ledgers, mut long) = (Books::default(), Vec::new(), Vec::new());
        let mut rest = Model { domains: model.domains.clone(), ..Model::default() };
        for (constraint, origin) in model.constraints.with_origins() {
            let before = ledgers.len();
            if constraint.argument_count() > short {
                ledgers.extend(ledgers::open(constraint, model, &mut books));
                long.push(constraint);
            }
            if ledgers.len() == before {
                rest.constraints.add(constraint.clone(), origin);
            }
        }
        let mut agenda = order::choose(model, &long, &ledgers);
        agenda.reverse();

        let variables = model.domains.len();
        let mut stepper = Stepper::owning(Image::build(&rest, Purpose::default())?);
        (0..variables)
            .for_each(|index| stepper.reset(index, root[2 * index], -root[2 * index + 1]));
        let is_feasible = stepper.propagate_all();
        stepper.forget_trail();
        let mut pass = Self {
            stepper,
            domains: rest.domains,
            mentions: mentions(&ledgers),
            ledgers,
            told: books.add_cells(vec![0; variables]),
            books,
            agenda,
            failures_left: FAILURES_PER_VARIABLE * variables as u64,
            counts: Counts::default(),
        };
        if !(is_feasible && (0..variables).all(|index| pass.tell_if_fixed(index))) {
            pass.failures_left = 0;
        }
        pass.books.commit();
        Ok(pass)
    }

    fn advance(&mut self, mut leftmost: Option<&mut Leftmost>, budget: u64) -> Progress {
        while self.failures_left > 0 {
            if let Some(leftmost) = leftmost.as_mut().filter(|leftmost| !leftmost.is_done()) {
                if self.counts.work > budget {
                    return Progress::Paused;
                } else if leftmost.step(self) {
                    continue;
                }
                break;
            }
            let Some(&view) = self.agenda.last() else {
                let variables = 0..self.stepper.image.variable_count();
                return Progress::Solved(
                    variables.map(|index| self.stepper.bounds(index).0).collect(),
                );
            };
            let (low, high) = view.bounds_for(self.stepper.bounds(view.variable.index()));
            if low == high {
                self.agenda.pop();
            } else if self.counts.work > budget {
                return Progress::Paused;
            } else if !self.decide(view, low, high) {
                break;
            }
        }
        Progress::Stuck
    }

    /// Fixes a view, or else raises it past a value that fails. Returns false at a dead end.
    fn decide(&mut self, view: View, low: i64, high: i64) -> bool {
        let Some(value) = self.advised_value(view, low, high) else { return false };
        self.counts.decisions += 1;
        self.confine(view, value, value) || {
            self.counts.failures += 1;
            self.failures_left -= 1;
            self.confine(view, value + 1, high)
        }
    }

    /// A value to which no ledger objects, and which is no hole of the model's.
    fn advised_value(&mut self, view: View, mut value: i64, high: i64) -> Option<i64> {
        let mentions = mentions_of(&self.mentions, view.variable);
        let mut unasked = mentions.len();
        for &Mention { ledger, item, .. } in mentions.iter().cycle() {
            let values = Values { stepper: &self.stepper, supposed: Some((view, value)) };
            let advice = self.ledgers[ledger as usize].advise(item as usize, &values, &self.books);
            self.counts.work += VISIT_WORK;
            unasked -= 1;
            if let Some((own, least)) = advice.filter(|&(own, _)| values.is_supposed(own))
                && least > values.low(own)
            {
                value = value.saturating_add(least.saturating_sub(values.low(own)));
                if own.negated != view.negated || value > high {
                    return None;
                }
                value = self.in_domain(view, value)?;
                unasked = mentions.len();
            } else if unasked == 0 {
                break;
            }
        }
        Some(value)
    }

    /// A view's least value from this one on that is no hole of the model's.
    fn in_domain(&self, view: View, value: i64) -> Option<i64> {
        let (domain, own) = (&self.domains[view.variable.index()], view.invert(value));
        Some(view.apply(if view.negated { domain.floor(own) } else { domain.ceiling(own) }?))
    }

    /// Narrows a view for good or, if the engine or a ledger refuses that, changes nothing.
    fn confine(&mut self, view: View, low: i64, high: i64) -> bool {
        let slot = layout::View::from(view).bound as usize;
        for literal in [Literal::at_least(slot, low), Literal::at_most(slot, high)] {
            self.stepper.impose(literal.into(), CAUSE_DECISION, 0);
        }
        let before = self.stepper.registers().propagations;
        let is_accepted = self.stepper.propagate(STEP_WORK, i32::MAX as usize) == Outcome::Fixpoint
            && (0..self.stepper.trail().len()).all(|entry| {
                let variable = self.stepper.change(entry).slot as usize / 2;
                variable >= self.stepper.image.variable_count() || self.tell_if_fixed(variable)
            });
        // The engine's own count would charge a long element in full, even once its index is fixed.
        let propagations = (self.stepper.registers().propagations - before) as u64;
        self.counts.propagations += propagations;
        self.counts.work += VISIT_WORK * (propagations + self.stepper.trail().len() as u64);
        if is_accepted {
            self.stepper.forget_trail();
            self.books.commit();
        } else {
            self.stepper.undo(0);
            self.books.roll_back();
        }
        is_accepted
    }

    /// Enters the items that only waited for a variable. Returns whether all were accepted.
    fn tell_if_fixed(&mut self, variable: usize) -> bool {
        let Self { stepper, ledgers, books, told, counts, .. } = self;
        let (low, high) = stepper.bounds(variable);
        if low < high || books[told.at(variable)] != 0 {
            return true;
        }
        books.set(told.at(variable), 1);
        let values = Values { stepper, supposed: None };
        mentions_of(&self.mentions, VariableId::at(variable)).iter().all(|mention| {
            let (ledger, item) = (&ledgers[mention.ledger as usize], mention.item as usize);
            counts.work += VISIT_WORK;
            let waits = |view: &View| books[told.at(view.variable.index())] == 0;
            ledger.views(item).iter().any(waits) || ledger.enter(item, &values, books)
        })
    }
}

fn mentions(ledgers: &[Box<dyn Ledger>]) -> Vec<Mention> {
    let mut mentions = Vec::new();
    for (ledger, own) in (0..).zip(ledgers) {
        for item in 0..own.items() as u32 {
            let views = own.views(item as usize).into_iter();
            mentions.extend(views.map(|view| Mention { variable: view.variable, ledger, item }));
        }
    }
    mentions.sort_unstable();
    mentions.dedup();
    mentions
}

fn mentions_of(mentions: &[Mention], variable: VariableId) -> &[Mention] {
    let rest = &mentions[mentions.partition_point(|mention| mention.variable < variable)..];
    &rest[..rest.iter().take_while(|mention| mention.variable == variable).count()]
}
