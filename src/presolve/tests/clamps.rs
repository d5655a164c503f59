//! A claim that the clamps let stand is true of the program, by brute force on values past the limit.

use fastrand::Rng;

use super::random::{printed, samples};
use super::{enumerate, identity, parse};
use crate::flatzinc::{Argument, DeclarationId, Goal, Program, Type};
use crate::int_set::IntSet;
use crate::lower::lower;
use crate::model::{Model, VALUE_LIMIT};
use crate::presolve::{Caveat, Claim, presolve};
use crate::tests::harness;

/// Gives some variables a few values past the limit, and some around where a cut falls.
fn stretch(program: &mut Program, random: &mut Rng) {
    let integers = program.variables.iter_mut().filter(|variable| variable.kind == Type::Int);
    for variable in random.choose_multiple(integers, 2) {
        let far = harness::pick(random, &[VALUE_LIMIT + 1, 2 * VALUE_LIMIT, i64::MAX]);
        let values = [far, VALUE_LIMIT / 2 + random.i64(-1..=1)];
        let sign = harness::pick(random, &[1, -1]);
        let values: IntSet = values[..random.usize(1..=2)].iter().map(|far| sign * far).collect();
        variable.domain = variable.domain.union(&values);
    }
}

/// What an exhaustive search of the model would claim, and whether that is true of the program.
fn claim(program: &Program, model: Option<&Model>) -> (Claim, bool) {
    let solutions = model.map(enumerate).unwrap_or_default();
    let Some(model) = model.filter(|_| !solutions.is_empty()) else {
        return (Claim::NoSolution, harness::solutions(program).is_empty());
    };
    let Some(objective) = model.objective else {
        return (Claim::NoOtherSolution, printed(program, model) == harness::solutions(program));
    };
    let best = solutions.iter().map(|solution| objective.value_in(solution)).max().unwrap();
    (Claim::NoneAbove(best), harness::optimum(program) == Some(model.stated(best)))
}

#[test]
fn no_false_claim_survives_a_cut() {
    let (mut upheld, mut withheld_falsehoods) = (0, 0);
    for (seed, text) in (0..).zip(samples()) {
        let (mut program, mut random) = (parse(&text), Rng::with_seed(seed));
        stretch(&mut program, &mut random);
        let integers = (0..).zip(&program.variables).filter(|pair| pair.1.kind == Type::Int);
        if let Some((id, _)) = random.choice(integers.collect::<Vec<_>>()) {
            let objective = Argument::Variable(DeclarationId(id));
            let goals =
                [Goal::Satisfy, Goal::Minimize(objective.clone()), Goal::Maximize(objective)];
            program.goal = random.choice(goals).unwrap();
        }
        let Ok(presolved) = lower(&program).and_then(|model| presolve(model, identity)) else {
            continue;
        };
        let (claim, is_true) = claim(&program, presolved.model.as_ref());
        match presolved.clamps.caveat(claim) {
            Some(Caveat::Cut { .. }) => withheld_falsehoods += usize::from(!is_true),
            caveat => {
                assert!(is_true, "{claim:?} with {caveat:?}, seed {seed}:\n{text}\n{program:?}");
                upheld += usize::from(presolved.clamps.caveat(Claim::NoOtherSolution).is_some());
            }
        }
    }
    assert!(upheld > 30 && withheld_falsehoods > 30, "{upheld}, {withheld_falsehoods}");
}
