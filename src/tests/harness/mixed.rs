//! Models with several constraints on shared variables, a goal and search annotations.

use fastrand::Rng;

use super::palette::Palette;
use super::sketch::{Sketch, Variable};
use super::{annotations, list, pick, witness};
use crate::flatzinc::signature::Signature;
use crate::flatzinc::{Argument, Type};
use crate::int_set::IntSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    /// Within reach of the oracle.
    Small,
    /// 10 to 25 variables, for comparing one way of solving with another.
    Large,
}

/// Constraints that leave work to the search, where most others would fix their variables.
const LOOSE: &[&str] = &[
    "int_lin_eq",
    "int_lin_eq",
    "int_lin_le",
    "int_lin_ne",
    "int_lin_le_reif",
    "int_ne",
    "int_eq_reif",
    "bool_clause",
    "pharos_all_different",
];

pub fn mixed(seed: u64, size: Size) -> String {
    let mut random = Rng::with_seed(seed);
    let (palette, variables, bits_each) = match size {
        Size::Small => (Palette::draw(&mut random), random.usize(3..=7), 2.3),
        Size::Large => {
            let palette = pick(&mut random, &[Palette::Natural, Palette::AroundZero]);
            (palette, random.usize(12..=24), 2.6)
        }
    };
    let mut sketch = Sketch::new(random, palette, variables as f64 * bits_each);
    sketch.most_variables = variables;
    if size == Size::Large {
        sketch.shortest_array = 5;
    }

    // The remaining room goes to the results of functions, which seldom match a variable.
    let with_sets = sketch.chance(0.25);
    let kinds = [Type::Int, Type::Int, Type::Int, Type::Bool, Type::Set];
    for _ in 0..variables - variables / 5 {
        let kind = pick(&mut sketch.random, &kinds[..kinds.len() - usize::from(!with_sets)]);
        let planted = sketch.fresh_constant(kind);
        sketch.declare(kind, &planted, &[], bits_each);
    }

    let uses_sets = |signature: &&Signature| {
        signature
            .parameters
            .iter()
            .any(|parameter| parameter.kind == Type::Set && !parameter.constant)
    };
    let signatures: Vec<_> = Signature::all()
        .iter()
        .filter(|signature| super::is_discrete(signature))
        .filter(|signature| with_sets || !uses_sets(signature))
        .collect();
    let (constraints, loose_share) = match size {
        Size::Small => (sketch.random.usize(2..=5), 0.2),
        Size::Large => (variables * 2 / 3, 0.7),
    };
    let spoiled = sketch.chance(0.2).then(|| sketch.random.usize(..constraints));
    for index in 0..constraints {
        let signature = match sketch.chance(loose_share) {
            true => &Signature::named(pick(&mut sketch.random, LOOSE))[0],
            false => pick(&mut sketch.random, &signatures),
        };
        let witness = witness::draw(&mut sketch, signature, spoiled == Some(index));
        sketch.constrain(signature, &witness);
    }

    let annotations = annotations::draw(&mut sketch);
    let goal = match pick(&mut sketch.random, &["satisfy", "minimize", "maximize"]) {
        "satisfy" => "satisfy".to_owned(),
        direction => format!("{direction} {}", objective(&mut sketch, size)),
    };
    sketch.finish(&format!("solve{annotations} {goal};"))
}

/// In a large model a weighted sum; in a small one a variable or, failing that, a constant.
fn objective(sketch: &mut Sketch, size: Size) -> String {
    let integers: Vec<_> =
        sketch.variables.iter().filter(|known| known.kind == Type::Int).collect();
    if size == Size::Small {
        return sketch.random.choice(integers).map_or("0".to_owned(), |chosen| chosen.name.clone());
    }
    let weights: Vec<_> = integers.iter().map(|_| sketch.random.i64(-4..=4)).collect();
    let (mut reach, mut sum) = (0, 0);
    for (variable, weight) in integers.iter().zip(&weights) {
        let (low, high) = variable.domain.bounds();
        reach += weight.abs() * low.abs().max(high.abs());
        if let Argument::Int(planted) = variable.planted {
            sum += weight * planted;
        }
    }
    let name = "objective".to_owned();
    let names = list(integers.iter().map(|variable| &variable.name).chain([&name]));
    let weights = list(weights.into_iter().chain([-1]));
    sketch.constraints.push(format!("constraint int_lin_eq([{weights}],[{names}],0);"));
    let (domain, planted) = (IntSet::range(-reach, reach), Argument::Int(sum));
    sketch.variables.push(Variable { name: name.clone(), kind: Type::Int, domain, planted });
    name
}
