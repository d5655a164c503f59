"""Lists of instances.

A list is a tab-separated file with a header and at least these columns:

    name
    model   relative to the list
    data    a file likewise, an assignment such as `n=12`, or `-`
    kind    min, max, sat or count; an objective must be an integer
    best    the best known objective, or the number of solutions; a word if there is neither
"""

import csv
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Instance:
    name: str
    # What MiniZinc's compiler is given.
    sources: tuple[str, ...]
    kind: str
    best: int | None = None

    @property
    def is_optimisation(self) -> bool:
        return self.kind in ("min", "max")


def read(path: Path) -> list[Instance]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [instance(row, path.parent) for row in csv.DictReader(file, delimiter="\t")]


def instance(row: dict[str, str], folder: Path) -> Instance:
    sources = [str(folder / row["model"])]
    if "=" in row["data"]:
        sources += ["-D", row["data"]]
    elif row["data"] != "-":
        sources.append(str(folder / row["data"]))
    best = int(row["best"]) if row["best"].lstrip("-").isdigit() else None
    return Instance(row["name"], tuple(sources), row["kind"], best)
