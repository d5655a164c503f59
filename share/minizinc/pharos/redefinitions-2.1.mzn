% Replaces the standard file of this name.

predicate float_in(var float: x, float: l, float: u) = x >= l /\ x <= u;

% A choice among single values is a decision of an integer, and so stays exact.
predicate float_dom(var float: x, array [int] of float: as) =
  let { set of int: ranges = 1..length(as) div 2 } in
  if length(as) > 0 /\ forall (i in ranges) (as[2 * i - 1] = as[2 * i]) then
    let { var ranges: choice } in array_float_element(choice, [as[2 * i] | i in ranges], x)
  else
    exists (i in ranges) (float_in(x, as[2 * i - 1], as[2 * i]))
  endif;

predicate float_dom_reif(var float: x, array [int] of float: as, var bool: b) =
  b <-> exists (i in 1..length(as) div 2) (float_in(x, as[2 * i - 1], as[2 * i]));
