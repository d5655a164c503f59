//! With every constraint taken as long, a pass ends in a solution or nowhere.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::*;
use crate::kernel::stepper::{root_domains, settle};
use crate::options::{Domains, Options, Strategy};
use crate::presolve::presolve;
use crate::tests::harness::{self, Size, list, seeds};
use crate::tests::one_worker;
use crate::{flatzinc, lower};

/// Whether a pass solves a program, unless presolve leaves it nothing to do.
fn solves(text: &str) -> Option<bool> {
    let model = lower::lower(&flatzinc::parse("test", text).unwrap()).ok()?;
    let model = presolve(model, |model| root_domains(model, Domains::Auto)).ok()?.model?;
    let mut image = Image::build(&model, Purpose::default()).unwrap();
    if model.constraints.is_empty() || !settle(&model, &mut image) {
        return None;
    }
    let Progress::Solved(values) =
        Pass::new(&model, image.root(), 0).unwrap().advance(None, u64::MAX)
    else {
        return Some(false);
    };
    assert!(model.domains.iter().zip(&values).all(|(domain, &value)| domain.contains(value)));
    for constraint in &model.constraints {
        assert!(constraint.holds(&values), "{values:?} breaks {constraint} of\n{text}");
    }
    Some(true)
}

#[test]
fn each_ledger_accepts_only_solutions_and_finds_many() {
    let has_ledger = |name: &&str| {
        ["int_lin_le", "int_lin_eq", "bool_clause"].contains(name)
            || crate::model::Global::natives().any(|native| native.name == *name)
    };
    for name in harness::names().filter(has_ledger) {
        let mut outcomes = BTreeMap::from([(false, 0), (true, 0)]);
        for solved in seeds(400).filter_map(|seed| solves(&harness::single(name, seed))) {
            outcomes.entry(solved).and_modify(|count| *count += 1);
        }
        assert!(outcomes[&true] > outcomes[&false].max(10), "{name}: {outcomes:?}");
    }
}

#[test]
fn ledgers_and_the_engine_together_accept_only_solutions() {
    let outcomes = seeds(1000).filter_map(|seed| solves(&harness::mixed(seed, Size::Small)));
    assert!(outcomes.filter(|&solved| solved).count() > 100);
}

/// Tasks with releases, holes and precedences on two resources, in two phases.
fn schedule(random: &mut Rng) -> String {
    let count = random.usize(4..=12);
    let mut text = String::new();
    for task in 0..count {
        let (release, hole) = (random.i64(0..=2).pow(2), random.i64(5..20));
        let domain = list((release..80).filter(|&start| start != hole));
        text += &format!("var {{{domain}}}: s{task} :: output_var;");
    }
    for (shift, is_exclusive) in [(0, false), (random.i64(1..=3), random.bool())] {
        let tasks = random.choose_multiple(0..count, count - 1);
        text += &String::from_iter(tasks.iter().map(|task| {
            format!("var 0..90: t{shift}_{task}; constraint int_plus(s{task}, {shift}, t{shift}_{task});")
        }));
        let starts = list(tasks.iter().map(|task| format!("t{shift}_{task}")));
        let [lengths, demands] =
            [5, 3].map(|most| list(tasks.iter().map(|_| random.i64(0..=most))));
        text += &match is_exclusive {
            true => format!(
                "constraint pharos_disjunctive([{starts}], [{lengths}], {});",
                random.bool()
            ),
            false => {
                format!("constraint pharos_cumulative([{starts}], [{lengths}], [{demands}], 4);")
            }
        };
    }
    for _ in 0..random.usize(..4) {
        let (later, gap) = (random.usize(1..count), random.i64(-1..=4));
        let earlier = random.usize(..later);
        text += &format!("constraint int_lin_le([1,-1], [s{earlier},s{later}], {});", -gap);
    }
    let mut starts: Vec<_> = (0..count).map(|task| format!("s{task}")).collect();
    random.shuffle(&mut starts);
    let phases = starts.chunks(random.usize(count / 2..=count)).map(|items| {
        let order = if random.u8(..4) == 0 { "input_order" } else { "smallest" };
        format!("int_search([{}], {order}, indomain_min, complete)", items.join(","))
    });
    text + &format!("solve :: seq_search([{}]) satisfy;", list(phases))
}

#[test]
fn a_pass_that_follows_the_annotation_finds_what_the_tree_finds_first() {
    let mut solved = 0;
    for seed in seeds(300) {
        let text = schedule(&mut Rng::with_seed(seed));
        let case = harness::Case::new(text.clone());
        let options = Options { strategy: Strategy::Complete, ..one_worker() };
        let Some(job) = case.prepare(&options).job else { continue };
        let (model, mut leftmost) = (&job.task.model, Leftmost::new(&job.task.model));
        let mut pass = Pass::new(model, job.task.image.root(), 2).unwrap();
        if let Progress::Solved(values) = pass.advance(Some(&mut leftmost), u64::MAX) {
            let found = lower::assignment(&case.program, model, &values, None);
            assert_eq!(
                [case.program.format_solution(&found)],
                &case.run(&options).printed[..],
                "{text}"
            );
            solved += 1;
        }
    }
    assert!(solved > 150, "{solved}");
}
