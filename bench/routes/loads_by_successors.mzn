% Vehicles of one capacity, by successors, with a copy of the depot for each.
include "circuit.mzn";
include "places.mzn";
set of int: STOP = 1..N + VEHICLES - 1;
function int: place(int: stop) = if stop in CUSTOMER then stop else 1 endif;
array [STOP] of var STOP: next;
array [STOP] of var 0..CAPACITY: load;
constraint circuit(next);
constraint forall (s in STOP) (
  load[next[s]] = (if s in CUSTOMER then load[s] else 0 endif) + demand[place(s)]
);
var int: cost = sum (s in STOP) ([distance[place(s), place(t)] | t in STOP][next[s]]);
solve minimize cost;
