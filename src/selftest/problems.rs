//! The problems of the self-tests. Between them they have every kind of record, for one lane and
//! for a team, and each constraint either defines a variable or rules out some solutions.

use std::fmt::Display;

use anyhow::{Context, Result};

use crate::kernel::image::Planning;
use crate::kernel::layout::Goal;
use crate::kernel::stepper;
use crate::options::Domains;
use crate::presolve::presolve;
use crate::workers::{Order, Request, Task};
use crate::{flatzinc, lower};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// To be listed.
    Solutions(u64),
    Count(u64),
    Optimum(i64),
}

#[derive(Clone, Debug)]
pub struct Problem {
    pub name: &'static str,
    pub flatzinc: String,
    pub answer: Answer,
}

impl Problem {
    /// It is not reduced, so the kernel gets the constraints as they are written.
    pub fn task(&self) -> Result<Task> {
        let goal = match self.answer {
            Answer::Solutions(_) => Goal::List,
            Answer::Count(_) => Goal::Count,
            Answer::Optimum(_) => Goal::Optimise,
        };
        let (explores, domains) = (goal == Goal::Optimise, Domains::Auto);
        let planning =
            Planning { outputs_first: !explores, departs: explores, ..Planning::default() };
        let request = Request {
            goal,
            order: Order::Free,
            explores,
            solution_limit: u64::MAX,
            domains,
            planning,
        };
        let model = lower::lower(&flatzinc::parse(self.name, &self.flatzinc)?)?;
        let presolved = presolve(model, |model| stepper::root_domains(model, domains))?;
        let task = presolved.model.map(|model| Task::new(model, request)).transpose()?;
        task.flatten().context("the problem has no solution")
    }
}

pub fn for_search(wide: bool, with_globals: bool) -> Vec<Problem> {
    let arithmetic = if wide { arithmetic(3_000_000_007) } else { arithmetic(7) };
    match with_globals {
        true => vec![arithmetic, swaps(), tours(), packing(), shop(true)],
        false => vec![arithmetic, swaps(), shop(false)],
    }
}

pub fn for_walks() -> Problem {
    let flatzinc = "
        var 1..5: a :: output_var; var 1..5: b :: output_var; var 1..5: c :: output_var;
        var 1..5: d :: output_var; var 1..5: e :: output_var; var 0..9: price; var 0..99: cost;
        constraint pharos_all_different([a, b, c, d, e], {});
        constraint array_int_element(a, [4, 9, 0, 7, 2], price);
        constraint int_lin_le([1, 1, -1], [b, c, d], 1);
        constraint int_lin_eq([1, 3, 2, 5, 1, -1], [price, b, c, d, e, cost], 0);
        solve minimize cost;";
    Problem { name: "assignment", flatzinc: flatzinc.into(), answer: Answer::Optimum(28) }
}

/// Its domains need the whole of a word of this many bits.
pub fn for_specialised(width: u32) -> Problem {
    let top = width - 2;
    let flatzinc = format!(
        "var 1..6: a :: output_var; var 1..6: b :: output_var; var 1..6: c :: output_var;
        var 1..6: d :: output_var; var -5..5: gap :: output_var; var 0..5: size :: output_var;
        var 0..{top}: sum :: output_var; var bool: near :: output_var; var bool: odd :: output_var;
        constraint pharos_all_different([a, b, c, d], {{}});
        constraint int_lin_eq([1, -1, -1], [a, b, gap], 0);
        constraint int_abs(gap, size);
        constraint int_lin_eq([{}, 3, 1, -1], [a, c, d, sum], 0);
        constraint int_lin_ne([1, -1], [c, d], 1);
        constraint int_le_reif(size, 2, near);
        constraint set_in_reif(sum, {{9, 13, 21, 27, 29, 35, 47, 59}}, odd);
        constraint bool_clause([near, odd], []);
        solve satisfy;",
        width / 8
    );
    let known = if width == u32::BITS { 139 } else { 194 };
    Problem { name: "sums", flatzinc, answer: Answer::Solutions(known) }
}

/// The propagators that take one lane. Some of the values are multiples of `scale`.
fn arithmetic(scale: i64) -> Problem {
    let (far, farther) = (9 * scale, 27 * scale);
    let flatzinc = format!(
        "var -3..3: a :: output_var; var {{-2, 0, 1, 3}}: b :: output_var; var 1..4: c :: output_var;
        var 1..4: d :: output_var; var -9..9: product; var -81..81: power; var -3..4: most;
        var -5..8: entry; var -9..9: item; var bool: less; var bool: same; var bool: two;
        var bool: among; var bool: beyond; var -{far}..{far}: scaled; var -{farther}..{farther}: large;
        constraint int_times(a, b, product);
        constraint int_pow(a, c, power);
        constraint array_int_maximum(most, [a, b, d]);
        constraint array_int_element(c, [8, -5, 2, 1], entry);
        constraint array_var_int_element(d, [product, entry, most, b], item);
        constraint pharos_all_different([a, b, c], {{}});
        constraint int_lin_ne([1, 2, -1], [a, b, d], 1);
        constraint int_lin_le([1, 2, -1, 1, 1], [item, most, entry, c, a], 14);
        constraint int_lt_reif(power, product, less);
        constraint int_eq_reif(item, d, same);
        constraint int_eq_reif(most, 2, two);
        constraint set_in_reif(product, {{-6, -2, 3, 9}}, among);
        constraint int_lin_eq([{scale}, -1], [product, scaled], 0);
        constraint int_times(scaled, a, large);
        constraint int_le_reif(scaled, large, beyond);
        constraint bool_clause([less, same, two, among], [beyond]);
        solve :: int_search([a, b, c, d], first_fail, indomain_split, complete) satisfy;"
    );
    Problem { name: "arithmetic", flatzinc, answer: Answer::Solutions(177) }
}

fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    format!("[{}]", Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(", "))
}

/// `x` is a list of `count` values that each lie next to their own place, or in it.
fn near_places(count: usize) -> String {
    let declare =
        |at: usize| format!("var {}..{}: x{at} :: output_var;\n", at.max(2) - 1, count.min(at + 1));
    let items = list((1..=count).map(|at| format!("x{at}")));
    String::from_iter((1..=count).map(declare))
        + &format!("array [1..{count}] of var int: x = {items};")
}

/// The propagators that take a team, with more items than it has lanes: two swaps of neighbours.
fn swaps() -> Problem {
    const COUNT: usize = 34;
    let (places, ones) = (near_places(COUNT), list([1; COUNT]));
    let each = |line: fn(usize) -> String| String::from_iter((1..=COUNT).map(line));
    let flags =
        each(|at| format!("var bool: stays{at}; var 0..1: stay{at}; var -1..1: shift{at};\n"));
    let links = each(|at| {
        format!(
            "constraint int_eq_reif(x{at}, {at}, stays{at}); constraint bool2int(stays{at}, stay{at});
            constraint int_lin_eq([1, -1], [x{at}, shift{at}], {at});\n"
        )
    });
    let stay = list((1..=COUNT).map(|at| format!("stay{at}")));
    let early = list((1..=12).map(|at| format!("stays{at}")));
    let shifts = list((1..=20).map(|at| format!("shift{at}")));
    let labels = list((1..=5 * COUNT).map(|at| at * at % 101));
    let weights = list((1..=COUNT).map(|at| at * at % 37));
    let flatzinc = format!(
        "var 1..{COUNT}: p :: output_var; var 1..{COUNT}: q :: output_var;
        var 1..{COUNT}: after_p; var 1..{COUNT}: after_q; var -1..1: most;
        var 1..{}: pair; var 0..100: label;
        var 0..36: weight_p; var 0..36: weight_q; {flags} {places} {links}
        constraint pharos_all_different(x, {{}});
        constraint int_lin_eq({ones}, {stay}, {});
        constraint int_lin_eq([1, -1], [after_p, p], 1);
        constraint int_lin_eq([1, -1], [after_q, q], 1);
        constraint array_var_int_element(p, x, after_p);
        constraint array_var_int_element(q, x, after_q);
        constraint int_lt(p, q);
        constraint array_int_element(p, {weights}, weight_p);
        constraint array_int_element(q, {weights}, weight_q);
        constraint int_lin_le([1, 1], [weight_p, weight_q], 22);
        constraint array_int_maximum(most, {shifts});
        constraint int_lin_eq([3, 2, -1], [p, q, pair], 0);
        constraint array_int_element(pair, {labels}, label);
        constraint bool_clause([], {early});
        solve :: int_search([p, q], input_order, indomain_split, complete) satisfy;",
        5 * COUNT,
        COUNT - 4
    );
    Problem { name: "swaps", flatzinc, answer: Answer::Solutions(60) }
}

/// The globals in their short forms.
fn tours() -> Problem {
    let flatzinc = "
        var 1..5: a :: output_var; var 1..5: b :: output_var; var 1..5: c :: output_var;
        var 1..5: d :: output_var; var 1..5: e :: output_var; var 1..5: v; var 1..5: w;
        var 1..5: x; var 1..5: y; var 1..5: z; var 0..3: low; var 2..4: room :: output_var;
        constraint pharos_subcircuit([a, b, c, d, e], 1);
        constraint pharos_inverse([a, b, c, d, e], 1, [v, w, x, y, z], 1);
        constraint pharos_among([a, w, c], 1..2, low);
        constraint pharos_cumulative([a, b, x, y], [2, 1, 2, 3], [1, 2, 2, low], room);
        constraint pharos_diffn([a, d, e], [v, x, z], [2, 2, 1], [2, 1, 3], true);
        solve :: int_search([a, b, c, d, e], dom_w_deg, indomain_median, complete) satisfy;";
    Problem { name: "tours", flatzinc: flatzinc.into(), answer: Answer::Solutions(64) }
}

/// The globals in their long forms: two swaps again, of which `p` is either.
fn packing() -> Problem {
    const COUNT: usize = 18;
    let (places, ones) = (near_places(COUNT), list([1; COUNT]));
    let inverses = String::from_iter((1..=COUNT).map(|at| format!("var 1..{COUNT}: y{at};\n")));
    let y = list((1..=COUNT).map(|at| format!("y{at}")));
    let odd = list((1..=COUNT).step_by(2).map(|at| format!("y{at}")));
    let (lengths, demands) =
        (list([2; COUNT]), list((1..=COUNT).map(|at| [3, 1, 3, 2, 2][at % 5])));
    let flatzinc = format!(
        "var 1..{COUNT}: p :: output_var; var 1..{COUNT}: after_p; {inverses} {places}
        constraint pharos_disjunctive(x, {ones}, true);
        constraint pharos_inverse(x, 1, {y}, 1);
        constraint pharos_among({odd}, {{1, 3, 5, 7, 9, 11, 13, 15, 17}}, 7);
        constraint pharos_cumulative(x, {lengths}, {demands}, 5);
        constraint int_lin_eq([1, -1], [after_p, p], 1);
        constraint array_var_int_element(p, x, after_p);
        solve :: int_search([p], input_order, indomain_split, complete) satisfy;"
    );
    Problem { name: "packing", flatzinc, answer: Answer::Count(102) }
}

/// Five tasks, of which the last is to start soonest.
fn shop(with_globals: bool) -> Problem {
    let machines = match with_globals {
        true => {
            "constraint pharos_disjunctive([a, d, e], [3, 2, 2], true);
            constraint pharos_cumulative([b, c, e], [2, 4, 2], [1, 1, 1], 1);"
        }
        false => {
            "constraint pharos_all_different([a, c, e], {});
            constraint int_lin_le([2, -1, -1], [e, b, d], -8);"
        }
    };
    let flatzinc = format!(
        "var 0..9: a :: output_var; var 0..9: b :: output_var; var 0..9: c :: output_var;
        var 0..9: d :: output_var; var 0..9: e :: output_var; var 0..9: last;
        constraint int_lin_le([1, -1], [a, b], -3);
        constraint int_lin_le([1, -1], [c, d], -4);
        {machines}
        constraint array_int_maximum(last, [b, d, e]);
        solve :: int_search([e, a, b, c, d], input_order, indomain_max, complete) minimize last;"
    );
    let known = if with_globals { 6 } else { 5 };
    Problem { name: "shop", flatzinc, answer: Answer::Optimum(known) }
}
