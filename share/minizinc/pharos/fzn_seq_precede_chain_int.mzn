include "pharos_precedence.mzn";

predicate fzn_seq_precede_chain_int(array [int] of var int: xs) =
  pharos_counts_up(array1d(xs));
