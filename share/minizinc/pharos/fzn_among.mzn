% Short arrays are mostly overlapping windows, which are faster sharing a Boolean for each item.
predicate fzn_among(var int: n, array [int] of var int: xs, set of int: values) =
  if length(xs) <= 8 then n = sum (x in xs) (x in values) else pharos_among(xs, values, n) endif;
