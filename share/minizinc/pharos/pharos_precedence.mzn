% Value precedence. The auxiliary variables are total functions of `xs`, so these can be reified.
% Every array here is indexed from 1.

% seen[i]: `value` occurs before position i.
function array [int] of var bool: pharos_seen(
  array [int] of var int: xs, int: value
) :: promise_total =
  let {
    array [index_set(xs)] of var bool: seen;
    constraint forall (position in index_set(xs)) (
      seen[position] =
        if position = 1 then false else seen[position - 1] \/ xs[position - 1] = value endif
    );
  } in seen;

% peak[i]: the greatest of 0 and the values before position i.
function array [int] of var int: pharos_peaks(array [int] of var int: xs) :: promise_total =
  let {
    array [index_set(xs)] of var 0..max([0] ++ [ub(x) | x in xs]): peak;
    constraint forall (position in index_set(xs)) (
      peak[position] = if position = 1 then 0 else max(peak[position - 1], xs[position - 1]) endif
    );
  } in peak;

% Wherever `after` occurs, `before` has occurred earlier.
predicate pharos_precedes(int: before, int: after, array [int] of var int: xs) =
  let {
    array [int] of var bool: seen = pharos_seen(xs, before);
  } in forall (position in index_set(xs)) (xs[position] != after \/ seen[position]);

% The positive values first occur in the order 1, 2, 3 and so on.
predicate pharos_counts_up(array [int] of var int: xs) =
  let {
    array [int] of var int: peak = pharos_peaks(xs);
  } in forall (position in index_set(xs)) (xs[position] <= peak[position] + 1);

% Each value of `order` precedes the next. Where a value's rank in `order` is a shift or a short
% look-up, the size is that of `xs` alone; otherwise it is that times the length of `order`.
predicate pharos_precede_in_turn(array [int] of int: order, array [int] of var int: xs) =
  let {
    int: longest_look_up = 1000;
  } in if length(order) <= 1 \/ length(xs) = 0 then
    true
  elseif forall (rank in index_set(order)) (order[rank] = order[1] + rank - 1) /\
      forall (x in xs) (ub(x) <= max(order)) then
    pharos_counts_up([x - order[1] + 1 | x in xs])
  elseif card(array2set(order)) = length(order) /\ forall (x in xs) (has_bounds(x)) /\
      ub_array(xs) - lb_array(xs) < longest_look_up then
    let {
      set of int: values = lb_array(xs)..ub_array(xs);
      array [values] of int: rank_of = array1d(values, [
        sum (rank in index_set(order) where order[rank] = value) (rank) | value in values
      ]);
    } in pharos_counts_up([rank_of[x] | x in xs])
  else
    forall (rank in 2..length(order)) (pharos_precedes(order[rank - 1], order[rank], xs))
  endif;
