//! The name and parameters of every accepted predicate.
//!
//! A call that passes these checks can be indexed by later stages without any of their own.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::{Argument, Comparison, FloatPredicate, Predicate, Reification};
use crate::model;
pub use crate::parameter::Parameter;
use crate::parameter::{
    BOOL, BOOLS, FLAGS, FLOAT, FLOATS, INT, INTS, NUMBER, NUMBERS, REAL, REALS, SET, SETS, VALUES,
};
use crate::real::Function;

/// The endings that a name takes, and what each means.
type Forms = &'static [(&'static str, Reification)];

const PLAIN: Forms = &[("", Reification::Plain)];
const REIFIABLE: Forms =
    &[("", Reification::Plain), ("_reif", Reification::Full), ("_imp", Reification::Half)];
/// The bare name already takes the result as its last argument.
const CONNECTIVE: Forms = &[("", Reification::Full), ("_imp", Reification::Half)];

/// The parameters leave out the reifying Boolean. The globals declare their own predicates.
#[rustfmt::skip] // One row to a line.
const TABLE: &[(&str, Predicate, Forms, &[Parameter])] = {
    use Predicate::*;
    &[
        ("int_eq", IntEq, REIFIABLE, &[INT, INT]),
        ("int_ne", IntNe, REIFIABLE, &[INT, INT]),
        ("int_le", IntLe, REIFIABLE, &[INT, INT]),
        ("int_lt", IntLt, REIFIABLE, &[INT, INT]),
        ("int_lin_eq", IntLinEq, REIFIABLE, &[NUMBERS, INTS, NUMBER]),
        ("int_lin_ne", IntLinNe, REIFIABLE, &[NUMBERS, INTS, NUMBER]),
        ("int_lin_le", IntLinLe, REIFIABLE, &[NUMBERS, INTS, NUMBER]),
        ("int_abs", IntAbs, PLAIN, &[INT, INT]),
        ("int_plus", IntPlus, PLAIN, &[INT, INT, INT]),
        ("int_times", IntTimes, PLAIN, &[INT, INT, INT]),
        ("int_div", IntDiv, PLAIN, &[INT, INT, INT]),
        ("int_mod", IntMod, PLAIN, &[INT, INT, INT]),
        ("int_min", IntMin, PLAIN, &[INT, INT, INT]),
        ("int_max", IntMax, PLAIN, &[INT, INT, INT]),
        ("int_pow", IntPow, PLAIN, &[INT, INT, INT]),
        ("int_pow_fixed", IntPow, PLAIN, &[INT, NUMBER, INT]),
        ("array_int_maximum", ArrayIntMaximum, PLAIN, &[INT, INTS]),
        ("array_int_minimum", ArrayIntMinimum, PLAIN, &[INT, INTS]),

        ("bool2int", Bool2Int, PLAIN, &[BOOL, INT]),
        ("bool_eq", BoolEq, REIFIABLE, &[BOOL, BOOL]),
        ("bool_le", BoolLe, REIFIABLE, &[BOOL, BOOL]),
        ("bool_lt", BoolLt, REIFIABLE, &[BOOL, BOOL]),
        ("bool_not", BoolNe, PLAIN, &[BOOL, BOOL]),
        ("bool_xor", BoolNe, PLAIN, &[BOOL, BOOL]),
        ("bool_xor", BoolNe, CONNECTIVE, &[BOOL, BOOL]),
        ("bool_and", BoolAnd, CONNECTIVE, &[BOOL, BOOL]),
        ("bool_or", BoolOr, CONNECTIVE, &[BOOL, BOOL]),
        ("array_bool_and", ArrayBoolAnd, CONNECTIVE, &[BOOLS]),
        ("array_bool_or", ArrayBoolOr, CONNECTIVE, &[BOOLS]),
        ("array_bool_xor", ArrayBoolXor, PLAIN, &[BOOLS]),
        ("bool_clause", BoolClause, REIFIABLE, &[BOOLS, BOOLS]),
        ("bool_lin_eq", BoolLinEq, PLAIN, &[NUMBERS, BOOLS, INT]),
        ("bool_lin_le", BoolLinLe, PLAIN, &[NUMBERS, BOOLS, NUMBER]),

        ("array_int_element", Element, PLAIN, &[INT, NUMBERS, INT]),
        ("array_bool_element", Element, PLAIN, &[INT, FLAGS, BOOL]),
        ("array_set_element", SetElement, PLAIN, &[INT, VALUES.array(), SET]),
        ("array_var_int_element", Element, PLAIN, &[INT, INTS, INT]),
        ("array_var_bool_element", Element, PLAIN, &[INT, BOOLS, BOOL]),
        ("array_var_set_element", SetElement, PLAIN, &[INT, SETS, SET]),

        ("set_in", SetIn, REIFIABLE, &[INT, SET]),
        ("set_eq", SetEq, REIFIABLE, &[SET, SET]),
        ("set_ne", SetNe, REIFIABLE, &[SET, SET]),
        ("set_le", SetLe, REIFIABLE, &[SET, SET]),
        ("set_lt", SetLt, REIFIABLE, &[SET, SET]),
        ("set_subset", SetSubset, REIFIABLE, &[SET, SET]),
        ("set_superset", SetSuperset, REIFIABLE, &[SET, SET]),
        ("set_card", SetCard, PLAIN, &[SET, INT]),
        ("set_union", SetUnion, PLAIN, &[SET, SET, SET]),
        ("set_intersect", SetIntersect, PLAIN, &[SET, SET, SET]),
        ("set_diff", SetDiff, PLAIN, &[SET, SET, SET]),
        ("set_symdiff", SetSymdiff, PLAIN, &[SET, SET, SET]),

        ("pharos_table_int", Table, PLAIN, &[INTS, NUMBERS]),
        ("pharos_table_bool", Table, PLAIN, &[BOOLS, FLAGS]),
        ("pharos_element_2d_int", Element2d, PLAIN, &[INT, INT, NUMBER, NUMBER, NUMBER, INTS, INT]),
        ("pharos_element_2d_bool", Element2d, PLAIN, &[INT, INT, NUMBER, NUMBER, NUMBER, BOOLS, BOOL]),
    ]
};

#[rustfmt::skip] // One row to a line.
const FLOAT_TABLE: &[(&str, FloatPredicate, Forms, &[Parameter])] = {
    use {Comparison::*, FloatPredicate::*, Function::*};
    const UNARY: &[Parameter] = &[FLOAT, FLOAT];
    const BINARY: &[Parameter] = &[FLOAT, FLOAT, FLOAT];
    const SUM: &[Parameter] = &[REALS, FLOATS, REAL];
    &[
        ("float_eq", Compare(Equal), REIFIABLE, &[FLOAT, FLOAT]),
        ("float_ne", Compare(NotEqual), REIFIABLE, &[FLOAT, FLOAT]),
        ("float_le", Compare(AtMost), REIFIABLE, &[FLOAT, FLOAT]),
        ("float_lt", Compare(Less), REIFIABLE, &[FLOAT, FLOAT]),
        ("float_lin_eq", Linear(Equal), REIFIABLE, SUM),
        ("float_lin_ne", Linear(NotEqual), REIFIABLE, SUM),
        ("float_lin_le", Linear(AtMost), REIFIABLE, SUM),
        ("float_lin_lt", Linear(Less), REIFIABLE, SUM),
        ("float_in", Within, REIFIABLE, &[FLOAT, REAL, REAL]),
        ("float_dom", Domain, PLAIN, &[FLOAT, REALS]),
        ("float_set_in", Domain, PLAIN, &[FLOAT, REALS]),

        ("int2float", FromInt, PLAIN, &[INT, FLOAT]),
        ("float_floor", Floor, PLAIN, &[FLOAT, INT]),
        ("float_ceil", Ceil, PLAIN, &[FLOAT, INT]),
        ("float_round", Round, PLAIN, &[FLOAT, INT]),
        ("array_float_element", Element, PLAIN, &[INT, REALS, FLOAT]),
        ("array_var_float_element", Element, PLAIN, &[INT, FLOATS, FLOAT]),
        ("array_float_maximum", ArrayMaximum, PLAIN, &[FLOAT, FLOATS]),
        ("array_float_minimum", ArrayMinimum, PLAIN, &[FLOAT, FLOATS]),

        ("float_plus", Plus, PLAIN, BINARY),
        ("float_abs", Abs, PLAIN, UNARY),
        ("float_min", Min, PLAIN, BINARY),
        ("float_max", Apply(Maximum), PLAIN, BINARY),
        ("float_times", Apply(Product), PLAIN, BINARY),
        ("float_div", Apply(Quotient), PLAIN, BINARY),
        ("float_pow", Apply(Power), PLAIN, BINARY),
        ("float_sqrt", Apply(Sqrt), PLAIN, UNARY),
        ("float_exp", Apply(Exp), PLAIN, UNARY),
        ("float_ln", Apply(Ln), PLAIN, UNARY),
        ("float_log2", Apply(Log2), PLAIN, UNARY),
        ("float_log10", Apply(Log10), PLAIN, UNARY),
        ("float_sin", Apply(Sin), PLAIN, UNARY),
        ("float_cos", Apply(Cos), PLAIN, UNARY),
        ("float_tan", Apply(Tan), PLAIN, UNARY),
        ("float_asin", Apply(Asin), PLAIN, UNARY),
        ("float_acos", Apply(Acos), PLAIN, UNARY),
        ("float_atan", Apply(Atan), PLAIN, UNARY),
        ("float_sinh", Apply(Sinh), PLAIN, UNARY),
        ("float_cosh", Apply(Cosh), PLAIN, UNARY),
        ("float_tanh", Apply(Tanh), PLAIN, UNARY),
        ("float_asinh", Apply(Asinh), PLAIN, UNARY),
        ("float_acosh", Apply(Acosh), PLAIN, UNARY),
        ("float_atanh", Apply(Atanh), PLAIN, UNARY),
    ]
};

#[derive(Debug)]
pub struct Signature {
    pub name: String,
    pub predicate: Predicate,
    pub reification: Reification,
    /// With the reifying Boolean last, if there is one.
    pub parameters: Vec<Parameter>,
}

static SIGNATURES: LazyLock<Vec<Signature>> = LazyLock::new(|| {
    let natives = model::Global::natives()
        .map(|native| (native.name, Predicate::Global, PLAIN, native.parameters));
    let floats = FLOAT_TABLE.iter().map(|&(stem, predicate, forms, parameters)| {
        (stem, Predicate::Float(predicate), forms, parameters)
    });
    let forms = TABLE.iter().copied().chain(natives).chain(floats).flat_map(
        |(stem, predicate, forms, parameters)| {
            forms.iter().map(move |&(ending, reification)| {
                let result = (reification != Reification::Plain).then_some(BOOL);
                let parameters = parameters.iter().copied().chain(result).collect();
                Signature { name: format!("{stem}{ending}"), predicate, reification, parameters }
            })
        },
    );
    forms.collect()
});

static BY_NAME: LazyLock<FxHashMap<&str, &[Signature]>> = LazyLock::new(|| {
    let groups = Signature::all().chunk_by(|left, right| left.name == right.name);
    groups.map(|group| (group[0].name.as_str(), group)).collect()
});

impl Signature {
    pub fn all() -> &'static [Self] {
        &SIGNATURES
    }

    /// The signatures of a name: none if it is unknown, two for `bool_xor`, else one.
    pub fn named(name: &str) -> &'static [Self] {
        BY_NAME.get(name).copied().unwrap_or_default()
    }

    /// What the lengths of these well-typed arguments lack, if anything.
    pub(super) fn unmet_shape(&self, arguments: &[Argument]) -> Option<&'static str> {
        use Predicate::*;
        let lengths = || {
            arguments.iter().filter_map(|argument| match argument {
                Argument::Array(items) => Some(items.len()),
                _ => None,
            })
        };
        let (first, last) = (lengths().next()?, lengths().next_back()?);
        let parallel = || (lengths().all(|length| length == first), "arrays of equal length");
        let (holds, need) = match self.predicate {
            IntLinEq | IntLinNe | IntLinLe | BoolLinEq | BoolLinLe => parallel(),
            Global if model::Global::native(&self.name).parallel_arrays => parallel(),
            Float(FloatPredicate::Linear(_)) => parallel(),
            Float(FloatPredicate::Domain) => (first.is_multiple_of(2), "two ends for each range"),
            ArrayIntMaximum
            | ArrayIntMinimum
            | Float(FloatPredicate::ArrayMaximum | FloatPredicate::ArrayMinimum) => {
                (first > 0, "an array that is not empty")
            }
            Table => {
                (first > 0 && last.is_multiple_of(first), "at least one column, and whole rows")
            }
            Element2d => (
                matches!(arguments[4], Argument::Int(columns @ 1..) if first as i64 % columns == 0),
                "at least one column, and whole rows",
            ),
            _ => return None,
        };
        (!holds).then_some(need)
    }
}
