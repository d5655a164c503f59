include "pharos_bins.mzn";

predicate fzn_bin_packing_load(
  array [int] of var int: load, array [int] of var int: bin, array [int] of int: weight
) = pharos_loads([number | number in index_set(load)], array1d(load), bin, weight);
