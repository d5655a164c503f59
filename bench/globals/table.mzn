% Rings of digits in which every three neighbours are one of a scattered set of triples.
include "table.mzn";
int: extra;
int: n = 10 + extra;
array [int] of int: cells = [
  [a, b, c][column] | a, b, c in 0..7 where (a * a * 7 + b * 13 + c * c * c + a * b * c) mod 17 < 6,
  column in 1..3
];
array [int, 1..3] of int: triples = array2d(1..length(cells) div 3, 1..3, cells);
array [0..n - 1] of var 0..7: digit;
constraint forall (first in 0..n - 1) (table([digit[(first + i) mod n] | i in 0..2], triples));
solve :: int_search(digit, input_order, indomain_min) satisfy;
