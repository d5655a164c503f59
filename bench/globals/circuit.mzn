% Tours of stops on a line, with no leg longer than four.
include "circuit.mzn";
int: extra;
int: n = 13 + extra;
array [1..n] of var 1..n: next;
constraint circuit(next);
constraint forall (stop in 1..n) (next[stop] in stop - 4..stop + 4);
solve :: int_search(next, input_order, indomain_min) satisfy;
