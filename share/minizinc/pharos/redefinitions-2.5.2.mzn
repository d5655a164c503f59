% Matrices indexed by variables. Replaces the standard file of this name, so all four need a body.

predicate array_var_int_element2d_nonshifted(
  var int: idx1, var int: idx2, array [int, int] of var int: xs, var int: y
) =
  pharos_element_2d_int(
    idx1, idx2, min(index_set_1of2(xs)), min(index_set_2of2(xs)), card(index_set_2of2(xs)),
    array1d(xs), y
  );

predicate array_var_bool_element2d_nonshifted(
  var int: idx1, var int: idx2, array [int, int] of var bool: xs, var bool: y
) =
  pharos_element_2d_bool(
    idx1, idx2, min(index_set_1of2(xs)), min(index_set_2of2(xs)), card(index_set_2of2(xs)),
    array1d(xs), y
  );

predicate array_var_set_element2d_nonshifted(
  var int: idx1, var int: idx2, array [int, int] of var set of int: xs, var set of int: y
) =
  let {
    set of int: rows = index_set_1of2(xs);
    set of int: columns = index_set_2of2(xs);
    var int: cell = (idx1 - min(rows)) * card(columns) + (idx2 - min(columns)) + 1;
  } in array_var_set_element(cell, array1d(xs), y);

predicate array_var_float_element2d_nonshifted(
  var int: idx1, var int: idx2, array [int, int] of var float: xs, var float: y
) =
  let {
    set of int: rows = index_set_1of2(xs);
    set of int: columns = index_set_2of2(xs);
    var int: cell = (idx1 - min(rows)) * card(columns) + (idx2 - min(columns)) + 1;
  } in idx2 in columns /\ array_var_float_element(cell, array1d(xs), y);
