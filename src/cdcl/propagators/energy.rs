//! Tasks that share a resource, by their energy: length times demand.
//!
//! Method       Time-table edge finding (Schutt, Feydy and Stuckey, "Explaining time-table-edge-
//!              finding propagation for the cumulative resource constraint", CPAIOR 2013).
//! Consistency  From any earliest start to any latest end of unfixed tasks, the capacity covers the
//!              compulsory parts and the tasks that start within. The one of those that would add
//!              most by starting early is delayed until it fits, and the one that would add most
//!              by its greatest demand is capped, which rules out an optional task. Likewise
//!              backwards in time.
//! Cost         O(n²), and O(n) for each pruning.
//! Reason       Each task's least overlap with that stretch, less those that can be spared.

use super::deduction::{Deduction, at_least, at_most, rises};
use super::redundant::Filter;
use super::window::Window;
use crate::cdcl::propagator::{Event, Failure};
use crate::model::Cumulative;

/// Pairs of a start and an end that are looked at for one unit of work.
const PAIRS_PER_WORK: usize = 3;

#[derive(Clone, Copy)]
struct Stretch {
    start: i64,
    end: i64,
}

impl Stretch {
    fn length(self) -> i64 {
        self.end - self.start
    }

    /// With a task that starts at a given time.
    fn overlap(self, window: Window, start: i64) -> i64 {
        (self.end.min(start + window.length) - self.start.max(start)).max(0)
    }

    fn least_overlap(self, window: Window) -> i64 {
        self.overlap(window, window.earliest_start).min(self.overlap(window, window.latest_start))
    }

    /// Cites the widest window that has the same least overlap.
    fn cite_overlap(self, deduction: &mut Deduction, window: Window) {
        let overlap = self.least_overlap(window);
        deduction.cite(window.ends_from(self.start + overlap));
        deduction.cite(window.starts_by(self.end - overlap));
    }
}

/// A task that has some length, and may have some demand.
#[derive(Clone, Copy)]
struct Load {
    task: usize,
    window: Window,
    demand: i64,
    /// By how much its demand may yet rise.
    leeway: i64,
}

/// From `time` on the compulsory parts demand `height`, and until then they took `energy`.
#[derive(Clone, Copy)]
struct Step {
    time: i64,
    height: i64,
    energy: i64,
}

/// An unfixed load, with what is known of it in the present direction of time.
#[derive(Clone, Copy)]
struct Loose {
    load: Load,
    compulsory_before: i64,
    /// The furthest that a stretch was found to push its start.
    delay: Option<(i64, Stretch)>,
    /// The lowest that a stretch was found to cap its demand.
    cap: Option<(i64, Stretch)>,
}

/// The horizon times the capacity and all the demands fits 61 bits.
pub struct Energy {
    constraint: Cumulative,
    loads: Vec<Load>,
    profile: Vec<Step>,
    /// By earliest start.
    loose: Vec<Loose>,
    ends: Vec<i64>,
}

impl Energy {
    pub fn new(constraint: Cumulative) -> Self {
        Self {
            constraint,
            loads: Vec::new(),
            profile: Vec::new(),
            loose: Vec::new(),
            ends: Vec::new(),
        }
    }

    fn read(&mut self, deduction: &Deduction) {
        self.loads.clear();
        for (task, &(span, demand)) in self.constraint.tasks.iter().enumerate() {
            let (length, greatest) = (deduction.low(span.length), deduction.high(demand));
            if length > 0 && greatest > 0 {
                let window = Window::new(deduction, span.start, length);
                let demand = deduction.low(demand);
                self.loads.push(Load { task, window, demand, leeway: greatest - demand });
            }
        }
    }

    fn build_profile(&mut self) {
        self.profile.clear();
        for &Load { window, demand, .. } in &self.loads {
            if demand > 0 && window.latest_start < window.earliest_end() {
                let changes = [(window.latest_start, demand), (window.earliest_end(), -demand)];
                self.profile.extend(changes.map(|(time, height)| Step { time, height, energy: 0 }));
            }
        }
        self.profile.sort_unstable_by_key(|step| step.time);
        for place in 1..self.profile.len() {
            let (last, step) = (self.profile[place - 1], &mut self.profile[place]);
            step.height += last.height;
            step.energy = last.energy + last.height * (step.time - last.time);
        }
    }

    fn compulsory_before(&self, time: i64) -> i64 {
        let steps = &self.profile[..self.profile.partition_point(|step| step.time < time)];
        steps.last().map_or(0, |step| step.energy + step.height * (time - step.time))
    }

    fn sort_loose(&mut self) {
        self.loose.clear();
        for &load in &self.loads {
            if load.window.earliest_start < load.window.latest_start {
                let compulsory_before = self.compulsory_before(load.window.earliest_start);
                self.loose.push(Loose { load, compulsory_before, delay: None, cap: None });
            }
        }
        self.loose.sort_unstable_by_key(|loose| loose.load.window.earliest_start);
        self.ends.clear();
        self.ends.extend(self.loose.iter().map(|loose| loose.load.window.latest_end()));
        self.ends.sort_unstable();
        self.ends.dedup();
    }

    /// Notes the delays and caps that the stretches up to `end` force, and raises the capacity to
    /// cover them.
    fn sweep(&mut self, deduction: &mut Deduction, end: i64) -> Result<(), Failure> {
        let capacity = self.constraint.capacity;
        let (mut needed, available) = (deduction.low(capacity), deduction.high(capacity));
        let count = self.loose.partition_point(|loose| loose.load.window.earliest_start < end);
        deduction.charge(count / PAIRS_PER_WORK + 2);
        let mut until_end = self.compulsory_before(end);
        let (mut densest, mut greediest, mut greatest_extra) = (None, 0, 0);
        let (mut tallest, mut greatest_rise) = (0, 0);
        for place in (0..count).rev() {
            let Loose { load: Load { window, demand, leeway, .. }, compulsory_before, .. } =
                self.loose[place];
            let stretch = Stretch { start: window.earliest_start, end };
            let late = (end - window.latest_start).clamp(0, window.length);
            let compulsory = (end.min(window.earliest_end()) - window.latest_start).max(0);
            until_end += demand * (late - compulsory);
            let extra = demand * (stretch.length().min(window.length) - late);
            if extra > greatest_extra {
                (greediest, greatest_extra) = (place, extra);
            }
            if leeway * late > greatest_rise {
                (tallest, greatest_rise) = (place, leeway * late);
            }
            let energy = until_end - compulsory_before;
            if energy > needed * stretch.length() {
                (needed, densest) = ((energy - 1) / stretch.length() + 1, Some(stretch));
            }
            let room = available * stretch.length() - energy;
            if room < 0 {
                break;
            }
            if room < greatest_rise {
                let Loose { load, cap, .. } = &mut self.loose[tallest];
                let demand = load.demand + room / stretch.least_overlap(load.window);
                if cap.is_none_or(|(known, _)| demand < known) {
                    *cap = Some((demand, stretch));
                }
            }
            if room < greatest_extra {
                let Loose { load, delay, .. } = &mut self.loose[greediest];
                let start = end - stretch.least_overlap(load.window) - room / load.demand;
                if delay.is_none_or(|(known, _)| start > known) {
                    *delay = Some((start, stretch));
                }
            }
        }
        let Some(stretch) = densest else { return Ok(()) };
        let needed = needed.min(available + 1);
        self.cite_energy(deduction, stretch, (needed - 1) * stretch.length() + 1, None);
        deduction.conclude(at_least(capacity, needed))
    }

    /// Were a load to begin before `start`, it would overlap the stretch by too much.
    fn delay(
        &self,
        deduction: &mut Deduction,
        load: Load,
        (start, stretch): (i64, Stretch),
    ) -> Result<(), Failure> {
        let (capacity, too_much) = (self.constraint.capacity, stretch.end - start + 1);
        let available = deduction.high(capacity);
        let others = available * stretch.length() - load.demand * too_much + 1;
        self.cite_energy(deduction, stretch, others, Some(load.task));
        self.cite_size(deduction, load);
        deduction.cite(at_most(capacity, available));
        deduction.cite(load.window.ends_from(stretch.start + too_much));
        deduction.conclude(load.window.starts_from(start))
    }

    /// Were a load to demand more, its least overlap would overload the stretch.
    fn cap(
        &self,
        deduction: &mut Deduction,
        load: Load,
        (greatest, stretch): (i64, Stretch),
    ) -> Result<(), Failure> {
        let (capacity, overlap) = (self.constraint.capacity, stretch.least_overlap(load.window));
        let (available, (span, demand)) =
            (deduction.high(capacity), self.constraint.tasks[load.task]);
        let others = available * stretch.length() - (greatest + 1) * overlap + 1;
        self.cite_energy(deduction, stretch, others, Some(load.task));
        deduction.cite(at_most(capacity, available));
        deduction.cite(at_least(span.length, load.window.length));
        stretch.cite_overlap(deduction, load.window);
        deduction.conclude(at_most(demand, greatest))
    }

    /// Cites that the tasks, but for one, take at least `energy` within a stretch.
    fn cite_energy(
        &self,
        deduction: &mut Deduction,
        stretch: Stretch,
        energy: i64,
        but: Option<usize>,
    ) {
        deduction.charge(self.loads.len());
        let loads = || self.loads.iter().filter(|load| Some(load.task) != but);
        let within = |load: &Load| load.demand * stretch.least_overlap(load.window);
        let mut spare = loads().map(within).sum::<i64>() - energy;
        assert!(spare >= 0, "the sweep counts no more than the least overlaps");
        for load in loads() {
            if within(load) <= spare {
                spare -= within(load);
                continue;
            }
            self.cite_size(deduction, *load);
            stretch.cite_overlap(deduction, load.window);
        }
    }

    fn cite_size(&self, deduction: &mut Deduction, load: Load) {
        let (span, demand) = self.constraint.tasks[load.task];
        deduction.cite(at_least(span.length, load.window.length));
        deduction.cite(at_least(demand, load.demand));
    }
}

impl Filter for Energy {
    fn events(&self) -> Vec<Event> {
        let Cumulative { tasks, capacity } = &self.constraint;
        let views =
            tasks.iter().flat_map(|&(span, demand)| [span.start, -span.start, span.length, demand]);
        views.chain([-*capacity]).map(rises).collect()
    }

    fn filter(&mut self, deduction: &mut Deduction) -> Result<(), Failure> {
        self.read(deduction);
        for _ in ["forwards", "backwards"] {
            deduction.charge(self.constraint.tasks.len() + 5 * self.loads.len());
            self.build_profile();
            self.sort_loose();
            for place in 0..self.ends.len() {
                self.sweep(deduction, self.ends[place])?;
            }
            for loose in &self.loose {
                loose.delay.map_or(Ok(()), |delay| self.delay(deduction, loose.load, delay))?;
                loose.cap.map_or(Ok(()), |cap| self.cap(deduction, loose.load, cap))?;
            }
            self.loads.iter_mut().for_each(|load| load.window = load.window.mirrored());
        }
        Ok(())
    }
}
