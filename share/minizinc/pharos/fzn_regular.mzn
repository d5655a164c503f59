include "pharos_automata.mzn";

predicate fzn_regular(
  array [int] of var int: xs, int: Q, int: S, array [int, int] of int: d,
  int: q0, set of int: F
) = pharos_accepts(xs, d, q0, F);
