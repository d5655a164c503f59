% An absent task demands nothing.
predicate fzn_cumulative_opt(
  array [int] of var opt int: start, array [int] of var int: duration,
  array [int] of var int: resource, var int: capacity
) =
  let {
    set of int: tasks = {task | task in index_set(start) where ub(occurs(start[task])) > 0};
  } in capacity >= 0 /\ pharos_cumulative(
    [deopt(start[task]) | task in tasks],
    [duration[task] | task in tasks],
    [occurs(start[task]) * resource[task] | task in tasks],
    capacity
  );
