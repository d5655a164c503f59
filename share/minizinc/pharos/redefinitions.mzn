% The compiler reads this file for every model.

include "pharos_natives.mzn";
include "pharos_half_reified.mzn";
include "pharos_floats.mzn";
