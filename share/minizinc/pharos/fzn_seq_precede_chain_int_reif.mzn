include "pharos_precedence.mzn";

predicate fzn_seq_precede_chain_int_reif(
  array [int] of var int: xs, var bool: b
) = b <-> pharos_counts_up(array1d(xs));
