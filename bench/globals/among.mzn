% Sequences of cars in which each of two options is needed twice in every five.
include "among.mzn";
int: extra;
int: n = 14 + extra;
array [1..n] of var 1..5: car;
constraint forall (first in 1..n - 4, option in [{1, 2}, {2, 3}]) (
  among(2, car[first..first + 4], option)
);
solve :: int_search(car, input_order, indomain_min) satisfy;
