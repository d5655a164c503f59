include "pharos_automata.mzn";

predicate fzn_regular_set_reif(
  array [int] of var int: xs, int: Q, set of int: S, array [int, int] of int: d,
  int: q0, set of int: F, var bool: b
) = pharos_accepts_reif(xs, d, q0, F, b);
