//! Solves a small program by trying every assignment on the solution checker.

use std::collections::BTreeSet;

use crate::flatzinc::{Argument, Assignment, Call, Declaration, Goal, Program, Type, Value};
use crate::verify;

/// Each distinct solution as it is printed, whatever the goal.
pub fn solutions(program: &Program) -> BTreeSet<String> {
    let mut printed = BTreeSet::new();
    for_each_solution(program, |solution| {
        printed.insert(program.format_solution(solution));
    });
    printed
}

/// The best value of the objective; `None` if there is no solution or no objective.
pub fn optimum(program: &Program) -> Option<i64> {
    let mut values = BTreeSet::new();
    for_each_solution(program, |solution| values.extend(verify::objective(program, solution)));
    if matches!(program.goal, Goal::Maximize(_)) { values.pop_last() } else { values.pop_first() }
}

pub fn for_each_solution(program: &Program, mut visit: impl FnMut(&Assignment)) {
    let mut due = vec![Vec::new(); program.variables.len() + 1];
    for call in &program.constraints {
        due[variables_needed(&call.arguments)].push(call);
    }
    let choices: Vec<_> = program.variables.iter().map(values).collect();
    extend(&mut Assignment(Vec::new()), &choices, &due, &mut visit);
}

/// `due[n]` holds the calls that can be checked once `n` variables have values.
fn extend(
    partial: &mut Assignment,
    choices: &[Vec<Value>],
    due: &[Vec<&Call>],
    visit: &mut impl FnMut(&Assignment),
) {
    let depth = partial.0.len();
    if !due[depth].iter().all(|call| verify::holds(call, partial)) {
        return;
    }
    let Some(values) = choices.get(depth) else {
        return visit(partial);
    };
    for value in values {
        partial.0.push(value.clone());
        extend(partial, choices, due, visit);
        partial.0.pop();
    }
}

fn variables_needed(arguments: &[Argument]) -> usize {
    let needs = arguments.iter().map(|argument| match argument {
        Argument::Variable(id) => id.0 as usize + 1,
        Argument::Array(items) => variables_needed(items),
        Argument::Int(_) | Argument::Float(_) | Argument::Set(_) => 0,
    });
    needs.max().unwrap_or(0)
}

/// How many values a variable can take.
pub fn choice_count(variable: &Declaration) -> f64 {
    let size = variable.domain.size() as f64;
    if variable.kind == Type::Set { size.exp2() } else { size }
}

fn values(variable: &Declaration) -> Vec<Value> {
    const MOST_CHOICES: f64 = 1e6;
    assert!(choice_count(variable) <= MOST_CHOICES, "`{}` is too wide to enumerate", variable.name);
    if variable.kind != Type::Set {
        return variable.domain.values().map(Value::Int).collect();
    }
    let subset = |mask: u32| {
        let elements = variable.domain.values().enumerate();
        elements.filter(|(bit, _)| mask >> bit & 1 == 1).map(|(_, value)| value).collect()
    };
    (0..1 << variable.domain.size()).map(subset).map(Value::Set).collect()
}
