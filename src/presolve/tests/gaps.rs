//! The small-model property, at a scale that brute force can reach.

use fastrand::Rng;

use crate::int_set::IntSet;
use crate::model::{Constraint, Linear, Model, Relation, Term, View};
use crate::presolve::gaps::Gaps;
use crate::tests::harness::{pick, seeds};

const GAP: i64 = 3;
/// Two variables can be far, so three gaps hold some solution.
const NEAR: i64 = 3 * GAP;
const WIDTH: i64 = 20;

fn draw(random: &mut Rng) -> (Model, [View; 2]) {
    let mut model = Model::default();
    let sides = [(); 2].map(|()| {
        let low = pick(random, &[-WIDTH, -WIDTH, 0, GAP, GAP, NEAR + 1]);
        model.add_variable(IntSet::range(low, WIDTH))
    });
    let boolean = model.add_boolean();
    for _ in 0..random.usize(1..=3) {
        let [left, right] = sides.map(|side| pick(random, &[side, -side]));
        let (guard, constant) =
            (pick(random, &[View::TRUE, boolean, !boolean]), random.i64(-8..=8));
        let mut terms =
            [left, right, boolean].map(|view| Term::new(random.i64(1..=2), view)).to_vec();
        random.shuffle(&mut terms);
        terms.truncate(random.usize(1..=3));
        let relation = pick(random, &[Relation::AtMost, Relation::Equal, Relation::NotEqual]);
        model.constraints.push(match random.u8(..4) {
            0 => Constraint::Equal { when: guard, unless: !guard, left, right: right + constant },
            1 => Constraint::Maximum { items: vec![left + constant, boolean], result: right },
            _ => Constraint::Linear(Linear { guard, terms, relation, constant }),
        });
    }
    (model, sides)
}

fn has_solution_within(model: &Model, reach: i64) -> bool {
    let mut pairs = (-reach..=reach).flat_map(|x| (-reach..=reach).map(move |y| (x, y)));
    pairs.any(|(x, y)| [0, 1].into_iter().any(|boolean| model.holds(&[0, x, y, boolean])))
}

#[test]
fn a_model_that_shrinking_spares_has_a_small_solution_if_any() {
    let (mut spared, mut only_far) = (0, 0);
    for seed in seeds(6000) {
        let (model, sides) = draw(&mut Rng::with_seed(seed));
        let gaps = Gaps { domains: &model.domains, gap: GAP };
        let is_spared = sides.into_iter().all(|side| gaps.spare_domain(side))
            && model.constraints.iter().all(|constraint| gaps.spare_constraint(constraint));
        let is_only_far = !has_solution_within(&model, NEAR) && has_solution_within(&model, WIDTH);
        assert!(!(is_spared && is_only_far), "seed {seed}:\n{model}");
        spared += usize::from(is_spared);
        only_far += usize::from(is_only_far);
    }
    assert!(spared > 100 && only_far > 100, "{spared} spared, {only_far} only far");
}
