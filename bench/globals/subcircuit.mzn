% Tours of some of the stops on a line, with no leg longer than four.
include "subcircuit.mzn";
int: extra;
int: n = 11 + extra;
array [1..n] of var 1..n: next;
constraint subcircuit(next);
constraint forall (stop in 1..n) (next[stop] in stop - 4..stop + 4);
solve :: int_search(next, input_order, indomain_min) satisfy;
