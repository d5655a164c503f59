//! Lays out the memory that one team needs for an image.

use super::Image;
use crate::kernel::layout::{self, BITS_PER_PART, RESUME_WORDS, SCRATCH_PER_ITEM, Shape, words_in};

/// Teams start on separate cache lines.
const ALIGNMENT: i64 = 32;

/// The lengths of the two parts that a search can outgrow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capacity {
    pub trail: i64,
    pub path: i64,
}

impl Image {
    /// Enough for most searches.
    pub fn first_capacity(&self) -> Capacity {
        Capacity {
            trail: 4096 + 3 * self.header.slot_count,
            path: (2 * self.header.variable_count).clamp(256, 4096),
        }
    }

    /// The words of a team's store and queue flags, which may be kept in local memory.
    fn stored_words(&self) -> i64 {
        self.header.slot_count + self.header.propagator_count / BITS_PER_PART + 1
    }

    pub fn store_bytes(&self) -> usize {
        self.stored_words() as usize * self.word_bytes()
    }

    pub fn shape(&self, capacity: Capacity) -> Shape {
        let mut end = self.stored_words();
        let mut part = |count: i64, words: usize| {
            let start = end;
            end += count * words as i64;
            start
        };
        let rings = self.queue_lengths.map(|length| length.next_power_of_two() as i64);
        let variables = self.header.variable_count;
        let mut shape = Shape {
            stored: self.stored_words(),
            queues: rings.map(|length| part(length, 1)),
            queue_masks: rings.map(|length| length - 1),
            scratch: part(self.scratch_items as i64 * SCRATCH_PER_ITEM, 1),
            trail: part(capacity.trail, words_in::<layout::Change>()),
            trail_capacity: capacity.trail,
            path: part(capacity.path, words_in::<layout::Step>()),
            levels: part(capacity.path, words_in::<layout::Level>()),
            path_capacity: capacity.path,
            weights: part(variables, 1),
            marks: part(variables, 1),
            links: part(self.link_count as i64, words_in::<layout::Link>()),
            solution: part(variables, 1),
            size: 0,
        };
        shape.size = (end + RESUME_WORDS + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
        shape
    }
}
