"""Tables, and the figures in them."""

from collections.abc import Iterable

ABSENT = "-"


def table(title: str, caption: str, header: list[str], rows: Iterable[list[str]]) -> str:
    rule = ["---"] + ["---:"] * (len(header) - 1)
    body = "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *rows])
    return f"### {title}\n\n{caption}\n\n{body}"


def figure(value: float) -> str:
    """Three significant digits."""
    rounded = float(f"{value:.3g}")
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if rounded >= size:
            return f"{rounded / size:g}{suffix}"
    return f"{rounded:g}"


def duration(seconds: float) -> str:
    return f"{figure(seconds)} s" if seconds >= 1 else f"{figure(1000 * seconds)} ms"
