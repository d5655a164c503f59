% The multiplication tables that are associative.
int: extra;
int: n = 4 + extra;
array [1..n, 1..n] of var 1..n: times;
constraint forall (a, b, c in 1..n) (times[times[a, b], c] = times[a, times[b, c]]);
solve :: int_search(times, input_order, indomain_min) satisfy;
