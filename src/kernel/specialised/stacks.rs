//! The host's copy of the searches that a model's kernel has begun.

use std::ops::Range;

use anyhow::Result;

use super::frames::Frames;
use super::plan::Plan;
use crate::kernel::device::opencl::Runtime;
use crate::kernel::teams::Subproblem;

/// The stacks are read in pieces of about this size, of which only the frames in use are kept.
const PIECE_BYTES: usize = 1 << 24;

/// The frames of a work-item's stack that are in use: the first, and the one after the last.
pub type Extent = [u32; 2];

#[derive(Default)]
pub struct Stacks {
    words: Vec<u64>,
    /// The words of each search, with its work-item unless it is a gift that waits for one.
    searches: Vec<(Range<usize>, Option<usize>)>,
}

/// Some frames of a buffer, whose words are widened if they have 32 bits.
pub fn read_frames(
    runtime: &mut Runtime,
    buffer: usize,
    plan: &Plan,
    frames: Range<usize>,
    kept: impl Iterator<Item = Range<usize>>,
    words: &mut Vec<u64>,
) -> Result<()> {
    let (offset, length) = (frames.start * plan.frame_words(), frames.len() * plan.frame_words());
    let kept = kept
        .map(|run| run.start * plan.frame_words() - offset..run.end * plan.frame_words() - offset);
    if plan.width == u32::BITS {
        let mut all = vec![0u32; length];
        runtime.read(buffer, offset, &mut all)?;
        kept.for_each(|run| words.extend(all[run].iter().map(|&word| u64::from(word))));
    } else {
        let mut all = vec![0u64; length];
        runtime.read(buffer, offset, &mut all)?;
        kept.for_each(|run| words.extend(&all[run]));
    }
    Ok(())
}

impl Stacks {
    /// Adds the busy work-items' stacks.
    pub fn read(
        &mut self,
        runtime: &mut Runtime,
        buffer: usize,
        plan: &Plan,
        extents: &[Extent],
    ) -> Result<()> {
        let depth = plan.stack_frames();
        let busy = extents.iter().enumerate().filter(|(_, [bottom, top])| bottom < top);
        let runs: Vec<_> = busy
            .map(|(item, &[bottom, top])| {
                item * depth + bottom as usize..item * depth + top as usize
            })
            .collect();
        let piece = |run: &Range<usize>| run.start * plan.frame_bytes() / PIECE_BYTES;
        for runs in runs.chunk_by(|left, right| piece(left) == piece(right)) {
            let (mut end, frames) = (self.words.len(), runs[0].start..runs[runs.len() - 1].end);
            read_frames(runtime, buffer, plan, frames, runs.iter().cloned(), &mut self.words)?;
            self.searches.extend(runs.iter().map(|run| {
                let start = end;
                end += run.len() * plan.frame_words();
                (start..end, Some(run.start / depth))
            }));
        }
        Ok(())
    }

    /// Adds some frames that are each a search.
    pub fn read_gifts(
        &mut self,
        runtime: &mut Runtime,
        buffer: usize,
        plan: &Plan,
        frames: Range<usize>,
    ) -> Result<()> {
        let first = self.words.len();
        read_frames(runtime, buffer, plan, frames.clone(), [frames].into_iter(), &mut self.words)?;
        let starts = (first..self.words.len()).step_by(plan.frame_words());
        self.searches.extend(starts.map(|start| (start..start + plan.frame_words(), None)));
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.searches.len()
    }

    pub fn subproblems<'a>(&'a self, frames: &'a Frames) -> impl Iterator<Item = Subproblem> {
        self.searches.iter().map(|(words, _)| frames.of_stack(&self.words[words.clone()]))
    }

    /// The searches whose lowest frame could go to another device, each with its work-item.
    pub fn divisible(&self, frames: &Frames) -> impl Iterator<Item = (usize, usize)> {
        self.searches.iter().enumerate().filter_map(move |(search, (words, item))| {
            let (lowest, above) = self.words[words.clone()].split_at(frames.plan.frame_words());
            frames.choice(lowest).filter(|_| !above.is_empty()).and(Some((search, (*item)?)))
        })
    }

    pub fn release_lowest(&mut self, search: usize, frames: &Frames) -> Subproblem {
        let words = &mut self.searches[search].0;
        let start = words.start;
        words.start += frames.plan.frame_words();
        frames.of_stack(&self.words[start..words.start])
    }
}
