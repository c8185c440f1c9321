"""The report's plots, as inline SVG. page.css colours them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np

from knownface.recognition.tree import Edge
from knownface_tools.evaluation.report import Report, Trace

Point = tuple[float, float]


@dataclass(frozen=True)
class Axis:
    label: str
    ticks: Sequence[float]  # the first and the last are its ends
    form: str = "g"

    def share(self, value: float) -> float:
        return float(np.interp(value, (self.ticks[0], self.ticks[-1]), (0, 1)))


class Plot:
    def __init__(self, x: Axis, y: Axis, width: int = 320, height: int = 190) -> None:
        self._x, self._y, self._width, self._height = x, y, width, height
        self._left, self._bottom = 52 if y.label else 12, height - 34
        self._parts = [_text((self._left + width - 16) / 2, height - 3, x.label)]
        for tick in x.ticks:
            self.upright(tick, "grid")
            self._parts.append(_text(self._place(tick, 0)[0], self._bottom + 14, format(tick, x.form)))
        if y.label:
            self._parts.append(f'<g transform="rotate(-90)">{_text(-self._bottom / 2, 11, y.label)}</g>')
            for tick in y.ticks:
                self.line([(x.ticks[0], tick), (x.ticks[-1], tick)], "grid")
                self._parts.append(_text(self._left - 5, self._place(0, tick)[1] + 4, format(tick, y.form), "end"))

    def line(self, points: Iterable[Point], style: str) -> None:
        places = " ".join("{:.1f},{:.1f}".format(*self._place(*point)) for point in points)
        self._parts.append(f'<polyline class="{style}" points="{places}"/>')

    def upright(self, x: float, style: str) -> None:
        self.line([(x, self._y.ticks[0]), (x, self._y.ticks[-1])], style)

    def dot(self, point: Point, style: str) -> None:
        self.line([point, point], f"dot {style}")

    def svg(self, title: str) -> str:
        box = f"0 0 {self._width} {self._height}"
        return f'<svg viewBox="{box}" role="img" aria-label="{escape(title)}">{"".join(self._parts)}</svg>'

    def _place(self, x: float, y: float) -> Point:
        across, up = self._width - 16 - self._left, self._bottom - 8
        return self._left + self._x.share(x) * across, self._bottom - self._y.share(y) * up


def _text(x: float, y: float, text: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(text)}</text>'


def _ticks(top: float) -> list[float]:
    """Five round steps from 0, or fewer."""
    step = next(
        size * 10.0**power for power in range(-3, 9) for size in (1, 2, 2.5, 5) if 5 * size * 10.0**power >= top
    )
    return [step * n for n in range(max(1, int(np.ceil(top / step))) + 1)]


def error_rates(report: Report, radii: Sequence[float]) -> tuple[list[float], list[float]]:
    """The shares of strangers' visits that come within each radius, and of owners' visits that do not."""
    within = []
    for owner in (False, True):
        found = [o.distance for o in report.outcomes if o.owner is owner and o.against != "one other"]
        nearest = sorted(distance for distance in found if distance is not None)
        within.append(np.searchsorted(nearest, radii, "right") / max(len(found), 1))
    return within[0].tolist(), (1 - within[1]).tolist()


def errors(report: Report) -> tuple[str, str]:
    """False accepts against misses, and both against the radius."""
    distance = Axis("radius", _ticks(1.35 * report.cap))
    radii = np.linspace(0, distance.ticks[-1], 400).tolist()
    accepts, misses = error_rates(report, radii)
    (accepts_now,), (misses_now,) = error_rates(report, [report.cap])
    top = next((top for top in (0.1, 0.2, 0.5) if top >= 2 * max(misses_now, accepts_now)), 1.0)
    shares = _ticks(top)
    trade = Plot(Axis("false accepts", shares, ".0%"), Axis("misses", shares, ".0%"), 440, 280)
    enters, leaves = sum(share > top for share in misses), sum(share <= top for share in accepts)
    trade.line(list(zip(accepts, misses, strict=True))[max(enters - 1, 0) : leaves + 1], "c0")
    trade.dot((accepts_now, misses_now), "c2")
    both = Plot(distance, Axis("share of visits", _ticks(1), ".0%"), 440, 280)
    both.line(zip(radii, misses, strict=True), "c0")
    both.line(zip(radii, accepts, strict=True), "c1")
    both.upright(report.cap, "c2")
    return trade.svg("False accepts against misses"), both.svg("Misses and false accepts against the radius")


def tree(person: dict[str, Any], edges: list[Edge], cap: float) -> str:
    """A dendrogram: branches join at the length of the edge between them, so they share an axis with the radius."""
    leaves = {sample: [sample] for sample in range(len(edges) + 1)}
    joins = []
    for length, parent, child in sorted(edges):
        joins.append((length, leaves[parent], leaves[child]))
        joined = leaves[parent] + leaves[child]
        leaves.update(dict.fromkeys(joined, joined))
    tips: dict[int, Point] = {sample: (0.0, row) for row, sample in enumerate(leaves[0])}  # by a branch's first leaf
    plot = Plot(Axis("distance", _ticks(1.35 * cap)), Axis("", (-1, len(tips))), 240, 130)
    for length, first, second in joins:
        a, b = tips[first[0]], tips[second[0]]
        plot.line([a, (length, a[1]), (length, b[1]), b], "branch")
        tips[first[0]] = length, (a[1] + b[1]) / 2
    for key, style in (("xi", "c0"), ("gap", "c1"), ("radius", "c2")):
        if person[key] is not None:
            plot.upright(person[key], style)
    return plot.svg(f"The tree of {person['name']}")


def potentials(trace: Trace) -> str:
    plot = Plot(Axis("seconds", _ticks(max(trace.t))), Axis("potential", (-1.5, -1, -0.5, 0, 0.5, 1, 1.5)))
    for n, values in reversed(list(enumerate(trace.potentials.values()))):
        plot.line(zip(trace.t, values, strict=True), f"c{n}")
        plot.dot((trace.t[-1], values[-1]), f"c{n}")
    return plot.svg(f"Tag potentials in {trace.visit.file}")
