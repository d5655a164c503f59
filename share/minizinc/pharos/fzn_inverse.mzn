predicate fzn_inverse(array [int] of var int: f, array [int] of var int: invf) =
  if length(f) != length(invf) then
    false
  elseif length(f) = 0 then
    true
  else
    pharos_inverse(f, min(index_set(f)), invf, min(index_set(invf)))
  endif;
