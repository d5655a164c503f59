% A route: the shortest round from the depot past every customer, along a grid of streets.

include "circuit.mzn";

enum Stop = {
  depot, bakery, school, clinic, library, station, harbour, market, museum, garage, theatre, mill
};

array [Stop] of int: east = [0, 2, 9, 14, 5, 17, 19, 8, 12, 3, 15, 7];
array [Stop] of int: north = [0, 7, 3, 1, 12, 8, 15, 9, 14, 18, 19, 17];

array [Stop, Stop] of int: blocks = array2d(Stop, Stop, [
  abs(east[from] - east[to]) + abs(north[from] - north[to]) | from, to in Stop
]);

array [Stop] of var Stop: next;
array [Stop] of var int: leg = [blocks[stop, next[stop]] | stop in Stop];
var int: distance = sum(leg);

constraint circuit(next);

solve :: seq_search([
  int_search(leg, max_regret, indomain_min),
  int_search(next, input_order, indomain_min)
]) minimize distance;

function string: way_home(Stop: from) =
  " -> \(next[from])" ++ if fix(next[from]) = depot then "" else way_home(fix(next[from])) endif;

output ["\(depot)", way_home(depot), "\n\(distance) blocks\n"];
