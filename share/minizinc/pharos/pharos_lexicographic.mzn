% `xs` comes before `ys`, or equals it unless `strict`. Both are indexed from 1.
%
% ordered[i] says that the arrays are in order from position i on. It needs xs[i] < ys[i], or only
% xs[i] <= ys[i] if ordered[i + 1]: one comparison a position, which prunes all that can be pruned.
predicate pharos_ordered(array [int] of var int: xs, array [int] of var int: ys, bool: strict) =
  let {
    int: shared = min(length(xs), length(ys));
    array [1..shared + 1] of var bool: ordered;
  } in ordered[1] /\
    ordered[shared + 1] = (length(xs) + strict <= length(ys)) /\
    forall (position in 1..shared) (
      ordered[position] <-> xs[position] < ys[position] + ordered[position + 1]
    );
