% `b` implies the constraint. The compiler uses these forms only if they are declared.

predicate float_eq_imp(var float: x, var float: y, var bool: b);
predicate float_ne_imp(var float: x, var float: y, var bool: b);
predicate float_le_imp(var float: x, var float: y, var bool: b);
predicate float_lt_imp(var float: x, var float: y, var bool: b);

predicate float_lin_eq_imp(
  array [int] of float: as, array [int] of var float: xs, float: y, var bool: b
);
predicate float_lin_ne_imp(
  array [int] of float: as, array [int] of var float: xs, float: y, var bool: b
);
predicate float_lin_le_imp(
  array [int] of float: as, array [int] of var float: xs, float: y, var bool: b
);
predicate float_lin_lt_imp(
  array [int] of float: as, array [int] of var float: xs, float: y, var bool: b
);

% The position of the first condition that holds, from 1. The last always does. As an element by
% this, a conditional of floats is decided by the integers whenever its branches are.
function var int: pharos_first_true(array [int] of var bool: conditions) :: promise_total =
  let {
    array [int] of var bool: cs = array1d(conditions);
    var 1..length(cs): first;
    constraint forall (i in 1..length(cs) - 1) ((cs[i] -> first <= i) /\ (first = i -> cs[i]));
  } in first;
