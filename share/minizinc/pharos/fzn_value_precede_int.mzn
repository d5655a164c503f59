include "pharos_precedence.mzn";

predicate fzn_value_precede_int(int: before, int: after, array [int] of var int: xs) =
  pharos_precedes(before, after, array1d(xs));
