% Vehicles of one capacity, as one long sequence in which the depot repeats.
include "alldifferent_except.mzn";
include "count.mzn";
include "places.mzn";
int: LENGTH = N + VEHICLES;
array [1..LENGTH] of var PLACE: visit;
array [1..LENGTH] of var 0..CAPACITY: load;
constraint visit[1] = 1 /\ visit[LENGTH] = 1 /\ load[1] = 0;
constraint alldifferent_except(visit, {1}) /\ count(visit, 1) = VEHICLES + 1;
constraint forall (k in 2..LENGTH) (
  load[k] = if visit[k] = 1 then 0 else load[k - 1] + demand[visit[k]] endif
);
var int: cost = sum (k in 2..LENGTH) (distance[visit[k - 1], visit[k]]);
solve minimize cost;
