% In plain comparisons, as MiniZinc 2.6 half-reifies the standard form even under a negation.
% `alternative` is reified through this too.
predicate fzn_span_reif(
  var opt int: span_start, var int: span_duration,
  array [int] of var opt int: start, array [int] of var int: duration, var bool: b
) =
  let {
    % A start that is known to be absent has no value to ask for.
    set of int: tasks = {task | task in index_set(start) where ub(occurs(start[task])) = 1};
    var int: first = if ub(occurs(span_start)) = 1 then deopt(span_start) else 0 endif;
    var int: last = first + span_duration;
  } in b <-> (
    (occurs(span_start) \/ span_duration = 0) /\
    forall (task in tasks) (
      occurs(start[task]) -> occurs(span_start) /\
        first <= deopt(start[task]) /\ deopt(start[task]) + duration[task] <= last
    ) /\
    (occurs(span_start) ->
      exists (task in tasks) (occurs(start[task]) /\ deopt(start[task]) = first) /\
      exists (task in tasks) (occurs(start[task]) /\ deopt(start[task]) + duration[task] = last))
  );
