% The solver sets only integers at a restart, so a float is remembered to the nearest millionth.

function var int: pharos_to_millionths(var float: x) = round(x * 1000000.0);

% Rounding must not take the value outside the bounds of `original`.
function var float: pharos_from_millionths(var int: millionths, var float: original) =
  max(lb(original), min(ub(original), int2float(millionths) * 0.000001));
