//! A device's teams, launched as a transaction: everything is read back before anything is kept.

use anyhow::{Result, ensure};
use bytemuck::{cast_slice, cast_slice_mut};
use strum::VariantArray;

use super::difference::Difference;
use super::holdings::Holdings;
use super::subproblem::Rank;
use crate::kernel::device::{Buffer, Device};
use crate::kernel::image::{Capacity, Image};
use crate::kernel::layout::{
    Berth, Effort, Goal, Orders, Report, STEPS_PER_BRANCH, Shape, Status, Step, Tactic, Tally,
    words_in,
};

/// By how much the trail and the path grow when a team runs out of either.
const GROWTH: i64 = 4;
/// The most words of solutions that one launch sends back.
const OUTBOX_WORDS: usize = 1 << 20;
/// Likewise of differences, for each team and in all.
const DIFFERENCE_WORDS_PER_TEAM: usize = 1 << 12;
const DIFFERENCE_WORDS: usize = 1 << 17;
/// The most solutions that one launch adds to the pool.
const SOLUTIONS_FETCHED: usize = 4;

/// A solution as a team reported it.
#[derive(Debug)]
pub struct Sighting {
    pub values: Vec<i64>,
    pub rank: Rank,
    /// `None` for a team that searches the shared tree.
    pub tactic: Option<Tactic>,
    pub is_from_island: bool,
}

/// What a launch found and did.
#[derive(Debug)]
pub struct Harvest {
    pub solutions: Vec<Sighting>,
    /// What the exploring teams changed to better their own solutions.
    pub differences: Vec<Difference>,
    pub tally: Tally,
    /// Of each team, with whether it ended the launch without work.
    pub efforts: Vec<(Effort, bool)>,
}

pub struct Squad<'a> {
    pub holdings: Holdings,
    pub device: Box<dyn Device + 'a>,
    image: &'a Image,
    capacity: Capacity,
    shape: Shape,
    random: fastrand::Rng,
    control: Vec<i64>,
}

impl<'a> Squad<'a> {
    pub fn new(
        device: Box<dyn Device + 'a>,
        image: &'a Image,
        capacity: Capacity,
        seed: u64,
    ) -> Result<Self> {
        let (holdings, random) = (Holdings::default(), fastrand::Rng::with_seed(seed));
        let mut squad = Self {
            holdings,
            device,
            image,
            capacity,
            shape: Shape::default(),
            random,
            control: Vec::new(),
        };
        squad.allocate()?;
        Ok(squad)
    }

    pub fn teams(&self) -> usize {
        self.holdings.reports.len()
    }

    /// Gives the device as many teams as its memory holds at the current capacity.
    fn allocate(&mut self) -> Result<()> {
        let traits = self.device.traits();
        self.shape = self.image.shape(self.capacity);
        let (size, path_words) =
            (self.shape.size as usize, self.capacity.path as usize * words_in::<Step>());
        let teams = traits.teams.min(traits.memory_words / (size + path_words));
        ensure!(teams > 0 && size <= i32::MAX as usize, "the search needs more memory than it has");
        self.holdings.replace_teams((0..teams).map(|_| self.random.i32(..).into()));
        self.device.reserve(Buffer::Memory, teams * size)?;
        self.device.reserve(Buffer::Paths, teams * path_words)?;
        self.device.reserve(Buffer::Bulletin, 1)
    }

    /// Grows whatever a team ran out of, or a queued path would not fit.
    pub fn make_room(&mut self) -> Result<()> {
        let mut cramped =
            self.holdings.reports.iter().filter(|report| report.status == Status::Cramped as i64);
        let queued = self.holdings.queue.iter().map(|queued| queued.path.len() as i64);
        let longest = queued.chain(cramped.clone().map(|report| report.length)).max().unwrap_or(0);
        if longest + STEPS_PER_BRANCH > self.capacity.path {
            self.capacity.path = GROWTH * longest;
        } else if cramped.next().is_some() {
            self.capacity.trail *= GROWTH;
        } else {
            return Ok(());
        }
        log::info!("a search outgrew its buffers; they are now {:?}", self.capacity);
        self.allocate()
    }

    /// Fills in what `orders` says about the squad itself. `target` is the least objective wanted.
    pub fn launch(&mut self, mut orders: Orders, target: i64) -> Result<Harvest> {
        let (teams, entry_words) = (self.teams(), self.image.variable_count() + 1);
        orders.shape = self.shape;
        orders.complete_teams = self.holdings.complete_teams as i64;
        orders.queued = self.holdings.queue.len() as i64;
        orders.solution_capacity =
            orders.solution_capacity.min((OUTBOX_WORDS / entry_words).max(1) as i64);
        let optimises = orders.goal == Goal::Optimise as i64;
        let outbox_words = match optimises {
            true => (teams * DIFFERENCE_WORDS_PER_TEAM).min(DIFFERENCE_WORDS),
            false => orders.solution_capacity as usize * entry_words,
        };
        orders.outbox_words = outbox_words as i64;
        self.device.reserve(Buffer::Outbox, outbox_words)?;
        self.send_queue()?;
        self.control.clear();
        self.control.extend(cast_slice(&[orders]));
        self.control.extend(cast_slice(&[Tally { target, ..Tally::default() }]));
        for (team, &report) in (0..).zip(&self.holdings.reports) {
            self.control.extend(cast_slice(&[Report {
                ticket: team,
                kept: report.length,
                fresh: 0,
                effort: Effort::default(),
                ..report
            }]));
        }
        self.device.write(Buffer::Control, &self.control)?;

        self.device.launch(teams)?;

        let mut control = std::mem::take(&mut self.control);
        self.device.read(Buffer::Control, 0, &mut control)?;
        let (tally, reports) = control[words_in::<Orders>()..].split_at(words_in::<Tally>());
        let (tally, reports): (Tally, &[Report]) = (cast_slice(tally)[0], cast_slice(reports));
        ensure!(self.is_plausible(&tally, reports), "its report of a launch makes no sense");
        ensure!(
            tally.broken_line == 0,
            "an invariant at line {} of a kernel is broken",
            tally.broken_line
        );
        let mut steps = vec![Step::default(); tally.steps as usize];
        self.device.read(Buffer::Paths, 0, cast_slice_mut(&mut steps))?;
        let mut differences = vec![0; (tally.difference_words as usize).min(outbox_words)];
        self.device.read(Buffer::Outbox, 0, &mut differences)?;
        let solutions = if optimises {
            self.fetch_best(reports)?
        } else {
            self.fetch_outbox(tally.solutions.min(orders.solution_capacity) as usize)?
        };

        self.holdings.commit(reports, &steps, tally.taken.min(orders.queued) as usize);
        let efforts = reports
            .iter()
            .map(|report| (report.effort, report.status == Status::Idle as i64))
            .collect();
        self.control = control;
        Ok(Harvest { solutions, differences: Difference::read_all(&differences), tally, efforts })
    }

    /// Whether what a faulty device has sent can be acted on without a crash.
    fn is_plausible(&self, tally: &Tally, reports: &[Report]) -> bool {
        let (teams, queued) = (self.teams() as i64, self.holdings.queue.len() as i64);
        let fits = |(team, report): (usize, &Report)| {
            let has_path =
                team < self.holdings.complete_teams && report.status >= Status::Busy as i64;
            (0..teams + queued.min(tally.taken)).contains(&report.ticket)
                && (!has_path
                    || (report.length <= self.capacity.path
                        && (0..=report.length).contains(&report.kept)
                        && (0..=tally.steps - (report.length - report.kept))
                            .contains(&report.first_step)))
        };
        (0..=teams * self.capacity.path).contains(&tally.steps)
            && tally.solutions.min(tally.taken) >= 0
            && reports.iter().enumerate().all(fits)
    }

    fn send_queue(&mut self) -> Result<()> {
        let queue = &self.holdings.queue;
        let mut inbox = vec![queue.len() as i64 + 1; queue.len() + 1];
        for (place, queued) in queue.iter().enumerate() {
            inbox.extend(cast_slice(&queued.path));
            inbox[place + 1] = inbox.len() as i64;
        }
        self.device.write(Buffer::Inbox, &inbox)
    }

    fn fetch_outbox(&mut self, count: usize) -> Result<Vec<Sighting>> {
        let entry_words = self.image.variable_count() + 1;
        let mut outbox = vec![0; count * entry_words];
        self.device.read(Buffer::Outbox, 0, &mut outbox)?;
        let sighting = |entry: &[i64]| Sighting {
            values: entry[1..].to_vec(),
            rank: self.holdings.lineage(entry[0]).rank.clone(),
            tactic: None,
            is_from_island: false,
        };
        Ok(outbox.chunks(entry_words).map(sighting).collect())
    }

    /// The launch's best solutions, best first, with ties broken at random.
    fn fetch_best(&mut self, reports: &[Report]) -> Result<Vec<Sighting>> {
        let mut fresh: Vec<_> =
            (0..reports.len()).filter(|&team| reports[team].fresh != 0).collect();
        self.random.shuffle(&mut fresh);
        fresh.sort_by_key(|&team| -reports[team].objective);
        let fetch = |team: usize| {
            let mut values = vec![0; self.image.variable_count()];
            self.device.read(
                Buffer::Memory,
                team * self.shape.size as usize + self.shape.solution as usize,
                &mut values,
            )?;
            let tactic = Tactic::VARIANTS.get(reports[team].finder as usize).copied();
            let is_from_island = reports[team].berth != Berth::default();
            Ok(Sighting { values, rank: Rank::new(), tactic, is_from_island })
        };
        fresh.into_iter().take(SOLUTIONS_FETCHED).map(fetch).collect()
    }
}
