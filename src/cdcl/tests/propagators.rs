//! The strong propagators against brute force.

use fastrand::Rng;

use super::explanations::{check_explanation, some_needs};
use super::{all_hold, brute_force};
use crate::cdcl::engine::Engine;
use crate::cdcl::propagators::add_strong;
use crate::cdcl::trail::Trail;
use crate::cdcl::{Grain, Halt, Literal, Solver};
use crate::int_set::IntSet;
use crate::kernel::image::{Image, Purpose};
use crate::kernel::layout::{CAUSE_DECISION, CAUSE_RUST, Outcome, Test};
use crate::kernel::stepper;
use crate::model::{
    AllDifferent, Constraint, Cumulative, Disjunctive, Global, Linear, Model, Relation, Span, Term,
    VALUE_LIMIT, View,
};
use crate::options::Domains;
use crate::tests::harness::seeds;

const DIVES: usize = 8;

/// A random model in the making.
struct Draft {
    model: Model,
    random: Rng,
    /// Whether a variable may be used twice, which weakens every propagator.
    repeats: bool,
}

impl Draft {
    /// A view of any sign and offset, or a constant.
    fn view(&mut self, values: IntSet) -> View {
        if let Some(value) = values.single() {
            return View::constant(value);
        }
        let (negated, offset) = (self.random.bool(), self.random.i64(-40..40));
        let variable = self.model.add_variable(values.transformed(negated, offset));
        if negated { -variable + offset } else { variable + -offset }
    }

    fn within(&mut self, low: i64, high: i64) -> View {
        self.view(IntSet::range(low, high))
    }

    /// Views of random ranges that begin at up to `latest`.
    fn starts(&mut self, count: usize, latest: i64, widest: i64) -> Vec<View> {
        let mut start = |_| {
            let (low, width) = (self.random.i64(0..=latest), self.random.i64(0..=widest));
            self.within(low, low + width)
        };
        let mut starts: Vec<_> = (0..count).map(&mut start).collect();
        if self.repeats {
            starts[0] = starts[1] + self.random.i64(1..4);
        }
        starts
    }

    /// Mostly a constant. Otherwise it may be a little more, or else nothing.
    fn size(&mut self, greatest: i64) -> View {
        let size = self.random.i64(1..=greatest);
        match self.random.u32(..8) {
            0 => self.within(size, size + 1),
            1 => self.view([0, size].into_iter().collect()),
            _ => View::constant(size),
        }
    }

    fn spans(&mut self, count: usize, latest: i64, widest: i64) -> Vec<Span> {
        let starts = self.starts(count, latest, widest);
        starts.into_iter().map(|start| Span { start, length: self.size(4) }).collect()
    }
}

/// How often the strong propagators did each thing.
#[derive(Debug, Default)]
struct Tally {
    prunings: usize,
    /// Those of a length, demand or capacity.
    sizes: usize,
    failures: usize,
}

/// Sees a fixpoint, and the solutions within it.
type Claim = fn(&Model, &Trail, &[Vec<i64>]);

fn image_of(model: &Model, domains: Domains) -> Option<Image> {
    let purpose = Purpose { domains, learning: true, ..Purpose::default() };
    let mut image = Image::build(model, purpose).unwrap();
    stepper::settle(model, &mut image).then_some(image)
}

fn bounds(trail: &Trail, view: View) -> (i64, i64) {
    view.bounds_for(trail.bounds(view.variable.index()))
}

fn is_size(model: &Model, variable: usize) -> bool {
    let sizes: Vec<_> = match &model.constraints[0] {
        Constraint::Global(Global::Disjunctive(global)) => {
            global.tasks.iter().map(|span| span.length).collect()
        }
        Constraint::Global(Global::Cumulative(Cumulative { tasks, capacity })) => {
            tasks.iter().flat_map(|&(span, demand)| [span.length, demand, *capacity]).collect()
        }
        _ => Vec::new(),
    };
    variable != 0 && sizes.iter().any(|size| size.variable.index() == variable)
}

/// Dives at random on random models. The kernels only get the constraints that `kept` allows, so
/// that they leave the strong propagators more to do.
fn check(
    domains: Domains,
    kept: fn(&Constraint) -> bool,
    draw: fn(&mut Draft),
    claim: Claim,
) -> Tally {
    let mut tally = Tally::default();
    for seed in seeds(400) {
        let repeats = seed % 8 == 0;
        let mut draft = Draft { model: Model::default(), random: Rng::with_seed(seed), repeats };
        draw(&mut draft);
        let Draft { model, mut random, .. } = draft;
        let constraints =
            Vec::from_iter(model.constraints.iter().filter(|&each| kept(each)).cloned());
        let (Some(image), Some(solutions)) = (
            image_of(&Model { constraints: constraints.into(), ..model.clone() }, domains),
            brute_force(&model, &Vec::from_iter(0..model.domains.len())),
        ) else {
            continue;
        };
        let case = format!("seed {seed}\n{model}");
        println!("seed {seed}");
        for _ in 0..DIVES {
            let mut solver = Solver::new(&image, Grain::Atoms, seed);
            add_strong(&mut solver, &model);
            let mut dive =
                Dive { model: &model, solutions: &solutions, case: &case, random: &mut random };
            dive.run(&mut solver.engine, if repeats { |_, _, _| () } else { claim }, &mut tally);
        }
    }
    tally
}

struct Dive<'d> {
    model: &'d Model,
    solutions: &'d [Vec<i64>],
    case: &'d str,
    random: &'d mut Rng,
}

impl Dive<'_> {
    /// Goes back a level after each failure, so that old reasons are asked for among new ones.
    fn run(&mut self, engine: &mut Engine, claim: Claim, tally: &mut Tally) {
        let mut decisions = Vec::new();
        engine.trail.begin_level();
        for _ in 0..2 * self.model.domains.len() {
            let outcome = engine.propagate(None);
            self.check_prunings(engine, tally);
            let mut left = self.solutions.to_vec();
            left.retain(|values| all_hold(decisions.iter().copied(), values));
            if let Err(conflict) = outcome {
                let mut atoms = Vec::new();
                engine.explain_conflict(conflict, &mut atoms);
                check_explanation(
                    &engine.trail,
                    usize::MAX,
                    &atoms,
                    None,
                    self.solutions,
                    self.case,
                );
                assert!(left.is_empty(), "a solution is lost in {}", self.case);
                let cause = engine.trail.stepper.registers().refused_reason.record;
                tally.failures += usize::from(cause <= CAUSE_RUST);
                if decisions.pop().is_none() {
                    return;
                }
                engine.return_to(decisions.len() + 1);
            } else {
                assert_eq!(outcome.ok(), Some(Outcome::Fixpoint));
                claim(self.model, &engine.trail, &left);
            }
            if let Some(decision) = self.decision(&engine.trail) {
                decisions.push(decision);
                engine.trail.begin_level();
                engine.trail.stepper.impose(decision.into(), CAUSE_DECISION, 0);
            }
        }
    }

    fn decision(&mut self, trail: &Trail) -> Option<Literal> {
        let variable = self.random.usize(..self.model.domains.len());
        let (low, high) = trail.bounds(variable);
        let value = self.random.i64(low..=high);
        let literal = match self.random.u32(..3) {
            0 if trail.has_bitmap(variable) => Literal::new(variable, Test::NotEqual, value),
            1 => Literal::at_most(2 * variable, value),
            _ => Literal::at_least(2 * variable, value),
        };
        trail.is_open(literal).then_some(literal)
    }

    fn check_prunings(&mut self, engine: &mut Engine, tally: &mut Tally) {
        for entry in 0..engine.trail.stepper.trail().len() {
            if engine.trail.stepper.reason(entry).record > CAUSE_RUST {
                continue;
            }
            for needed in some_needs(&engine.trail, entry, self.random) {
                let mut atoms = Vec::new();
                engine.explain(entry, needed, &mut atoms);
                check_explanation(
                    &engine.trail,
                    entry,
                    &atoms,
                    Some(needed),
                    self.solutions,
                    self.case,
                );
                tally.prunings += 1;
                tally.sizes += usize::from(is_size(self.model, needed.variable()));
            }
        }
    }
}

#[test]
fn matching_leaves_only_the_values_of_solutions() {
    let draw = |draft: &mut Draft| {
        let count = draft.random.i64(4..=7);
        let mut item = |_| {
            let size = draft.random.usize(2..=4);
            let values = draft.random.choose_multiple(0..=count, size);
            draft.view(values.into_iter().collect())
        };
        let mut items: Vec<_> = (0..count).map(&mut item).collect();
        if draft.repeats {
            items[0] = items[1] + 1;
        }
        let except = draft.random.choice([IntSet::default(), IntSet::range(2, 2)]).unwrap();
        draft.model.constraints.push(AllDifferent { items, except, hall: false }.into());
    };
    let claim: Claim = |model, trail, solutions| {
        for variable in 0..model.domains.len() {
            let used: IntSet = solutions.iter().map(|values| values[variable]).collect();
            assert_eq!(trail.stepper.domain(variable), used, "x{variable} in {model}");
        }
    };
    let tally = check(Domains::Bitmap, |_| true, draw, claim);
    assert!(tally.prunings > 1000 && tally.failures > 20, "{tally:?}");
}

#[test]
fn hall_intervals_leave_only_the_bounds_of_solutions() {
    let draw = |draft: &mut Draft| {
        let mut items = draft.starts(5, 3, 3);
        items.push(draft.within(1, 5));
        draft.model.constraints.push(AllDifferent::plain(items).into());
    };
    let claim: Claim = |model, trail, solutions| {
        assert!(!solutions.is_empty(), "{model}");
        for variable in 0..model.domains.len() {
            let used: IntSet = solutions.iter().map(|values| values[variable]).collect();
            assert_eq!(trail.bounds(variable), used.bounds(), "x{variable} in {model}");
        }
    };
    let tally = check(Domains::Interval, |_| false, draw, claim);
    assert!(tally.prunings > 1000 && tally.failures > 20, "{tally:?}");
}

/// The earliest start, the length and the latest end of a task.
type Extent = (i64, i64, i64);

/// Of the tasks that are not empty, forwards and backwards in time.
fn extents(trail: &Trail, spans: &[Span]) -> [Vec<Extent>; 2] {
    let extent = |span: &Span| {
        let ((earliest, latest), length) =
            (bounds(trail, span.start), bounds(trail, span.length).0);
        (length > 0).then_some((earliest, length, latest + length))
    };
    let forwards: Vec<_> = spans.iter().filter_map(extent).collect();
    [forwards.iter().map(|&(start, length, end)| (-end, length, -start)).collect(), forwards]
}

/// Tries the three rules on every set of tasks, as the textbook states them.
fn assert_no_disjunctive_rule_applies(tasks: &[Extent], model: &Model) {
    let members = |set: usize| {
        (0..tasks.len()).filter(move |task| set >> task & 1 == 1).map(|task| tasks[task])
    };
    let end = |set| {
        members(set).map(|task| task.0).min().unwrap()
            + members(set).map(|task| task.1).sum::<i64>()
    };
    for set in 1..1 << tasks.len() {
        let deadline = members(set).map(|task| task.2).max().unwrap();
        assert!(end(set) <= deadline, "an overload in {model}");
        for (task, &(start, length, _)) in
            tasks.iter().enumerate().filter(|(task, _)| set >> task & 1 == 0)
        {
            let is_last = end(set | 1 << task) > deadline
                || members(set).all(|other| other.2 - other.1 < start + length);
            let mut subsets = (1..=set).filter(|subset| subset & !set == 0);
            assert!(
                !is_last || subsets.all(|subset| end(subset) <= start),
                "task {task} in {model}"
            );
        }
    }
}

#[test]
fn disjunctive_reaches_the_fixpoint_of_its_rules() {
    let draw = |draft: &mut Draft| {
        let count = draft.random.usize(3..=5);
        let tasks = draft.spans(count, 6, 9);
        draft.model.constraints.push(Disjunctive { tasks, strict: draft.random.bool() }.into());
    };
    let claim: Claim = |model, trail, _| {
        let Some(Global::Disjunctive(global)) = model.constraints.globals().next() else {
            panic!()
        };
        for tasks in extents(trail, &global.tasks) {
            assert_no_disjunctive_rule_applies(&tasks, model);
        }
    };
    let tally = check(Domains::Bitmap, |_| false, draw, claim);
    assert!(tally.prunings > 1000 && tally.sizes > 100 && tally.failures > 20, "{tally:?}");
}

#[test]
fn energy_leaves_no_stretch_overloaded() {
    let draw = |draft: &mut Draft| {
        let spans = draft.spans(5, 3, 5);
        let tasks = spans.into_iter().map(|span| (span, draft.size(2))).collect();
        let (least, greatest) = draft.random.choice([(2, 2), (3, 3), (4, 4), (0, 4)]).unwrap();
        let capacity = draft.within(least, greatest);
        draft.model.constraints.push(Cumulative { tasks, capacity }.into());
    };
    let claim: Claim = |model, trail, _| {
        let Some(Global::Cumulative(global)) = model.constraints.globals().next() else { panic!() };
        let task = |&(span, demand): &(Span, View)| {
            (bounds(trail, span.start), bounds(trail, span.length).0, bounds(trail, demand).0)
        };
        let tasks: Vec<_> = global.tasks.iter().map(task).collect();
        let loose = || {
            tasks.iter().filter(|((low, high), length, demand)| low < high && length * demand > 0)
        };
        for (start, end) in loose().flat_map(|from| loose().map(|to| (from.0.0, to.0.1 + to.1))) {
            let energy = tasks.iter().map(|&((low, high), length, demand)| {
                let is_inside = start <= low && high + length <= end;
                demand
                    * if is_inside {
                        length
                    } else {
                        (end.min(low + length) - start.max(high)).max(0)
                    }
            });
            let room = bounds(trail, global.capacity).0 * (end - start).max(0);
            assert!(energy.sum::<i64>() <= room, "{start}..{end} in {model}");
        }
    };
    let tally = check(Domains::Bitmap, |_| false, draw, claim);
    assert!(tally.prunings > 1000 && tally.sizes > 100 && tally.failures > 20, "{tally:?}");
}

#[test]
fn optional_tasks_of_a_unit_resource_are_ruled_out() {
    let draw = |draft: &mut Draft| {
        let spans = draft.spans(4, 4, 6);
        let tasks = spans
            .into_iter()
            .zip([0, 0, 1, 1])
            .map(|(span, least)| (span, draft.within(least, 1)))
            .collect();
        draft.model.constraints.push(Cumulative { tasks, capacity: View::constant(1) }.into());
    };
    let tally = check(Domains::Interval, |_| false, draw, |_, _, _| ());
    assert!(tally.prunings > 1000 && tally.sizes > 100 && tally.failures > 20, "{tally:?}");
}

#[test]
fn optional_tasks_are_ruled_out_by_their_energy() {
    let draw = |draft: &mut Draft| {
        let spans = draft.spans(5, 2, 3);
        let mut task = |span| {
            let demand = draft.random.i64(1..=2);
            let least = draft.random.choice([0, demand]).unwrap();
            (span, draft.view([least, demand].into_iter().collect()))
        };
        let tasks = spans.into_iter().map(&mut task).collect();
        draft.model.constraints.push(Cumulative { tasks, capacity: View::constant(4) }.into());
    };
    let claim: Claim = |model, trail, _| {
        let Some(Global::Cumulative(global)) = model.constraints.globals().next() else { panic!() };
        let task = |&(span, demand): &(Span, View)| {
            let ((earliest, latest), length) =
                (bounds(trail, span.start), bounds(trail, span.length).0);
            (earliest, length, latest + length, bounds(trail, demand))
        };
        let mut tasks: Vec<_> = global.tasks.iter().map(task).collect();
        tasks.retain(|&(start, length, end, _)| length > 0 && start + length < end);
        for &(start, length, end, (least, greatest)) in tasks.iter().filter(|task| task.3.1 > 0) {
            let inside = tasks.iter().filter(|other| start <= other.0 && other.2 <= end);
            let energy: i64 = inside.map(|other| other.1 * other.3.0).sum();
            assert!(energy + length * (greatest - least) <= 4 * (end - start), "{model}");
        }
    };
    let tally = check(Domains::Bitmap, |_| false, draw, claim);
    assert!(tally.sizes > 100, "{tally:?}");
}

/// One of two starts is after the other by a gap of its own.
fn separate(model: &mut Model, starts: [View; 2], gaps: [i64; 2], by_clause: bool) {
    let first = model.add_boolean();
    let guards = [first, if by_clause { model.add_boolean() } else { !first }];
    for side in 0..2 {
        let terms = vec![Term::new(1, starts[side]), Term::new(1, -starts[1 - side])];
        let (guard, constant) = (guards[side], -gaps[side]);
        model.constraints.push(Constraint::Linear(Linear {
            guard,
            terms,
            relation: Relation::AtMost,
            constant,
        }));
    }
    model.constraints.extend(by_clause.then(|| Constraint::Clause(guards.into())));
}

/// Whether the root fails with the strong propagators, which it does not without them.
fn is_refuted_at_root(model: &Model) -> bool {
    let image = image_of(model, Domains::Auto).unwrap();
    let mut solver = Solver::new(&image, Grain::Atoms, 0);
    add_strong(&mut solver, model);
    solver.settle() == Err(Halt::Refuted)
}

#[test]
fn cliques_of_pairs_are_found_and_nothing_less() {
    const COUNT: usize = 9;
    for (seed, are_tasks) in seeds(40).flat_map(|seed| [(seed, false), (seed, true)]) {
        let mut random = Rng::with_seed(seed);
        let gap = if are_tasks { random.i64(2..1000) } else { 1 };
        // There is room for all but one, or for all if a pair may coincide or one gap is shorter.
        let (odd_pair, odd_gap) = (random.usize(..COUNT * (COUNT - 1) / 2), random.i64(0..gap));
        for is_complete in [true, false] {
            let mut model = Model::default();
            let latest = gap * (COUNT as i64 - 1) - 1;
            let items = [(); COUNT].map(|()| model.add_variable(IntSet::range(0, latest)));
            let pairs = (0..COUNT).flat_map(|second| (0..second).map(move |first| [first, second]));
            for (number, pair) in pairs.enumerate() {
                let [left, right] = pair.map(|item| items[item]);
                let is_odd = !is_complete && number == odd_pair;
                if are_tasks {
                    let gaps = [if is_odd { odd_gap } else { gap }, gap + random.i64(0..2)];
                    separate(&mut model, [left, right], gaps, random.bool());
                } else if !is_odd {
                    let (when, unless) = (View::FALSE, View::TRUE);
                    model.constraints.push(Constraint::Equal { when, unless, left, right });
                }
            }
            assert_eq!(is_refuted_at_root(&model), is_complete, "seed {seed}\n{model}");
        }
    }
}

#[test]
fn huge_energies_are_refuted_or_left_alone() {
    let crowded = |length: i64, demand: i64| {
        let mut model = Model::default();
        let mut task = |_| {
            let start = model.add_variable(IntSet::range(-length, length));
            (Span { start, length: View::constant(length) }, View::constant(demand))
        };
        let tasks = (0..7).map(&mut task).collect();
        model.constraints.push(Cumulative { tasks, capacity: View::constant(2 * demand) }.into());
        is_refuted_at_root(&model)
    };
    assert!(crowded(VALUE_LIMIT >> 27, 1 << 20));
    assert!(!crowded(VALUE_LIMIT >> 8, 1 << 20));
}
