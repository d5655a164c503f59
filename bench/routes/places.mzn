% The data of the route models: N places, of which the first is the depot.
int: N;
set of int: PLACE = 1..N;
set of int: CUSTOMER = 2..N;

% A fixed scatter of integers from 0 up to `limit`.
function int: scatter(int: salt, int: place, int: limit) =
  let { int: key = (place * 7919 + salt * 104729) mod 65521 } in
  (key * key mod 65521 * key + salt) mod 65521 mod (limit + 1);

array [PLACE] of int: east = [50] ++ [scatter(1, p, 100) | p in CUSTOMER];
array [PLACE] of int: north = [50] ++ [scatter(2, p, 100) | p in CUSTOMER];
array [PLACE, PLACE] of int: distance = array2d(PLACE, PLACE, [
  round(sqrt(pow(east[p] - east[q], 2) + pow(north[p] - north[q], 2))) | p, q in PLACE
]);
array [PLACE] of int: demand = [0] ++ [5 + scatter(3, p, 25) | p in CUSTOMER];
array [PLACE] of int: prize = [0] ++ [1 + scatter(4, p, 30) | p in CUSTOMER];

% Each window lies around the time at which a tour in the order of the numbers would arrive.
array [PLACE] of int: passing = [sum (q in 2..p) (distance[q - 1, q]) | p in PLACE];
array [PLACE] of int: opens = [max(0, passing[p] - scatter(5, p, 300)) | p in PLACE];
array [PLACE] of int: closes = [passing[p] + scatter(6, p, 300) | p in PLACE];
int: HORIZON = max(closes);

int: CAPACITY = 100;
int: VEHICLES = sum(demand) div CAPACITY + 2;
