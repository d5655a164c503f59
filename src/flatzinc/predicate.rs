//! The predicates that Pharos accepts.

use crate::real::Function;

/// How a constraint relates to its last argument `b`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reification {
    /// There is no `b`: the constraint holds.
    Plain,
    /// `_reif`: `b` is true exactly when the constraint holds.
    Full,
    /// `_imp`: if `b` is true, the constraint holds.
    Half,
}

/// A FlatZinc predicate, without its `_reif` or `_imp` ending.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Predicate {
    IntEq,
    IntNe,
    IntLe,
    IntLt,
    IntLinEq,
    IntLinNe,
    IntLinLe,
    IntAbs,
    IntPlus,
    IntTimes,
    IntDiv,
    IntMod,
    IntMin,
    IntMax,
    IntPow,
    ArrayIntMaximum,
    ArrayIntMinimum,
    Bool2Int,
    BoolEq,
    BoolLe,
    BoolLt,
    /// `bool_not(a, b)` and the two-argument `bool_xor`; the three-argument one is its `Full` form.
    BoolNe,
    /// `bool_and(a, b, r)` is the `Full` form, and so for the next three.
    BoolAnd,
    BoolOr,
    ArrayBoolAnd,
    ArrayBoolOr,
    ArrayBoolXor,
    BoolClause,
    BoolLinEq,
    BoolLinLe,
    /// `array_int_element`, `array_bool_element` and their `var` forms.
    Element,
    /// `array_set_element` and `array_var_set_element`.
    SetElement,
    SetIn,
    SetEq,
    SetNe,
    SetLe,
    SetLt,
    SetSubset,
    SetSuperset,
    SetCard,
    SetUnion,
    SetIntersect,
    SetDiff,
    SetSymdiff,
    /// `(xs, cells)`: `xs`, which is not empty, is one of the rows that `cells` holds end to end.
    Table,
    /// `(row, column, row_base, column_base, columns, cells, result)`, the cells row by row.
    Element2d,
    /// One of [`Global::natives`](crate::model::Global::natives), which the call names.
    Global,
    Float(FloatPredicate),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    AtMost,
    Less,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatPredicate {
    Compare(Comparison),
    Linear(Comparison),
    /// `(x, low, high)`. A declared range becomes such a call.
    Within,
    /// `(x, ends)`: `x` lies in one of the ranges whose ends are listed.
    Domain,
    Plus,
    Abs,
    Min,
    ArrayMaximum,
    ArrayMinimum,
    /// The last argument is the function of the others.
    Apply(Function),
    FromInt,
    Element,
    Floor,
    Ceil,
    Round,
}
