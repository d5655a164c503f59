% Sums and elements. With n = 16500 its FlatZinc has 48 MB.
int: n;
array [1..n] of var 1..20: x;
array [1..n] of var 0..50: y;
array [1..30, 1..20] of int: c =
  array2d(1..30, 1..20, [(i * i * 7 + j * j * 13 + i * j) mod 97 | i in 1..30, j in 1..20]);
constraint forall (i in 1..n) (
  sum (k in 1..6) (((i + k) mod 5 + 1) * row(c, (i + k) mod 30 + 1)[x[(i * k + k) mod n + 1]])
  + [y[(i + 3 * k) mod n + 1] | k in 1..20][x[i]] <= 1200
);
constraint forall (i in 1..n, d in 1..3) (
  sum (k in 1..15) (((i * k + d) mod 19 - 6) * y[(i + k * k * d) mod n + 1]) <= 2000 + i mod 100
);
var int: o = sum (i in 1..n) ((i mod 9 + 1) * y[i]);
solve maximize o;
