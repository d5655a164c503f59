//! Calls with arrays so long that a whole team runs their propagators.
//!
//! Each argument is a variable that looks its value up by one of a few small *drivers*, so the
//! oracle has only the drivers' values to try.

use std::hash::BuildHasher;

use fastrand::Rng;
use rustc_hash::FxBuildHasher;

use super::palette::Palette;
use super::sketch::{Sketch, Variable, items, literal};
use super::{annotations, list, names, pick, witness};
use crate::flatzinc::signature::Signature;
use crate::flatzinc::{Argument, Type};
use crate::int_set::IntSet;

const DRIVERS: usize = 4;
/// The values of a driver. Under each of the first two, the arguments are a witness.
const ROWS: usize = 3;
/// Past what one lane takes on, and past the lanes of a team and the bits of a word.
const LENGTHS: [usize; 3] = [9, 18, 35];

fn can_be_long(signature: &&Signature) -> bool {
    let parameters = || signature.parameters.iter();
    parameters().any(|parameter| parameter.array)
        && parameters().all(|parameter| parameter.constant || parameter.kind != Type::Set)
}

/// The predicates that [`long`] takes.
pub fn long_names() -> impl Iterator<Item = &'static str> {
    names().filter(|name| Signature::named(name).iter().any(|signature| can_be_long(&signature)))
}

/// A satisfaction problem around one long call of the named predicate.
pub fn long(name: &str, seed: u64) -> String {
    let mut random = Rng::with_seed(FxBuildHasher.hash_one((name, seed)));
    let signatures: Vec<_> = Signature::named(name).iter().filter(can_be_long).collect();
    let (signature, palette) = (pick(&mut random, &signatures), Palette::draw(&mut random));
    let mut sketch = Sketch::new(random, palette, 0.0);
    sketch.shortest_array = pick(&mut sketch.random, &LENGTHS);
    let witness = witness::draw(&mut sketch, signature, false);
    let rival = rival(&mut sketch, signature, &witness);
    for _ in 0..DRIVERS {
        declare(&mut sketch, Type::Int, IntSet::range(1, ROWS as i64), 1);
    }
    let arguments = list(signature.parameters.iter().enumerate().map(|(position, parameter)| {
        let pairs = items(&witness[position]).iter().zip(items(&rival[position]));
        let texts = list(pairs.map(|pair| match pair {
            (&Argument::Int(planted), &Argument::Int(rival)) if !parameter.constant => {
                follower(&mut sketch, parameter.kind, planted, rival)
            }
            _ => literal(parameter.kind, pair.0),
        }));
        if parameter.array { format!("[{texts}]") } else { texts }
    }));
    let strength = pick(&mut sketch.random, &["", " :: bounds"]);
    sketch.constraints.push(format!("constraint {name}({arguments}){strength};"));
    let annotations = annotations::draw(&mut sketch);
    sketch.finish(&format!("solve{annotations} satisfy;"))
}

fn declare(sketch: &mut Sketch, kind: Type, domain: IntSet, planted: i64) -> String {
    let (name, planted) = (format!("x{}", sketch.variables.len()), Argument::Int(planted));
    sketch.variables.push(Variable { name: name.clone(), kind, domain, planted });
    name
}

/// Another witness that the same call could have as a solution, or failing that the same one.
fn rival(sketch: &mut Sketch, signature: &'static Signature, own: &[Argument]) -> Vec<Argument> {
    const ATTEMPTS: usize = 40;
    let fits = |other: &Vec<Argument>| {
        signature.parameters.iter().zip(own.iter().zip(other)).all(|(parameter, (own, other))| {
            let text = |argument| list(items(argument).iter().map(|item| literal(Type::Int, item)));
            items(own).len() == items(other).len()
                && (!parameter.constant || text(own) == text(other))
        })
    };
    let mut attempts = (0..ATTEMPTS).map(|_| witness::draw(sketch, signature, false));
    attempts.find(fits).unwrap_or_else(|| own.to_vec())
}

/// A variable with one value for each value of its driver.
fn follower(sketch: &mut Sketch, kind: Type, planted: i64, rival: i64) -> String {
    let stray = match kind {
        Type::Bool => 1 - planted,
        _ => planted + pick(&mut sketch.random, &[-9, -2, -1, 1, 2, 9]),
    };
    let values: [i64; ROWS] = [planted, rival, stray];
    let name = declare(sketch, kind, values.into_iter().collect(), planted);
    let driver = sketch.random.usize(..DRIVERS);
    let values = list(values.map(|value| literal(kind, &Argument::Int(value))));
    let predicate = if kind == Type::Bool { "array_bool_element" } else { "array_int_element" };
    sketch.constraints.push(format!("constraint {predicate}(x{driver},[{values}],{name});"));
    name
}
