% A resource of capacity 1, of which an absent task demands nothing.
predicate fzn_disjunctive_opt(
  array [int] of var opt int: start, array [int] of var int: duration
) =
  let {
    set of int: tasks = {task | task in index_set(start) where ub(occurs(start[task])) > 0};
    constraint forall (span in duration) (span >= 0);
  } in pharos_cumulative(
    [deopt(start[task]) | task in tasks],
    [duration[task] | task in tasks],
    [bool2int(occurs(start[task])) | task in tasks],
    1
  );
