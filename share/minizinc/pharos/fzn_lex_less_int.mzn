include "pharos_lexicographic.mzn";

predicate fzn_lex_less_int(array [int] of var int: xs, array [int] of var int: ys) =
  pharos_ordered(array1d(xs), array1d(ys), true);
