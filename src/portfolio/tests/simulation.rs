//! Many members on one thread, with the real exchanges, links, rosters and workers.
//!
//! Only the clock and the network are made up. A turn lasts as long as its counted work, and each
//! letter is written as bytes and arrives after a seeded delay.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::ops::Range;
use std::time::Duration;

use fastrand::Rng;

use crate::options::{Options, Specialise};
use crate::place::{Member, Place};
use crate::portfolio::exchange::Exchange;
use crate::portfolio::roster::{Roster, Turn};
use crate::portfolio::scheduler::TURN_WORK;
use crate::portfolio::stores::Snapshot;
use crate::portfolio::{HOST, Job, Links, lineup};
use crate::tests::harness::{Case, Run};
use crate::workers::Settings;

const POLL_INTERVAL: Duration = Duration::from_millis(1);
/// What a unit of work takes on a real core, and what a turn takes besides.
const WORK_TIME: Duration = Duration::from_nanos(10);
const VISIT_TIME: Duration = Duration::from_micros(20);
/// In microseconds.
const CENSUS_INTERVAL: Range<u64> = 0..100_000;
/// No search here takes nearly so long, unless work is lost or goes round in circles.
const HANG_GUARD: Duration = Duration::from_secs(600);

#[derive(Clone, Debug)]
pub struct Cluster {
    /// Of each member after the root.
    pub parents: Vec<Member>,
    pub threads_each: usize,
    /// Of a letter, and of a follower's start, in microseconds.
    pub delay: Range<u64>,
    pub lateness: Range<u64>,
    /// Its cores are this many times slower than real ones, so a small model stands for a large one.
    pub slowness: u32,
    /// Whether the root takes one census after another.
    pub takes_censuses: bool,
    pub seed: u64,
}

#[derive(Debug, Default)]
pub struct Measures {
    pub lasted: Duration,
    /// The share of all threads' time that went into turns with work.
    pub busy_share: f64,
    /// Those whose threads made any node.
    pub searchers: usize,
    /// Sent and received by the member that had the most.
    pub most_letters: usize,
    pub most_bytes: usize,
}

pub struct Simulated {
    pub run: Run,
    pub measures: Measures,
    pub snapshots: Vec<Snapshot>,
    /// The values of the solutions in the root's output.
    pub solutions: Vec<Vec<i64>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Event {
    /// The thread with this number among its member's ends a turn, or wakes.
    Visit(usize),
    Poll,
}

struct Thread<'a> {
    roster: Roster<'a>,
    turn: Option<(Turn, Duration)>,
    sleeps: bool,
}

struct Process<'a, 'e> {
    exchange: &'e mut Exchange,
    links: Links,
    threads: Vec<Thread<'a>>,
    /// By their time of arrival and their number.
    mail: BTreeMap<(Duration, usize), (Member, Vec<u8>)>,
    /// When the latest letter from each member arrives. The next must not overtake it.
    arrivals: BTreeMap<Member, Duration>,
    busy: Duration,
    has_searched: bool,
    letters: usize,
    bytes: usize,
}

impl Process<'_, '_> {
    /// Returns when the thread's next turn ends, if it gets one.
    fn visit(&mut self, thread: usize, slowness: u32, time: Duration) -> Option<Duration> {
        let Thread { roster, turn, sleeps } = &mut self.threads[thread];
        if let Some((turn, cost)) = turn.take() {
            roster.end_turn(self.exchange, turn, cost, time);
        }
        let inbox = roster.begin_turn(self.exchange, TURN_WORK / u64::from(slowness), time, true);
        *sleeps = inbox.is_none();
        let next = roster.work(inbox?).unwrap();
        let working = WORK_TIME * slowness * u32::try_from(next.outbox.counts.work).unwrap();
        self.busy += working;
        self.has_searched |= next.outbox.counts.nodes() > 0;
        *turn = Some((next, working + VISIT_TIME));
        Some(time + working + VISIT_TIME)
    }

    /// Returns the letters that it sends.
    fn poll(&mut self, time: Duration) -> Vec<(Member, Vec<u8>)> {
        while let Some(next) = self.mail.first_entry().filter(|next| next.key().0 <= time) {
            let (from, bytes) = next.remove();
            self.links.read(self.exchange, from, postcard::from_bytes(&bytes).unwrap(), time);
        }
        let letters = self.links.write(self.exchange, time).into_iter();
        letters.map(|(to, letter)| (to, postcard::to_stdvec(&letter).unwrap())).collect()
    }

    fn accept(&mut self, from: Member, letter: Vec<u8>, earliest: Duration) {
        let arrival = self.arrivals.entry(from).or_default();
        *arrival = earliest.max(*arrival);
        self.mail.insert((*arrival, self.letters), (from, letter));
    }
}

impl Cluster {
    /// `None` if presolve finds that there is no solution.
    fn job(&self, case: &Case, options: &Options, member: Member) -> Option<Job> {
        let threads = member.0 * self.threads_each..(member.0 + 1) * self.threads_each;
        let threads_in_all = (1 + self.parents.len()) * self.threads_each;
        let place = Some(Place { member, threads, threads_in_all, withheld: Vec::new() });
        let (devices, specialise) = (HOST.to_owned(), Specialise::Off);
        case.prepare(&Options { place, devices, specialise, ..options.clone() }).job
    }

    pub fn solve(&self, case: &Case, options: &Options) -> Option<Simulated> {
        let follower = self.job(case, options, Member(1))?;
        let (mut measures, mut snapshots, mut solutions) = Default::default();
        let run = case.run_on(self.job(case, options, Member::ROOT)?, |search| {
            let root = &mut search.hub.lock();
            measures = self.run(&follower, root, &mut snapshots);
            solutions = root.output.finds().map(|(_, found)| found.values.clone()).collect();
        });
        let run = run.unwrap_or_else(|error| panic!("{error:#}\n{self:?}\n{}", case.text));
        Some(Simulated { run, measures, snapshots, solutions })
    }

    /// Runs until the root has a verdict.
    fn run(&self, job: &Job, root: &mut Exchange, snapshots: &mut Vec<Snapshot>) -> Measures {
        let threads = 0..job.parameters.threads_in_all();
        let hire = |thread| {
            move |settings: &'static Settings| {
                settings.hire(&job.task, self.seed << 32 | thread as u64)
            }
        };
        let hires = Vec::from_iter(threads.clone().map(hire));
        let mut threads = threads.map(|thread| Thread {
            roster: Roster::new(HOST.into(), lineup::for_host(job, thread), &hires[thread]),
            turn: None,
            sleeps: true,
        });
        let mut followers = Vec::from_iter(self.parents.iter().map(|_| Exchange::new(job)));
        let parents = self.parents.iter().copied().map(Some);
        let members = [(root, None)].into_iter().chain(followers.iter_mut().zip(parents));
        let mut processes = Vec::from_iter(members.map(|(exchange, parent)| Process {
            links: Links::new(exchange, parent),
            exchange,
            threads: threads.by_ref().take(self.threads_each).collect(),
            mail: BTreeMap::new(),
            arrivals: BTreeMap::new(),
            busy: Duration::ZERO,
            has_searched: false,
            letters: 0,
            bytes: 0,
        }));
        for (child, parent) in (1..).zip(&self.parents) {
            let Process { links, exchange, .. } = &mut processes[parent.0];
            links.adopt(exchange, Member(child));
        }
        let lasted = self.play(&mut processes, snapshots);
        let busy: Duration = processes.iter().map(|process| process.busy).sum();
        Measures {
            lasted,
            busy_share: busy.div_duration_f64(lasted) / hires.len() as f64,
            searchers: processes.iter().filter(|process| process.has_searched).count(),
            most_letters: processes.iter().map(|process| process.letters).max().unwrap(),
            most_bytes: processes.iter().map(|process| process.bytes).max().unwrap(),
        }
    }

    /// Returns the time of the verdict.
    fn play(&self, processes: &mut [Process], snapshots: &mut Vec<Snapshot>) -> Duration {
        let mut random = Rng::with_seed(self.seed);
        let mut draw = |range: &Range<u64>| Duration::from_micros(random.u64(range.clone()));
        let start = |number| Reverse((draw(&self.lateness), number, Event::Poll));
        let mut events = BinaryHeap::from_iter((0..processes.len()).map(start));
        let mut next_census = Duration::ZERO;
        loop {
            let Reverse((time, number, event)) = events.pop().expect("the polls go on");
            assert!(time < HANG_GUARD, "the search does not end: {self:?}");
            let next = match event {
                Event::Visit(thread) => processes[number].visit(thread, self.slowness, time),
                Event::Poll => {
                    for (to, letter) in processes[number].poll(time) {
                        for end in [number, to.0] {
                            processes[end].letters += 1;
                            processes[end].bytes += letter.len();
                        }
                        processes[to.0].accept(Member(number), letter, time + draw(&self.delay));
                    }
                    Some(time + POLL_INTERVAL)
                }
            };
            events.extend(next.map(|next| Reverse((next, number, event))));
            let root = &mut *processes[0].exchange;
            if root.verdict.is_some() {
                return time;
            }
            if self.takes_censuses && number == 0 && event == Event::Poll {
                if root.census.id().is_some() && root.census.is_complete() {
                    snapshots.extend(root.census.end());
                } else if root.census.id().is_none() && time >= next_census {
                    root.begin_census();
                    next_census = time + 2 * draw(&self.delay) + draw(&CENSUS_INTERVAL);
                }
            }
            let Process { threads, exchange, .. } = &mut processes[number];
            for (index, thread) in threads.iter_mut().enumerate() {
                if thread.sleeps && thread.roster.is_ready(exchange) {
                    thread.sleeps = false;
                    events.push(Reverse((time + VISIT_TIME, number, Event::Visit(index))));
                }
            }
        }
    }
}
