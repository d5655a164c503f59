"""The command line: `python3 -m bench --help`, from the project's root."""

import argparse
import os
import re
import tempfile
from collections.abc import Callable
from pathlib import Path

from . import decompositions, growth, instances, quality, speed, suite
from .laboratory import Laboratory, Settings

FOLDER = Path(__file__).parent
TABLES: dict[str, Callable[[Laboratory], str]] = {
    "rate": speed.node_rates,
    "count": speed.counts,
    "startup": speed.start_up,
    "memory": speed.memory,
    "growth": growth.first_solutions,
    "globals": decompositions.comparison,
    "quality": quality.over_time,
    "suite": suite.comparison,
}
DESCRIPTION = """\
Runs Pharos beside its peers, and prints Markdown tables of the medians. No time includes MiniZinc's
compilation. It needs `minizinc` and `fzn-gecode` on the PATH, and GNU `time` for memory and growth.
"""


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python3 -m bench", description=DESCRIPTION)
    add = parser.add_argument
    add("tables", nargs="*", metavar="TABLE", help=f"{', '.join(TABLES)} (default: all)")
    add("--instances", type=Path, default=FOLDER / "instances.tsv", help="see instances.py")
    add("--only", default="", metavar="PATTERN", help="of instances, globals and shapes")
    add("--pharos", type=Path, default=FOLDER.parent / "target/release/pharos", help="executable")
    add("--devices", help="such as host,gpu:0; a column each (default: the host and every GPU)")
    add("--peers", default="gecode", help="solver names or .msc files, such as gecode,chuffed")
    add("--seconds", type=float, default=5, help="limit of a run (default: 5)")
    add("--count-seconds", type=float, default=60, help="limit of a count (default: 60)")
    add("--repeats", type=int, default=3, help="runs for each median (default: 3)")
    add("--jobs", type=int, default=1, help="compilations and one-thread runs at once (default: 1)")
    add("--threads", type=int, default=os.cpu_count(), help="for tables on many threads")
    add("--extra-size", type=int, default=0, help="added to the size of the globals' models")
    add("--output", type=Path, default=FOLDER.parent / "target/bench", help="for data and plots")
    return parser


def main() -> None:
    command_line = parser()
    options = command_line.parse_args()
    if unknown := set(options.tables) - set(TABLES):
        command_line.error(f"there is no table {unknown.pop()}")
    if not options.pharos.is_file():
        command_line.error(f"there is no {options.pharos}; run `cargo build --release`")
    settings = Settings(
        pharos=options.pharos.resolve(),
        devices=options.devices and options.devices.split(","),
        peers=[peer for peer in options.peers.split(",") if peer],
        only=re.compile(options.only),
        seconds=options.seconds,
        count_seconds=options.count_seconds,
        repeats=options.repeats,
        jobs=options.jobs,
        threads=options.threads,
        extra_size=options.extra_size,
        output=options.output,
    )
    with tempfile.TemporaryDirectory() as scratch:
        laboratory = Laboratory(settings, instances.read(options.instances), Path(scratch))
        print(laboratory.description, end="\n\n")
        for table in options.tables or TABLES:
            print(TABLES[table](laboratory), end="\n\n", flush=True)


main()
