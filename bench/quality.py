"""The table, data and plot of solution quality over time."""

import json
from dataclasses import replace
from statistics import mean, median

from . import plot
from .instances import Instance
from .laboratory import Laboratory
from .markdown import table
from .runs import Run, warm_run
from .solvers import HOST, Solver
from .speed import answer

# The plot covers this many powers of ten before the time limit.
DECADES = 3
POINTS_PER_DECADE = 40


def contestants(laboratory: Laboratory) -> list[Solver]:
    """Pharos on the host, then on all the devices together, then the peers."""
    threads = laboratory.settings.threads
    host = laboratory.pharos.on_device(HOST).on_threads(threads)
    ours = [host] if HOST in laboratory.devices else []
    if others := [device for device in laboratory.devices if device != HOST]:
        together = laboratory.pharos.on_device(",".join(laboratory.devices))
        ours.append(replace(together, device=others[0]).with_flags("-p", str(threads)))
    peers = [peer.on_threads(threads) for peer in laboratory.peers]
    return [solver.with_flags("-a", "-f") for solver in ours + peers]


def best_objective(instance: Instance, row: list[list[Run]]) -> int:
    found = [run.solutions[-1][1] for runs in row for run in runs if run.solutions]
    known = [objective for objective in [instance.best, *found] if objective is not None]
    return (min if instance.kind == "min" else max)(known, default=0)


def gap(run: Run, best: int, seconds: float) -> float:
    """The primal gap: 0 at the best known objective, and 1 with no solution."""
    found = [objective for when, objective in run.solutions if when <= seconds]
    if not found or (objective := found[-1]) is None or objective * best < 0:
        return 1
    return abs(objective - best) / max(abs(objective), abs(best), 1)


def over_time(laboratory: Laboratory) -> str:
    seconds, folder = laboratory.settings.seconds, laboratory.settings.output
    instances = [instance for instance in laboratory.instances if instance.is_optimisation]
    columns = contestants(laboratory)
    results = laboratory.measure(
        instances, columns, lambda solver, _, flatzinc: warm_run(solver, flatzinc, seconds)
    )
    bests = list(map(best_objective, instances, results))

    def mean_gap(column: int, when: float) -> float:
        gaps = [
            median([gap(run, best, when) for run in row[column]] or [1])
            for best, row in zip(bests, results, strict=True)
        ]
        return mean(gaps or [1])

    steps = range(-DECADES * POINTS_PER_DECADE, 1)
    times = [seconds * 10 ** (step / POINTS_PER_DECADE) for step in steps]
    curves = {
        solver.name: [mean_gap(column, when) for when in times]
        for column, solver in enumerate(columns)
    }
    solutions = {
        instance.name: {
            solver.name: [run.solutions for run in runs]
            for solver, runs in zip(columns, row, strict=True)
        }
        for instance, row in zip(instances, results, strict=True)
    }
    folder.mkdir(parents=True, exist_ok=True)
    data = {"seconds": times, "meanGaps": curves, "solutions": solutions}
    (folder / "quality.json").write_text(json.dumps(data))
    title = f"Mean gap to the best known objective, over {len(instances)} instances"
    (folder / "quality.svg").write_text(plot.shares_over_time(title, times, curves))

    rows = [
        [instance.name, str(best), *(answer(instance, runs) for runs in row)]
        for instance, best, row in zip(instances, bests, results, strict=True)
    ]
    for index in range(POINTS_PER_DECADE, len(times), POINTS_PER_DECADE):
        gaps = [f"{curve[index]:.1%}" for curve in curves.values()]
        rows.append([f"**mean gap at {times[index]:g} s**", "", *gaps])
    caption = f"Free search for at most {seconds:g} s. The plot is quality.svg, from quality.json."
    return table("Solution quality", caption, ["Instance", "Best", *curves], rows)
