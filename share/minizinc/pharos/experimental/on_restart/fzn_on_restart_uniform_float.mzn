include "experimental/on_restart.mzn";

% The middle of one of a million equal steps, and so neither end, where a logarithm may be undefined.
predicate fzn_on_restart_uniform_float(float: low, float: high, var float: out) =
  out = low + (int2float(uniform_on_restart(1, 1000000)) - 0.5) * ((high - low) / 1000000.0);
