predicate fzn_table_int(array [int] of var int: xs, array [int, int] of int: tuples) =
  if length(xs) = 0 then
    card(index_set_1of2(tuples)) > 0
  else
    pharos_table_int(xs, array1d(tuples))
  endif;
