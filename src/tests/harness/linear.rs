//! Small random optimisation models on which a linear relaxation has something to say.

use fastrand::Rng;

use super::{list, pick};

fn names(prefix: &str, count: usize) -> Vec<String> {
    (0..count).map(|number| format!("{prefix}{number}")).collect()
}

fn declare(domain: &str, names: &[String]) -> String {
    names.iter().map(|name| format!("var {domain}: {name} :: output_var;\n")).collect()
}

/// Makes `total` the weighted sum of the items.
fn minimise(weights: &[i64], items: &[String]) -> String {
    let (weights, items) = (list(weights), list(items));
    format!("constraint int_lin_eq([{weights},-1],[{items},total],0);\nsolve minimize total;\n")
}

/// Knapsacks, switches and conflicts. Some rows have huge coefficients, and some a near twin.
pub fn rows(seed: u64) -> String {
    let random = &mut Rng::with_seed(seed);
    let (items, mut text, mut witness) = (names("x", 7), String::new(), Vec::new());
    for item in items.chunks(1) {
        let (low, width) = (pick(random, &[0, 0, 0, -2, 5]), pick(random, &[1, 1, 1, 1, 2, 4]));
        text += &declare(&format!("{low}..{}", low + width), item);
        witness.push(random.i64(low..=low + width));
    }
    text += "var int: total :: output_var;\n";
    for _ in 0..random.usize(2..7) {
        let (length, scale) =
            (pick(random, &[2, 2, 3, 5, 7]), pick(random, &[1, 1, 1, 1 << 20, 1 << 39, 1 << 50]));
        let chosen = random.choose_multiple(0..items.len(), length);
        let mut weights: Vec<_> = chosen.iter().map(|_| scale * random.i64(-4..=12)).collect();
        for _ in 0..random.usize(1..=2) {
            weights.iter_mut().for_each(|weight| *weight += random.i64(0..=1));
            let sum: i64 =
                chosen.iter().zip(&weights).map(|(&item, weight)| weight * witness[item]).sum();
            let (relation, limit) = if random.u32(..8) == 0 {
                ("eq", sum)
            } else {
                ("le", sum + scale * random.i64(0..6))
            };
            let names = list(chosen.iter().map(|&item| &items[item]));
            text += &format!(
                "constraint int_lin_{relation}([{}],[{names}],{limit});\n",
                list(&weights)
            );
        }
    }
    text + &minimise(&Vec::from_iter(items.iter().map(|_| random.i64(-6..=2))), &items)
}

/// A travelling salesman.
pub fn tour(seed: u64) -> String {
    const STOPS: usize = 5;
    let random = &mut Rng::with_seed(seed);
    let (next, costs) = (names("next", STOPS), names("cost", STOPS));
    let mut text = declare(&format!("1..{STOPS}"), &next) + &declare("0..6", &costs);
    text += "var 0..30: total :: output_var;\n";
    text += &format!("constraint pharos_circuit([{}],1);\n", list(&next));
    for (next, cost) in next.iter().zip(&costs) {
        let distances = list((0..STOPS).map(|_| random.i64(0..=6)));
        text += &format!("constraint array_int_element({next},[{distances}],{cost});\n");
    }
    text + &minimise(&[1; STOPS], &costs)
}

/// Tasks on one resource, which all want to start early.
pub fn queue(seed: u64) -> String {
    const TASKS: usize = 4;
    let random = &mut Rng::with_seed(seed);
    let (starts, mut text) = (names("start", TASKS), String::new());
    starts
        .chunks(1)
        .for_each(|start| text += &declare(&format!("{}..6", random.i64(-1..=1)), start));
    text += "var -20..80: total :: output_var;\n";
    let mut draw = |most| Vec::from_iter((0..TASKS).map(|_| random.i64(1..=most)));
    let (lengths, demands, weights) = (list(draw(3)), list(draw(2)), draw(3));
    text += &format!(
        "constraint pharos_cumulative([{}],[{lengths}],[{demands}],{});\n",
        list(&starts),
        2 + seed / 8 % 2
    );
    text + &minimise(&weights, &starts)
}

/// Items that gain or lose by being equal, some of them shifted or mirrored.
pub fn clusters(seed: u64) -> String {
    const ITEMS: usize = 4;
    let random = &mut Rng::with_seed(seed);
    let (items, mut together) = (names("item", ITEMS), Vec::new());
    let mut text = declare("0..2", &items);
    let signs = [(); ITEMS].map(|()| pick(random, &[1, 1, -1]));
    let shifts = signs.map(|sign| random.i64(0..=1) + if sign < 0 { 2 } else { 0 });
    for (left, right) in (0..ITEMS).flat_map(|right| (0..right).map(move |left| (left, right))) {
        // Now and then a side does not close its triangles.
        let difference = shifts[right] - shifts[left] + pick(random, &[0, 0, 0, 0, 0, 1]);
        let (name, form) =
            (format!("same{left}{right}"), pick(random, &["reif", "reif", "reif", "imp"]));
        text += &format!(
            "var bool: {name}_holds; var 0..1: {name}; constraint bool2int({name}_holds,{name});
            constraint int_lin_eq_{form}([{},{}],[item{left},item{right}],{difference},{name}_holds);\n",
            signs[left], -signs[right]
        );
        together.push(name);
    }
    text += "var -36..36: total :: output_var;\n";
    text + &minimise(&Vec::from_iter(together.iter().map(|_| random.i64(-6..=6))), &together)
}
