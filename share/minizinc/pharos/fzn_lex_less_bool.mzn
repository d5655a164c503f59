include "pharos_lexicographic.mzn";

predicate fzn_lex_less_bool(array [int] of var bool: xs, array [int] of var bool: ys) =
  pharos_ordered(array1d(xs), array1d(ys), true);
