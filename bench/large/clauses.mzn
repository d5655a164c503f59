% Clauses of three literals. With n = 125000 its FlatZinc has 51 MB.
int: n;
array [1..n] of var bool: b;
constraint forall (i in 1..4 * n) (
  b[(i * 7919 + i div n) mod n + 1]
  \/ not b[(i * 104729 + 13 + 5 * (i div n)) mod n + 1]
  \/ b[(i * 1299709 + 7 + 11 * (i div n)) mod n + 1]
);
solve satisfy;
