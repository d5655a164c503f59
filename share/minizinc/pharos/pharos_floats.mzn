% Pharos has no float variables. Refusing their constraints here points at the model's own line;
% the executable refuses any float variable that is in no constraint.

test pharos_refuse(string: name) =
  abort("Pharos does not support float variables, and this needs " ++ name ++ ". " ++
    "Scale the quantities to integers, and divide with `div` rather than `/`.");

predicate int2float(var int: x, var float: y) = pharos_refuse("int2float");

predicate float_eq(var float: x, var float: y) = pharos_refuse("float_eq");
predicate float_ne(var float: x, var float: y) = pharos_refuse("float_ne");
predicate float_le(var float: x, var float: y) = pharos_refuse("float_le");
predicate float_lt(var float: x, var float: y) = pharos_refuse("float_lt");
predicate float_eq_reif(var float: x, var float: y, var bool: b) = pharos_refuse("float_eq_reif");
predicate float_ne_reif(var float: x, var float: y, var bool: b) = pharos_refuse("float_ne_reif");
predicate float_le_reif(var float: x, var float: y, var bool: b) = pharos_refuse("float_le_reif");
predicate float_lt_reif(var float: x, var float: y, var bool: b) = pharos_refuse("float_lt_reif");

predicate float_lin_eq(array [int] of float: as, array [int] of var float: xs, float: y) =
  pharos_refuse("float_lin_eq");
predicate float_lin_ne(array [int] of float: as, array [int] of var float: xs, float: y) =
  pharos_refuse("float_lin_ne");
predicate float_lin_le(array [int] of float: as, array [int] of var float: xs, float: y) =
  pharos_refuse("float_lin_le");
predicate float_lin_lt(array [int] of float: as, array [int] of var float: xs, float: y) =
  pharos_refuse("float_lin_lt");
predicate float_lin_eq_reif(
  array [int] of float: as, array [int] of var float: xs, float: y, var bool: b
) = pharos_refuse("float_lin_eq_reif");
predicate float_lin_ne_reif(
  array [int] of float: as, array [int] of var float: xs, float: y, var bool: b
) = pharos_refuse("float_lin_ne_reif");
predicate float_lin_le_reif(
  array [int] of float: as, array [int] of var float: xs, float: y, var bool: b
) = pharos_refuse("float_lin_le_reif");
predicate float_lin_lt_reif(
  array [int] of float: as, array [int] of var float: xs, float: y, var bool: b
) = pharos_refuse("float_lin_lt_reif");

predicate float_plus(var float: x, var float: y, var float: z) = pharos_refuse("float_plus");
predicate float_times(var float: x, var float: y, var float: z) = pharos_refuse("float_times");
predicate float_div(var float: x, var float: y, var float: z) = pharos_refuse("float_div");
predicate float_pow(var float: x, var float: y, var float: z) = pharos_refuse("float_pow");
predicate float_min(var float: x, var float: y, var float: z) = pharos_refuse("float_min");
predicate float_max(var float: x, var float: y, var float: z) = pharos_refuse("float_max");

predicate float_abs(var float: x, var float: y) = pharos_refuse("float_abs");
predicate float_sqrt(var float: x, var float: y) = pharos_refuse("float_sqrt");
predicate float_exp(var float: x, var float: y) = pharos_refuse("float_exp");
predicate float_ln(var float: x, var float: y) = pharos_refuse("float_ln");
predicate float_log2(var float: x, var float: y) = pharos_refuse("float_log2");
predicate float_log10(var float: x, var float: y) = pharos_refuse("float_log10");
predicate float_sin(var float: x, var float: y) = pharos_refuse("float_sin");
predicate float_cos(var float: x, var float: y) = pharos_refuse("float_cos");
predicate float_tan(var float: x, var float: y) = pharos_refuse("float_tan");
predicate float_asin(var float: x, var float: y) = pharos_refuse("float_asin");
predicate float_acos(var float: x, var float: y) = pharos_refuse("float_acos");
predicate float_atan(var float: x, var float: y) = pharos_refuse("float_atan");
predicate float_sinh(var float: x, var float: y) = pharos_refuse("float_sinh");
predicate float_cosh(var float: x, var float: y) = pharos_refuse("float_cosh");
predicate float_tanh(var float: x, var float: y) = pharos_refuse("float_tanh");
predicate float_asinh(var float: x, var float: y) = pharos_refuse("float_asinh");
predicate float_acosh(var float: x, var float: y) = pharos_refuse("float_acosh");
predicate float_atanh(var float: x, var float: y) = pharos_refuse("float_atanh");

predicate array_float_element(var int: idx, array [int] of float: xs, var float: y) =
  pharos_refuse("array_float_element");
predicate array_var_float_element(var int: idx, array [int] of var float: xs, var float: y) =
  pharos_refuse("array_var_float_element");
