% A puzzle: put 1 to 9 once in every row, every column and every box.

include "all_different.mzn";

set of int: Line = 1..9;

% 0 is an empty cell.
array [Line, Line] of 0..9: clue = [|
  2, 5, 0,  3, 0, 0,  8, 0, 0 |
  0, 0, 0,  0, 0, 8,  0, 4, 0 |
  9, 0, 0,  0, 0, 4,  1, 0, 0 |
  6, 0, 5,  0, 0, 0,  0, 9, 7 |
  0, 0, 0,  0, 9, 0,  0, 0, 0 |
  7, 2, 0,  0, 0, 0,  6, 0, 8 |
  0, 0, 8,  5, 0, 0,  0, 0, 3 |
  0, 3, 0,  2, 0, 0,  0, 0, 0 |
  0, 0, 2,  0, 0, 3,  0, 6, 4
|];

array [Line, Line] of var 1..9: digit;

constraint forall (row, column in Line where clue[row, column] > 0) (
  digit[row, column] = clue[row, column]
);
constraint forall (line in Line) (all_different(digit[line, ..]) /\ all_different(digit[.., line]));
constraint forall (top, left in {1, 4, 7}) (all_different(digit[top..top + 2, left..left + 2]));

solve :: int_search(digit, first_fail, indomain_min) satisfy;

output [
  show(digit[row, column]) ++
  if column in {3, 6} then " | "
  elseif column < 9 then " "
  elseif row in {3, 6} then "\n------+-------+------\n"
  else "\n"
  endif
  | row, column in Line
];
