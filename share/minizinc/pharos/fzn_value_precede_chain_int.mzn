include "pharos_precedence.mzn";

predicate fzn_value_precede_chain_int(array [int] of int: order, array [int] of var int: xs) =
  pharos_precede_in_turn(array1d(order), array1d(xs));
