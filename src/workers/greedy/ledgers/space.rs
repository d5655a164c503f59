//! The ledgers of tasks and boxes.

use std::ops::Range;

use smallvec::smallvec;

use super::{Ledger, Obstacle, Values, Views};
use crate::int_set::IntSet;
use crate::model::{Cumulative, Diffn, Disjunctive, Model, Span, View};
use crate::workers::greedy::books::{Books, Cell, ProfileId};

const ONE: View = View::constant(1);

/// At its least start and length, but no shorter than `shortest`.
fn times(span: Span, shortest: i64, values: &Values) -> Range<i64> {
    let start = values.low(span.start);
    start..start + values.low(span.length).max(shortest)
}

/// Tasks that share a capacity, which is the last item.
pub struct Resource {
    constraint: Cumulative,
    /// 1 if an empty task may not lie within another, which it then surely does not.
    shortest: i64,
    /// A task that starts at one of these takes nothing.
    free_starts: IntSet,
    load: ProfileId,
    peak: Cell,
}

impl Resource {
    pub fn new(constraint: Cumulative, books: &mut Books) -> Self {
        let (load, peak) = (books.add_profile(0), books.add_cell(0));
        Self { constraint, shortest: 0, free_starts: IntSet::default(), load, peak }
    }

    pub fn exclusive(
        Disjunctive { tasks, strict }: &Disjunctive,
        model: &Model,
        books: &mut Books,
    ) -> Self {
        let has_empty = *strict && tasks.iter().any(|task| model.bounds(task.length).0 <= 0);
        let tasks = tasks.iter().map(|&span| (span, ONE)).collect();
        Self { shortest: has_empty.into(), ..Self::new(Cumulative { tasks, capacity: ONE }, books) }
    }

    /// For items that differ, unless they take an excepted value.
    pub fn of_values(items: &[View], except: IntSet, books: &mut Books) -> Self {
        let tasks = items.iter().map(|&start| (Span { start, length: ONE }, ONE)).collect();
        Self { free_starts: except, ..Self::new(Cumulative { tasks, capacity: ONE }, books) }
    }

    /// When a task takes how much, if anything.
    fn usage(&self, item: usize, values: &Values) -> Option<(Range<i64>, i64)> {
        let &(span, demand) = self.constraint.tasks.get(item)?;
        let (times, demand) = (times(span, self.shortest, values), values.low(demand));
        (!times.is_empty() && demand > 0 && !self.free_starts.contains(times.start))
            .then_some((times, demand))
    }
}

impl Ledger for Resource {
    fn items(&self) -> usize {
        self.constraint.tasks.len() + 1
    }

    fn views(&self, item: usize) -> Views {
        match self.constraint.tasks.get(item) {
            Some(&(span, demand)) => smallvec![span.start, span.length, demand],
            None => smallvec![self.constraint.capacity],
        }
    }

    fn placed(&self) -> Vec<View> {
        self.constraint.tasks.iter().map(|(span, _)| span.start).collect()
    }

    fn sizes(&self) -> Vec<View> {
        self.constraint.tasks.iter().flat_map(|&(span, demand)| [span.length, demand]).collect()
    }

    fn enter(&self, item: usize, values: &Values, books: &mut Books) -> bool {
        if let Some((times, demand)) = self.usage(item, values) {
            books.set(
                self.peak,
                books[self.peak].max(books[self.load].peak(times.clone()) + demand),
            );
            books.reshape(self.load, times, |height| height + demand);
        }
        books[self.peak] <= values.high(self.constraint.capacity)
    }

    fn advise(&self, item: usize, values: &Values, books: &Books) -> Option<(View, i64)> {
        let Some(&(Span { start, .. }, _)) = self.constraint.tasks.get(item) else {
            return Some((self.constraint.capacity, books[self.peak]));
        };
        let (times, demand) = self.usage(item, values)?;
        let (length, room) =
            (times.end - times.start, values.high(self.constraint.capacity) - demand);
        Some((start, books[self.load].find_room(times.start, values.latest(start), length, room)))
    }

    fn obstacle(&self, item: usize, values: &Values, books: &Books) -> Option<Obstacle> {
        let (&(span, own), capacity) = (self.constraint.tasks.get(item)?, self.constraint.capacity);
        let is_certain = self.shortest == 0
            && self.free_starts.is_empty()
            && ![span.length, own, capacity].into_iter().any(|view| values.is_supposed(view));
        let (times, demand) = self.usage(item, values).filter(|_| is_certain)?;
        let (load, room) = (&books[self.load], values.high(capacity) - demand);
        let at_start = load.end_of_obstacle(times.start..times.start + 1, room);
        let end = at_start.or_else(|| load.end_of_obstacle(times, room))?;
        Some(Obstacle { view: span.start, end, demand: at_start.map(|_| demand) })
    }
}

/// Boxes, each of which lies beyond all earlier ones that it faces on one axis.
pub struct Skylines {
    boxes: Vec<[Span; 2]>,
    /// For each axis: how far the boxes reach along it, at each place on the other.
    reaches: [ProfileId; 2],
}

impl Skylines {
    pub fn new(diffn: &Diffn, books: &mut Books) -> Self {
        Self { boxes: diffn.boxes.clone(), reaches: [(); 2].map(|()| books.add_profile(i64::MIN)) }
    }

    /// A box is taken to have no side below 1. What is apart from that is apart from the box.
    fn sides(&self, item: usize, values: &Values) -> [Range<i64>; 2] {
        self.boxes[item].map(|span| times(span, 1, values))
    }

    fn reach(&self, axis: usize, sides: &[Range<i64>; 2], books: &Books) -> i64 {
        books[self.reaches[axis]].peak(sides[1 - axis].clone())
    }
}

impl Ledger for Skylines {
    fn items(&self) -> usize {
        self.boxes.len()
    }

    fn views(&self, item: usize) -> Views {
        self.boxes[item].iter().flat_map(|side| [side.start, side.length]).collect()
    }

    fn placed(&self) -> Vec<View> {
        self.boxes.iter().flatten().map(|side| side.start).collect()
    }

    fn sizes(&self) -> Vec<View> {
        self.boxes.iter().flatten().map(|side| side.length).collect()
    }

    fn enter(&self, item: usize, values: &Values, books: &mut Books) -> bool {
        let sides = self.sides(item, values);
        let is_clear = (0..2).any(|axis| sides[axis].start >= self.reach(axis, &sides, books));
        for axis in 0..2 {
            let end = sides[axis].end;
            books.reshape(self.reaches[axis], sides[1 - axis].clone(), |reach| reach.max(end));
        }
        is_clear
    }

    /// A start moves only if the other cannot take the box clear.
    fn advise(&self, item: usize, values: &Values, books: &Books) -> Option<(View, i64)> {
        let (starts, sides) = (self.boxes[item].map(|side| side.start), self.sides(item, values));
        let axis = starts.iter().position(|start| values.is_supposed(*start))?;
        let is_clear = values.high(starts[1 - axis]) >= self.reach(1 - axis, &sides, books);
        (!is_clear).then(|| (starts[axis], self.reach(axis, &sides, books)))
    }
}
