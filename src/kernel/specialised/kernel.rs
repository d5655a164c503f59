//! A model's kernel on one device: its buffers, and its launches.
//!
//! Work-items draw the pieces in the queue first. When those run low, each busy one gives away half
//! of its shallowest open branches at the end of a launch, so no long tail is left to one alone.

use std::iter;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::frames::{Cell, Frames};
use super::plan::Plan;
use super::queue::{Queue, Weighed, volume};
use super::source::source;
use super::stacks::{Extent, Stacks, read_frames};
use crate::kernel::Counts;
use crate::kernel::device::Class;
use crate::kernel::device::opencl::{Found, Runtime};
use crate::kernel::layout::{Goal, Round};
use crate::kernel::teams::Subproblem;
use crate::model::Model;

/// Launches shorten while work-items run out of work, which is only shared between launches.
const SHORTEST_LAUNCH: Duration = Duration::from_millis(2);
const LONGEST_LAUNCH: Duration = Duration::from_millis(20);
const LEAST_BUDGET: f64 = 64.0;
const BUDGET_GROWTH: f64 = 4.0;
/// It is short of work once more than one work-item in this many has none.
const IDLE_ODDS: usize = 8;

/// First guesses, at the speed of one work-item and of reading from the device.
const NODES_A_SECOND: f64 = 1e5;
const BYTES_A_SECOND: f64 = 2e9;
/// The weight of the last launch in the measured speed.
const SPEED_SMOOTHING: f64 = 0.3;

/// Enough to hide a load behind the others' sweeps, few enough for the stacks' tops to stay cached.
const ITEMS_PER_UNIT: usize = 512;
const GPU_GROUP_SIZE: usize = 128;
/// With more, the numbers of the pieces and the sums of a launch could overflow.
const MOST_ITEMS: usize = 1 << 20;
const MOST_STACK_BYTES: usize = 1 << 30;

const PIECES_PER_ITEM: usize = 16;
/// Enough for the share of them that is done to estimate the time left.
const LEAST_PIECES: usize = 2048;
const LISTED_PER_LAUNCH: usize = 1 << 14;

/// The kernel's arguments.
const ROUND: usize = 0;
const EXTENTS: usize = 1;
const STACKS: usize = 2;
const GIFTS: usize = 3;
const OUTBOX: usize = 4;
const RUNS: usize = 5;
const CELLS: usize = 6;

/// The user's choices; 0 leaves a number to Pharos.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sizes {
    /// Work-items on a CPU runtime.
    pub threads: usize,
    pub items: usize,
    pub subproblems: usize,
}

/// All that a launch achieved.
#[derive(Debug)]
pub struct Harvest {
    pub counts: Counts,
    /// The solutions found, of which a count reports only one.
    pub found: u64,
    pub solutions: Vec<Vec<i64>>,
    pub lasted: Duration,
    /// Of the tree; an estimate.
    pub share_done: f64,
}

pub struct Kernel<'a> {
    model: &'a Model,
    pub goal: Goal,
    plan: &'a Plan,
    runtime: Runtime,
    items: usize,
    group_size: usize,
    frames: Frames<'a>,
    queue: Queue,
    /// The pieces wanted of the largest work that it has been given, and the volume of that.
    enough: usize,
    largest_volume: f64,
    /// Work-items with a search under way, and the share of the tree that those and the gifts hold.
    busy: usize,
    begun_share: f64,
    /// Of the pieces that were last drawn.
    piece_share: f64,
    /// As of when it last settled.
    stacks: Stacks,
    extents: Vec<Extent>,
    /// Whether the device has yet to be told of them.
    has_new_extents: bool,
    settled_share: f64,
    is_settled: bool,
    /// How long settling takes, and its nodes a second with all work-items busy. Guesses at first.
    pub settling_time: Duration,
    pub speed: f64,
    /// For each work-item in a launch, so that the sums of a launch cannot overflow.
    pub most_sweeps: u32,
    has_launched: bool,
    launch_time: Duration,
    /// The orders for the next launch.
    orders: Round,
}

impl<'a> Kernel<'a> {
    pub fn build(
        model: &'a Model,
        goal: Goal,
        plan: &'a Plan,
        found: &Found,
        sizes: Sizes,
    ) -> Result<Self> {
        let stack_bytes = plan.stack_frames() * plan.frame_bytes();
        let (wanted, group_size) = match found.class {
            Class::Cpu if sizes.threads > 0 => (sizes.threads, 1),
            Class::Cpu => (found.compute_units, 1),
            _ => (found.units() * ITEMS_PER_UNIT, GPU_GROUP_SIZE.min(found.largest_team)),
        };
        let wanted = if sizes.items == 0 { wanted } else { sizes.items };
        let room = found.room().min(MOST_STACK_BYTES) / stack_bytes;
        let items = wanted.min(room).clamp(1, MOST_ITEMS).next_multiple_of(group_size);
        let enough = match sizes.subproblems {
            0 => (items * PIECES_PER_ITEM).max(LEAST_PIECES),
            chosen => chosen.min(MOST_ITEMS * PIECES_PER_ITEM),
        };
        log::info!(
            "{} ({}): a kernel for this model, with {} domains of {} bits and {} derived; \
             {items} searches",
            found.label(),
            found.name,
            plan.slots.len(),
            plan.width,
            plan.derived.len(),
        );

        let options = format!("-DPTX={}", u8::from(found.platform.starts_with("NVIDIA")));
        let mut runtime =
            Runtime::build(found, &source(model, plan), &options, "search", group_size)?;
        let capacity = if goal == Goal::List { LISTED_PER_LAUNCH } else { 1 };
        runtime.reserve(STACKS, items * stack_bytes)?;
        runtime.reserve(GIFTS, items * plan.frame_bytes())?;
        runtime.reserve(OUTBOX, capacity * plan.frame_bytes())?;
        Ok(Self {
            model,
            goal,
            plan,
            runtime,
            items,
            group_size,
            frames: Frames::new(model, plan),
            queue: Queue::default(),
            enough,
            largest_volume: 0.0,
            busy: 0,
            begun_share: 0.0,
            piece_share: 0.0,
            stacks: Stacks::default(),
            extents: vec![Extent::default(); items],
            has_new_extents: true,
            settled_share: 0.0,
            is_settled: true,
            settling_time: Duration::from_secs_f64((items * stack_bytes) as f64 / BYTES_A_SECOND),
            speed: items as f64 * NODES_A_SECOND,
            most_sweeps: u32::MAX / items as u32,
            has_launched: false,
            launch_time: SHORTEST_LAUNCH,
            orders: Round {
                budget: LEAST_BUDGET as i64,
                outbox_capacity: capacity as i64,
                counting: (goal == Goal::Count).into(),
                ..Round::default()
            },
        })
    }

    /// The searches that are under way, and the branches that those have given away.
    pub fn begun(&self) -> usize {
        self.busy + self.orders.gifts as usize
    }

    pub fn is_empty(&self) -> bool {
        self.begun() == 0 && self.queue.len() == 0
    }

    /// Whether many work-items will have nothing to do in the next launch.
    pub fn is_starving(&self) -> bool {
        self.lacks(self.begun() + self.queue.len() as usize)
    }

    fn lacks(&self, searches: usize) -> bool {
        self.items.saturating_sub(searches) * IDLE_ODDS > self.items
    }

    /// The subproblems that it could use.
    pub fn room(&self) -> usize {
        self.items.saturating_sub(self.queue.len() as usize)
    }

    /// Of the tree; an estimate.
    pub fn share_left(&self) -> f64 {
        self.begun_share + self.queue.share()
    }

    pub fn take(&mut self, subproblems: impl IntoIterator<Item = Subproblem>) {
        let outputs = self.plan.outputs;
        let volume = |cell: &Cell| volume(&cell[..outputs]);
        let mut taken = Vec::new();
        for subproblem in subproblems {
            let cells = self.frames.cells(&subproblem);
            let density = subproblem.share_left() / cells.iter().map(volume).sum::<f64>();
            taken.extend(cells.into_iter().map(|cell| (density * volume(&cell), cell)));
        }
        let total: f64 = taken.iter().map(|(_, cell)| volume(cell)).sum();
        self.largest_volume = self.largest_volume.max(total);
        // A remnant needs only a piece for each work-item.
        let piece_volume = (self.largest_volume / self.enough as f64)
            .min(total / self.items.min(self.enough) as f64);
        for (share, cell) in taken {
            self.queue.push((cell, share), outputs, piece_volume);
        }
    }

    /// Whether it has work that it could give without settling first.
    pub fn can_give(&self) -> bool {
        self.queue.len() > 0 || self.is_settled
    }

    /// Gives up about this share of the pieces that wait or, if none do, of its searches' branches
    /// nearest the root.
    pub fn give(&mut self, share: f64) -> Vec<Subproblem> {
        if self.queue.len() > 0 {
            let cells = self.queue.release((share * self.queue.len() as f64).ceil() as u64);
            self.orders.pieces = 0;
            return cells.into_iter().map(|cell| self.subproblem(cell)).collect();
        }
        assert!(self.is_settled, "the copy of the stacks is out of date");
        let count = (share * self.stacks.len() as f64).ceil() as usize;
        let chosen: Vec<_> = self.stacks.divisible(&self.frames).take(count).collect();
        chosen.iter().for_each(|&(_, item)| self.extents[item][0] += 1);
        self.has_new_extents = true;
        let share_each = self.begun_share / (2 * self.stacks.len().max(1)) as f64;
        self.begun_share -= share_each * chosen.len() as f64;
        self.settled_share = self.begun_share;
        let release = |(search, _)| self.stacks.release_lowest(search, &self.frames);
        chosen.into_iter().map(release).map(|each| each.weighed(share_each)).collect()
    }

    fn subproblem(&self, (cell, share): Weighed) -> Subproblem {
        self.frames.of_cell(&cell).weighed(share)
    }

    /// Whether the host has a copy of all that is left.
    pub fn is_settled(&self) -> bool {
        self.is_settled
    }

    /// Copies the searches to the host. If that fails, the last copy stands.
    pub fn settle(&mut self) -> Result<()> {
        let (started, mut stacks) = (Instant::now(), Stacks::default());
        if self.begun() > 0 {
            self.runtime.read(EXTENTS, 0, &mut self.extents)?;
            stacks.read(&mut self.runtime, STACKS, self.plan, &self.extents)?;
            let first = self.orders.first_gift as usize;
            let end = first + self.orders.gifts as usize;
            for gifts in [first..end.min(self.items), 0..end.saturating_sub(self.items)] {
                stacks.read_gifts(&mut self.runtime, GIFTS, self.plan, gifts)?;
            }
            ensure!(stacks.len() == self.begun(), "its stacks and its counts of them differ");
            self.settling_time = started.elapsed();
        }
        self.queue.settle();
        (self.stacks, self.settled_share, self.is_settled) = (stacks, self.begun_share, true);
        Ok(())
    }

    /// What was left when it last settled, with what it has taken and without what it has given
    /// since. This needs no device.
    pub fn settled_subproblems(&self) -> Vec<Subproblem> {
        let share_each = self.settled_share / self.stacks.len().max(1) as f64;
        let begun = self.stacks.subproblems(&self.frames).map(|each| each.weighed(share_each));
        begun.chain(self.queue.settled_cells().map(|cell| self.subproblem(cell))).collect()
    }

    /// Shows the device the front of the queue, if it would soon have drawn all that it has seen.
    fn send_queue(&mut self) -> Result<()> {
        let wanted = (self.items * PIECES_PER_ITEM).max(LEAST_PIECES) as u64;
        if self.has_launched && self.orders.pieces as u64 >= self.queue.len().min(wanted / 2) {
            return Ok(());
        }
        let (mut words, mut runs, mut end) = (Vec::new(), Vec::new(), 0);
        for batch in self.queue.waiting() {
            if u64::from(end) >= wanted {
                break;
            }
            words.extend(&batch.cell);
            runs.push([end, batch.waiting.start, batch.pieces, 0]);
            end += batch.waiting.len() as u32;
        }
        self.runtime.write(RUNS, &runs)?;
        match self.plan.width {
            u32::BITS => {
                let narrow: Vec<_> = words.into_iter().map(|word: u64| word as u32).collect();
                self.runtime.write(CELLS, &narrow)?;
            }
            _ => self.runtime.write(CELLS, &words)?,
        }
        let orders = &mut self.orders;
        (orders.runs, orders.first_piece, orders.pieces) = (runs.len() as i64, 0, end.into());
        Ok(())
    }

    /// After an error, only [`settled_subproblems`](Self::settled_subproblems) is of use.
    pub fn launch(&mut self) -> Result<Harvest> {
        self.send_queue()?;
        if std::mem::take(&mut self.has_new_extents) {
            self.runtime.write(EXTENTS, &self.extents)?;
        }
        let (waiting, share_before) = (self.orders.pieces + self.orders.gifts, self.share_left());
        self.orders.gifts_wanted = (self.items as i64 - waiting).max(0);
        self.is_settled = false;
        let (round, lasted) = self.run()?;
        let solutions = self.read_solutions(round.reported.min(round.outbox_capacity) as usize)?;

        let drawn = round.drawn.min(waiting);
        let pieces_drawn = drawn.min(round.pieces);
        let orders = &mut self.orders;
        orders.first_piece += pieces_drawn;
        orders.pieces -= pieces_drawn;
        orders.first_gift = (orders.first_gift + drawn - pieces_drawn) % self.items as i64;
        orders.gifts += round.given.min(round.gifts_wanted) - (drawn - pieces_drawn);
        if self.goal == Goal::Count && !solutions.is_empty() {
            orders.outbox_capacity = 0;
        }
        self.busy = round.busy as usize;
        if pieces_drawn > 0 {
            let share = self.queue.draw(pieces_drawn as u32);
            self.begun_share += share;
            self.piece_share = share / pieces_drawn as f64;
        }
        self.begun_share = self.begun_share.min(self.piece_share * self.begun() as f64);
        self.pace(&round, lasted);

        // Those that ran out of work did so halfway, on average.
        let idle_share = (1.0 - self.busy as f64 / self.items as f64) / 2.0;
        let counts = Counts {
            work: round.nodes as u64,
            decisions: round.nodes as u64,
            failures: round.failures as u64,
            subproblems: drawn as u64,
            idle: lasted.mul_f64(idle_share),
            ..Counts::default()
        };
        self.has_launched = true;
        if !self.lacks(self.busy) {
            self.speed +=
                SPEED_SMOOTHING * (round.nodes as f64 / lasted.as_secs_f64() - self.speed);
        }
        Ok(Harvest {
            counts,
            found: round.solutions as u64,
            solutions,
            lasted,
            share_done: share_before - self.share_left(),
        })
    }

    fn run(&mut self) -> Result<(Round, Duration)> {
        let budget = self.orders.budget.min(self.most_sweeps.into());
        let mut round = Round { budget, ..self.orders };
        let fields: &mut [i64] = bytemuck::cast_slice_mut(std::slice::from_mut(&mut round));
        let mut words: Vec<u32> = fields.iter().map(|&field| field as u32).collect();
        self.runtime.write(ROUND, &words)?;
        let started = Instant::now();
        self.runtime.launch(self.items / self.group_size)?;
        let lasted = started.elapsed();
        self.runtime.read(ROUND, 0, &mut words)?;
        fields.iter_mut().zip(words).for_each(|(field, word)| *field = word.into());
        // A launch that did nothing would otherwise pass for the end of the search.
        ensure!(round.most_sweeps > 0, "a launch left no trace");
        Ok((round, lasted))
    }

    fn read_solutions(&mut self, count: usize) -> Result<Vec<Vec<i64>>> {
        let (plan, mut words) = (self.plan, Vec::new());
        read_frames(&mut self.runtime, OUTBOX, plan, 0..count, iter::once(0..count), &mut words)?;
        let values =
            |frame: &[u64]| plan.values(self.model, frame.iter().map(|x| x.trailing_zeros()));
        Ok(words.chunks(plan.frame_words()).map(values).collect())
    }

    fn pace(&mut self, round: &Round, lasted: Duration) {
        let is_starving = self.lacks(self.busy);
        let wanted = if is_starving { self.launch_time / 2 } else { self.launch_time * 2 };
        self.launch_time = wanted.clamp(SHORTEST_LAUNCH, LONGEST_LAUNCH);
        let fitting = round.most_sweeps as f64 * self.launch_time.div_duration_f64(lasted);
        let largest = BUDGET_GROWTH * round.budget as f64;
        self.orders.budget = fitting.min(largest).max(LEAST_BUDGET) as i64;
    }
}
