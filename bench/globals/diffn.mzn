% Packings of small boxes in a strip that is barely long enough.
include "diffn.mzn";
int: extra;
int: n = 7 + extra;
int: breadth = 4;
array [1..n] of int: width = [1 + box mod 3 | box in 1..n];
array [1..n] of int: height = [1 + box mod 2 | box in 1..n];
int: span = sum (box in 1..n) (width[box] * height[box]) div breadth + 1;
array [1..n] of var 0..span: x;
array [1..n] of var 0..breadth: y;
constraint forall (box in 1..n) (x[box] + width[box] <= span /\ y[box] + height[box] <= breadth);
constraint diffn(x, y, width, height);
solve :: int_search([[x[box], y[box]][axis] | box in 1..n, axis in 1..2], input_order, indomain_min)
  satisfy;
