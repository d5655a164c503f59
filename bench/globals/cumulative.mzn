% Schedules that leave a resource little time to spare.
include "cumulative.mzn";
int: extra;
int: n = 8 + extra;
int: capacity = 5;
array [1..n] of int: duration = [2 + task mod 4 | task in 1..n];
array [1..n] of int: demand = [1 + task mod 3 | task in 1..n];
int: horizon = sum (task in 1..n) (duration[task] * demand[task]) div capacity + 2;
array [1..n] of var 0..horizon: start;
constraint forall (task in 1..n) (start[task] + duration[task] <= horizon);
constraint cumulative(start, duration, demand, capacity);
solve :: int_search(start, input_order, indomain_min) satisfy;
