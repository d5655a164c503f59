include "experimental/on_restart.mzn";
include "experimental/on_restart/pharos_millionths.mzn";

predicate fzn_on_restart_last_val_float(var float: input, var float: out) =
  out = pharos_from_millionths(last_val(pharos_to_millionths(input)), input);
