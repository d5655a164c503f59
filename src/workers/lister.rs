//! Lists or counts solutions that need completing, which the shared tree cannot do.
//!
//! It finds a solution in a *cell* of the outputs' values, and splits the rest of that cell into
//! smaller ones. So its memory does not grow with the list.

use std::collections::BTreeSet;
use std::rc::Rc;

use anyhow::{Result, bail};
use ordered_float::OrderedFloat;

use super::messages::{Find, Inbox, Outbox, Solution, Status, Stock, Worker};
use super::task::{Order, Task};
use crate::cdcl::{Advice, Branching, Grain, Halt, Literal, Solver};
use crate::kernel::image::Image;
use crate::kernel::layout::{Atom, Goal, Test};
use crate::kernel::teams::{Rank, Subproblem};
use crate::model::floats::QuantityId;

/// The least and the greatest value of each of the lister's variables.
type Ranges = Rc<[(i64, i64)]>;

/// The first `depth` variables have these values, the next lies in the range, and the others within
/// those of the subproblem that it came from.
struct Cell {
    within: Ranges,
    values: Rc<[i64]>,
    depth: usize,
    range: (i64, i64),
}

impl Cell {
    fn ranges(&self) -> impl Iterator<Item = (i64, i64)> {
        let fixed = self.values[..self.depth].iter().map(|&value| (value, value));
        fixed.chain([self.range]).chain(self.within[self.depth + 1..].iter().copied())
    }
}

pub struct Lister<'a> {
    task: &'a Task,
    solver: Solver<'a>,
    /// Those that decide what is printed, after the one that is always 0.
    variables: Vec<usize>,
    /// The last is being searched.
    cells: Vec<Cell>,
    /// Printed floats that are not exact, so that other integers may give the same.
    rounded: Vec<QuantityId>,
    /// If there are any such: the outputs and their bits, for each solution so far.
    seen: BTreeSet<(Vec<i64>, Vec<OrderedFloat<f64>>)>,
    has_found: bool,
}

impl<'a> Lister<'a> {
    pub fn new(task: &'a Task, image: &'a Image, seed: u64) -> Self {
        let (model, mut solver) = (&task.model, task.solver(image, Grain::Atoms, seed));
        task.relax(&mut solver, false, false, seed);
        let is_free = task.order == Order::Free;
        solver.branch_by(if is_free {
            Branching::Advised(Advice::Dive)
        } else {
            Branching::Annotation
        });
        solver.failures_left = u64::MAX;
        let floats = model.floats.iter();
        let rounded: Vec<_> =
            floats.flat_map(|floats| &floats.outputs).filter_map(|each| each.decided()).collect();
        let deciders =
            model.floats.iter().flat_map(|floats| floats.deciders(rounded.iter().copied()));
        let views =
            model.outputs.iter().copied().chain(deciders.map(|source| model.sources[source]));
        let variables = BTreeSet::from_iter(views.map(|view| view.variable.index()).chain([0]));
        let variables = variables.into_iter().collect();
        Self {
            task,
            solver,
            variables,
            cells: Vec::new(),
            rounded,
            seen: BTreeSet::new(),
            has_found: false,
        }
    }

    /// Puts the rest of a cell, without a solution's values, in its place.
    fn split(&mut self, cell: &Cell, solution: &Solution) {
        let values: Rc<[_]> =
            self.variables.iter().map(|&variable| solution.values[variable]).collect();
        for depth in cell.depth..values.len() {
            let root = &self.solver.root()[2 * self.variables[depth]..];
            let (low, high) = if depth == cell.depth { cell.range } else { cell.within[depth] };
            let (low, high) = (low.max(root[0]), high.min(-root[1]));
            let ranges = [(values[depth] + 1, high), (low, values[depth] - 1)].into_iter();
            let cell =
                |range| Cell { within: cell.within.clone(), values: values.clone(), depth, range };
            self.cells.extend(ranges.filter(|range| range.0 <= range.1).map(cell));
        }
    }

    fn literals(&self, cell: &Cell) -> impl Iterator<Item = Literal> {
        let bounds =
            self.variables.iter().zip(cell.ranges()).flat_map(|(variable, (low, high))| {
                [Literal::at_least(2 * variable, low), Literal::at_most(2 * variable, high)]
            });
        bounds.filter(|bound| bound.value > self.task.image.root()[bound.slot()])
    }

    fn enter_last(&mut self) {
        if let Some(cell) = self.cells.last() {
            self.solver.assume(self.literals(cell).collect());
        }
    }

    /// Adds a subproblem's cells, to be searched in its order. Its steps only bound or fix.
    fn take(&mut self, subproblem: &Subproblem) {
        let root = self.task.image.root();
        let whole =
            self.variables.iter().map(|variable| (root[2 * variable], -root[2 * variable + 1]));
        for leaf in subproblem.leaves().rev() {
            let mut within: Vec<_> = whole.clone().collect();
            for atom in leaf.iter().map(|step| step.atom()) {
                let place = self.variables.binary_search(&atom.variable());
                let (low, high) = &mut within[place.expect("a list branches on its outputs")];
                (*low, *high) = match atom.test() {
                    Test::AtLeast => (atom.value.max(*low), *high),
                    Test::NegatedAtLeast => (*low, (-atom.value).min(*high)),
                    Test::Equal => (atom.value.max(*low), atom.value.min(*high)),
                    Test::NotEqual => unreachable!("a lister's subproblems have no holes"),
                };
            }
            if within.iter().all(|(low, high)| low <= high) {
                let range = within[0];
                self.cells.push(Cell {
                    within: within.into(),
                    values: Rc::default(),
                    depth: 0,
                    range,
                });
            }
        }
    }

    /// From the first to be searched.
    fn subproblems(&self) -> Vec<Subproblem> {
        let path = |cell| self.literals(cell).map(|bound| Atom::from(bound).into()).collect();
        let subproblem = |cell| Subproblem { path: path(cell), ..Subproblem::default() };
        self.cells.iter().rev().map(subproblem).collect()
    }

    fn is_new(&mut self, solution: &Solution) -> bool {
        let model = &self.task.model;
        let Some(floats) = model.floats.as_ref().filter(|_| !self.rounded.is_empty()) else {
            return true;
        };
        let sources = model.source_values(&solution.values);
        let values = floats.evaluate(|source| sources[source]).expect("a solution is defined");
        let rounded: Vec<_> = self.rounded.iter().map(|&id| values.of(id)).collect();
        let outputs: Vec<_> =
            model.outputs.iter().map(|view| view.value_in(&solution.values)).collect();
        // Values within each other's noise are the same.
        let shifted = |by: f64| {
            rounded
                .iter()
                .map(|each| OrderedFloat(each.nearest() + by * each.noise))
                .collect::<Vec<_>>()
        };
        let (lows, highs) = (shifted(-2.0), shifted(2.0));
        let is_near =
            |other: &[_]| (0..other.len()).all(|at| (lows[at]..=highs[at]).contains(&other[at]));
        let mut near =
            self.seen.range((outputs.clone(), lows.clone())..=(outputs.clone(), highs.clone()));
        !near.any(|(_, other)| is_near(other)) && self.seen.insert((outputs, shifted(0.0)))
    }
}

impl Worker for Lister<'_> {
    fn turn(&mut self, inbox: Inbox) -> Result<Outbox> {
        let (limit, mut outbox) = (self.solver.work() + inbox.budget, Outbox::default());
        let stock = |census| Stock { subproblems: self.subproblems(), ..Stock::for_census(census) };
        outbox.stock = inbox.census.map(stock);
        if !inbox.subproblems.is_empty() {
            inbox.subproblems.iter().rev().for_each(|subproblem| self.take(subproblem));
            self.enter_last();
        }
        while !self.cells.is_empty() {
            match self.solver.search(limit) {
                Halt::OutOfWork | Halt::OutOfFailures => break,
                Halt::Overwhelmed => bail!("the list needs more memory than learning may have"),
                Halt::Refuted => self.cells.clear(),
                Halt::Contradicted => _ = self.cells.pop(),
                Halt::Solved => {
                    let solution = self.task.take_solution(&mut self.solver);
                    self.cells.pop().into_iter().for_each(|cell| self.split(&cell, &solution));
                    if self.is_new(&solution) {
                        outbox.counted += 1;
                        if !std::mem::replace(&mut self.has_found, true)
                            || self.task.goal == Goal::List
                        {
                            outbox.finds.push(Find {
                                solution,
                                rank: Rank::new(),
                                finder: "Learning".into(),
                            });
                        }
                    }
                }
            }
            self.solver.add_work(self.variables.len() as u64);
            self.enter_last();
        }
        if self.cells.is_empty() {
            (outbox.status, outbox.account.wanted) = (Status::Idle, 1);
        } else {
            (outbox.account.leftmost, outbox.account.share_left) = (Some(Rank::new()), 1.0);
        }
        // Nobody is there to share them with.
        self.solver.take_shareable();
        Ok(Outbox { counts: self.solver.take_counts(), ..outbox })
    }
}
