"""What the tables share: the settings, the solvers, the compiled instances and the scheduling."""

import re
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from . import solvers
from .instances import Instance
from .solvers import HOST, FlatZinc, Solver

Result = TypeVar("Result")


@dataclass(frozen=True)
class Settings:
    pharos: Path
    devices: list[str] | None
    peers: list[str]
    only: re.Pattern[str]
    seconds: float
    count_seconds: float
    repeats: int
    jobs: int
    threads: int
    extra_size: int
    output: Path


class Laboratory:
    def __init__(self, settings: Settings, instances: list[Instance], scratch: Path) -> None:
        self.settings = settings
        self.scratch = scratch
        self.instances = [each for each in instances if settings.only.search(each.name)]
        self.pharos = solvers.pharos(settings.pharos, scratch)
        self.peers = [solvers.peer(name, scratch) for name in settings.peers]
        present = solvers.ask(settings.pharos, "devices", "--json")
        names = {device["device"]: device["name"] for device in present}
        chosen = settings.devices or [device["device"] for device in present if device["default"]]
        self.devices = [name if name == HOST or ":" in name else f"{name}:0" for name in chosen]
        if absent := set(self.devices) - set(names):
            sys.exit(f"there is no device {absent.pop()}")
        listed = "; ".join(f"{device} ({names[device]})" for device in self.devices)
        self.description = f"Devices: {listed}. Runs for each median: {settings.repeats}."
        self._compiled: dict[tuple[Instance, tuple[str, ...]], FlatZinc | None] = {}

    def contestants(self, threads: int, *pharos_flags: str) -> list[Solver]:
        """Pharos on each device, then the peers."""
        ours = [self.pharos.on_device(name).with_flags(*pharos_flags) for name in self.devices]
        return [solver.on_threads(threads) for solver in ours + self.peers]

    def measure(
        self,
        instances: list[Instance],
        columns: list[Solver],
        trial: Callable[[Solver, Instance, FlatZinc], Result],
    ) -> list[list[list[Result]]]:
        """Results by instance, solver and repeat. There are none where it does not compile."""
        self._compile(instances, columns)
        jobs = self.settings.jobs
        # A run that takes every core needs the machine to itself; one on a GPU needs only the GPU.
        overlap = jobs > 1 and all(each.is_one_thread or each.device for each in columns)

        def attempt(solver: Solver, instance: Instance, flatzinc: FlatZinc) -> Result:
            print(f"{instance.name}: {solver.name}", file=sys.stderr)
            return trial(solver, instance, flatzinc)

        shared, alone = ThreadPoolExecutor(jobs), ThreadPoolExecutor(1)
        try:
            futures = [
                [
                    [
                        (shared if overlap and solver.is_one_thread else alone).submit(
                            attempt, solver, instance, flatzinc
                        )
                        for _ in range(self.settings.repeats)
                        if (flatzinc := self._compiled[instance, solver.library])
                    ]
                    for solver in columns
                ]
                for instance in instances
            ]
            return [[[future.result() for future in cell] for cell in row] for row in futures]
        finally:
            for pool in (shared, alone):
                pool.shutdown(cancel_futures=True)

    def _compile(self, instances: list[Instance], columns: list[Solver]) -> None:
        wanted = {(instance, solver.library) for instance in instances for solver in columns}
        missing = enumerate(wanted - self._compiled.keys(), start=len(self._compiled))
        with ThreadPoolExecutor(self.settings.jobs) as pool:
            futures = {
                key: pool.submit(solvers.flatten, *key, self.scratch / f"{number}.fzn")
                for number, key in missing
            }
        self._compiled |= {key: future.result() for key, future in futures.items()}
