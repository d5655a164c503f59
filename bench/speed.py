"""The tables of node rates, counts, start-up and memory."""

import math
import subprocess
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

from .instances import Instance
from .laboratory import Laboratory
from .markdown import ABSENT, duration, figure, table
from .runs import Run, warm_run
from .solvers import FlatZinc, Solver

TRIVIAL = "var 1..2: x :: output_var;\nsolve satisfy;\n"
START_UP_RUNS_PER_REPEAT = 7
KIBIBYTES_PER_MEBIBYTE = 1024


def search(solver: Solver, instance: Instance, flatzinc: FlatZinc, seconds: float) -> Run:
    """To the first solution, through every improvement, or through the whole count."""
    if instance.kind == "count" and solver.is_pharos:
        solver = solver.with_flags("--count")
    elif instance.kind != "sat":
        solver = solver.with_flags("-a")
    return warm_run(solver, flatzinc, seconds)


def answer(instance: Instance, runs: list[Run]) -> str:
    """What the median run reached, and when."""

    def reached(run: Run) -> tuple[float, float]:
        if run.solutions and not run.exhausted:
            seconds, objective = run.solutions[-1]
            return (objective or 0) * (-1 if instance.kind == "max" else 1), seconds
        return (-math.inf if run.exhausted else math.inf), run.seconds

    if not runs or any(run.failed for run in runs):
        return "failed"
    run = sorted(runs, key=reached)[len(runs) // 2]
    when = duration(reached(run)[1])
    if instance.is_optimisation and run.solutions:
        return f"{run.solutions[-1][1]} {'proved in' if run.exhausted else 'at'} {when}"
    is_done = run.exhausted or (instance.kind == "sat" and run.solutions)
    return f"done in {when}" if is_done else ABSENT


def node_rates(laboratory: Laboratory) -> str:
    seconds, instances = laboratory.settings.seconds, laboratory.instances
    columns = laboratory.contestants(1, "--strategy", "complete")
    results = laboratory.measure(instances, columns, partial(search, seconds=seconds))
    rates = [
        [
            median([run.node_rate(solver) for run in runs] or [0])
            for solver, runs in zip(columns, row, strict=True)
        ]
        for row in results
    ]
    rows = []
    for instance, row, row_rates in zip(instances, results, rates, strict=True):
        cells = [instance.name]
        for runs, rate in zip(row, row_rates, strict=True):
            cells += [figure(rate) if rate else ABSENT, answer(instance, runs)]
        rows.append(cells)
    if laboratory.peers:
        base = len(laboratory.devices)
        for summary in (median, min):
            cells = [f"**{summary.__name__}, against {columns[base].name}**"]
            for index in range(len(columns)):
                ratios = [row[index] / row[base] for row in rates if row[index] and row[base]]
                cells += [f"{figure(summary(ratios))}x" if ratios else ABSENT, ""]
            rows.append(cells)
    header = ["Instance", *(name for solver in columns for name in (solver.name, "answer"))]
    caption = f"Under the model's own search, for at most {seconds:g} s."
    return table("Nodes a second", caption, header, rows)


def counts(laboratory: Laboratory) -> str:
    seconds = laboratory.settings.count_seconds
    instances = [instance for instance in laboratory.instances if instance.kind == "count"]
    columns = laboratory.contestants(laboratory.settings.threads, "--count")

    def trial(solver: Solver, instance: Instance, flatzinc: FlatZinc) -> Run:
        if not solver.is_pharos:
            return warm_run(solver.with_flags("-a"), flatzinc, seconds, discard=True)
        run = warm_run(solver, flatzinc, seconds)
        count = run.statistics.get("solutions")
        if run.exhausted and instance.best not in (None, count):
            raise SystemExit(f"{solver.name} counted {count} for {instance.name}")
        return run

    def cell(runs: list[Run]) -> str:
        if not runs or any(run.failed for run in runs):
            return "failed"
        taken = median(run.seconds if run.exhausted else math.inf for run in runs)
        return duration(taken) if taken < math.inf else f"over {duration(seconds)}"

    results = laboratory.measure(instances, columns, trial)
    rows = [
        [instance.name, str(instance.best), *map(cell, row)]
        for instance, row in zip(instances, results, strict=True)
    ]
    caption = "The whole process. The peers list the solutions to /dev/null."
    header = ["Instance", "Solutions", *(solver.name for solver in columns)]
    return table("Time to count", caption, header, rows)


def start_up(laboratory: Laboratory) -> str:
    path = laboratory.scratch / "trivial.fzn"
    path.write_text(TRIVIAL)

    def seconds(solver: Solver) -> float:
        start = time.perf_counter()
        subprocess.run([*solver.command, path], check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start

    runs = range(START_UP_RUNS_PER_REPEAT * laboratory.settings.repeats)
    rows = [
        [solver.name, duration(median(seconds(solver) for _ in runs))]
        for solver in [laboratory.pharos, *laboratory.peers]
    ]
    caption = "The whole process, with no flags, on a FlatZinc file of one variable."
    return table("Start-up", caption, ["Solver", "Time"], rows)


def memory(laboratory: Laboratory) -> str:
    seconds, instances = laboratory.settings.seconds, laboratory.instances
    columns = laboratory.contestants(1, "--strategy", "complete")

    def trial(solver: Solver, instance: Instance, flatzinc: FlatZinc) -> tuple[float, float]:
        # The peak that Python is told for a child is never less than Python's own size.
        with tempfile.NamedTemporaryFile() as report:
            command = ("time", "--quiet", "--format=%M", f"--output={report.name}", *solver.command)
            run = search(replace(solver, command=command), instance, flatzinc, seconds)
            peak = float(Path(report.name).read_text() or math.nan) / KIBIBYTES_PER_MEBIBYTE
        return peak, run.statistics.get("initTime", math.nan)

    def cells(trials: list[tuple[float, float]]) -> list[str]:
        if not trials:
            return [ABSENT, ABSENT]
        peaks, delays = zip(*trials, strict=True)
        return [f"{median(peaks):.0f} MiB", duration(median(delays))]

    results = laboratory.measure(instances, columns, trial)
    rows = [
        [instance.name, *(cell for trials in row for cell in cells(trials))]
        for instance, row in zip(instances, results, strict=True)
    ]
    header = ["Instance", *(name for solver in columns for name in (solver.name, "set-up"))]
    caption = f"Of the host, in at most {seconds:g} s, with the time before the search starts."
    return table("Peak memory", caption, header, rows)
