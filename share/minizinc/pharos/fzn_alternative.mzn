% One variable says which option is taken, so that the duration is an element of the options'.
% Presolve then lets each resource reason on the whole task's start in place of its option's.
predicate fzn_alternative(
  var opt int: span_start, var int: span_duration,
  array [int] of var opt int: start, array [int] of var int: duration
) =
  let {
    array [int] of var opt int: options = array1d(start);
    var 0..length(options): taken;
  } in
    (occurs(span_start) <-> taken != 0) /\
    span_duration = ([0] ++ array1d(duration))[taken + 1] /\
    forall (option in index_set(options)) (
      (occurs(options[option]) <-> taken = option) /\
      % A start that is known to be absent has no value to ask for.
      if ub(occurs(options[option])) = 1 /\ ub(occurs(span_start)) = 1 then
        int_eq_imp(deopt(options[option]), deopt(span_start), occurs(options[option]))
      endif
    );
