% An absent task takes no time, and so may go anywhere.
predicate fzn_disjunctive_opt(
  array [int] of var opt int: start, array [int] of var int: duration
) =
  let {
    set of int: tasks = {task | task in index_set(start) where ub(occurs(start[task])) > 0};
    constraint forall (span in duration) (span >= 0);
  } in pharos_disjunctive(
    [deopt(start[task]) | task in tasks],
    [occurs(start[task]) * duration[task] | task in tasks],
    false
  );
