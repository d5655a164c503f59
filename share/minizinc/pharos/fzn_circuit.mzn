predicate fzn_circuit(array [int] of var int: xs) =
  if length(xs) = 0 then true else pharos_circuit(xs, min(index_set(xs))) endif;
