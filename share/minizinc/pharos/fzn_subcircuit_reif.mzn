% Call a node `moved` unless it is its own successor. The moved nodes form one cycle exactly when
% a walk from one of them first returns after as many steps as there are moved nodes.
predicate fzn_subcircuit_reif(array [int] of var int: xs, var bool: b) =
  if length(xs) = 0 then
    b
  else
    let {
      set of int: nodes = index_set(xs);
      set of int: steps = 1..length(xs);
      % The walk has to exist even where `b` is false because a successor is no node.
      array [nodes] of var int: next =
        array1d(nodes, [max(min(nodes), min(max(nodes), x)) | x in xs]);
      var int: moved = sum (node in nodes) (next[node] != node);
      var int: start =
        max (node in nodes) (min(nodes) + (node - min(nodes)) * (next[node] != node));
      array [0..length(xs)] of var nodes: walk;
      constraint walk[0] = start;
      constraint forall (step in steps) (walk[step] = next[walk[step - 1]]);
    } in b <-> (
      forall (x in xs) (x in nodes) /\
      forall (step in steps) (step <= moved -> (walk[step] = start <-> step = moved))
    )
  endif;
