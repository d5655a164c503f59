//! With every constraint taken as long, a pass ends in a solution or nowhere.

use std::collections::BTreeMap;

use super::*;
use crate::kernel::stepper::{root_domains, settle};
use crate::options::Domains;
use crate::presolve::presolve;
use crate::tests::harness::{self, Size, seeds};
use crate::{flatzinc, lower};

/// Whether a pass solves a program, unless presolve leaves it nothing to do.
fn solves(text: &str) -> Option<bool> {
    let model = lower::lower(&flatzinc::parse("test", text).unwrap()).ok()?;
    let model = presolve(model, |model| root_domains(model, Domains::Auto)).ok()?.model?;
    let mut image = Image::build(&model, Purpose::default()).unwrap();
    if model.constraints.is_empty() || !settle(&mut image) {
        return None;
    }
    let Progress::Solved(values) = Pass::new(&model, image.root(), 0).unwrap().advance(u64::MAX)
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
