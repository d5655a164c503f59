% What the `bin_packing` family shares.

% Each load is the weight of the items in that bin, and together they are the weight of all.
predicate pharos_loads(
  array [int] of int: bins, array [int] of var int: loads,
  array [int] of var int: places, array [int] of int: weights
) =
  let {
    constraint forall (place in places) (place in array2set(bins));
  } in sum(loads) = sum(weights) /\ forall (bin in index_set(bins)) (
    loads[bin] = sum (item in index_set(places) where bins[bin] in dom(places[item])) (
      weights[item] * (places[item] = bins[bin])
    )
  );

% Loads as variables turn the room wasted in one bin into a least load for each of the others.
predicate pharos_capacities(
  array [int] of int: bins, array [int] of int: capacities,
  array [int] of var int: places, array [int] of int: weights
) =
  let {
    array [index_set(bins)] of var 0..sum(weights): loads;
    constraint forall (bin in index_set(bins)) (loads[bin] <= capacities[bin]);
  } in pharos_loads(bins, loads, places, weights);
