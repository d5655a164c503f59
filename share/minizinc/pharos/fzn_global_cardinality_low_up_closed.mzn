include "pharos_counting.mzn";

predicate fzn_global_cardinality_low_up_closed(
  array [int] of var int: xs, array [int] of int: cover,
  array [int] of int: lower_bound, array [int] of int: upper_bound
) =
  let {
    % Posted first, so that the counts see the narrowed domains.
    constraint forall (x in xs) (x in array2set(cover));
    % MiniZinc's definition requires this even of a cover with repeats, where it is not implied.
    constraint sum(lower_bound) <= length(xs);
  } in pharos_cardinalities_between(xs, cover, lower_bound, upper_bound);
