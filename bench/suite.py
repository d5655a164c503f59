"""A whole list of instances beside the peers: answers, proofs, bounds and the Challenge's score."""

from dataclasses import dataclass
from statistics import mean

from .instances import Instance
from .laboratory import Laboratory
from .markdown import ABSENT, duration, table
from .quality import contestants
from .runs import Run, warm_run


@dataclass(frozen=True)
class Outcome:
    # Larger is better, for the bound too. A run without an answer has none.
    quality: int | None
    bound: float | None
    proved: bool
    seconds: float

    @staticmethod
    def of(instance: Instance, run: Run) -> "Outcome":
        if run.failed:
            return Outcome(None, None, False, run.seconds)
        proved = run.exhausted or (bool(run.solutions) and not instance.is_optimisation)
        last = (run.solutions[-1][1] or 0) if run.solutions else 0 if proved else None
        bound = last if proved else run.statistics.get("objectiveBound")
        return Outcome(
            None if last is None else sign(instance) * last,
            None if bound is None else sign(instance) * bound,
            proved,
            run.seconds - run.statistics.get("translateTime", 0),
        )

    def points(self, other: "Outcome") -> float:
        """The complete score: a proof, then the answer, then whole seconds."""
        if self.quality is None or other.quality is None:
            return float(self.quality is not None)
        mine, theirs = (self.proved, self.quality), (other.proved, other.quality)
        if mine != theirs:
            return float(mine > theirs)
        total = int(self.seconds) + int(other.seconds)
        return int(other.seconds) / total if self.proved and total else 0.5

    def cell(self, instance: Instance) -> str:
        answer = ABSENT if self.quality is None else str(sign(instance) * self.quality)
        if self.proved:
            return f"{answer} proved in {duration(self.seconds)}"
        if self.bound is None:
            return answer
        return f"{answer}, bound {sign(instance) * self.bound:.0f}"


def sign(instance: Instance) -> int:
    return -1 if instance.kind == "min" else 1


def distance(value: float | None, best: int) -> float:
    """Over the larger of the two, and 1 without a value."""
    return 1 if value is None else min(1, abs(value - best) / max(abs(value), abs(best), 1))


def summary(outcomes: list[Outcome], bests: list[int], ours: list[Outcome]) -> list[str]:
    pairs = list(zip(outcomes, bests, strict=True))
    won = sum(map(Outcome.points, ours, outcomes))
    lost = sum(map(Outcome.points, outcomes, ours))
    return [
        str(sum(each.quality is not None for each in outcomes)),
        str(sum(each.quality == best for each, best in pairs)),
        str(sum(each.proved for each in outcomes)),
        f"{mean(distance(each.quality, best) for each, best in pairs):.1%}",
        f"{mean(distance(each.bound, best) for each, best in pairs):.1%}",
        "" if outcomes is ours else f"{won:.1f} : {lost:.1f}",
    ]


def comparison(laboratory: Laboratory) -> str:
    seconds, columns = laboratory.settings.seconds, contestants(laboratory)
    listed = [instance for instance in laboratory.instances if instance.is_optimisation]
    results = laboratory.measure(
        listed, columns, lambda solver, _, flatzinc: warm_run(solver, flatzinc, seconds)
    )
    rows = {
        instance: [Outcome.of(instance, runs[0]) for runs in row]
        for instance, row in zip(listed, results, strict=True)
        if all(row)
    }
    if not rows:
        return "No optimisation instance compiles for every solver."

    def best(instance: Instance) -> int:
        known = None if instance.best is None else sign(instance) * instance.best
        found = [known, *(each.quality for each in rows[instance])]
        return max((each for each in found if each is not None), default=0)

    bests = list(map(best, rows))
    by_solver = [list(column) for column in zip(*rows.values(), strict=True)]
    totals = [
        [solver.name, *summary(outcomes, bests, by_solver[0])]
        for solver, outcomes in zip(columns, by_solver, strict=True)
    ]
    details = [
        [instance.name, str(sign(instance) * known), *(each.cell(instance) for each in row)]
        for (instance, row), known in zip(rows.items(), bests, strict=True)
    ]
    header = ["Solver", "Answered", "Best known", "Proved", "Answer's gap", "Bound's gap", "Score"]
    caption = f"Free search for {seconds:g} s on {len(rows)} instances; the first run of each."
    names = [solver.name for solver in columns]
    return "\n\n".join(
        [
            table("Suite", caption, header, totals),
            table("Suite, by instance", caption, ["Instance", "Best", *names], details),
        ]
    )
