% Rosters of four shifts, shared out evenly, with none twice in a row.
include "count.mzn";
int: extra;
int: n = 12 + extra;
array [1..n] of var 1..4: shift;
constraint forall (kind in 1..4) (count(shift, kind) in n div 4..(n + 3) div 4);
constraint forall (day in 2..n) (shift[day] != shift[day - 1]);
solve :: int_search(shift, input_order, indomain_min) satisfy;
