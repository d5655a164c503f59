% A proof of optimality: the shortest ruler on which no two pairs of marks are equally far apart.
% With nine marks its length is 44. Each further mark makes the proof about ten times the work.

include "all_different.mzn";

int: marks = 9;

array [1..marks] of var 0..marks * marks: mark;

constraint mark[1] = 0;
constraint all_different([mark[right] - mark[left] | left, right in 1..marks where left < right]);

% The gaps between two marks all differ, so they add up to at least 1 + 2 + 3 and so on.
constraint forall (left, right in 1..marks where left < right) (
  mark[right] - mark[left] >= sum(1..right - left)
);

% Of a ruler and its mirror image, keep one.
constraint symmetry_breaking_constraint(mark[2] - mark[1] < mark[marks] - mark[marks - 1]);

solve :: int_search(mark, input_order, indomain_min) minimize mark[marks];

output [
  concat (place in 0..fix(mark[marks])) (if place in array2set(fix(mark)) then "|" else "_" endif),
  "\nlength \(mark[marks]), marks at \(mark)\n"
];
