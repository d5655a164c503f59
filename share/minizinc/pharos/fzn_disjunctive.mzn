predicate fzn_disjunctive(array [int] of var int: start, array [int] of var int: duration) =
  forall (span in duration) (span >= 0) /\ pharos_disjunctive(start, duration, false);
