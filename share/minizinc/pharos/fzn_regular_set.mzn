include "pharos_automata.mzn";

predicate fzn_regular_set(
  array [int] of var int: xs, int: Q, set of int: S, array [int, int] of int: d,
  int: q0, set of int: F
) = pharos_accepts(xs, d, q0, F);

% MiniZinc declares this older name too, and rejects every model if it is left without a body.
predicate fzn_regular(
  array [int] of var int: xs, int: Q, set of int: S, array [int, int] of int: d,
  int: q0, set of int: F
) = pharos_accepts(xs, d, q0, F);
