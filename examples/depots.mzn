% Which depots should open, and how many tonnes should each send to each town?
% The choice of depots is discrete, and the tonnes are continuous.

enum Depot = {Harbour, Junction, Quarry, Airfield};
enum Town = {Ash, Birch, Cedar, Elm, Fir};

array [Depot] of float: rent = [310.0, 240.5, 180.0, 275.25];
array [Depot] of float: capacity = [60.0, 42.5, 30.0, 55.0];
array [Town] of float: demand = [18.5, 22.0, 9.75, 31.2, 14.0];

array [Depot, 1..2] of int: depot_at = [| 0, 0 | 6, 4 | 11, 9 | 2, 10 |];
array [Town, 1..2] of int: town_at = [| 1, 3 | 7, 1 | 10, 6 | 4, 8 | 12, 12 |];

function float: distance(Depot: depot, Town: town) =
  sqrt(sum (axis in 1..2) (pow(depot_at[depot, axis] - town_at[town, axis], 2)));

array [Depot] of var bool: open;
array [Depot, Town] of var 0.0..max(demand): tonnes;

constraint forall (town in Town) (sum (tonnes[.., town]) = demand[town]);
constraint forall (depot in Depot) (sum (tonnes[depot, ..]) <= capacity[depot] * open[depot]);

var float: cost =
  sum (depot in Depot) (rent[depot] * open[depot]) +
  sum (depot in Depot, town in Town) (distance(depot, town) * tonnes[depot, town]);

solve minimize cost;

output [
  "\(depot) sends " ++ show_float(4, 2, tonnes[depot, town]) ++ " t to \(town)\n"
  | depot in Depot, town in Town where fix(tonnes[depot, town]) > 0.0
] ++ ["cost " ++ show_float(4, 2, cost) ++ "\n"];
