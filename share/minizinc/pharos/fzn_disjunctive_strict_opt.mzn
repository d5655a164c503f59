include "fzn_disjunctive_opt.mzn";

% The plain form, and then no task that is present but empty lies inside another.
predicate fzn_disjunctive_strict_opt(
  array [int] of var opt int: start, array [int] of var int: duration
) =
  let {
    set of int: tasks = {task | task in index_set(start) where ub(occurs(start[task])) > 0};
  } in fzn_disjunctive_opt(start, duration) /\
    forall (inner in tasks where lb(duration[inner]) <= 0, outer in tasks where outer != inner) (
      (occurs(start[inner]) /\ occurs(start[outer])) -> (
        deopt(start[inner]) <= deopt(start[outer]) \/
        deopt(start[inner]) >= deopt(start[outer]) + duration[outer]
      )
    );
