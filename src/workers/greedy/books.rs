//! All that the ledgers remember, kept in one place so that a failed trial can be taken back.

use std::collections::BTreeMap;
use std::ops::{Index, Range};

/// A search for room looks at this many obstacles, and then goes on from as many before the last.
const GLANCE: usize = 32;

#[derive(Clone, Copy)]
pub struct Cell(usize);

/// The first of several cells.
#[derive(Clone, Copy)]
pub struct Cells(usize);

impl Cells {
    pub fn at(self, position: usize) -> Cell {
        Cell(self.0 + position)
    }
}

#[derive(Clone, Copy)]
pub struct ProfileId(usize);

/// A height for every time: each key's value lasts until the next key.
pub struct Profile(BTreeMap<i64, i64>);

impl Profile {
    fn height_at(&self, time: i64) -> i64 {
        *self.0.range(..=time).next_back().expect("the first step has no beginning").1
    }

    /// The steps that meet some times, the latest first.
    fn steps(&self, times: Range<i64>) -> impl Iterator<Item = (i64, i64)> {
        let first = (times.start, self.height_at(times.start));
        let later = self.0.range(times.start + 1..times.end).rev();
        later.map(|(&time, &height)| (time, height)).chain([first])
    }

    /// The times must not be empty.
    pub fn peak(&self, times: Range<i64>) -> i64 {
        self.steps(times).map(|(_, height)| height).fold(i64::MIN, i64::max)
    }

    /// The next time with enough room, after the last of some times that has too little.
    pub fn end_of_obstacle(&self, times: Range<i64>, room: i64) -> Option<i64> {
        let (time, _) = self.steps(times).find(|&(_, height)| height > room)?;
        let mut later = self.0.range(time + 1..);
        Some(later.find(|&(_, &height)| height <= room).map_or(i64::MAX, |(&end, _)| end))
    }

    /// A time from `start` on, after which the height stays within `room` for a positive `length`.
    /// It is not always the first, but passes `latest` only if every such time does.
    pub fn find_room(&self, mut start: i64, latest: i64, length: i64, room: i64) -> i64 {
        for obstacles in 0.. {
            if obstacles == GLANCE {
                let near_end = self.0.keys().nth_back(GLANCE).copied();
                let last = self.0.keys().next_back().copied();
                start = start.max(near_end.filter(|_| last <= Some(latest)).unwrap_or(start));
            }
            let obstacle = self.steps(start..start + length).find(|&(_, height)| height > room);
            let Some((time, _)) = obstacle.filter(|_| start <= latest) else { break };
            start = self.0.range(time + 1..).next().map_or(latest + 1, |(&end, _)| end);
        }
        start
    }
}

enum Undo {
    Cell(Cell, i64),
    Step(ProfileId, i64, Option<i64>),
}

#[derive(Default)]
pub struct Books {
    cells: Vec<i64>,
    profiles: Vec<Profile>,
    journal: Vec<Undo>,
}

impl Index<Cell> for Books {
    type Output = i64;

    fn index(&self, cell: Cell) -> &i64 {
        &self.cells[cell.0]
    }
}

impl Index<ProfileId> for Books {
    type Output = Profile;

    fn index(&self, id: ProfileId) -> &Profile {
        &self.profiles[id.0]
    }
}

impl Books {
    pub fn add_cell(&mut self, value: i64) -> Cell {
        self.add_cells([value]).at(0)
    }

    pub fn add_cells(&mut self, values: impl IntoIterator<Item = i64>) -> Cells {
        let first = Cells(self.cells.len());
        self.cells.extend(values);
        first
    }

    pub fn add_profile(&mut self, height: i64) -> ProfileId {
        self.profiles.push(Profile([(i64::MIN, height)].into()));
        ProfileId(self.profiles.len() - 1)
    }

    pub fn set(&mut self, cell: Cell, value: i64) {
        self.journal.push(Undo::Cell(cell, self[cell]));
        self.cells[cell.0] = value;
    }

    /// Returns the new value.
    pub fn add(&mut self, cell: Cell, amount: i64) -> i64 {
        self.set(cell, self[cell] + amount);
        self[cell]
    }

    /// Changes the heights of some times, which must not be empty.
    pub fn reshape(&mut self, id: ProfileId, times: Range<i64>, change: impl Fn(i64) -> i64) {
        let changed = self[id].steps(times.clone()).map(|(time, height)| (time, change(height)));
        let after = (times.end, self[id].height_at(times.end));
        let steps: Vec<_> = [after].into_iter().chain(changed).collect();
        let mut previous = self[id].height_at(times.start - 1);
        for (time, height) in steps.into_iter().rev() {
            // Steps of one height are joined, so that a crowded stretch is a single obstacle.
            let old = self.write_step(id, time, (height != previous).then_some(height));
            self.journal.push(Undo::Step(id, time, old));
            previous = height;
        }
    }

    fn write_step(&mut self, id: ProfileId, time: i64, height: Option<i64>) -> Option<i64> {
        let steps = &mut self.profiles[id.0].0;
        match height {
            Some(height) => steps.insert(time, height),
            None => steps.remove(&time),
        }
    }

    pub fn commit(&mut self) {
        self.journal.clear();
    }

    /// Takes back all since the last commit.
    pub fn roll_back(&mut self) {
        while let Some(undo) = self.journal.pop() {
            match undo {
                Undo::Cell(cell, value) => self.cells[cell.0] = value,
                Undo::Step(id, time, height) => _ = self.write_step(id, time, height),
            }
        }
    }
}
