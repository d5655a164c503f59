"""The table of how the cost of a first solution grows with a model's size."""

import resource
import subprocess
import sys
from dataclasses import dataclass
from statistics import median

from . import shapes
from .laboratory import Laboratory
from .markdown import ABSENT, duration, figure, table
from .runs import SEPARATOR
from .speed import KIBIBYTES_PER_MEBIBYTE

# The smaller size is the first of these whose run is long enough to measure. Below them a model
# does not count as large, and a run that is slow for that would flatter the one after it.
SIZES = [digit * 10**power for power in range(3, 7) for digit in (5, 10, 20)]
SHORTEST_SECONDS = 0.025
FACTOR = 10


@dataclass(frozen=True)
class Cost:
    seconds: float
    mebibytes: float

    def __str__(self) -> str:
        return f"{duration(self.seconds)}, {self.mebibytes:.0f} MiB"


def children_seconds() -> float:
    """Of CPU time. GNU `time` would round it to hundredths."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cost(laboratory: Laboratory, shape: str, size: int) -> Cost | None:
    """The median of each measure. `None` if a run has no solution in time."""
    settings = laboratory.settings
    path, report = laboratory.scratch / "shape.fzn", laboratory.scratch / "shape.time"
    print(f"{shape}: {size}", file=sys.stderr)
    path.write_text(shapes.flatzinc(shape, size))
    flags = ["--devices", "host", "-f", "-n", "1", "-p", str(settings.threads)]
    command = ["time", "--quiet", "--format=%M", f"--output={report}", str(settings.pharos)]
    command += [*flags, "-t", str(round(1000 * settings.seconds)), str(path)]
    costs = []
    for _ in range(settings.repeats):
        before = children_seconds()
        if SEPARATOR not in subprocess.run(command, capture_output=True, text=True).stdout:
            return None
        peak = float(report.read_text()) / KIBIBYTES_PER_MEBIBYTE
        costs.append((children_seconds() - before, peak))
    return Cost(*map(median, zip(*costs, strict=True)))


def row(laboratory: Laboratory, shape: str) -> list[str]:
    for size in SIZES:
        small = cost(laboratory, shape, size)
        if not small or small.seconds >= SHORTEST_SECONDS:
            break
    large = cost(laboratory, shape, FACTOR * size)
    cells = [f"`{shape}`", figure(size), str(small or "unsolved"), str(large or "unsolved")]
    if not (small and large):
        return [*cells, ABSENT, ABSENT]
    time, memory = large.seconds / small.seconds, large.mebibytes / small.mebibytes
    return [*cells, f"{time:.0f}x", f"{memory:.1f}x"]


def first_solutions(laboratory: Laboratory) -> str:
    settings = laboratory.settings
    rows = [row(laboratory, shape) for shape in shapes.SHAPES if settings.only.search(shape)]
    header = ["Shape", "Size", "Cost", f"At {FACTOR} times the size", "Time", "Memory"]
    caption = (
        f"The whole process's CPU time and peak memory, with `-f -p {settings.threads}` on the "
        f"host, for at most {settings.seconds:g} s."
    )
    return table("Growth to a first solution", caption, header, rows)
