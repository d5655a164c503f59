include "pharos_counting.mzn";

predicate fzn_global_cardinality_closed(
  array [int] of var int: xs, array [int] of int: cover, array [int] of var int: count
) =
  let {
    % Posted first, so that the counts see the narrowed domains.
    constraint forall (x in xs) (x in array2set(cover));
  } in pharos_cardinalities(xs, cover, count);
