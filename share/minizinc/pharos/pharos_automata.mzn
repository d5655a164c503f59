% `regular` as a chain of tables, one for each symbol read, with rows (state, symbol, next state).
% Neighbours share a single variable, so domain-consistent tables make the chain so too.
% In `moves`, the rows are the states, the columns are the alphabet, and 0 is the failed state.

% Reading `word` from the state `first` by the rows of `cells` leads to the state `last`.
predicate pharos_run(
  array [int] of var int: word, set of int: states, array [int] of int: cells,
  int: first, var int: last
) =
  let {
    array [0..length(word)] of var states: state;
  } in state[0] = first /\ state[length(word)] = last /\
    forall (step in 1..length(word)) (
      pharos_table_int([state[step - 1], word[step], state[step]], cells)
    );

predicate pharos_accepts(
  array [int] of var int: word, array [int, int] of int: moves, int: first, set of int: accepting
) =
  let {
    set of int: states = index_set_1of2(moves);
    array [int] of int: cells = [
      cell | state in states, symbol in index_set_2of2(moves) where moves[state, symbol] != 0,
        cell in [state, symbol, moves[state, symbol]]
    ];
    var states: last;
  } in last in accepting /\ pharos_run(array1d(word), states, cells, first, last);

% Here every word needs a run. So the failed state is kept, and a symbol outside the alphabet is
% read as the value just below or above it, which leads there.
predicate pharos_accepts_reif(
  array [int] of var int: word, array [int, int] of int: moves, int: first, set of int: accepting,
  var bool: b
) =
  let {
    set of int: states = 0..max(index_set_1of2(moves));
    set of int: alphabet = index_set_2of2(moves);
    int: below = min(alphabet) - 1;
    int: above = max(alphabet) + 1;
    array [int] of int: cells = [
      cell | state in states, symbol in below..above, cell in [
        state, symbol, if state > 0 /\ symbol in alphabet then moves[state, symbol] else 0 endif
      ]
    ];
    array [int] of var int: clamped = [
      if lb(symbol) >= below /\ ub(symbol) <= above then symbol
      else max(below, min(above, symbol)) endif
      | symbol in word
    ];
    var states: last;
  } in (b <-> last in accepting) /\ pharos_run(clamped, states, cells, first, last);
