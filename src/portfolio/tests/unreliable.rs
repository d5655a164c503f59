//! The host device behind a front that misbehaves at seeded points.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use anyhow::{Result, ensure};
use bytemuck::cast_slice_mut;
use fastrand::Rng;

use crate::kernel::device::{self, Buffer, Device, Traits};
use crate::kernel::image::Image;
use crate::kernel::layout::{Orders, words_in};
use crate::portfolio::lineup;
use crate::portfolio::roster::{Hire, Roster};
use crate::portfolio::scheduler::Scheduler;
use crate::portfolio::{HOST, Search};
use crate::tests::harness::pick;
use crate::workers::table::{Method, TREE};
use crate::workers::{Duty, Teams};

const LAUNCH_TIME: Duration = Duration::from_millis(1);
/// About the calls that one launch takes.
pub const CALLS_PER_LAUNCH: usize = 7;

#[derive(Clone, Copy, Debug)]
pub struct Habits {
    /// With more than one it is treated like a GPU.
    pub teams: usize,
    /// The most work in a launch, so that a small model needs many.
    pub budget: i64,
    pub lateness: Duration,
    /// Added to each launch.
    pub slowness: Duration,
    /// The call after this many fails.
    pub sound_calls: usize,
}

impl Habits {
    /// Of a device that never fails.
    pub fn draw(random: &mut Rng) -> Self {
        Self {
            teams: pick(random, &[1, 1, 2, 5, 16]),
            budget: pick(random, &[1, 300, 2000]),
            lateness: Duration::from_micros(pick(random, &[0, 0, 500, 3000])),
            slowness: Duration::from_micros(pick(random, &[0, 20, 20, 500])),
            sound_calls: usize::MAX,
        }
    }
}

struct Unreliable<'a> {
    host: Box<dyn Device + 'a>,
    habits: Habits,
    calls: usize,
}

pub fn open(image: &Image, habits: Habits) -> Box<dyn Device + '_> {
    Box::new(Unreliable { host: device::host(image), habits, calls: 0 })
}

impl Unreliable<'_> {
    /// A call that fails has first done its work, which must then count for nothing.
    fn after(&mut self, done: Result<()>) -> Result<()> {
        assert!(self.calls <= self.habits.sound_calls, "a device was used after it had failed");
        self.calls += 1;
        ensure!(self.calls <= self.habits.sound_calls, "a planted fault");
        done
    }
}

impl Device for Unreliable<'_> {
    fn traits(&self) -> Traits {
        let teams = self.habits.teams;
        Traits { teams, launch_time: (teams > 1).then_some(LAUNCH_TIME), ..self.host.traits() }
    }

    fn reserve(&mut self, buffer: Buffer, words: usize) -> Result<()> {
        let done = self.host.reserve(buffer, words);
        self.after(done)
    }

    fn write(&mut self, buffer: Buffer, words: &[i64]) -> Result<()> {
        let mut words = words.to_vec();
        if buffer == Buffer::Control {
            let orders: &mut Orders = &mut cast_slice_mut(&mut words[..words_in::<Orders>()])[0];
            orders.budget = orders.budget.min(self.habits.budget);
            orders.least_work = orders.least_work.min(self.habits.budget);
        }
        let done = self.host.write(buffer, &words);
        self.after(done)
    }

    fn read(&mut self, buffer: Buffer, offset: usize, words: &mut [i64]) -> Result<()> {
        let done = self.host.read(buffer, offset, words);
        self.after(done)
    }

    fn launch(&mut self, teams: usize) -> Result<()> {
        thread::sleep(self.habits.slowness);
        let done = self.host.launch(teams);
        self.after(done)
    }
}

/// [`Search::start`] for these devices.
pub fn start(search: &Search, devices: &[Habits]) {
    let start = |(number, &habits): (usize, &Habits)| {
        let name: Arc<str> = format!("device{number}").into();
        search.spawn(name.clone(), move |search| {
            let like_gpu = lineup::for_opencl(&search.job).first().map(|&(settings, _)| settings);
            let (settings, task) =
                (like_gpu.filter(|_| habits.teams > 1).unwrap_or(TREE), &search.job.task);
            let Method::Teams(duty) = settings.method else { unreachable!("the teams come first") };
            search.run_freely(&name, vec![(settings, 1.0)], &|_| {
                thread::sleep(habits.lateness);
                let device = open(&task.image, habits);
                Ok(Box::new(Teams::new(task, device, duty, search.seed(&name, 0))?))
            })
        });
    };
    search.together(|| devices.iter().enumerate().for_each(start));
}

/// A thread for each number of calls that its device survives.
pub fn start_in_rounds<const THREADS: usize>(search: &Search, sound_calls: [usize; THREADS]) {
    let start = |(scheduler, sound_calls): (Scheduler, usize)| {
        search.spawn(HOST.into(), move |search| {
            let habits = Habits { teams: 1, sound_calls, ..Habits::draw(&mut Rng::with_seed(0)) };
            let task = &search.job.task;
            let hire: &Hire =
                &|_| Ok(Box::new(Teams::new(task, open(&task.image, habits), Duty::Tree, 0)?));
            scheduler.run(&search.hub, Roster::new(HOST.into(), vec![(TREE, 1.0)], hire))
        });
    };
    search.together(|| Scheduler::ring(THREADS).into_iter().zip(sound_calls).for_each(start));
}
