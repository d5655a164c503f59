//! Shows that an objective has no bound, by a *ray*: a direction from a solution in which every
//! whole step gives another, and a better one.
//!
//! Around a solution each call is linear, or holds its variables still. So the directions that keep
//! them all true are the solutions of a linear program, and one of those is found exactly.

use std::collections::BTreeMap;

use crate::cdcl::exact::{Inequality, Optimum, Problem, Verdict};
use crate::flatzinc::{
    Argument, Assignment, Call, Comparison, Declaration, FloatPredicate, Goal, Predicate, Program,
    Reification, Type, Value,
};
use crate::model::floats::Limits;
use crate::real::{Function, Number, Rational, common_unit, exactly, nearest, total};
use crate::verify;

/// The verifier is shown the points that lie so many steps along a ray.
const STEPS_CHECKED: [i64; 2] = [1, 1000];
/// A ray with rounded weights must gain this many times what their rounding could.
const CLEAR_FACTOR: f64 = 100.0;

/// Weighted arguments.
type Terms<'a> = Vec<(Rational, &'a Argument)>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ray {
    /// There may be one that is not found.
    NotFound,
    /// It may be due to the rounding of a weight, or its steps are too long to check.
    Doubtful,
    Shown,
}

/// The directions from one solution.
struct Cone<'a> {
    solution: &'a Assignment,
    /// By variable: its column, if it has an end that is open.
    columns: Vec<Option<usize>>,
    problem: Problem,
    rounded: Vec<RoundedTerm>,
}

/// A term whose weight is rounded. Along a ray, its error would turn into a gain.
struct RoundedTerm {
    row: usize,
    column: usize,
    noise: f64,
}

pub fn starting_at(program: &Program, solution: &Assignment) -> Ray {
    let (sign, objective) = match &program.goal {
        Goal::Satisfy => return Ray::NotFound,
        Goal::Minimize(cost) => (Rational::NEG_ONE, cost),
        Goal::Maximize(gain) => (Rational::ONE, gain),
    };
    let mut cone = Cone::new(program, solution);
    let Some(column) = cone.column(objective) else { return Ray::NotFound };
    program.constraints.iter().for_each(|call| cone.keep_true(call));
    cone.problem.gains[column] = sign;
    let is_checked = |ray: &Optimum| {
        let change = |column: &Option<usize>| column.map(|column| ray.point[column].clone());
        let direction = cone.columns.iter().map(change).map(Option::unwrap_or_default);
        is_confirmed(program, solution, &Vec::from_iter(direction))
    };
    match cone.exact_ray(column) {
        Some(ray) if is_checked(&ray) => Ray::Shown,
        _ => match cone.rounded_ray(column) {
            Some(ray) if cone.gains_clearly(&ray) && is_checked(&ray) => Ray::Shown,
            Some(_) => Ray::Doubtful,
            None => Ray::NotFound,
        },
    }
}

/// The best direction, if it gains anything.
fn gaining(problem: &Problem) -> Option<Optimum> {
    match problem.solve(|optimum| optimum.bound <= Rational::ZERO) {
        Verdict::Optimal(ray) if ray.bound > Rational::ZERO => Some(ray),
        _ => None,
    }
}

/// Closes the open ends of a column at a distance.
fn close(limits: &mut Limits, distance: Rational) {
    limits[0].get_or_insert(-&distance);
    limits[1].get_or_insert(distance);
}

/// The second opinion. A point that does not fit in 64 bits cannot be checked, but the first must be.
fn is_confirmed(program: &Program, solution: &Assignment, direction: &[Rational]) -> bool {
    let pairs = || solution.0.iter().zip(direction);
    let whole = pairs().filter(|each| matches!(each.0, Value::Int(_))).map(|each| each.1);
    let Some(unit) = common_unit(whole) else { return false };
    let verdicts = STEPS_CHECKED.map(|steps| {
        let moved = pairs().map(|(value, change)| {
            let change = change * Rational::from(steps) / &unit;
            Some(match value {
                Value::Int(value) => Value::Int((change.trunc() + value).try_into().ok()?),
                Value::Float(value) => Value::Float(nearest(&(change + exactly(value.0))).into()),
                Value::Set(_) => value.clone(),
            })
        });
        Some(verify::check(program, &Assignment(moved.collect::<Option<_>>()?)).is_ok())
    });
    verdicts[0] == Some(true) && !verdicts.contains(&Some(false))
}

fn items(argument: &Argument) -> &[Argument] {
    if let Argument::Array(items) = argument { items } else { std::slice::from_ref(argument) }
}

fn difference<'a>(left: &'a Argument, right: &'a Argument) -> Terms<'a> {
    vec![(Rational::ONE, left), (Rational::NEG_ONE, right)]
}

/// How an integer may change: only within a range of its domain that has no end.
fn limits(declaration: &Declaration, value: &Value) -> Limits {
    let is_open = match (declaration.kind, value, declaration.domain.ranges()) {
        (Type::Float, ..) => [true; 2],
        (Type::Int, &Value::Int(value), ranges @ [first, ..]) if !declaration.finite => {
            let last = ranges[ranges.len() - 1];
            [first.0 == i64::MIN && value <= first.1, last.1 == i64::MAX && value >= last.0]
        }
        _ => [false; 2],
    };
    is_open.map(|is_open| (!is_open).then_some(Rational::ZERO))
}

impl<'a> Cone<'a> {
    fn new(program: &Program, solution: &'a Assignment) -> Self {
        let (mut columns, mut all_limits) = (Vec::new(), Vec::new());
        for (declaration, value) in program.variables.iter().zip(&solution.0) {
            let limits = Some(limits(declaration, value)).filter(|limits| limits.contains(&None));
            columns.push(limits.is_some().then_some(all_limits.len()));
            all_limits.extend(limits);
        }
        let gains = vec![Rational::ZERO; all_limits.len()];
        let problem = Problem { limits: all_limits, gains, rows: Vec::new() };
        Self { solution, columns, problem, rounded: Vec::new() }
    }

    /// One on which nothing with a rounded weight moves.
    fn exact_ray(&self, objective: usize) -> Option<Optimum> {
        let mut problem = self.problem.clone();
        close(&mut problem.limits[objective], Rational::ONE);
        for term in &self.rounded {
            close(&mut problem.limits[term.column], Rational::ZERO);
        }
        gaining(&problem)
    }

    /// The steepest one. Its objective is left free, so that the multipliers tell what moves that.
    fn rounded_ray(&self, objective: usize) -> Option<Optimum> {
        let mut problem = (!self.rounded.is_empty()).then(|| self.problem.clone())?;
        close(&mut problem.limits[objective], exactly(f64::MAX));
        problem.limits.iter_mut().for_each(|limits| close(limits, Rational::ONE));
        gaining(&problem)
    }

    fn gains_clearly(&self, ray: &Optimum) -> bool {
        let noise = |term: &RoundedTerm| {
            term.noise * nearest(&(&ray.multipliers[term.row] * &ray.point[term.column])).abs()
        };
        nearest(&ray.value) > CLEAR_FACTOR * self.rounded.iter().map(noise).sum::<f64>()
    }

    fn column(&self, argument: &Argument) -> Option<usize> {
        let Argument::Variable(id) = argument else { return None };
        self.columns[id.0 as usize]
    }

    /// Of a number that is finite.
    fn value(&self, argument: &Argument) -> Rational {
        let float = |value: f64| Number::of_literal(value).value;
        match *argument {
            Argument::Int(value) => value.into(),
            Argument::Float(value) => float(value),
            Argument::Variable(id) => match self.solution.0[id.0 as usize] {
                Value::Int(value) => value.into(),
                Value::Float(value) => float(value.0),
                Value::Set(_) => unreachable!("a set is no number"),
            },
            _ => unreachable!("the signature asks for a number"),
        }
    }

    /// The sum may not rise or, in an equation, change.
    fn restrain(&mut self, terms: Terms, is_equation: bool) {
        let mut merged = BTreeMap::<_, Rational>::new();
        for (weight, argument) in terms {
            let Some(column) = self.column(argument) else { continue };
            let literal = (!weight.is_int()).then(|| Number::of_literal(nearest(&weight)));
            if let Some(Number { noise, .. }) = literal.filter(|literal| !literal.is_exact()) {
                self.rounded.push(RoundedTerm { row: self.problem.rows.len(), column, noise });
            }
            *merged.entry(column).or_default() += weight;
        }
        let terms = merged.into_iter().filter(|term| !term.1.is_zero()).collect();
        self.problem.rows.push(Inequality { terms, limit: Rational::ZERO, is_equation });
    }

    fn hold_still(&mut self, argument: &Argument) {
        for item in items(argument) {
            if let Some(column) = self.column(item) {
                self.problem.limits[column] = [Some(Rational::ZERO), Some(Rational::ZERO)];
            }
        }
    }

    /// Keeps the comparison of a sum with 0 as true or as false as it is.
    fn compare(&mut self, comparison: Comparison, is_true: bool, mut terms: Terms) {
        let (is_equation, is_below) = match (comparison, is_true) {
            (Comparison::Equal, true) | (Comparison::NotEqual, false) => (true, true),
            (Comparison::AtMost | Comparison::Less, _) => (false, is_true),
            _ => {
                let values = terms.iter().map(|(weight, argument)| weight * self.value(argument));
                (false, total(values) < Rational::ZERO)
            }
        };
        terms.iter_mut().filter(|_| !is_below).for_each(|term| term.0 = -&term.0);
        self.restrain(terms, is_equation);
    }

    /// `sign * result` stays the greatest of the items, each times its weight.
    fn maximum(&mut self, items: Terms, sign: i64, result: &Argument) {
        let value = |position: &usize| &items[*position].0 * self.value(items[*position].1);
        let greatest = (0..items.len()).max_by_key(value);
        for (position, item) in items.iter().enumerate() {
            self.restrain(vec![item.clone(), ((-sign).into(), result)], Some(position) == greatest);
        }
    }

    fn keep_true(&mut self, call: &'a Call) {
        use {Comparison::*, FloatPredicate as F, Predicate::*};
        if call.variables().all(|id| self.columns[id.0 as usize].is_none()) {
            return;
        }
        let (is_true, arguments) = match (call.reification, &call.arguments[..]) {
            (Reification::Full | Reification::Half, [rest @ .., control]) => {
                (self.value(control).is_one(), rest)
            }
            (_, all) => (true, all),
        };
        if !is_true && call.reification == Reification::Half {
            return;
        }
        let comparison = match call.predicate {
            IntEq | IntLinEq | BoolLinEq | Float(F::FromInt) => Some(Equal),
            IntNe | IntLinNe => Some(NotEqual),
            IntLe | IntLt | IntLinLe => Some(AtMost),
            Float(F::Compare(comparison) | F::Linear(comparison)) => Some(comparison),
            _ => None,
        };
        let signed = |sign: i64, items: &'a [Argument]| {
            items.iter().map(|item| (sign.into(), item)).collect()
        };
        match (comparison, call.predicate, arguments) {
            (Some(comparison), _, [left, right]) => {
                self.compare(comparison, is_true, difference(left, right))
            }
            (Some(comparison), _, [weights, terms, total]) => {
                let terms =
                    items(weights).iter().map(|weight| self.value(weight)).zip(items(terms));
                self.compare(
                    comparison,
                    is_true,
                    terms.chain([(Rational::NEG_ONE, total)]).collect(),
                );
            }
            (_, IntPlus | Float(F::Plus), [left, right, total]) => {
                self.restrain(
                    [difference(left, total), vec![(Rational::ONE, right)]].concat(),
                    true,
                );
            }
            (_, IntTimes | Float(F::Apply(Function::Product)), [left, right, result]) => {
                // One factor stands still: one that must, or else the one that is further from 0.
                let stillness =
                    |factor: &&Argument| (self.column(factor).is_none(), self.value(factor).sqr());
                let (still, moving) = if stillness(&left) > stillness(&right) {
                    (left, right)
                } else {
                    (right, left)
                };
                self.hold_still(still);
                self.restrain(vec![(self.value(still), moving), (Rational::NEG_ONE, result)], true);
            }
            (_, Float(F::Apply(Function::Quotient)), [dividend, divisor, result]) => {
                self.hold_still(divisor);
                self.restrain(
                    vec![(self.value(divisor), result), (Rational::NEG_ONE, dividend)],
                    true,
                );
            }
            (_, IntAbs | Float(F::Abs), [item, result]) => {
                self.maximum(difference(item, item), 1, result)
            }
            (_, IntMax | Float(F::Apply(Function::Maximum)), [items @ .., result]) => {
                self.maximum(signed(1, items), 1, result)
            }
            (_, IntMin | Float(F::Min), [items @ .., result]) => {
                self.maximum(signed(-1, items), -1, result)
            }
            (_, ArrayIntMaximum | Float(F::ArrayMaximum), [result, array]) => {
                self.maximum(signed(1, items(array)), 1, result)
            }
            (_, ArrayIntMinimum | Float(F::ArrayMinimum), [result, array]) => {
                self.maximum(signed(-1, items(array)), -1, result)
            }
            (_, Element | Float(F::Element), [index, array, result]) => {
                self.hold_still(index);
                let item = &items(array)[nearest(&self.value(index)) as usize - 1];
                self.restrain(difference(item, result), true);
            }
            (_, Float(F::Within), [item, Argument::Float(low), Argument::Float(high)])
                if is_true =>
            {
                for (sign, _) in [(-1, low), (1, high)].into_iter().filter(|end| end.1.is_finite())
                {
                    self.restrain(vec![(sign.into(), item)], false);
                }
            }
            _ => arguments.iter().for_each(|argument| self.hold_still(argument)),
        }
    }
}
