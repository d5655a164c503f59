"""Large, easy FlatZinc models of any size, each made of one kind of constraint."""

import math
from collections.abc import Callable, Iterable
from itertools import pairwise
from random import Random

Argument = str | int | Iterable[str | int]


class Draft:
    """A model in the making, with its own random numbers."""

    def __init__(self) -> None:
        self.random = Random(0)
        self.declarations: list[str] = []
        self.calls: list[str] = []
        self.goal = "satisfy"

    def variable(self, low: int, high: int) -> str:
        name = f"v{len(self.declarations)}"
        self.declarations.append(f"var {low}..{high}: {name};")
        return name

    def variables(self, count: int, low: int, high: int) -> list[str]:
        return [self.variable(low, high) for _ in range(count)]

    def numbers(self, count: int, low: int, high: int) -> list[int]:
        return self.random.choices(range(low, high + 1), k=count)

    def array(self, kind: str, items: list[int] | list[str]) -> str:
        name = f"a{len(self.declarations)}"
        self.declarations.append(f"array [1..{len(items)}] of {kind}: {name} = {spelt(items)};")
        return name

    def call(self, predicate: str, *arguments: Argument) -> None:
        self.calls.append(f"constraint {predicate}({', '.join(map(spelt, arguments))});")

    def total(self, weights: list[int], items: list[str], greatest: int) -> str:
        total = self.variable(0, greatest)
        self.call("int_lin_eq", [*weights, -1], [*items, total], 0)
        return total

    def text(self) -> str:
        return "\n".join([*self.declarations, *self.calls, f"solve {self.goal};\n"])


def spelt(argument: Argument) -> str:
    if isinstance(argument, str | int):
        return str(argument)
    return f"[{','.join(map(str, argument))}]"


def earliest_first(starts: list[str]) -> str:
    return f":: int_search({spelt(starts)}, smallest, indomain_min, complete)"


def alldiff(model: Draft, size: int) -> None:
    model.call("pharos_all_different", model.variables(size, 1, size), "{}")


def alldiff_given(model: Draft, size: int) -> None:
    """Every other item is a constant."""
    items = [value if value % 2 else model.variable(1, size) for value in range(1, size + 1)]
    model.call("pharos_all_different", items, "{}")


def inverse(model: Draft, size: int) -> None:
    forward, backward = model.variables(size, 1, size), model.variables(size, 1, size)
    model.call("pharos_inverse", forward, 1, backward, 1)


def circuit(model: Draft, size: int) -> None:
    model.call("pharos_circuit", model.variables(size, 1, size), 1)


def tsp(model: Draft, size: int) -> None:
    """The size is the number of distances, as the file grows with that."""
    cities = math.isqrt(size)
    places = list(zip(model.numbers(cities, 0, 999), model.numbers(cities, 0, 999), strict=True))
    successors, legs = model.variables(cities, 1, cities), model.variables(cities, 0, 2000)
    model.call("pharos_circuit", successors, 1)
    for (x, y), successor, leg in zip(places, successors, legs, strict=True):
        distances = [abs(x - to_x) + abs(y - to_y) for to_x, to_y in places]
        model.call("array_int_element", successor, distances, leg)
    model.goal = f"minimize {model.total([1] * cities, legs, 2000 * cities)}"


def table(model: Draft, size: int) -> None:
    """Two tables of so many rows, which share two of their five columns."""
    cells = model.numbers(5 * size, 0, 99)
    # So that the first row goes with the second.
    cells[5:7] = cells[3:5]
    rows, items = model.array("int", cells), model.variables(8, 0, 99)
    for first in (0, 3):
        model.call("pharos_table_int", items[first : first + 5], rows)


def cumulative(model: Draft, size: int) -> None:
    starts, lengths = model.variables(size, 0, 1000 * size), model.numbers(size, 1, 1000)
    makespan = model.variable(0, 1001 * size)
    model.call("pharos_cumulative", starts, lengths, model.numbers(size, 1, 5), 10)
    for start, length in zip(starts, lengths, strict=True):
        model.call("int_lin_le", [1, -1], [start, makespan], -length)
    model.goal = f"{earliest_first(starts)} minimize {makespan}"


def disjunctive(model: Draft, size: int) -> None:
    starts = model.variables(size, 0, 100 * size)
    model.call("pharos_disjunctive", starts, model.numbers(size, 1, 100), "false")
    model.goal = f"{earliest_first(starts)} satisfy"


def diffn(model: Draft, size: int) -> None:
    xs, ys = model.variables(size, 0, 100), model.variables(size, 0, 10 * size)
    model.call("pharos_diffn", xs, ys, model.numbers(size, 1, 9), model.numbers(size, 1, 9), "true")


def element(model: Draft, size: int) -> None:
    """A hundred rising entries of one constant array."""
    values = model.array("int", model.numbers(size, 0, 10**6))
    entries = model.variables(100, 0, 10**6)
    for entry in entries:
        model.call("array_int_element", model.variable(1, size), values, entry)
    for lower, higher in pairwise(entries):
        model.call("int_lt", lower, higher)


def varelement(model: Draft, size: int) -> None:
    """Ten entries of one array of variables, each in a range of its own."""
    items = model.variables(size, 0, 100)
    for least in range(0, 100, 10):
        index, entry = model.variable(1, size), model.variable(least, least + 9)
        model.call("array_var_int_element", index, items, entry)


def regular(model: Draft, size: int) -> None:
    """An automaton of twenty states, each of which reads four of five letters."""
    moves = [
        cell
        for state in range(1, 21)
        for letter in model.random.sample(range(1, 6), 4)
        for cell in (state, letter, model.random.randint(1, 20))
    ]
    rows, state = model.array("int", moves), model.variable(1, 1)
    for _ in range(size):
        earlier, state = state, model.variable(1, 20)
        model.call("pharos_table_int", [earlier, model.variable(1, 5), state], rows)


def chain(model: Draft, size: int) -> None:
    for lower, higher in pairwise(model.variables(size, 0, 2 * size)):
        model.call("int_lt", lower, higher)


def half(model: Draft, size: int) -> None:
    model.call("int_lin_eq", [1] * size, model.variables(size, 0, 1), size // 2)


def knapsack(model: Draft, size: int) -> None:
    taken = model.variables(size, 0, 1)
    model.call("int_lin_le", model.numbers(size, 1, 99), taken, 20 * size)
    model.goal = f"maximize {model.total(model.numbers(size, 1, 99), taken, 100 * size)}"


def gcc(model: Draft, size: int) -> None:
    """Fifty values, each taken equally often."""
    items = model.array("var int", model.variables(size // 50 * 50, 1, 50))
    for value in range(1, 51):
        model.call("pharos_count", items, value, size // 50)


def set_order(model: Draft, size: int) -> None:
    model.declarations += [f"var set of 1..{size}: {name};" for name in ("lower", "higher")]
    model.call("set_lt", "lower", "higher")


SHAPES: dict[str, Callable[[Draft, int], None]] = {
    "alldiff": alldiff,
    "alldiff_given": alldiff_given,
    "inverse": inverse,
    "circuit": circuit,
    "tsp": tsp,
    "table": table,
    "cumulative": cumulative,
    "disjunctive": disjunctive,
    "diffn": diffn,
    "element": element,
    "varelement": varelement,
    "regular": regular,
    "chain": chain,
    "sum": half,
    "knapsack": knapsack,
    "gcc": gcc,
    "set_order": set_order,
}


def flatzinc(shape: str, size: int) -> str:
    model = Draft()
    SHAPES[shape](model, size)
    return model.text()
