//! The states that a store passes through within a round, which a propagation must survive.
//!
//! No runtime on a CPU interleaves lanes, so the trails that their races leave are forged here.

use super::*;
use crate::kernel::image::Purpose;
use crate::kernel::layout::{ATOM_TESTS, CAUSE_DECISION, Test};
use crate::model::{AllDifferent, Constraint, Count, Linear, Model, Relation, Term, View};
use crate::options::Domains;

const TRAIL: i64 = 256;

fn image_of(model: &Model) -> Image {
    Image::build(model, Purpose { domains: Domains::Bitmap, ..Purpose::default() }).unwrap()
}

/// Raises lower bounds as lanes do that have all checked the store before any of them wrote to it.
/// They write in the order of `claims`, and their trail entries are in the order of `places`.
fn race(stepper: &mut Stepper, claims: &[(View, i64)], places: &[usize]) -> Outcome {
    for (&(view, least), place) in claims.iter().zip(places) {
        let slot = crate::kernel::layout::View::from(view).bound;
        let change = Change { slot, before: stepper.memory[slot as usize], after: least };
        stepper.memory[slot as usize] = change.before.max(least);
        stepper.changes[*place] = change;
    }
    stepper.registers.top = claims.len() as i64;
    stepper.propagate(i32::MAX, i32::MAX as usize)
}

#[test]
fn a_fixing_is_seen_beside_a_weaker_bound_from_a_slower_lane() {
    let mut model = Model::default();
    let [x, y] = [(); 2].map(|()| model.add_variable(IntSet::range(0, 9)));
    let (items, except) = (vec![x, y], IntSet::default());
    model.constraints.push(AllDifferent { items, except, hall: false }.into());
    let image = image_of(&model);
    for places in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        let mut stepper = Stepper::new(&image, TRAIL, 0);
        assert_eq!(race(&mut stepper, &[(-x, -5), (x, 5), (-x, -7)], &places), Outcome::Fixpoint);
        assert!(!stepper.domain(y.variable.index()).contains(5), "{places:?}");
    }
}

#[test]
fn bounds_that_cross_fail_wherever_the_holes_are() {
    for holes in [&[][..], &[4], &[5], &[4, 5]] {
        let mut model = Model::default();
        let x = model.add_variable((0..=9).filter(|value| !holes.contains(value)).collect());
        let image = image_of(&model);
        let outcome = race(&mut Stepper::new(&image, TRAIL, 0), &[(x, 5), (-x, -4)], &[0, 1]);
        assert_eq!(outcome, Outcome::Failed, "{holes:?}");
    }
}

/// Pruning the first item leaves a bound of the second, which surely counts, on a hole.
#[test]
fn a_count_does_not_take_a_hole_for_a_value() {
    let mut model = Model::default();
    let x = model.add_variable([0, 2, 4].into_iter().collect());
    let count = model.add_variable(IntSet::range(1, 2));
    let (items, values) = (vec![x + 10, x], [0, 2, 4, 10].into_iter().collect());
    model.constraints.push(Count { items, shift: View::constant(0), values, count }.into());
    let image = image_of(&model);
    let mut stepper = Stepper::new(&image, TRAIL, 0);
    let code = count.variable.index() as i64 * ATOM_TESTS + Test::Equal as i64;
    stepper.impose(Atom { code, value: 1 }, CAUSE_DECISION, 0);
    assert!(stepper.propagate_all());
    assert_eq!(stepper.domain(x.variable.index()), [2, 4].into_iter().collect());
}

#[test]
fn the_root_comes_out_the_same_however_often_the_trail_fills() {
    let mut model = Model::default();
    let evens: IntSet = (0..=20).map(|half| 2 * half).collect();
    let chain: Vec<_> = (0..8).map(|_| model.add_variable(evens.clone())).collect();
    model.constraints.extend(chain.windows(2).map(|pair| {
        let terms = vec![Term::new(1, pair[0]), Term::new(1, -pair[1])];
        let relation = Relation::AtMost;
        Constraint::Linear(Linear { guard: View::TRUE, terms, relation, constant: -1 })
    }));
    let image = image_of(&model);
    let root = |trail| {
        let mut stepper = Stepper::new(&image, trail, 0);
        assert!(stepper.propagate_all());
        stepper.store().to_vec()
    };
    for trail in 4..24 {
        assert_eq!(root(trail), root(TRAIL), "{trail} entries");
    }
}
