"""The table of native global constraints against their standard decompositions."""

import math
from dataclasses import replace
from pathlib import Path
from statistics import median

from .instances import Instance
from .laboratory import Laboratory
from .markdown import ABSENT, duration, figure, table
from .runs import Run, warm_run
from .solvers import Solver

MODELS = Path(__file__).parent / "globals"
# A kernel made for the model would take the place of the propagators that are being compared.
FLAGS = ("--count", "--strategy", "complete", "--specialise", "off")


def search_time(solver: Solver, runs: list[Run]) -> float:
    return median(run.effort(solver)[1] if run.exhausted else math.inf for run in runs)


def cell(solver: Solver, runs: list[Run]) -> str:
    nodes, seconds = median(run.effort(solver)[0] for run in runs), search_time(solver, runs)
    return f"{duration(seconds) if seconds < math.inf else 'unfinished'}, {figure(nodes)} nodes"


def cells(solver: Solver, native: list[Run], decomposed: list[Run]) -> list[str]:
    if not native or not decomposed or any(run.failed for run in native + decomposed):
        return ["failed", "failed", ABSENT]
    ours, theirs = search_time(solver, native), search_time(solver, decomposed)
    gain = ABSENT
    if 0 < ours < math.inf:
        spent = median(run.effort(solver)[1] for run in decomposed)
        gain = f"{'over ' if theirs == math.inf else ''}{figure(spent / ours)}x"
    return [cell(solver, native), cell(solver, decomposed), gain]


def comparison(laboratory: Laboratory) -> str:
    settings = laboratory.settings
    instances = [
        Instance(model.stem, (str(model), "-D", f"extra={settings.extra_size}"), "count")
        for model in sorted(MODELS.glob("*.mzn"))
        if settings.only.search(model.stem)
    ]
    natives = [solver for solver in laboratory.contestants(1, *FLAGS) if solver.is_pharos]
    standard = [replace(solver, library=(*solver.library, "-G", "std")) for solver in natives]
    results = laboratory.measure(
        instances,
        natives + standard,
        lambda solver, _, flatzinc: warm_run(solver, flatzinc, settings.seconds),
    )
    rows = []
    for instance, row in zip(instances, results, strict=True):
        counts = {run.statistics["solutions"] for runs in row for run in runs if run.exhausted}
        if len(counts) > 1:
            raise SystemExit(f"the counts of {instance.name} differ: {counts}")
        rows.append([instance.name, f"{counts.pop():.0f}" if counts else ABSENT])
        for index, solver in enumerate(natives):
            rows[-1] += cells(solver, row[index], row[len(natives) + index])
    header = ["Global", "Solutions"]
    header += [name for solver in natives for name in (solver.name, "decomposed", "gain")]
    caption = f"Search time to count under the same annotation, for at most {settings.seconds:g} s."
    return table("Native globals", caption, header, rows)
