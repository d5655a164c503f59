include "pharos_precedence.mzn";

predicate fzn_value_precede_chain_int_reif(
  array [int] of int: order, array [int] of var int: xs, var bool: b
) = b <-> pharos_precede_in_turn(array1d(order), array1d(xs));
