//! Finds the float functions that constrain their arguments though no switch guards them. The
//! compiler takes them for total, and so posts them at the root wherever they are used.

use rustc_hash::FxHashMap;

use crate::flatzinc::{Argument, Call, FloatPredicate, Predicate, Program, Reification};
use crate::real::{Function, Span};

/// The first such call that has no value somewhere in its argument's declared range.
pub fn partial_call(program: &Program) -> Option<&Call> {
    let range = |call: &Call| match (call.predicate, call.reification, &call.arguments[..]) {
        (
            Predicate::Float(FloatPredicate::Within),
            Reification::Plain,
            &[Argument::Variable(id), Argument::Float(low), Argument::Float(high)],
        ) => Some((id, Span::new(low, high))),
        _ => None,
    };
    let ranges: FxHashMap<_, _> = program.constraints.iter().filter_map(range).collect();
    let span = |argument: &Argument| match argument {
        Argument::Float(value) => Span::point(*value),
        Argument::Variable(id) => ranges.get(id).copied().unwrap_or(Span::ALL),
        _ => Span::ALL,
    };
    program.constraints.iter().find(|call| {
        let Predicate::Float(FloatPredicate::Apply(function)) = call.predicate else {
            return false;
        };
        let first = span(&call.arguments[0]);
        match function {
            Function::Ln | Function::Log2 | Function::Log10 => first.low <= 0.0,
            Function::Asin | Function::Acos => first.magnitude() > 1.0,
            Function::Atanh => first.magnitude() >= 1.0,
            Function::Acosh => first.low < 1.0,
            Function::Power => {
                let Span { low, high } = span(&call.arguments[1]);
                let is_whole = low == high && low.fract() == 0.0;
                first.low <= 0.0 && low < 0.0 || first.low < 0.0 && !is_whole
            }
            _ => false,
        }
    })
}
