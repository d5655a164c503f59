//! Tasks that do not overlap. With lengths of 1, this is `all_different` by Hall intervals.
//!
//! Method       Overload checking, edge finding and detectable precedences on a Θ-Λ-tree (Vilím,
//!              "Global constraints in scheduling", 2007), forwards and backwards in time.
//! Consistency  The fixpoint of those rules, at the least lengths; for lengths of 1, bounds. An
//!              optional task is ruled out if it would overload, or be preceded for too long.
//! Cost         O(n log n), and O(n) for each pruning.
//! Reason       The fewest of the latest tasks that make the rule apply, each within the widest
//!              stretch for which it still does.

use super::deduction::{Deduction, at_least, rises};
use super::redundant::Filter;
use super::theta_tree::{Node, ThetaTree};
use super::window::Window;
use crate::cdcl::literal::Literal;
use crate::cdcl::propagator::{Event, Failure};
use crate::model::Span;

#[derive(Clone, Copy)]
pub struct Task {
    pub span: Span,
    /// A bound. Unless it holds, the task is free to overlap.
    pub presence: Literal,
    /// A positive length that the task has at least, if it is present.
    pub shortest: i64,
}

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Present,
    Optional,
    Absent,
}

/// The members of the tree from a leaf on: none starts before `start`, and they take `length`.
#[derive(Clone, Copy)]
struct Block {
    first_leaf: usize,
    start: i64,
    length: i64,
}

impl Block {
    fn end(self) -> i64 {
        self.start + self.length
    }
}

/// Every time, with all the lengths added, fits 61 bits.
pub struct Disjunctive {
    tasks: Vec<Task>,
    statuses: Vec<Status>,
    windows: Vec<Window>,
    /// These orders are kept between runs, as they change little. The first is that of the leaves.
    by_earliest_start: Vec<usize>,
    by_earliest_end: Vec<usize>,
    by_latest_start: Vec<usize>,
    by_latest_end: Vec<usize>,
    leaves: Vec<usize>,
    tree: ThetaTree,
}

impl Disjunctive {
    pub fn new(tasks: Vec<Task>) -> Self {
        let order = Vec::from_iter(0..tasks.len());
        Self {
            tasks,
            statuses: Vec::new(),
            windows: Vec::new(),
            by_earliest_start: order.clone(),
            by_earliest_end: order.clone(),
            by_latest_start: order.clone(),
            by_latest_end: order.clone(),
            leaves: order,
            tree: ThetaTree::default(),
        }
    }

    fn read(&mut self, deduction: &Deduction) {
        self.statuses.clear();
        self.windows.clear();
        for &Task { span, presence, shortest } in &self.tasks {
            self.statuses.push(match presence {
                _ if deduction.is_true(presence) => Status::Present,
                _ if deduction.is_false(presence) => Status::Absent,
                _ => Status::Optional,
            });
            let length = deduction.low(span.length).max(shortest);
            self.windows.push(Window::new(deduction, span.start, length));
        }
        let windows = &self.windows;
        self.by_earliest_start.sort_by_key(|&task| windows[task].earliest_start);
        self.by_earliest_end.sort_by_key(|&task| windows[task].earliest_end());
        self.by_latest_start.sort_by_key(|&task| windows[task].latest_start);
        self.by_latest_end.sort_by_key(|&task| windows[task].latest_end());
    }

    fn mirror(&mut self) {
        self.windows.iter_mut().for_each(|window| *window = window.mirrored());
        for (first, second) in [
            (&mut self.by_earliest_start, &mut self.by_latest_end),
            (&mut self.by_earliest_end, &mut self.by_latest_start),
        ] {
            std::mem::swap(first, second);
            first.reverse();
            second.reverse();
        }
    }

    /// A task comes after all those that must start before it can end.
    fn detect_precedences(&mut self, deduction: &mut Deduction) -> Result<(), Failure> {
        self.tree.fill(self.tasks.iter().map(|_| Node::EMPTY));
        let mut others = self.by_latest_start.iter().peekable();
        for &task in &self.by_earliest_end {
            let (window, leaf) = (self.windows[task], self.leaves[task]);
            let precedes =
                |&&other: &&usize| self.windows[other].latest_start < window.earliest_end();
            while let Some(&other) = others.next_if(precedes) {
                if self.statuses[other] == Status::Present {
                    self.tree.set(self.leaves[other], Node::member(self.windows[other]));
                }
            }
            let harmless = match self.statuses[task] {
                Status::Present => window.earliest_start,
                Status::Optional => window.latest_start,
                Status::Absent => continue,
            };
            if self.tree.earliest_end() <= harmless {
                continue;
            }
            let is_member = self.tree.is_member(leaf);
            if is_member {
                self.tree.set(leaf, Node::EMPTY);
            }
            if self.tree.earliest_end() > harmless {
                self.follow_predecessors(deduction, task)?;
            }
            if is_member {
                self.tree.set(leaf, Node::member(window));
            }
        }
        Ok(())
    }

    fn follow_predecessors(&self, deduction: &mut Deduction, task: usize) -> Result<(), Failure> {
        let (window, is_present) = (self.windows[task], self.statuses[task] == Status::Present);
        let block = self.block_until(self.tree.earliest_end().min(window.latest_start + 1));
        for other in self.members(block) {
            self.cite_task(deduction, other);
            deduction.cite(self.windows[other].starts_by(window.earliest_end() - 1));
            let start = self.windows[other].starts_from(block.start);
            if is_present { deduction.cite_sliding(start) } else { deduction.cite(start) }
        }
        self.cite_task(deduction, task);
        deduction.cite(window.starts_from(window.earliest_start));
        if is_present {
            return deduction.conclude(window.starts_from(block.end()));
        }
        deduction.cite(window.starts_by(block.end() - 1));
        deduction.conclude(!self.tasks[task].presence)
    }

    /// For each deadline, the members are the tasks that must meet it. The candidates are the later
    /// tasks, and the optional ones that would have to meet it.
    fn find_edges(&mut self, deduction: &mut Deduction) -> Result<(), Failure> {
        self.tree.fill(self.by_earliest_start.iter().map(|&task| match self.statuses[task] {
            Status::Present => Node::member(self.windows[task]),
            Status::Optional => Node::candidate(self.windows[task]),
            Status::Absent => Node::EMPTY,
        }));
        for &last in self.by_latest_end.iter().rev() {
            let deadline = self.windows[last].latest_end();
            let afterwards = match self.statuses[last] {
                Status::Present => Node::candidate(self.windows[last]),
                Status::Optional => Node::EMPTY,
                Status::Absent => continue,
            };
            if self.tree.earliest_end() > deadline {
                let block = self.block_until(deadline + 1);
                self.cite_within(deduction, block, block.end() - 1);
                return deduction.conclude(Literal::FALSE);
            }
            while let Some(leaf) = self.tree.overrunning_candidate(deadline) {
                self.overrun(deduction, self.by_earliest_start[leaf], deadline)?;
                self.tree.set(leaf, Node::EMPTY);
            }
            self.tree.set(self.leaves[last], afterwards);
        }
        Ok(())
    }

    /// A task that cannot meet the members' deadline beside them comes after them all, if at all.
    fn overrun(
        &self,
        deduction: &mut Deduction,
        task: usize,
        deadline: i64,
    ) -> Result<(), Failure> {
        let (window, is_present) = (self.windows[task], self.statuses[task] == Status::Present);
        if is_present && self.tree.earliest_end() <= window.earliest_start {
            return Ok(());
        }
        let rivals = (self.blocks())
            .map(|block| Block { start: block.start.min(window.earliest_start), ..block })
            .find(|block| block.end() + window.length > deadline)
            .unwrap_or(Block {
                first_leaf: self.tasks.len(),
                start: window.earliest_start,
                length: 0,
            });
        let deadline = rivals.end() + window.length - 1;
        self.cite_within(deduction, rivals, deadline);
        self.cite_task(deduction, task);
        deduction.cite(window.starts_from(rivals.start));
        if !is_present {
            deduction.cite(window.ends_by(deadline));
            return deduction.conclude(!self.tasks[task].presence);
        }
        let block = self.block_until(self.tree.earliest_end());
        for other in self.members(block) {
            deduction.cite_sliding(self.windows[other].starts_from(block.start));
            if self.leaves[other] < rivals.first_leaf {
                self.cite_task(deduction, other);
                deduction.cite(self.windows[other].ends_by(deadline));
            }
        }
        deduction.conclude(window.starts_from(block.end()))
    }

    /// From the smallest to the largest.
    fn blocks(&self) -> impl Iterator<Item = Block> {
        let members = (0..self.tasks.len()).rev().filter(|&leaf| self.tree.is_member(leaf));
        members.scan(0, |length, first_leaf| {
            let window = self.windows[self.by_earliest_start[first_leaf]];
            *length += window.length;
            Some(Block { first_leaf, start: window.earliest_start, length: *length })
        })
    }

    fn block_until(&self, time: i64) -> Block {
        self.blocks().find(|block| block.end() >= time).expect("the members end no earlier")
    }

    fn members(&self, block: Block) -> impl Iterator<Item = usize> {
        let leaves = (block.first_leaf..self.tasks.len()).filter(|&leaf| self.tree.is_member(leaf));
        leaves.map(|leaf| self.by_earliest_start[leaf])
    }

    fn cite_within(&self, deduction: &mut Deduction, block: Block, deadline: i64) {
        for task in self.members(block) {
            self.cite_task(deduction, task);
            deduction.cite(self.windows[task].starts_from(block.start));
            deduction.cite(self.windows[task].ends_by(deadline));
        }
    }

    /// Cites a task's length and, unless that is in question, its presence.
    fn cite_task(&self, deduction: &mut Deduction, task: usize) {
        let Task { span, presence, shortest } = self.tasks[task];
        if self.statuses[task] == Status::Present {
            deduction.cite(presence);
        }
        if self.windows[task].length > shortest {
            deduction.cite(at_least(span.length, self.windows[task].length));
        }
    }
}

impl Filter for Disjunctive {
    fn events(&self) -> Vec<Event> {
        let events = |&Task { span, presence, .. }: &Task| {
            [
                rises(span.start),
                rises(-span.start),
                rises(span.length),
                Event::Bound(presence.slot()),
            ]
        };
        self.tasks.iter().flat_map(events).collect()
    }

    fn filter(&mut self, deduction: &mut Deduction) -> Result<(), Failure> {
        self.read(deduction);
        // A task of length 1 only precedes by being fixed, and edge finding sees that.
        let has_precedences = self.windows.iter().any(|window| window.length > 1);
        let pass = self.tasks.len() * (self.tasks.len().ilog2() as usize + 2);
        for _ in ["forwards", "backwards"] {
            for (leaf, &task) in self.by_earliest_start.iter().enumerate() {
                self.leaves[task] = leaf;
            }
            if has_precedences {
                deduction.charge(pass);
                self.detect_precedences(deduction)?;
            }
            deduction.charge(2 * pass);
            self.find_edges(deduction)?;
            self.mirror();
        }
        Ok(())
    }
}
