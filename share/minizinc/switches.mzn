% For `--explain`, which compiles a model again with `pharos_switch(label) -> c` for each constraint.

annotation pharos_part(string: label);

% It makes `on` true, which the compiler must not know.
predicate fzn_pharos_switch(var bool: on);

function var bool: pharos_switch(string: label) :: promise_total =
  let {
    var bool: on;
    constraint fzn_pharos_switch(on) :: pharos_part(label);
  } in on;

% These natives have no reified form, but their functions need none.

predicate array_int_maximum_imp(var int: m, array [int] of var int: xs, var bool: b) =
  b -> m = max(xs);
predicate array_int_minimum_imp(var int: m, array [int] of var int: xs, var bool: b) =
  b -> m = min(xs);
predicate array_float_maximum_imp(var float: m, array [int] of var float: xs, var bool: b) =
  b -> m = max(xs);
predicate array_float_minimum_imp(var float: m, array [int] of var float: xs, var bool: b) =
  b -> m = min(xs);

% The rest keeps the native globals whole behind a switch `b`, where the compiler would decompose
% them. Each holds of stand-ins, which equal its arguments if `b` is true. If not, they are free to
% take spare values that satisfy it.

include "fzn_all_different_int.mzn";
include "fzn_alldifferent_except.mzn";
include "fzn_alldifferent_except_0.mzn";
include "fzn_circuit.mzn";
include "fzn_cumulative.mzn";
include "fzn_diffn.mzn";
include "fzn_diffn_nonstrict.mzn";
include "fzn_disjunctive.mzn";
include "fzn_disjunctive_strict.mzn";
include "fzn_inverse.mzn";
include "fzn_subcircuit.mzn";
include "fzn_table_int.mzn";

function var int: pharos_stand_in(var int: x, int: spare, var bool: b) :: promise_total =
  if has_bounds(x) then
    let { var dom(x) union {spare}: stand_in; constraint b -> stand_in = x } in stand_in
  else
    let { var int: stand_in; constraint b -> stand_in = x } in stand_in
  endif;

% With the spare value `spare + step * position`, where the first position is 0.
function array [int] of var int: pharos_stand_ins(
  array [int] of var int: xs, int: spare, int: step, var bool: b
) :: promise_total =
  array1d(index_set(xs), [
    pharos_stand_in(xs[i], spare + step * (i - min(index_set(xs))), b) | i in index_set(xs)
  ]);

function int: pharos_base(array [int] of var int: xs) =
  if length(xs) = 0 then 0 else min(index_set(xs)) endif;

% Distinct spare values, among the others where that is possible.
function array [int] of var int: pharos_distinct_stand_ins(array [int] of var int: xs, var bool: b)
  :: promise_total =
  let {
    bool: is_bounded = length(xs) > 0 /\ forall (x in xs) (has_bounds(x));
  } in pharos_stand_ins(xs, if is_bounded then lb_array(xs) else 0 endif, 1, b);

predicate fzn_all_different_int_imp(array [int] of var int: xs, var bool: b) =
  fzn_all_different_int(pharos_distinct_stand_ins(xs, b));

predicate fzn_alldifferent_except_imp(array [int] of var int: xs, set of int: except, var bool: b) =
  fzn_alldifferent_except(pharos_distinct_stand_ins(xs, b), except);

predicate fzn_alldifferent_except_0_imp(array [int] of var int: vs, var bool: b) =
  fzn_alldifferent_except_0(pharos_stand_ins(vs, 0, 0, b));

predicate fzn_circuit_imp(array [int] of var int: xs, var bool: b) =
  let {
    int: base = pharos_base(xs);
  } in if length(xs) = 1 then not b else
    fzn_circuit(array1d(index_set(xs), [
      pharos_stand_in(xs[i], base + (i - base + 1) mod length(xs), b) | i in index_set(xs)
    ]))
  endif;

predicate fzn_subcircuit_imp(array [int] of var int: xs, var bool: b) =
  fzn_subcircuit(pharos_stand_ins(xs, pharos_base(xs), 1, b));

predicate fzn_inverse_imp(array [int] of var int: f, array [int] of var int: invf, var bool: b) =
  if length(f) != length(invf) then not b else
    fzn_inverse(
      pharos_stand_ins(f, pharos_base(invf), 1, b), pharos_stand_ins(invf, pharos_base(f), 1, b)
    )
  endif;

predicate fzn_table_int_imp(
  array [int] of var int: xs, array [int, int] of int: tuples, var bool: b
) =
  if card(index_set_1of2(tuples)) = 0 then not b else
    fzn_table_int([
      pharos_stand_in(array1d(xs)[column], array1d(tuples)[column], b) | column in 1..length(xs)
    ], tuples)
  endif;

predicate fzn_cumulative_imp(
  array [int] of var int: start, array [int] of var int: duration,
  array [int] of var int: resource, var int: capacity, var bool: b
) =
  fzn_cumulative(
    start, pharos_stand_ins(duration, 0, 0, b), pharos_stand_ins(resource, 0, 0, b),
    pharos_stand_in(capacity, 0, b)
  );

predicate fzn_disjunctive_imp(
  array [int] of var int: start, array [int] of var int: duration, var bool: b
) = fzn_disjunctive(start, pharos_stand_ins(duration, 0, 0, b));

predicate fzn_disjunctive_strict_imp(
  array [int] of var int: start, array [int] of var int: duration, var bool: b
) = fzn_disjunctive_strict(start, pharos_stand_ins(duration, 0, 0, b));

predicate fzn_diffn_imp(
  array [int] of var int: x, array [int] of var int: y,
  array [int] of var int: dx, array [int] of var int: dy, var bool: b
) = fzn_diffn(x, y, pharos_stand_ins(dx, 0, 0, b), pharos_stand_ins(dy, 0, 0, b));

predicate fzn_diffn_nonstrict_imp(
  array [int] of var int: x, array [int] of var int: y,
  array [int] of var int: dx, array [int] of var int: dy, var bool: b
) = fzn_diffn_nonstrict(x, y, pharos_stand_ins(dx, 0, 0, b), pharos_stand_ins(dy, 0, 0, b));
