//! Constant arguments that satisfy a predicate.
//!
//! Plain comparisons are drawn from their signatures until they hold. The others are built to
//! hold, or nearly; the solution checker has the last word in either case.

use std::sync::Arc;

use super::pick;
use super::sketch::{Sketch, items};
use crate::flatzinc::signature::{Parameter, Signature};
use crate::flatzinc::{Argument, Assignment, Call, Items, Predicate, Reification, Strength, Type};
use crate::int_set::IntSet;
use crate::{model, verify};

/// Arguments for `signature` that make it hold or, if `spoiled`, narrowly miss.
pub fn draw(sketch: &mut Sketch, signature: &'static Signature, spoiled: bool) -> Vec<Argument> {
    // If no attempt gives the wanted outcome, the last is still a well-formed call.
    const ATTEMPTS: usize = 100;
    let control = sketch.random.bool();
    let mut arguments = Vec::new();
    for _ in 0..ATTEMPTS {
        arguments = attempt(sketch, signature);
        if spoiled || (signature.reification != Reification::Plain && !control) {
            nudge(sketch, signature, &mut arguments);
        }
        if signature.reification != Reification::Plain {
            arguments.push(Argument::Int(control.into()));
        }
        if holds(signature, &arguments) != spoiled {
            break;
        }
    }
    arguments
}

fn holds(signature: &'static Signature, arguments: &[Argument]) -> bool {
    let Signature { ref name, predicate, reification, .. } = *signature;
    let (arguments, strength) = (arguments.into(), Strength::Default);
    let call = Call { predicate, reification, name, arguments, strength, line: 0 };
    verify::holds(&call, &Assignment(Vec::new()))
}

/// Draws one value afresh, among those that a variable could stand for.
fn nudge(sketch: &mut Sketch, signature: &Signature, arguments: &mut [Argument]) {
    let position = sketch.random.usize(..arguments.len());
    let parameter = signature.parameters[position];
    let mut values = items(&arguments[position]).to_vec();
    let target = match parameter {
        Parameter { constant: true, .. } => None,
        Parameter { array: true, .. } => sketch.random.choice(&mut values),
        _ => values.first_mut(),
    };
    match (target, parameter.kind) {
        (Some(Argument::Int(value)), Type::Int) => {
            *value += pick(&mut sketch.random, &[-2, -1, 1, 2])
        }
        (Some(target), kind) => *target = sketch.constant(kind),
        (None, _) => return,
    }
    arguments[position] = if parameter.array {
        Argument::Array(values.into_iter().collect())
    } else {
        values.remove(0)
    };
}

/// Well-formed arguments, without the reifying Boolean.
fn attempt(sketch: &mut Sketch, signature: &Signature) -> Vec<Argument> {
    use Predicate::*;
    let reified = signature.reification != Reification::Plain;
    let parameters = &signature.parameters[..signature.parameters.len() - usize::from(reified)];
    let length = pick(&mut sketch.random, &[0, 1, 2, 2, 3, 3, 3, 4, 4, 4, 5, 6]);
    let length = length.max(sketch.shortest_array);
    match signature.predicate {
        IntEq | BoolEq | SetEq => vec![sketch.constant(parameters[0].kind); 2],
        IntNe | IntLe | IntLt | BoolLe | BoolLt | BoolNe | BoolAnd | BoolOr | ArrayBoolAnd
        | ArrayBoolOr | ArrayBoolXor | SetIn | SetNe | SetLe | SetLt | SetSubset | SetSuperset => {
            parameters.iter().map(|&parameter| any(sketch, parameter, length)).collect()
        }
        BoolClause => {
            let positive = sketch.random.usize(..=length);
            vec![
                any(sketch, parameters[0], positive),
                any(sketch, parameters[1], length - positive),
            ]
        }
        Bool2Int => vec![sketch.constant(Type::Bool); 2],
        IntLinEq | IntLinNe | IntLinLe | BoolLinEq | BoolLinLe => linear(sketch, signature, length),
        IntAbs | IntPlus | IntTimes | IntDiv | IntMod | IntMin | IntMax | IntPow => {
            function(sketch, signature.predicate).into_iter().map(Argument::Int).collect()
        }
        ArrayIntMaximum | ArrayIntMinimum => {
            let mut items = sketch.values(Type::Int, length.max(1));
            let result = pick(&mut sketch.random, &items);
            let clamp = if signature.predicate == ArrayIntMaximum { i64::min } else { i64::max };
            items.iter_mut().for_each(|item| *item = clamp(*item, result));
            vec![Argument::Int(result), ints(items)]
        }
        Element | SetElement => {
            let kind = parameters[2].kind;
            let items: Items = (0..length).map(|_| sketch.constant(kind)).collect();
            let index = sketch.random.usize(..length.max(1));
            let result = items.get(index).cloned().unwrap_or_else(|| sketch.constant(kind));
            vec![Argument::Int(index as i64 + 1), Argument::Array(items), result]
        }
        Element2d => element_2d(sketch, parameters[6].kind),
        SetCard => {
            let elements = sketch.set();
            let size = Argument::Int(elements.size() as i64);
            vec![set(elements), size]
        }
        SetUnion | SetIntersect | SetDiff | SetSymdiff => {
            set_operation(sketch, signature.predicate)
        }
        Table => table(sketch, parameters[0].kind, length.clamp(1, 4)),
        Float(_) => unreachable!("a sketch is discrete"),
        Global => model::Global::witness(sketch, &signature.name, length),
    }
}

fn any(sketch: &mut Sketch, parameter: Parameter, length: usize) -> Argument {
    if parameter.array {
        Argument::Array((0..length).map(|_| sketch.constant(parameter.kind)).collect())
    } else {
        sketch.constant(parameter.kind)
    }
}

pub fn ints(values: impl IntoIterator<Item = i64>) -> Argument {
    Argument::Array(values.into_iter().map(Argument::Int).collect())
}

pub fn set(values: IntSet) -> Argument {
    Argument::Set(Arc::new(values))
}

fn linear(sketch: &mut Sketch, signature: &Signature, length: usize) -> Vec<Argument> {
    // Large enough for sums to pass 32 bits, and small enough for them to stay well within 64.
    const LARGE: i64 = 9_000_000;
    const LARGEST_TERM: i64 = 1 << 56;
    let scale = pick(&mut sketch.random, &[1, 1, 1, 1, 1, 1, 2, 100 * LARGE]);
    let values = sketch.values(signature.parameters[1].kind, length);
    let scale = if sketch.has_small_values() { scale } else { scale.min(LARGE) };
    // A value taken over from another constraint may be a large product.
    let largest = values.iter().map(|value| value.abs()).fold(1, i64::max);
    let scale = scale.min((LARGEST_TERM / largest).max(1));
    let mut coefficient = || scale * pick(&mut sketch.random, &[-5, -2, -1, -1, 0, 1, 1, 1, 2, 3]);
    let coefficients: Vec<_> = values.iter().map(|_| coefficient()).collect();
    let sum: i64 = coefficients.iter().zip(&values).map(|(factor, value)| factor * value).sum();
    let slack = match signature.predicate {
        Predicate::IntLinEq | Predicate::BoolLinEq => 0,
        _ => sketch.random.i64(-2..=1),
    };
    vec![ints(coefficients), ints(values), Argument::Int(sum + slack)]
}

fn function(sketch: &mut Sketch, predicate: Predicate) -> Vec<i64> {
    let (left, right) = (sketch.value(Type::Int), sketch.value(Type::Int));
    let small = sketch.random.i64(-3..=4);
    let operand = if sketch.has_small_values() { right } else { small };
    let (right, result) = match predicate {
        Predicate::IntAbs => return vec![left, left.abs()],
        Predicate::IntPlus => (right, Some(left + right)),
        Predicate::IntMin => (right, Some(left.min(right))),
        Predicate::IntMax => (right, Some(left.max(right))),
        Predicate::IntTimes => (operand, left.checked_mul(operand)),
        Predicate::IntDiv => (operand, left.checked_div(operand)),
        Predicate::IntMod => (operand, left.checked_rem(operand)),
        _ => {
            let power = left.checked_pow(small.unsigned_abs() as u32);
            (
                small,
                if small < 0 { power.and_then(|power| 1_i64.checked_div(power)) } else { power },
            )
        }
    };
    // A result stays small enough to be an operand of the next constraint.
    const LARGEST_RESULT: i64 = 1 << 36;
    vec![left, right, result.filter(|result| result.abs() <= LARGEST_RESULT).unwrap_or(0)]
}

fn set_operation(sketch: &mut Sketch, predicate: Predicate) -> Vec<Argument> {
    let (left, right) = (sketch.set(), sketch.set());
    let (either, both) = (left.union(&right), left.intersection(&right));
    let result = match predicate {
        Predicate::SetUnion => either,
        Predicate::SetIntersect => both,
        Predicate::SetDiff => left.intersection(&right.complement()),
        _ => either.intersection(&both.complement()),
    };
    vec![set(left), set(right), set(result)]
}

/// The first index of an array.
pub fn base(sketch: &mut Sketch) -> i64 {
    let anywhere = sketch.value(Type::Int);
    pick(&mut sketch.random, &[0, 1, 1, -2, anywhere])
}

fn element_2d(sketch: &mut Sketch, kind: Type) -> Vec<Argument> {
    let (rows, columns) = (sketch.random.i64(1..=3), sketch.random.i64(1..=3));
    let (row, column) = (sketch.random.i64(0..rows), sketch.random.i64(0..columns));
    let (row_base, column_base) = (base(sketch), base(sketch));
    let cells = sketch.values(kind, (rows * columns) as usize);
    let result = Argument::Int(cells[(row * columns + column) as usize]);
    let numbers = [row + row_base, column + column_base, row_base, column_base, columns];
    numbers.map(Argument::Int).into_iter().chain([ints(cells), result]).collect()
}

pub fn permutation(sketch: &mut Sketch, length: usize) -> Vec<usize> {
    let mut order: Vec<_> = (0..length).collect();
    sketch.random.shuffle(&mut order);
    order
}

pub fn indices(positions: Vec<usize>, base: i64) -> Argument {
    ints(positions.into_iter().map(|position| base + position as i64))
}

/// Durations, demands or the sides of boxes.
pub fn sizes(sketch: &mut Sketch, length: usize) -> Vec<i64> {
    (0..length).map(|_| pick(&mut sketch.random, &[0, 1, 1, 2, 2, 3])).collect()
}

/// Values within `width` of each other, so that tasks and boxes get in each other's way.
pub fn crowded(sketch: &mut Sketch, length: usize, width: i64) -> Vec<i64> {
    let origin = if sketch.chance(0.5) { 0 } else { sketch.value(Type::Int) };
    (0..length).map(|_| origin + sketch.random.i64(0..=width)).collect()
}

fn table(sketch: &mut Sketch, kind: Type, columns: usize) -> Vec<Argument> {
    // The longer tables pass one and two words of a bitmap of rows.
    let rows = pick(&mut sketch.random, &[0, 1, 2, 3, 4, 6, 9, 12, 33, 70]);
    let cells = sketch.values(kind, rows * columns);
    let row = sketch.random.choice(cells.chunks(columns)).map(<[i64]>::to_vec);
    vec![ints(row.unwrap_or_else(|| sketch.values(kind, columns))), ints(cells)]
}
