% Skylines in which the tallest of every five neighbours differs from that of the next five.
int: extra;
int: n = 9 + extra;
array [1..n] of var 1..6: height;
array [1..n - 4] of var int: tallest = [max(height[first..first + 4]) | first in 1..n - 4];
constraint forall (first in 2..n - 4) (tallest[first] != tallest[first - 1]);
solve :: int_search(height, input_order, indomain_min) satisfy;
