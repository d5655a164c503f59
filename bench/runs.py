"""Running one solver once, and reading the FlatZinc output protocol as it arrives."""

import os
import signal
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import IO, Any

from .solvers import FlatZinc, Solver

STATISTIC = "%%%mzn-stat: "
SEPARATOR = "----------"
EXHAUSTED = ("==========", "=====UNSATISFIABLE=====")
# A solver that overruns its limit by this many seconds is killed.
GRACE = 10
LONGEST_KERNEL_BUILD = 40
KERNEL_BUILT = "kernel `search`"


@dataclass
class Run:
    # Of the whole process.
    seconds: float = 0
    failed: bool = False
    exhausted: bool = False
    # When each solution came, and its objective.
    solutions: list[tuple[float, int | None]] = field(default_factory=list)
    statistics: dict[str, float] = field(default_factory=dict)

    def effort(self, solver: Solver) -> tuple[float, float]:
        """Nodes, and the seconds of search. An OpenCL device's start once its kernel is built."""
        names = ["nodes", "solveTime"]
        if solver.device:
            names = [solver.device.replace(":", "") + name for name in ("Nodes", "Time")]
        return self.statistics.get(names[0], 0), self.statistics.get(names[1], 0)

    def node_rate(self, solver: Solver) -> float:
        nodes, seconds = self.effort(solver)
        return nodes / seconds if seconds else 0


@contextmanager
def started(command: list[str], seconds: float, **streams: Any) -> Iterator[subprocess.Popen[str]]:
    """A process that is killed after `seconds`, with its children."""

    def kill() -> None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)

    with subprocess.Popen(command, text=True, process_group=0, **streams) as process:
        timer = threading.Timer(seconds, kill)
        timer.start()
        try:
            yield process
        finally:
            timer.cancel()
            if process.poll() is None:
                kill()


def lines(stream: IO[str] | None) -> Iterator[str]:
    return (line.rstrip() for line in stream or ())


def run(solver: Solver, flatzinc: FlatZinc, seconds: float, discard: bool = False) -> Run:
    """With `discard` the output goes unread, and a run that ends in time counts as exhausted."""
    command = [*solver.command, "-s", "-t", str(round(1000 * seconds)), str(flatzinc.path)]
    output = subprocess.DEVNULL if discard else subprocess.PIPE
    result, objective, start = Run(), None, time.perf_counter()
    with started(command, seconds + GRACE, stdout=output, stderr=subprocess.DEVNULL) as process:
        for line in lines(process.stdout):
            if line == SEPARATOR:
                result.solutions.append((time.perf_counter() - start, objective))
            elif line in EXHAUSTED:
                result.exhausted = True
            elif line.startswith(f"{flatzinc.objective} = "):
                objective = int(line.partition("=")[2].rstrip(";"))
            elif line.startswith(STATISTIC):
                name, _, value = line.removeprefix(STATISTIC).partition("=")
                with suppress(ValueError):
                    result.statistics[name] = float(value)
        result.failed = process.wait() != 0
        result.seconds = time.perf_counter() - start
    result.exhausted |= discard and not result.failed and result.seconds < seconds
    return result


def warm_run(solver: Solver, flatzinc: FlatZinc, seconds: float, discard: bool = False) -> Run:
    """Like `run`, but repeated from the cache if the kernel was not built in time."""
    result = run(solver, flatzinc, seconds, discard)
    was_building = not result.failed and result.seconds >= seconds and not result.node_rate(solver)
    if not (solver.device and was_building):
        return result
    command = [*solver.command, "-v", str(flatzinc.path)]
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    # A CPU runtime does much of its compiling in the first launch, after the log has spoken.
    trusts_log = not solver.device.startswith("cpu")
    with started(command, LONGEST_KERNEL_BUILD, **streams) as process:
        for line in lines(process.stderr):
            if trusts_log and KERNEL_BUILT in line:
                break
    return run(solver, flatzinc, seconds, discard)
