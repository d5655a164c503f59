//! Random annotations for the solve item. None of them may change the set of solutions.

use super::sketch::{Sketch, literal};
use super::{list, pick};
use crate::flatzinc::Type;

const VARIABLE_CHOICES: &[&str] = &[
    "input_order",
    "first_fail",
    "anti_first_fail",
    "smallest",
    "largest",
    "occurrence",
    "most_constrained",
    "max_regret",
    "dom_w_deg",
    "impact",
];

const VALUE_CHOICES: &[&str] = &[
    "indomain_min",
    "indomain_max",
    "indomain_median",
    "indomain_split",
    "indomain_reverse_split",
    "indomain",
    "indomain_middle",
    "indomain_random",
    "indomain_interval",
    "indomain_split_random",
    "outdomain_min",
    "outdomain_max",
    "outdomain_median",
    "outdomain_random",
];

const SET_CHOICES: &[&str] = &["indomain_min", "indomain_max", "outdomain_min", "outdomain_max"];

const RESTARTS: &[&str] = &[
    "restart_none",
    "restart_constant(20)",
    "restart_linear(3)",
    "restart_luby(2)",
    "restart_geometric(1.5,4)",
];

/// The annotations, each with the ` :: ` before it.
pub fn draw(sketch: &mut Sketch) -> String {
    let mut annotations = Vec::new();
    match sketch.random.usize(..=3) {
        0 => {}
        1 => annotations.push(phase(sketch)),
        phases => {
            annotations.push(format!("seq_search([{}])", list((0..phases).map(|_| phase(sketch)))))
        }
    }
    if sketch.chance(0.2) {
        annotations.push(pick(&mut sketch.random, RESTARTS).to_owned());
        if sketch.chance(0.3) {
            annotations
                .push(format!("relax_and_reconstruct([{}],70)", list(some(sketch, Type::Int))));
        }
    }
    if sketch.chance(0.15) {
        let items = some(sketch, Type::Int);
        let values = sketch.values(Type::Int, items.len());
        annotations.push(format!("warm_start([{}],[{}])", list(items), list(values)));
    }
    sketch.random.shuffle(&mut annotations);
    annotations.iter().flat_map(|annotation| [" :: ", annotation]).collect()
}

fn phase(sketch: &mut Sketch) -> String {
    let chosen = sketch.random.choice(&sketch.variables);
    let kind = chosen.map_or(Type::Int, |variable| variable.kind);
    let (name, value_choices) = match kind {
        Type::Float => unreachable!("a sketch is discrete"),
        Type::Bool => ("bool_search", VALUE_CHOICES),
        Type::Int => ("int_search", VALUE_CHOICES),
        Type::Set => ("set_search", SET_CHOICES),
    };
    let items = list(some(sketch, kind));
    let variable_choice = pick(&mut sketch.random, VARIABLE_CHOICES);
    let value_choice = pick(&mut sketch.random, value_choices);
    format!("{name}([{items}],{variable_choice},{value_choice},complete)")
}

/// Most of the variables of one type in any order, at times with a constant among them.
fn some(sketch: &mut Sketch, kind: Type) -> Vec<String> {
    let of_kind = sketch.variables.iter().filter(|variable| variable.kind == kind);
    let mut items: Vec<_> = of_kind.map(|variable| variable.name.clone()).collect();
    items.retain(|_| sketch.chance(0.8));
    if sketch.chance(0.2) {
        items.push(literal(kind, &sketch.constant(kind)));
    }
    sketch.random.shuffle(&mut items);
    items
}
