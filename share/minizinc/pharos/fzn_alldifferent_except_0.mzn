predicate fzn_alldifferent_except_0(array [int] of var int: vs) = pharos_all_different(vs, {0});
