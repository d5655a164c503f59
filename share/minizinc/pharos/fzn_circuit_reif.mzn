include "subcircuit.mzn";

predicate fzn_circuit_reif(array [int] of var int: xs, var bool: b) =
  % The general form would crash MiniZinc 2.6 on an empty array.
  if length(xs) = 0 then
    b
  else
    b <-> (subcircuit(xs) /\ forall (node in index_set(xs)) (xs[node] != node))
  endif;
