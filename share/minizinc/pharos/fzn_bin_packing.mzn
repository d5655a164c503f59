include "pharos_bins.mzn";

predicate fzn_bin_packing(int: capacity, array [int] of var int: bin, array [int] of int: weight) =
  if sum(weight) <= capacity then
    true
  else
    let {
      array [int] of int: bins = [number | number in dom_array(bin)];
    } in pharos_capacities(bins, [capacity | number in bins], bin, weight)
  endif;
