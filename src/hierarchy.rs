//! `goal_hierarchy`: optimises goals one after another, each among the best solutions of those before.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use crate::flatzinc::{
    Annotation, Argument, Assignment, Call, DeclarationId, Goal, Program, Type, Value,
};
use crate::options::Options;
use crate::solve::Outcome;
use crate::verify;

const ANNOTATION: &str = "goal_hierarchy";
/// A float goal that is not exact may give way by this to those after it, times any size above 1.
const FLOAT_SLACK: f64 = 1e-11;
/// Unless it has no more than so many decimals after its first digit, and so was hardly rounded.
const ROUND_DECIMALS: usize = 8;

/// Takes a batch of a program's solutions.
pub type Print<'a> = dyn FnMut(&Program, &[Assignment]) -> Result<()> + 'a;

/// Calls `optimise` for each goal, with the solution that it must match or beat. Without a
/// hierarchy, it calls that just once on the program as it is.
pub fn solve(
    program: &mut Arc<Program>,
    options: &Options,
    mut optimise: impl FnMut(&Arc<Program>, &Options, Option<Assignment>, &mut Print) -> Result<Outcome>,
    print: &mut Print,
) -> Result<Outcome> {
    let goals = take_goals(Arc::make_mut(program))?;
    if goals.is_empty() {
        return optimise(program, options, None, print);
    }
    ensure!(!options.count, "--count needs a model without goals, and this has a {ANNOTATION}");
    let prints_each =
        options.all_solutions || options.intermediate_solutions || options.solution_limit.is_some();
    let limit = options.solution_limit.filter(|&limit| limit > 0);
    let mut own_options = options.clone();
    // The warm starts are no reason to follow an annotation.
    own_options.free_search |= program.annotations.is_empty()
        && options.variable_order.is_none()
        && options.value_order.is_none();
    let annotations = program.annotations.len();

    let (mut best, mut printed, mut is_optimal) = (None::<Assignment>, 0, true);
    let mut outcome = Outcome::default();
    for goal in goals {
        let stage = Arc::make_mut(program);
        stage.constraints.extend(best.as_ref().map(|best| settled(stage, best, outcome)));
        stage.goal = goal;
        stage.constraints.extend(best.as_ref().map(|best| bound(stage, best, false)));
        stage.annotations.truncate(annotations);
        stage.annotations.extend(best.as_ref().map(|best| warm_start(stage, best)));
        // A later stage may begin by finding a solution that is no better.
        own_options.solution_limit =
            limit.map(|limit| (limit - printed).saturating_add(best.is_some().into()));

        let result = optimise(program, &own_options, best.clone(), &mut |stage, batch| {
            for solution in batch {
                if best.as_ref().is_some_and(|best| !improves(stage, best, solution)) {
                    continue;
                }
                if prints_each && Some(printed) != limit {
                    print(stage, std::slice::from_ref(solution))?;
                    printed += 1;
                }
                best = Some(solution.clone());
            }
            Ok(())
        });
        // A stage that fails, as when it cannot start a thread, must not lose those before it.
        if let (Err(_), Some(best), false) = (&result, &best, prints_each) {
            print(program, std::slice::from_ref(best))?;
        }
        outcome = result?;
        // A ray shows nothing among solutions that may not be the best for the earlier goals.
        outcome.is_unbounded &= is_optimal;
        is_optimal &= outcome.exhausted && Some(printed) != limit;
        if outcome.solutions == 0 || outcome.is_unbounded || Some(printed) == limit {
            is_optimal &= best.is_none();
            break;
        }
    }
    if let Some(best) = best.filter(|_| !prints_each) {
        print(program, &[best])?;
        printed = 1;
    }
    Ok(Outcome { solutions: printed, exhausted: is_optimal, ..outcome })
}

/// Removes the annotation. The solve item's own objective, if it has one, comes before its goals.
fn take_goals(program: &mut Program) -> Result<Vec<Goal>> {
    let is_hierarchy = |annotation: &mut Annotation| matches!(annotation, Annotation::Call(name, _) if &**name == ANNOTATION);
    let mut goals = Vec::new();
    for hierarchy in program.annotations.extract_if(.., is_hierarchy) {
        read_goals(&hierarchy, &mut goals)?;
    }
    for goal in &goals {
        if let Goal::Minimize(Argument::Variable(id)) | Goal::Maximize(Argument::Variable(id)) =
            goal
        {
            let declaration = &program.variables[id.0 as usize];
            ensure!(
                declaration.kind != Type::Set,
                "the goal `{}` is a set, not a number",
                declaration.name
            );
        }
    }
    if !goals.is_empty() && !matches!(program.goal, Goal::Satisfy) {
        goals.insert(0, program.goal.clone());
    }
    Ok(goals)
}

fn read_goals(annotation: &Annotation, goals: &mut Vec<Goal>) -> Result<()> {
    let (name, arguments) = match annotation {
        Annotation::List(items) => {
            return items.iter().try_for_each(|item| read_goals(item, goals));
        }
        Annotation::Value(Argument::Array(items)) if items.is_empty() => return Ok(()),
        Annotation::Call(name, arguments) => (&**name, &arguments[..]),
        _ => bail!("{ANNOTATION} takes a list of goals, such as `min_goal(x)`"),
    };
    let direction = match (name, arguments) {
        (ANNOTATION, [list]) => return read_goals(list, goals),
        ("min_goal" | "int_min_goal" | "float_min_goal", _) => Goal::Minimize,
        ("max_goal" | "int_max_goal" | "float_max_goal" | "sat_goal", _) => Goal::Maximize,
        _ => bail!("`{name}` is not a goal that {ANNOTATION} takes"),
    };
    match arguments {
        [Annotation::Value(variable @ Argument::Variable(_))] => {
            goals.push(direction(variable.clone()))
        }
        // Every solution is as good as any other at a constant.
        [Annotation::Value(Argument::Int(_) | Argument::Float(_))] => {
            goals.push(direction(Argument::Int(0)))
        }
        _ => bail!("`{name}` takes one variable"),
    }
    Ok(())
}

/// The sign of a change that makes the objective worse.
fn worse(program: &Program) -> f64 {
    if matches!(program.goal, Goal::Minimize(_)) { 1.0 } else { -1.0 }
}

fn improves(program: &Program, best: &Assignment, other: &Assignment) -> bool {
    let value = |solution| {
        (verify::objective(program, solution), verify::float_objective(program, solution))
    };
    match program.goal {
        Goal::Minimize(_) => value(other) < value(best),
        _ => value(other) > value(best),
    }
}

/// The program's objective stays as it is in `best`, with which its search had this outcome.
fn settled(program: &Program, best: &Assignment, outcome: Outcome) -> Call {
    let is_last = outcome.float_objective.map(f64::from) == verify::float_objective(program, best);
    match (&program.goal, outcome.exact_objective.filter(|_| is_last)) {
        (Goal::Minimize(goal) | Goal::Maximize(goal), Some(fraction)) => {
            let [above, below] = fraction.map(|part| Argument::Float(worse(program) * part.0));
            let list = |item: Argument| Argument::Array([item].into_iter().collect());
            Call::named("float_lin_le", [list(below), list(goal.clone()), above].into())
        }
        _ => bound(program, best, true),
    }
}

/// The program's objective is as good as in `best` and, unless it `is_settled`, may be better.
fn bound(program: &Program, best: &Assignment, is_settled: bool) -> Call {
    let (name, value) = match verify::float_objective(program, best) {
        Some(value) => {
            // A later goal would use the slack, and turn 2.5 into 2.499999999925.
            let is_round = format!("{value:.ROUND_DECIMALS$e}").parse() == Ok(value);
            let slack = if is_round { 0.0 } else { FLOAT_SLACK * value.abs().max(1.0) };
            ("float_le", Argument::Float(value + worse(program) * slack))
        }
        None => {
            let value = verify::objective(program, best).expect("a stage has a goal");
            (if is_settled { "int_eq" } else { "int_le" }, Argument::Int(value))
        }
    };
    let arguments = match &program.goal {
        Goal::Minimize(cost) => [cost.clone(), value],
        Goal::Maximize(gain) => [value, gain.clone()],
        Goal::Satisfy => unreachable!("a stage has a goal"),
    };
    Call::named(name, arguments.into())
}

/// With the goals so far at their best, even a first solution could be hard to find again.
fn warm_start(program: &Program, best: &Assignment) -> Annotation {
    let decisions = (0..).zip(&best.0).filter(|&(id, _)| !program.variables[id as usize].derived);
    let pairs = decisions.map(|(id, value)| {
        let value = match value {
            Value::Int(value) => Argument::Int(*value),
            Value::Float(value) => Argument::Float(value.0),
            Value::Set(set) => Argument::Set(Arc::new(set.clone())),
        };
        (Argument::Variable(DeclarationId(id)), value)
    });
    let (variables, values): (Vec<_>, Vec<_>) = pairs.unzip();
    let list = |items: Vec<_>| Annotation::Value(Argument::Array(items.into_iter().collect()));
    Annotation::Call("warm_start".into(), vec![list(variables), list(values)])
}
