"""A line plot, written as SVG so that it needs no package."""

import math
from html import escape
from itertools import cycle

WIDTH, HEIGHT = 720, 400
LEFT, RIGHT, TOP, BOTTOM = 60, 690, 45, 350
LINE_HEIGHT = 20
# Okabe and Ito's, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#009e73", "#d55e00", "#cc79a7", "#e69f00", "#56b4e9")


def text(x: float, y: float, words: str, anchor: str = "middle", colour: str = "#222") -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" dominant-baseline="middle"'
    return f'<text {place} fill="{colour}">{escape(words)}</text>'


def line(points: list[tuple[float, float]], colour: str = "#ddd", width: int = 1) -> str:
    path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    return f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="{width}"/>'


def shares_over_time(title: str, times: list[float], curves: dict[str, list[float]]) -> str:
    """Each curve has a share from 0 to 1 for each time. The time axis is logarithmic."""
    first, last = math.log10(times[0]), math.log10(times[-1])

    def x(seconds: float) -> float:
        return LEFT + (RIGHT - LEFT) * (math.log10(seconds) - first) / (last - first)

    def y(share: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * share

    parts = ['<rect width="100%" height="100%" fill="white"/>', text(WIDTH / 2, TOP / 2, title)]
    for share in (0, 0.25, 0.5, 0.75, 1):
        parts.append(line([(LEFT, y(share)), (RIGHT, y(share))]))
        parts.append(text(LEFT - LINE_HEIGHT / 2, y(share), f"{share:.0%}", "end"))
    for power in range(math.ceil(first), math.floor(last) + 1):
        seconds = 10.0**power
        parts.append(line([(x(seconds), TOP), (x(seconds), BOTTOM)]))
        parts.append(text(x(seconds), BOTTOM + LINE_HEIGHT, f"{seconds:g} s"))
    for number, (name, colour) in enumerate(zip(curves, cycle(COLOURS)), start=1):
        points = zip(map(x, times), map(y, curves[name]), strict=True)
        parts.append(line(list(points), colour, width=2))
        parts.append(text(RIGHT - LINE_HEIGHT / 2, TOP + number * LINE_HEIGHT, name, "end", colour))
    frame = f'viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" font-size="14"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>', *parts, "</svg>\n"])
