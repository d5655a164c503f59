% One tour with time windows, by predecessors.
include "circuit.mzn";
include "places.mzn";
array [PLACE] of var PLACE: previous;
array [PLACE] of var 0..HORIZON: time;
constraint circuit(previous) /\ time[1] = 0;
constraint forall (p in CUSTOMER) (
  time[p] in opens[p]..closes[p] /\ time[p] >= time[previous[p]] + distance[previous[p], p]
);
var int: cost = sum (p in PLACE) (distance[previous[p], p]);
solve minimize cost;
