% Reified comparisons and sums of Booleans. With n = 1100 its FlatZinc has 50 MB.
int: n;
array [1..n] of var 0..40 * n: s;
array [1..n] of var 1..12: r;
constraint forall (i in 1..n, j in i + 1..min(n, i + 40)) (
  r[i] != r[j] \/ s[i] + (i mod 7) + 1 <= s[j] \/ s[j] + (j mod 7) + 1 <= s[i]
);
constraint forall (i in 1..n) (sum (j in i + 1..min(n, i + 40)) (bool2int(s[j] <= s[i])) <= 20);
solve :: int_search(s, input_order, indomain_min) satisfy;
