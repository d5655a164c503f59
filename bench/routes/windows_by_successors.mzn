% One tour with time windows, by successors and implications.
include "circuit.mzn";
include "places.mzn";
array [PLACE] of var PLACE: next;
array [PLACE] of var 0..HORIZON: time;
constraint circuit(next) /\ time[1] = 0;
constraint forall (p in CUSTOMER) (time[p] in opens[p]..closes[p]);
constraint forall (p in PLACE, q in CUSTOMER where p != q) (
  next[p] = q -> time[q] >= time[p] + distance[p, q]
);
var int: cost = sum (p in PLACE) (distance[p, next[p]]);
solve minimize cost;
