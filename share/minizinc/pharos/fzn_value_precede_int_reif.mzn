include "pharos_precedence.mzn";

predicate fzn_value_precede_int_reif(
  int: before, int: after, array [int] of var int: xs, var bool: b
) = b <-> pharos_precedes(before, after, array1d(xs));
