//! Whole runs of several members in one process, over a network that delays at random.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use fastrand::Rng;

use super::{Leader, Role, Transport, join_by};
use crate::flatzinc;
use crate::hierarchy;
use crate::options::{Options, Specialise};
use crate::place::Member;
use crate::solve::{self, Handle, Outcome};
use crate::tests::harness::classics;

const VERSION: &str = "1.0.0";
const LONGEST_DELAY_MICROS: u64 = 3000;

/// By receiver and sender: the messages under way, each with its time of arrival.
type Wires = Arc<Mutex<Vec<Vec<VecDeque<(Instant, Arc<[u8]>)>>>>>;

struct Socket {
    own: Member,
    wires: Wires,
    random: Rng,
}

impl Transport for Socket {
    fn own(&self) -> Member {
        self.own
    }

    fn members(&self) -> usize {
        self.wires.lock().unwrap().len()
    }

    fn send(&mut self, to: Member, message: Arc<[u8]>) {
        let delay = Duration::from_micros(self.random.u64(..LONGEST_DELAY_MICROS));
        self.wires.lock().unwrap()[to.0][self.own.0].push_back((Instant::now() + delay, message));
    }

    fn poll(&mut self, from: Option<Member>) -> Option<(Member, Vec<u8>)> {
        let mut wires = self.wires.lock().unwrap();
        let wires = (0..).map(Member).zip(&mut wires[self.own.0]);
        let mut wanted = wires.filter(|(sender, _)| from.is_none_or(|from| from == *sender));
        let (sender, wire) =
            wanted.find(|(_, wire)| wire.front().is_some_and(|next| next.0 <= Instant::now()))?;
        Some((sender, wire.pop_front()?.1.to_vec()))
    }

    fn close(self: Box<Self>) {}
}

/// One process for each version. Each has one thread, and is dealt one of the workers.
struct Run<'a> {
    versions: &'a [&'static str],
    options: Options,
    is_last_interrupted: AtomicBool,
}

impl<'a> Run<'a> {
    fn new(versions: &'a [&'static str], workers: &str) -> Self {
        let options = Options {
            devices: "host".to_owned(),
            threads: 1,
            workers: workers.to_owned(),
            specialise: Specialise::Off,
            ..Options::default()
        };
        Self { versions, options, is_last_interrupted: AtomicBool::new(false) }
    }

    /// Has the root do `work`, and checks that every member then leaves, with nothing unread.
    fn lead<T>(&self, work: impl FnOnce(&Leader) -> Result<T>) -> Result<T> {
        let members = self.versions.len();
        let wires = Wires::new(Mutex::new(vec![vec![VecDeque::new(); members]; members]));
        let join = |number: usize| {
            let random = Rng::with_seed(number as u64);
            let socket = Socket { own: Member(number), wires: wires.clone(), random };
            join_by(|| Ok(Box::new(socket)), self.versions[number], &self.options)
        };
        let result = thread::scope(|scope| {
            for number in 1..members {
                let should_stop = move || {
                    number + 1 == members && self.is_last_interrupted.load(Ordering::SeqCst)
                };
                scope.spawn(move || match join(number).unwrap() {
                    Role::Follower(follower) => follower.serve(should_stop).unwrap(),
                    role => assert!(matches!(role, Role::Unneeded)),
                });
            }
            let Role::Leader(leader) = join(0)? else { panic!("the root does not lead") };
            let result = work(&leader);
            leader.disband();
            result
        });
        assert!(wires.lock().unwrap().iter().flatten().all(VecDeque::is_empty));
        result
    }

    /// The followers get the `published` text. Returns the solutions printed, too.
    fn solve_with(&self, text: &str, published: &str) -> Result<(Outcome, Vec<String>)> {
        self.lead(|leader| {
            let (mut program, mut printed) = (Arc::new(flatzinc::parse("test", text)?), Vec::new());
            leader.publish(published, &program);
            let outcome = hierarchy::solve(
                &mut program,
                &self.options,
                |program, options, _, print| {
                    let handle = Arc::<Handle>::default();
                    let prepared =
                        solve::prepare(program, &leader.enlist(program, options, &handle))?;
                    solve::solve(program, prepared, &handle, |batch| print(program, batch))
                },
                &mut |program, batch| {
                    printed.extend(batch.iter().map(|each| program.format_solution(each)));
                    Ok(())
                },
            )?;
            Ok((outcome, printed))
        })
    }

    fn optimum(&self, text: &str) -> String {
        let (outcome, mut printed) = self.solve_with(text, text).unwrap();
        assert!(outcome.exhausted, "{outcome:?}");
        printed.pop().unwrap().replace('\n', " ")
    }
}

fn endless_count() -> String {
    classics::queens(20, 20, "input_order,indomain_min")
}

#[test]
fn a_count_is_exact_on_two_levels_of_members() {
    let (mut run, text) =
        (Run::new(&[VERSION; 20], ""), classics::queens(11, 11, "first_fail,indomain_min"));
    run.options.count = true;
    let (outcome, printed) = run.solve_with(&text, &text).unwrap();
    assert_eq!((outcome.solutions, outcome.exhausted, printed.len()), (2680, true, 1));
}

/// The root's one worker can only improve on a solution, so every stage needs the follower.
#[test]
fn followers_search_each_stage_of_a_hierarchy() {
    let text = classics::ruler(6).replace(
        "minimize m5;",
        ":: goal_hierarchy([min_goal(m5), max_goal(m1), min_goal(m2)]) satisfy;",
    );
    let best = Run::new(&[VERSION; 2], "lns,cdcl").optimum(&text);
    assert_eq!(best, "m0 = 0; m1 = 5; m2 = 7; m3 = 13; m4 = 16; m5 = 17; ");
}

#[test]
fn a_followers_solution_brings_its_floats() {
    let text = "var 0..9: crates; var 0.0..9.0: whole; var 0.0..9.0: loose :: output_var;
        var 0.0..99.0: gain :: output_var;
        constraint int2float(crates, whole);
        constraint float_lin_le([2.0, 1.0], [whole, loose], 7.5);
        constraint float_lin_eq([5.0, 1.0, -1.0], [whole, loose, gain], 0.0);
        solve maximize gain;";
    assert_eq!(Run::new(&[VERSION; 2], "lns_lp,lp").optimum(text), "loose = 1.5; gain = 16.5; ");
}

#[test]
fn another_version_is_refused_by_name() {
    let error = Run::new(&[VERSION, VERSION, "1.1.0"], "").lead(|_| Ok(())).unwrap_err();
    assert!(error.to_string().starts_with("rank 2 runs Pharos 1.1.0, and rank 0 runs 1.0.0"));
}

#[test]
fn a_member_with_another_task_is_refused() {
    let (mut run, text) = (Run::new(&[VERSION; 2], ""), endless_count());
    run.options.count = true;
    let error = run.solve_with(&text, &text.replacen("1..20", "2..20", 1)).unwrap_err();
    assert!(error.to_string().starts_with("rank 1 and rank 0 have presolved the model differ"));
    let error = run.solve_with(&text, "no FlatZinc").unwrap_err();
    assert_eq!(error.to_string(), "rank 1: it cannot read the FlatZinc");
}

#[test]
fn the_root_hears_of_an_interruption_two_levels_down() {
    let run = Run::new(&[VERSION; 18], "");
    let heard = run.lead(|leader| {
        assert!(!leader.is_interrupted());
        run.is_last_interrupted.store(true, Ordering::SeqCst);
        let waits = (0..10_000).map(|_| thread::sleep(Duration::from_millis(10)));
        Ok(waits.into_iter().any(|()| leader.is_interrupted()))
    });
    assert!(heard.unwrap());
}

#[test]
fn a_run_that_is_to_repeat_takes_one_member() {
    let text = classics::ruler(5);
    let repeating = |versions| {
        let mut run = Run::new(versions, "");
        run.options.deterministic = true;
        run.solve_with(&text, &text)
    };
    assert!(repeating(&[VERSION]).unwrap().0.exhausted);
    let error = repeating(&[VERSION; 2]).unwrap_err().to_string();
    assert!(error.starts_with("--deterministic needs a single rank"), "{error}");
}
