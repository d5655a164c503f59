% The global constraints that reach the solver whole.
%
% FlatZinc arrays have one dimension and start at 1. So a matrix is passed row by row, and an
% array that other variables index comes with its `base`: its first index in the model.

% No value outside `except` is taken twice.
predicate pharos_all_different(array [int] of var int: xs, set of int: except);

% xs[i] = j exactly when ys[j] = i.
predicate pharos_inverse(
  array [int] of var int: xs, int: x_base, array [int] of var int: ys, int: y_base
);

% One cycle visits every node, and no node is its own successor.
predicate pharos_circuit(array [int] of var int: successors, int: base);

% The nodes that are not their own successors, if there are any, form one cycle.
predicate pharos_subcircuit(array [int] of var int: successors, int: base);

% The running tasks never demand more than `capacity`. Only the starts may be negative.
predicate pharos_cumulative(
  array [int] of var int: starts, array [int] of var int: durations,
  array [int] of var int: demands, var int: capacity
);

% No two tasks overlap; no duration is negative. Unless `strict`, an empty task goes anywhere.
predicate pharos_disjunctive(
  array [int] of var int: starts, array [int] of var int: durations, bool: strict
);

% No two boxes overlap; no side is negative. Unless `strict`, a box with a side of 0 goes anywhere.
predicate pharos_diffn(
  array [int] of var int: xs, array [int] of var int: ys,
  array [int] of var int: widths, array [int] of var int: heights, bool: strict
);

% `xs`, which is not empty, is one of the rows.
predicate pharos_table_int(array [int] of var int: xs, array [int] of int: cells);
predicate pharos_table_bool(array [int] of var bool: xs, array [int] of bool: cells);

% `result` is the cell at (`row`, `column`).
predicate pharos_element_2d_int(
  var int: row, var int: column, int: row_base, int: column_base, int: columns,
  array [int] of var int: cells, var int: result
);
predicate pharos_element_2d_bool(
  var int: row, var int: column, int: row_base, int: column_base, int: columns,
  array [int] of var bool: cells, var bool: result
);

% Exactly `count` of `xs` equal `value`.
predicate pharos_count(array [int] of var int: xs, var int: value, var int: count);

% Exactly `count` of `xs` lie in `values`.
predicate pharos_among(array [int] of var int: xs, set of int: values, var int: count);
