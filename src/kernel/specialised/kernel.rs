//! A model's kernel on one device: its buffers, and its launches.
//!
//! Work-items draw numbered subproblems first. When those run low, each busy one gives away half
//! of its shallowest open branches at the end of a launch, so no long tail is left to one alone.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::plan::Plan;
use super::source::source;
use crate::kernel::Counts;
use crate::kernel::device::Class;
use crate::kernel::device::opencl::{Found, Runtime};
use crate::kernel::layout::{Goal, Round};
use crate::model::Model;

/// Launches shorten while work-items run out of work, which is only shared between launches.
const SHORTEST_LAUNCH: Duration = Duration::from_millis(2);
const LONGEST_LAUNCH: Duration = Duration::from_millis(20);
const LEAST_BUDGET: f64 = 64.0;
const BUDGET_GROWTH: f64 = 4.0;

/// Enough to hide a load behind the others' sweeps, few enough for the stacks' tops to stay cached.
const ITEMS_PER_UNIT: usize = 512;
const GPU_GROUP_SIZE: usize = 128;
/// With more, the numbers of the subproblems and the sums of a launch could overflow.
const MOST_ITEMS: usize = 1 << 20;
const MOST_STACK_BYTES: usize = 1 << 30;

const SUBPROBLEMS_PER_ITEM: usize = 16;
/// Enough for the share of them that is done to estimate the time left.
const LEAST_SUBPROBLEMS: usize = 2048;
const LISTED_PER_LAUNCH: usize = 1 << 14;

/// The kernel's arguments.
const ROUND: usize = 0;
const EXTENTS: usize = 1;
const STACKS: usize = 2;
const GIFTS: usize = 3;
const OUTBOX: usize = 4;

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
    /// An estimate, since the first launch.
    pub share_done: f64,
    pub exhausted: bool,
}

pub struct Kernel<'a> {
    model: &'a Model,
    goal: Goal,
    plan: &'a Plan,
    runtime: Runtime,
    items: usize,
    group_size: usize,
    subproblems: usize,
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
        let frame_bytes = plan.frame_words() * plan.width as usize / 8;
        let stack_bytes = (plan.slots.len() + 1) * frame_bytes;
        let (wanted, group_size) = match found.class {
            Class::Cpu if sizes.threads > 0 => (sizes.threads, 1),
            Class::Cpu => (found.compute_units, 1),
            _ => (found.compute_units * ITEMS_PER_UNIT, GPU_GROUP_SIZE),
        };
        let wanted = if sizes.items == 0 { wanted } else { sizes.items };
        // OpenCL promises that a quarter of the memory can be had in one piece.
        let room = (found.memory_bytes / 4).min(MOST_STACK_BYTES) / stack_bytes;
        let items = wanted.min(room).clamp(1, MOST_ITEMS).next_multiple_of(group_size);

        let enough = match sizes.subproblems {
            0 => (items * SUBPROBLEMS_PER_ITEM).max(LEAST_SUBPROBLEMS),
            chosen => chosen.min(MOST_ITEMS * SUBPROBLEMS_PER_ITEM),
        };
        let (mut split, mut subproblems) = (0, 1);
        while split < plan.outputs && subproblems < enough {
            subproblems *= model.domains[plan.slots[split].0.index()].size() as usize;
            split += 1;
        }
        log::info!(
            "{} ({}): a kernel for this model, with {} domains of {} bits and {} derived; \
             {items} searches on {subproblems} subproblems",
            found.label(),
            found.name,
            plan.slots.len(),
            plan.width,
            plan.derived.len(),
        );

        let options = format!("-DPTX={}", u8::from(found.platform.starts_with("NVIDIA")));
        let text = source(model, plan, split);
        let mut runtime = Runtime::build(found, &text, &options, "search")?;
        let capacity = if goal == Goal::List { LISTED_PER_LAUNCH } else { 1 };
        runtime.write(EXTENTS, &vec![[0u32; 2]; items])?;
        runtime.reserve(STACKS, items * stack_bytes)?;
        runtime.reserve(GIFTS, items * frame_bytes)?;
        runtime.reserve(OUTBOX, capacity * frame_bytes)?;
        let orders = Round {
            budget: LEAST_BUDGET as i64,
            numbers: subproblems as i64,
            outbox_capacity: capacity as i64,
            counting: (goal == Goal::Count).into(),
            ..Round::default()
        };
        let launch_time = SHORTEST_LAUNCH;
        Ok(Self { model, goal, plan, runtime, items, group_size, subproblems, launch_time, orders })
    }

    /// After an error the kernel is not used again.
    pub fn launch(&mut self) -> Result<Harvest> {
        let waiting = self.orders.numbers + self.orders.gifts;
        self.orders.gifts_wanted = (self.items as i64 - waiting).max(0);
        let (round, lasted) = self.run()?;
        let solutions = self.read_solutions(round.reported.min(round.outbox_capacity) as usize)?;

        let drawn = round.drawn.min(waiting);
        let numbers_drawn = drawn.min(round.numbers);
        let orders = &mut self.orders;
        orders.first_number += numbers_drawn;
        orders.numbers -= numbers_drawn;
        orders.first_gift = (orders.first_gift + drawn - numbers_drawn) % self.items as i64;
        orders.gifts += round.given.min(round.gifts_wanted) - (drawn - numbers_drawn);
        if self.goal == Goal::Count && !solutions.is_empty() {
            orders.outbox_capacity = 0;
        }
        let unfinished = orders.numbers + orders.gifts + round.busy;
        self.pace(&round, lasted);

        // Those that ran out of work did so halfway, on average.
        let idle_share = (1.0 - round.busy as f64 / self.items as f64) / 2.0;
        let counts = Counts {
            work: round.nodes as u64,
            decisions: round.nodes as u64,
            failures: round.failures as u64,
            subproblems: drawn as u64,
            idle: lasted.mul_f64(idle_share),
            ..Counts::default()
        };
        Ok(Harvest {
            counts,
            found: round.solutions as u64,
            solutions,
            share_done: (1.0 - unfinished as f64 / self.subproblems as f64).max(0.0),
            exhausted: unfinished == 0,
        })
    }

    fn run(&mut self) -> Result<(Round, Duration)> {
        let mut round = self.orders;
        let fields: &mut [i64] = bytemuck::cast_slice_mut(std::slice::from_mut(&mut round));
        let mut words: Vec<u32> = fields.iter().map(|&field| field as u32).collect();
        self.runtime.write(ROUND, &words)?;
        let started = Instant::now();
        self.runtime.launch(self.items / self.group_size, self.group_size)?;
        let lasted = started.elapsed();
        self.runtime.read(ROUND, 0, &mut words)?;
        fields.iter_mut().zip(words).for_each(|(field, word)| *field = word.into());
        // A launch that did nothing would otherwise pass for the end of the search.
        ensure!(round.most_sweeps > 0, "a launch left no trace");
        Ok((round, lasted))
    }

    fn read_solutions(&mut self, count: usize) -> Result<Vec<Vec<i64>>> {
        let (plan, model) = (self.plan, self.model);
        let positions: Vec<u32> = if plan.width == u32::BITS {
            let mut words = vec![0u32; count * plan.frame_words()];
            self.runtime.read(OUTBOX, 0, &mut words)?;
            words.into_iter().map(u32::trailing_zeros).collect()
        } else {
            let mut words = vec![0u64; count * plan.frame_words()];
            self.runtime.read(OUTBOX, 0, &mut words)?;
            words.into_iter().map(u64::trailing_zeros).collect()
        };
        let frames = positions.chunks(plan.frame_words());
        Ok(frames.map(|frame| plan.values(model, frame.iter().copied())).collect())
    }

    fn pace(&mut self, round: &Round, lasted: Duration) {
        /// Launches shorten once more than one work-item in this many has run out of work.
        const IDLE_ODDS: usize = 8;
        let is_starving = (self.items - round.busy as usize) * IDLE_ODDS > self.items;
        let wanted = if is_starving { self.launch_time / 2 } else { self.launch_time * 2 };
        self.launch_time = wanted.clamp(SHORTEST_LAUNCH, LONGEST_LAUNCH);
        let fitting = round.most_sweeps as f64 * self.launch_time.div_duration_f64(lasted);
        let without_overflow = f64::from(u32::MAX) / self.items as f64;
        let largest = without_overflow.min(BUDGET_GROWTH * round.budget as f64);
        self.orders.budget = fitting.min(largest).max(LEAST_BUDGET) as i64;
    }
}
