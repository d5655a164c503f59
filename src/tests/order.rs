//! The order in which solutions come, against a plain depth-first search.

use std::collections::BTreeSet;

use clap::ValueEnum;
use fastrand::Rng;

use super::one_worker;
use crate::lower;
use crate::model::{Constraint, Model, ValueOrder, VariableOrder, View};
use crate::options::{Domains, Options, Strategy};
use crate::tests::harness::{self, Case, Question, Size, classics, list, seeds};
use crate::workers::Order;

/// The values of each variable, ascending.
type Store = Vec<Vec<i64>>;
type Test = Box<dyn Fn(i64) -> bool>;

/// Searches a model of binary constraints, all of whose variables are in its phases.
struct Reference<'a> {
    model: &'a Model,
    /// Whether an inner value can be removed.
    has_holes: bool,
    solutions: Vec<Vec<i64>>,
    failures: usize,
}

fn values(store: &Store, view: View) -> Vec<i64> {
    let mut values: Vec<_> = store[view.variable.index()].iter().map(|&v| view.apply(v)).collect();
    values.sort_unstable();
    values
}

fn scope(constraint: &Constraint) -> Vec<usize> {
    let mut scope = Vec::new();
    constraint.for_each_view(|view| scope.push(view.variable.index()));
    scope.retain(|&variable| variable != 0);
    scope
}

impl Reference<'_> {
    /// Arc consistency.
    fn propagate(&self, store: &mut Store) {
        let mut before = Store::new();
        while *store != before {
            before = store.clone();
            for constraint in &self.model.constraints {
                let [first, second] = scope(constraint)[..] else { panic!("{constraint:?}") };
                for (own, other) in [(first, second), (second, first)] {
                    let mut solution = vec![0; store.len()];
                    store[own].retain(|&value| {
                        before[other].iter().any(|&support| {
                            (solution[own], solution[other]) = (value, support);
                            constraint.holds(&solution)
                        })
                    });
                }
            }
        }
    }

    /// The least key wins.
    fn key(&self, order: VariableOrder, view: View, values: &[i64]) -> (f64, f64) {
        let names = |constraint: &&Constraint| scope(constraint).contains(&view.variable.index());
        let degree = self.model.constraints.iter().filter(names).count() as f64;
        let size = values.len() as f64;
        match order {
            VariableOrder::InputOrder => (0.0, 0.0),
            VariableOrder::FirstFail => (size, 0.0),
            VariableOrder::AntiFirstFail => (-size, 0.0),
            VariableOrder::Smallest => (values[0] as f64, 0.0),
            VariableOrder::Largest => (-values[values.len() - 1] as f64, 0.0),
            VariableOrder::Occurrence => (-degree, 0.0),
            VariableOrder::MostConstrained => (size, -degree),
            VariableOrder::MaxRegret => ((values[0] - values[1]) as f64, 0.0),
            VariableOrder::DomWDeg => (size / degree.max(1.0), 0.0),
            VariableOrder::Random => unreachable!("chance has no reference"),
        }
    }

    /// The branches, from left to right.
    fn branches(&self, order: ValueOrder, values: &[i64]) -> Vec<Test> {
        let (low, high) = (values[0], values[values.len() - 1]);
        let (middle, median) = ((low + high).div_euclid(2), values[(values.len() - 1) / 2]);
        let up_to = |limit: i64| -> Vec<Test> {
            vec![Box::new(move |value| value <= limit), Box::new(move |value| value > limit)]
        };
        let taking = |taken: i64| -> Vec<Test> {
            let mut branches: Vec<Test> = vec![Box::new(move |value| value == taken)];
            if self.has_holes {
                branches.push(Box::new(move |value| value != taken));
            } else {
                branches.push(Box::new(move |value| value < taken));
                branches.push(Box::new(move |value| value > taken));
            }
            branches
        };
        let reversed = |branches: Vec<Test>| branches.into_iter().rev().collect();
        match order {
            ValueOrder::IndomainMin => up_to(low),
            ValueOrder::IndomainMax => reversed(up_to(high - 1)),
            ValueOrder::OutdomainMin => reversed(up_to(low)),
            ValueOrder::OutdomainMax => up_to(high - 1),
            ValueOrder::IndomainSplit => up_to(middle),
            ValueOrder::IndomainReverseSplit => reversed(up_to(middle)),
            ValueOrder::IndomainMedian => taking(median),
            ValueOrder::OutdomainMedian if self.has_holes || median == low => {
                reversed(taking(median))
            }
            ValueOrder::OutdomainMedian => up_to(median - 1),
            ValueOrder::IndomainMiddle => {
                taking(*values.iter().min_by_key(|&value| (2 * value - low - high).abs()).unwrap())
            }
            ValueOrder::IndomainInterval => {
                let gap = values.windows(2).find(|pair| pair[0] + 1 < pair[1]);
                up_to(gap.map_or(middle, |pair| pair[0]))
            }
            _ => unreachable!("chance has no reference"),
        }
    }

    fn search(&mut self, mut store: Store) {
        self.propagate(&mut store);
        if store.iter().any(Vec::is_empty) {
            self.failures += 1;
            return;
        }
        let choice = self.model.search.phases.iter().find_map(|phase| {
            let items = phase.items.iter().map(|&view| (view, values(&store, view)));
            let key = |item: &(View, Vec<i64>)| self.key(phase.variable_order, item.0, &item.1);
            let open = items.filter(|item| item.1.len() > 1);
            let best = open.min_by(|left, right| key(left).partial_cmp(&key(right)).unwrap());
            best.map(|(view, values)| (view, values, phase.value_order))
        });
        let Some((view, values, order)) = choice else {
            return self.solutions.push(store.concat());
        };
        for test in self.branches(order, &values) {
            if values.iter().any(|&value| test(value)) {
                let mut child = store.clone();
                child[view.variable.index()].retain(|&value| test(view.apply(value)));
                self.search(child);
            }
        }
    }
}

fn name(order: &impl ValueEnum) -> String {
    order.to_possible_value().unwrap().get_name().to_owned()
}

fn is_random(order: &impl ValueEnum) -> bool {
    name(order).contains("random")
}

/// Four variables in two phases. One is the negation of another, so that it is searched as a view.
fn binary_model(random: &mut Rng, choices: &str, relations: &[&str]) -> String {
    const VARIABLES: usize = 4;
    let mut text = "var -99..99: turned :: output_var;\n".to_owned();
    for variable in 0..VARIABLES {
        // Some domains span several words of a bitmap.
        let (step, origin) = (harness::pick(random, &[1, 1, 13]), random.i64(-4..=0));
        let domain: BTreeSet<_> = (0..5).map(|_| step * (origin + random.i64(0..=6))).collect();
        text += &format!("var {{{}}}: x{variable} :: output_var;\n", list(domain));
    }
    for second in 1..VARIABLES {
        let (first, relation) = (random.usize(..second), harness::pick(random, relations));
        text += &format!("constraint {relation}(x{first},x{second});\n");
    }
    text + &format!(
        "constraint int_plus(x1,turned,0);
         solve :: seq_search([int_search([x2,turned,x0],{choices},complete),
                              int_search([x3],input_order,indomain_max,complete)]) satisfy;"
    )
}

#[test]
fn one_worker_follows_each_pair_of_choices() {
    let variable_orders = VariableOrder::value_variants().iter().filter(|order| !is_random(*order));
    for variable_order in variable_orders {
        for value_order in ValueOrder::value_variants().iter().filter(|order| !is_random(*order)) {
            let choices = format!("{},{}", name(variable_order), name(value_order));
            let compared = seeds(12).filter(|&seed| compare_order(&choices, seed)).count();
            assert!(compared >= 6, "{choices}: only {compared} models were compared");
        }
    }
}

/// Returns false if the model has no solution, or if weights would have decided the order.
fn compare_order(choices: &str, seed: u64) -> bool {
    let has_holes = !seed.is_multiple_of(3);
    let (domains, relations): (_, &[_]) = match has_holes {
        true => (Domains::Bitmap, &["int_ne", "int_ne", "int_le"]),
        false => (Domains::Interval, &["int_le"]),
    };
    let case = Case::new(binary_model(&mut Rng::with_seed(seed), choices, relations));
    let options = Question::All.put_to(&Options { domains, ..one_worker() });
    let Some(job) = case.prepare(&options).job else { return false };
    let model = &job.task.model;
    let mut reference = Reference { model, has_holes, solutions: Vec::new(), failures: 0 };
    reference.search(model.domains.iter().map(|domain| domain.values().collect()).collect());
    if reference.failures > 0 && choices.contains("dom_w_deg") {
        return false;
    }
    let print = |values: &Vec<i64>| {
        case.program.format_solution(&lower::assignment(&case.program, model, values, None))
    };
    let expected: Vec<_> = reference.solutions.iter().map(print).collect();
    assert!(case.check(Question::All, &options).printed == expected, "{domains:?}\n{}", case.text);
    true
}

#[test]
fn a_random_choice_is_decided_by_the_seed() {
    let values = ValueOrder::value_variants().iter().filter(|order| is_random(*order));
    let values = values.map(|order| format!("input_order,{}", name(order)));
    for choices in values.chain(["random_order,indomain_min".to_owned()]) {
        let case = Case::new(classics::queens(7, 7, &choices));
        let order = |seed| case.check(Question::All, &Options { seed, ..one_worker() }).printed;
        assert_eq!(order(1), order(1), "{choices}");
        assert_ne!(order(1), order(2), "{choices}");
    }
}

#[test]
fn dom_w_deg_turns_to_the_variables_that_fail() {
    const DECOYS: usize = 16;
    let decoys = || (0..DECOYS).map(|decoy| format!("d{decoy}"));
    let pigeons = ["a", "b", "c", "d"];
    // The decoys have the better ratio at first, and the pigeons have a hole too few.
    let mut text: String = decoys().map(|name| format!("var 0..1: {name};\n")).collect();
    text.extend(pigeons.map(|name| format!("var 1..3: {name};\n")));
    for (position, first) in pigeons.iter().enumerate() {
        for second in &pigeons[..position] {
            text += &format!("constraint int_ne({first},{second});\n");
        }
    }
    for limit in DECOYS - 4..DECOYS {
        let (ones, decoys) = (list([1; DECOYS]), list(decoys()));
        text += &format!("constraint int_lin_ne([{ones}],[{decoys}],{limit});\n");
    }
    let searched = list(decoys().chain(pigeons.map(str::to_owned)));
    text += &format!("solve :: int_search([{searched}],dom_w_deg,indomain_min,complete) satisfy;");
    let run = Case::new(text).run(&one_worker());
    assert!(run.outcome.exhausted && run.printed.is_empty());
    let failures = run.statistics.total().failures;
    assert!((DECOYS as u64..1000).contains(&failures), "{failures} failures");
}

#[test]
fn several_threads_print_the_leftmost_solution_first() {
    for choices in
        ["input_order,indomain_min", "first_fail,indomain_median", "smallest,indomain_split"]
    {
        let case = Case::new(classics::queens(14, 14, choices));
        let leftmost = case.run(&one_worker()).printed;
        for solution_limit in [None, Some(20)] {
            let options =
                Options { threads: 0, strategy: Strategy::Auto, solution_limit, ..one_worker() };
            let mut prepared = case.prepare(&options);
            let job = prepared.job.as_mut().unwrap();
            // As on a machine with this many cores.
            (job.parameters.threads, job.parameters.in_rounds) = (4, false);
            (job.task.order, job.task.explores) = (Order::Leftmost, false);
            assert_eq!(case.run_prepared(prepared).printed[..1], leftmost, "{choices}");
        }
    }
}

#[test]
fn one_worker_is_repeatable_for_a_seed() {
    let mixed = seeds(30).map(|seed| harness::mixed(seed, Size::Large));
    for (seed, text) in (0..).zip(mixed.chain([classics::ruler(8)])) {
        let case = Case::new(text);
        let options = Options {
            strategy: Strategy::Auto,
            intermediate_solutions: true,
            seed,
            ..one_worker()
        };
        let [first, second] = [(); 2].map(|()| {
            let run = case.run(&options);
            (run.printed, run.outcome, run.statistics.total().nodes())
        });
        assert_eq!(first, second, "{}", case.text);
    }
}
