% A Boolean for each row, so the size is the table's, whatever the domains and the width.
predicate fzn_table_int_reif(
  array [int] of var int: xs, array [int, int] of int: tuples, var bool: b
) =
  let {
    set of int: rows = index_set_1of2(tuples);
    array [rows] of var bool: matches = array1d(rows, [
      forall (column in index_set(xs)) (xs[column] = tuples[row, column]) | row in rows
    ]);
  } in (b <-> exists (matches)) /\
    % Implied: once `b` holds, these remove each value that has no row left.
    forall (column in index_set(xs)) (
      let {
        set of int: values = {tuples[row, column] | row in rows};
      } in (b -> xs[column] in values) /\ forall (value in values) (
        clause(
          [matches[row] | row in rows where tuples[row, column] = value], [b, xs[column] = value]
        )
      )
    );
