% Queens, no two on one row, column or diagonal.
include "all_different.mzn";
int: extra;
int: n = 11 + extra;
array [1..n] of var 1..n: queen;
constraint forall (slope in -1..1) (all_different([queen[row] + slope * row | row in 1..n]));
solve :: int_search(queen, input_order, indomain_min) satisfy;
