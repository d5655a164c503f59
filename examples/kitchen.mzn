% A schedule: two cooks with one oven get a dinner ready as early as they can.

include "cumulative.mzn";
include "disjunctive.mzn";

enum Task = {
  knead, prove, bake_bread, chop, simmer_soup, season, roast, make_gravy, carve, roll_pastry,
  fill_tart, bake_tart, lay_table
};

int: cooks = 2;

% In units of five minutes.
array [Task] of int: duration = [3, 8, 5, 4, 7, 2, 10, 3, 2, 4, 3, 6, 3];
array [Task] of int: hands = [1, 0, 0, 2, 1, 1, 0, 1, 1, 1, 2, 0, 1];
set of Task: in_oven = {bake_bread, roast, bake_tart};

% The first of each pair ends before the second starts.
array [int, 1..2] of Task: order = [|
  knead, prove | prove, bake_bread | chop, simmer_soup | chop, season | season, roast |
  roast, make_gravy | roast, carve | roll_pastry, fill_tart | fill_tart, bake_tart
|];

int: horizon = sum(duration);
array [Task] of var 0..horizon: start;
var 0..horizon: ready = max (task in Task) (start[task] + duration[task]);

constraint forall (pair in index_set_1of2(order)) (
  start[order[pair, 1]] + duration[order[pair, 1]] <= start[order[pair, 2]]
);
constraint cumulative(start, duration, hands, cooks);
constraint disjunctive([start[task] | task in in_oven], [duration[task] | task in in_oven]);

solve :: seq_search([
  int_search([start[task] | task in in_oven], smallest, indomain_min),
  int_search(start, smallest, indomain_min)
]) minimize ready;

output [
  concat (time in 1..fix(ready)) (
    if time - fix(start[task]) in 1..duration[task] then "#" else "." endif
  ) ++ "  \(task)\n"
  | task in Task
] ++ ["Dinner is ready after \(5 * ready) minutes.\n"];
