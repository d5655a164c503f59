//! Models with known answers, and trees large enough to be shared out.

use super::list;

/// By the number of marks.
pub const SHORTEST_RULERS: [i64; 9] = [0, 0, 1, 3, 6, 11, 17, 25, 34];
pub const SHORTEST_JOB_SHOP: i64 = 11;

fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(|second| (0..second).map(move |first| (first, second)))
}

/// Only the first `shown` queens are printed. `choices` is a variable and a value choice.
pub fn queens(size: usize, shown: usize, choices: &str) -> String {
    let mut text = String::new();
    for row in 0..size {
        let output = if row < shown { " :: output_var" } else { "" };
        text += &format!("var 1..{size}: q{row}{output};\n");
    }
    for (first, second) in pairs(size) {
        let distance = (second - first) as i64;
        for gap in [-distance, 0, distance] {
            text += &format!("constraint int_lin_ne([1,-1],[q{first},q{second}],{gap});\n");
        }
    }
    let queens = list((0..size).map(|row| format!("q{row}")));
    text + &format!("solve :: int_search([{queens}],{choices},complete) satisfy;\n")
}

/// The shortest Golomb ruler.
pub fn ruler(marks: usize) -> String {
    let (mut variables, mut constraints) = (String::new(), String::new());
    for mark in 0..marks {
        let limit = if mark == 0 { 0 } else { marks * marks };
        variables += &format!("var 0..{limit}: m{mark} :: output_var;\n");
    }
    for (first, second) in pairs(marks) {
        variables += &format!("var 1..{}: d{first}_{second};\n", marks * marks);
        constraints += &format!("constraint int_plus(m{first},d{first}_{second},m{second});\n");
    }
    let distances = list(pairs(marks).map(|(first, second)| format!("d{first}_{second}")));
    let searched = list((0..marks).map(|mark| format!("m{mark}")));
    format!(
        "{variables}{constraints}constraint pharos_all_different([{distances}],{{}});\n\
         solve :: int_search([{searched}],input_order,indomain_min,complete) minimize m{};\n",
        marks - 1
    )
}

/// Three jobs on three machines, each task a machine and a length, searched from the worst end.
pub fn job_shop(horizon: i64) -> String {
    const JOBS: [&[(usize, i64)]; 3] =
        [&[(0, 3), (1, 2), (2, 2)], &[(0, 2), (2, 1), (1, 4)], &[(1, 4), (2, 3)]];
    let mut variables = format!("var 0..{horizon}: end :: output_var;\n");
    let (mut constraints, mut tasks) = (String::new(), Vec::new());
    for job in JOBS {
        for (step, &(machine, length)) in job.iter().enumerate() {
            let start = format!("s{}", tasks.len());
            let is_last = step + 1 == job.len();
            let next = if is_last { "end".to_owned() } else { format!("s{}", tasks.len() + 1) };
            variables += &format!("var 0..{horizon}: {start} :: output_var;\n");
            constraints += &format!("constraint int_lin_le([1,-1],[{start},{next}],-{length});\n");
            tasks.push((machine, start, length));
        }
    }
    for machine in 0..JOBS.len() {
        let own = || tasks.iter().filter(|task| task.0 == machine);
        let (starts, lengths) = (list(own().map(|task| &task.1)), list(own().map(|task| task.2)));
        constraints += &format!("constraint pharos_disjunctive([{starts}],[{lengths}],true);\n");
    }
    let starts = list(tasks.iter().map(|task| &task.1));
    format!(
        "{variables}{constraints}\
         solve :: int_search([{starts},end],input_order,indomain_max,complete) minimize end;\n"
    )
}

/// Under `b`, which is tried first, bounds creep through `width` values before they cross.
/// Nothing sees through a cycle with two maxima, and `b` may not as well be false.
pub fn creeping(width: u64) -> String {
    format!(
        "var bool: b :: output_var;
         var 0..{width}: x;
         var 0..{width}: y;
         array [1..4] of var 0..{width}: z;
         constraint int_max(z[1], z[2], x);
         constraint int_max(z[3], z[4], y);
         constraint int_lt_imp(z[1], y, b);
         constraint int_lt_imp(z[2], y, b);
         constraint int_lt_imp(z[3], x, b);
         constraint int_lt_reif(z[4], x, b);
         solve :: bool_search([b], input_order, indomain_max, complete) satisfy;"
    )
}

/// A random weighted sum to minimise or maximise, through a sum within it, under covering rows.
pub fn weighted_cover(seed: u64) -> String {
    const ITEMS: usize = 7;
    let mut random = fastrand::Rng::with_seed(seed);
    let mut text = String::new();
    for item in 0..ITEMS {
        let low = random.i64(-2..=1);
        text += &format!("var {low}..{}: x{item} :: output_var;\n", low + random.i64(1..=2));
    }
    text += "var -200..200: part;\nvar -999..999: total :: output_var;\n";
    let mut sum = |relation: &str, count: usize, weights: [i64; 2], rest: [&str; 2], constant| {
        let items = random.choose_multiple(0..ITEMS, count);
        let weights = super::list(items.iter().map(|_| random.i64(weights[0]..=weights[1])));
        let items = super::list(items.iter().map(|item| format!("x{item}")));
        let [factors, others] = rest;
        format!(
            "constraint int_lin_{relation}([{weights}{factors}],[{items}{others}],{constant});\n"
        )
    };
    for row in 0..6 {
        text += &sum("le", 3, [-3, 1], ["", ""], row % 3 - 1);
    }
    text += &sum("eq", 4, [-2, 9], [",-1", ",part"], 1);
    let (relation, factors, goal) =
        [("eq", ",2,-1", "minimize"), ("le", ",3,-2", "minimize"), ("eq", ",-1,1", "maximize")]
            [seed as usize % 3];
    text += &sum(relation, 5, [1, 20], [factors, ",part,total"], 0);
    text + &format!("solve {goal} total;\n")
}
