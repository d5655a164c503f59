% One tour with time windows, by positions.
include "all_different.mzn";
include "places.mzn";
array [PLACE] of var PLACE: visit;
array [PLACE] of var 0..HORIZON: time;
constraint all_different(visit) /\ visit[1] = 1 /\ time[1] = 0;
constraint forall (k in 2..N) (
  time[k] >= opens[visit[k]] /\ time[k] <= closes[visit[k]] /\
  time[k] >= time[k - 1] + distance[visit[k - 1], visit[k]]
);
var int: cost = sum (k in PLACE) (distance[visit[k], visit[k mod N + 1]]);
solve minimize cost;
