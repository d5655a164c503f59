"""The solvers, and compiling an instance for each."""

import json
import re
import shutil
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from .instances import Instance

HOST = "host"
# Debian's Gecode library has these for an older MiniZinc, and no global compiles until they go.
STALE_GECODE_FILES = ("inverse.mzn", "nvalue.mzn")


@dataclass(frozen=True)
class Solver:
    name: str
    # What tells MiniZinc's compiler which library to use.
    library: tuple[str, ...]
    command: tuple[str, ...]
    is_pharos: bool = False
    has_threads: bool = True
    # The OpenCL device that it uses alone, if it does.
    device: str | None = None
    # Whether other runs can go on beside it.
    is_one_thread: bool = False

    def with_flags(self, *flags: str) -> "Solver":
        return replace(self, command=self.command + flags)

    def on_threads(self, threads: int) -> "Solver":
        if self.device:
            return self
        threads = threads if self.has_threads else 1
        solver = self.with_flags("-p", str(threads)) if self.has_threads else self
        name = f"{self.name}, {threads} thread{'s' if threads > 1 else ''}"
        return replace(solver, name=name, is_one_thread=threads == 1)

    def on_device(self, device: str) -> "Solver":
        solver = self.with_flags("--devices", device)
        return replace(solver, name=f"Pharos {device}", device=None if device == HOST else device)


@dataclass(frozen=True)
class FlatZinc:
    path: Path
    # The name of the objective's variable.
    objective: str | None = None


def ask(*command: str | Path) -> Any:
    return json.loads(subprocess.check_output(command))


def pharos(executable: Path, scratch: Path) -> Solver:
    subprocess.run([executable, "install", "--prefix", scratch], check=True, capture_output=True)
    configuration = scratch / "share/minizinc/solvers/pharos.msc"
    return Solver("Pharos", ("--solver", str(configuration)), (str(executable),), is_pharos=True)


def peer(name: str, scratch: Path) -> Solver:
    """`name` is what `minizinc --solver` takes."""
    found = ask("minizinc", "--solver-json", name)
    debian_library = Path(ask("minizinc", "--config-dirs")["mznStdlibDir"]) / "gecode"
    if name == "gecode" and (debian_library / STALE_GECODE_FILES[0]).exists():
        name = str(mended_gecode(debian_library, scratch))
    executable = found["extraInfo"].get("executable", found["executable"])
    has_threads = "-p" in found["stdFlags"]
    return Solver(found["name"], ("--solver", name), (executable,), has_threads=has_threads)


def mended_gecode(library: Path, scratch: Path) -> Path:
    copy, path = scratch / "gecode", scratch / "gecode.msc"
    shutil.copytree(library, copy, ignore=shutil.ignore_patterns(*STALE_GECODE_FILES))
    configuration = {"id": "bench.gecode", "name": "Gecode", "version": "6", "mznlib": str(copy)}
    path.write_text(json.dumps(configuration | {"executable": "fzn-gecode"}))
    return path


def flatten(instance: Instance, library: tuple[str, ...], path: Path) -> FlatZinc | None:
    """`None` if it does not compile with this library."""
    files = ["--fzn", str(path), "--ozn", str(path.with_suffix(".ozn"))]
    command = ["minizinc", "--compile", *library, *files, *instance.sources]
    if subprocess.run(command, capture_output=True).returncode:
        return None
    text = path.read_text()
    goal = re.search(r"\b(?:min|max)imize (\w+);", text.rpartition("\nsolve ")[2])
    if not goal:
        return FlatZinc(path)
    # The compiler leaves out of the output an objective that it can work out from the rest.
    unprinted = rf"^var [^:]*: {goal[1]}\b(?!.*\boutput_var\b)"
    path.write_text(re.sub(unprinted, r"\g<0> :: output_var", text, count=1, flags=re.MULTILINE))
    return FlatZinc(path, goal[1])
