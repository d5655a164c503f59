% Schedules of one machine with one idle moment, and tasks that are released in turn.
include "disjunctive.mzn";
int: extra;
int: n = 8 + extra;
array [1..n] of int: duration = [2 + task mod 4 | task in 1..n];
int: horizon = sum(duration) + 1;
array [1..n] of var 0..horizon: start;
constraint forall (task in 1..n) (start[task] in task - 1..horizon - duration[task]);
constraint disjunctive(start, duration);
solve :: int_search(start, input_order, indomain_min) satisfy;
