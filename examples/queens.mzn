% A count: with `--count`, the ways to place ten queens so that none attacks another (724).

include "all_different.mzn";

int: size = 10;
set of int: Line = 1..size;

% The column of the queen in each row.
array [Line] of var Line: queen;

constraint all_different(queen);
constraint all_different([queen[row] + row | row in Line]);
constraint all_different([queen[row] - row | row in Line]);

solve :: int_search(queen, first_fail, indomain_min) satisfy;

output [
  join(" ", [if fix(queen[row]) = column then "Q" else "." endif | column in Line]) ++ "\n"
  | row in Line
];
