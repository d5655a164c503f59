//! The work that waits for a model's kernel: cells, each divided into numbered pieces.
//!
//! A piece fixes the cell's first variables, to the digits of its number. Work-items make their own
//! pieces, so a million of them cost the host nothing.

use std::collections::VecDeque;
use std::ops::Range;

use super::frames::Cell;

/// A cell, and a share of the tree that it is thought to hold.
pub type Weighed = (Cell, f64);

pub struct Batch {
    pub cell: Cell,
    /// How many pieces the whole cell has.
    pub pieces: u32,
    pub waiting: Range<u32>,
    /// The first piece that was waiting when the kernel last settled.
    settled: u32,
    share_each: f64,
}

#[derive(Default)]
pub struct Queue {
    batches: VecDeque<Batch>,
    /// So many of the batches have no piece waiting.
    begun: usize,
    /// Of all the pieces that wait.
    length: u64,
    share: f64,
}

/// The assignments within some domains.
pub fn volume(domains: &[u64]) -> f64 {
    domains.iter().map(|domain| f64::from(domain.count_ones())).product()
}

/// Those of a domain's values that have these ranks.
fn ranked(domain: u64, ranks: Range<u32>) -> u64 {
    let without = |count| (0..count).fold(domain, |rest: u64, _| rest & rest.wrapping_sub(1));
    without(ranks.start) ^ without(ranks.end)
}

impl Batch {
    /// A run of pieces, in few cells.
    fn cells(&self, mut numbers: Range<u32>) -> Vec<Weighed> {
        let mut cells = Vec::new();
        while !numbers.is_empty() {
            // A cell takes in all values of the first slots, and a run of those of the next.
            let (mut cell, mut weight, mut length) = (self.cell.clone(), 1, 1);
            for domain in &mut cell {
                if weight == self.pieces {
                    break;
                }
                let size = domain.count_ones();
                let digit = numbers.start / weight % size;
                let room = if length == weight { numbers.len() as u32 / weight } else { 1 };
                let count = room.min(size - digit);
                *domain = ranked(*domain, digit..digit + count);
                (weight, length) = (weight * size, length * count);
            }
            numbers.start += length;
            cells.push((cell, self.share_each * f64::from(length)));
        }
        cells
    }
}

impl Queue {
    pub fn len(&self) -> u64 {
        self.length
    }

    pub fn share(&self) -> f64 {
        if self.length == 0 { 0.0 } else { self.share.max(0.0) }
    }

    /// Divides the cell's first `outputs` slots, until a piece has no more than a given volume.
    pub fn push(&mut self, (cell, share): Weighed, outputs: usize, piece_volume: f64) {
        let (mut pieces, wanted) = (1, volume(&cell[..outputs]) / piece_volume);
        for domain in &cell[..outputs] {
            pieces *= if f64::from(pieces) < wanted { domain.count_ones() } else { 1 };
        }
        (self.length, self.share) = (self.length + u64::from(pieces), self.share() + share);
        let share_each = share / f64::from(pieces);
        self.batches.push_back(Batch { cell, pieces, waiting: 0..pieces, settled: 0, share_each });
    }

    /// In the order in which they are drawn.
    pub fn waiting(&self) -> impl Iterator<Item = &Batch> {
        self.batches.range(self.begun..).filter(|batch| !batch.waiting.is_empty())
    }

    /// Notes that the first pieces were drawn, and returns their share of the tree.
    pub fn draw(&mut self, mut count: u32) -> f64 {
        let mut share = 0.0;
        self.length -= u64::from(count);
        while count > 0 {
            let batch = &mut self.batches[self.begun];
            let drawn = count.min(batch.waiting.len() as u32);
            (batch.waiting.start, count) = (batch.waiting.start + drawn, count - drawn);
            share += batch.share_each * f64::from(drawn);
            self.begun += usize::from(batch.waiting.is_empty());
        }
        self.share -= share;
        share
    }

    /// Gives up the last pieces.
    pub fn release(&mut self, count: u64) -> Vec<Weighed> {
        let (mut cells, kept) = (Vec::new(), self.length - count);
        for batch in self.batches.iter_mut().rev() {
            if self.length == kept {
                break;
            }
            let (end, given) = (batch.waiting.end, batch.waiting.len() as u64);
            batch.waiting.end -= given.min(self.length - kept) as u32;
            self.length -= u64::from(end - batch.waiting.end);
            cells.extend(batch.cells(batch.waiting.end..end));
        }
        self.share -= cells.iter().map(|cell| cell.1).sum::<f64>();
        cells
    }

    /// Forgets the pieces that were drawn.
    pub fn settle(&mut self) {
        self.batches.retain(|batch| !batch.waiting.is_empty());
        self.batches.iter_mut().for_each(|batch| batch.settled = batch.waiting.start);
        self.begun = 0;
    }

    /// What waited when it last settled or has come since, and has not been given up.
    pub fn settled_cells(&self) -> impl Iterator<Item = Weighed> {
        self.batches.iter().flat_map(|batch| batch.cells(batch.settled..batch.waiting.end))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As the kernel finds it, with the first slot changing fastest.
    fn piece(cell: &[u64], mut number: u32) -> Vec<u64> {
        let digit = |&domain: &u64| {
            let rank = number % domain.count_ones();
            number /= domain.count_ones();
            ranked(domain, rank..rank + 1)
        };
        cell.iter().map(digit).collect()
    }

    #[test]
    fn the_cells_of_a_run_hold_each_of_its_pieces_once_and_no_other() {
        let (cell, pieces) = ([0b1011, 0b100, 1 << 63 | 1, 0b11110], 24);
        let mut queue = Queue::default();
        queue.push((cell.into(), 1.0), cell.len(), 1.0);
        for (start, end) in (0..=pieces).flat_map(|end| (0..=end).map(move |start| (start, end))) {
            let cells = queue.batches[0].cells(start..end);
            for number in 0..pieces {
                let piece = piece(&cell, number);
                let holds = |cell: &&Weighed| cell.0.iter().zip(&piece).all(|(a, b)| a & b != 0);
                let expected = usize::from((start..end).contains(&number));
                assert_eq!(cells.iter().filter(holds).count(), expected, "{start}..{end}");
            }
        }
    }
}
