include "experimental/on_restart.mzn";
include "experimental/on_restart/pharos_millionths.mzn";

predicate fzn_on_restart_sol_float(var float: input, var float: out) =
  out = pharos_from_millionths(sol(pharos_to_millionths(input)), input);
