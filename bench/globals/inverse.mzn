% Seatings in which guests with close numbers sit apart, seen from both sides.
include "inverse.mzn";
int: extra;
int: n = 10 + extra;
array [1..n] of var 1..n: seat;
array [1..n] of var 1..n: guest;
constraint inverse(seat, guest);
constraint forall (i in 2..n) (abs(seat[i] - seat[i - 1]) > 2 /\ abs(guest[i] - guest[i - 1]) > 2);
solve :: int_search(seat, input_order, indomain_min) satisfy;
