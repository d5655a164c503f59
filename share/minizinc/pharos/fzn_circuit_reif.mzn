include "subcircuit.mzn";

predicate fzn_circuit_reif(array [int] of var int: xs, var bool: b) =
  b <-> (subcircuit(xs) /\ forall (node in index_set(xs)) (xs[node] != node));
