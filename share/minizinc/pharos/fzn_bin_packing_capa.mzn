include "pharos_bins.mzn";

predicate fzn_bin_packing_capa(
  array [int] of int: capacity, array [int] of var int: bin, array [int] of int: weight
) = pharos_capacities([number | number in index_set(capacity)], array1d(capacity), bin, weight);
