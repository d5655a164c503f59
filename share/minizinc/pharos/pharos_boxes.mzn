% MiniZinc allows a negative side, and the propagator does not. A box that may have one is kept
% apart from each of the others by a clause.
predicate pharos_boxes_apart(
  array [int] of var int: xs, array [int] of var int: ys,
  array [int] of var int: widths, array [int] of var int: heights, bool: strict
) =
  let {
    set of int: boxes = index_set(xs);
    set of int: proper = {box | box in boxes where lb(widths[box]) >= 0 /\ lb(heights[box]) >= 0};
  } in pharos_diffn(
    [xs[box] | box in proper], [ys[box] | box in proper],
    [widths[box] | box in proper], [heights[box] | box in proper], strict
  ) /\ forall (one in boxes diff proper, other in boxes where other in proper \/ one < other) (
    exists (box in [one, other] where not strict) (widths[box] = 0 \/ heights[box] = 0) \/
    xs[one] + widths[one] <= xs[other] \/ xs[other] + widths[other] <= xs[one] \/
    ys[one] + heights[one] <= ys[other] \/ ys[other] + heights[other] <= ys[one]
  );
