% What the `count` and `global_cardinality` families share.

function var int: pharos_occurrences(array [int] of var int: xs, var int: value) :: promise_total =
  let {
    var 0..length(xs): occurrences :: is_defined_var;
    constraint pharos_count(xs, value, occurrences) :: defines_var(occurrences);
  } in occurrences;

% One count for each value, and the bound on their sum that no single count can see.
% MiniZinc's definition has that bound even when `cover` repeats a value.
predicate pharos_cardinalities(
  array [int] of var int: xs, array [int] of int: cover, array [int] of var int: counts
) =
  let {
    set of int: values = array2set(cover);
  } in forall (entry in index_set(cover)) (pharos_count(xs, cover[entry], counts[entry])) /\
    if forall (x in xs) (dom(x) subset values) then
      sum(counts) = length(xs)
    else
      sum(counts) <= length(xs)
    endif;

% A value that `cover` lists more than once is counted once, and must meet all of its bounds.
predicate pharos_cardinalities_between(
  array [int] of var int: xs, array [int] of int: cover,
  array [int] of int: lower, array [int] of int: upper
) =
  let {
    array [int] of int: values = [value | value in array2set(cover)];
    array [index_set(values)] of var 0..length(xs): counts;
    constraint forall (
      entry in index_set(cover), place in index_set(values) where values[place] = cover[entry]
    ) (counts[place] in lower[entry]..upper[entry]);
  } in pharos_cardinalities(xs, values, counts);
