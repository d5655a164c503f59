% Sequences of cars in which each of three options is needed a set number of times.
include "among.mzn";
int: extra;
int: n = 11 + extra;
array [1..n] of var 1..5: car;
constraint forall (option in [{1, 2}, {2, 3}, {3, 5}]) (among(n div 3, car, option));
constraint forall (place in 2..n) (car[place] != car[place - 1]);
solve :: int_search(car, input_order, indomain_min) satisfy;
