% A tour that may leave places out, at the loss of their prizes.
include "subcircuit.mzn";
include "places.mzn";
array [PLACE] of var PLACE: next;
constraint subcircuit(next) /\ next[1] != 1;
var int: cost = sum (p in PLACE) (distance[p, next[p]] + prize[p] * (next[p] = p));
solve minimize cost;
