"""Small static SVG charts. They have no background, and their colours are mid-tones that can be
read on a light page and on a dark one."""

import math
from dataclasses import dataclass
from typing import Literal, Optional, Sequence
from xml.sax.saxutils import escape

INK = "#777e87"
BLUE, ORANGE, GREEN, PURPLE, PINK = "#2f81d6", "#d1680f", "#2a9563", "#9168d8", "#d1508f"
PALETTE = [BLUE, ORANGE, GREEN, PURPLE, PINK, INK]

FONT_SIZE = 13
CHARACTER_WIDTH = 7.2  # generous, since the reader's font is unknown
MARGIN = 12
LINE_HEIGHT = 20
PLOT_WIDTH = 400
DOT_RADIUS = 5
BAR_HEIGHT = 12
GROUP_GAP = 6


class Canvas:
    """Shapes in drawing order. Coordinates are pixels from the top left."""

    def __init__(self) -> None:
        self._shapes: list[str] = []

    def text(
        self, x: float, y: float, words: str, anchor: str = "start", weight: int = 400
    ) -> None:
        """y is the middle of the line, and anchor is start, middle or end."""
        self._shapes.append(
            f'<text x="{x:.1f}" y="{y + FONT_SIZE / 3:.1f}" text-anchor="{anchor}" '
            f'font-weight="{weight}">{escape(words)}</text>'
        )

    def line(self, x1: float, y1: float, x2: float, y2: float, opacity: float = 1) -> None:
        self._shapes.append(
            f'<path d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}" stroke="{INK}" opacity="{opacity}"/>'
        )

    def dot(self, x: float, y: float, colour: str) -> None:
        self._shapes.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{DOT_RADIUS}" fill="{colour}"/>')

    def bar(self, x1: float, x2: float, y: float, colour: str) -> None:
        self._shapes.append(
            f'<rect x="{min(x1, x2):.1f}" y="{y - BAR_HEIGHT / 2:.1f}" width="{abs(x2 - x1):.1f}" '
            f'height="{BAR_HEIGHT}" fill="{colour}"/>'
        )

    def svg(self, title: str, width: float, height: float) -> str:
        opening = (
            f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width:.0f}" '
            f'height="{height:.0f}" viewBox="0 0 {width:.0f} {height:.0f}" '
            f'font-family="system-ui, sans-serif" font-size="{FONT_SIZE}" fill="{INK}">'
        )
        return "\n".join([opening, f"<title>{escape(title)}</title>", *self._shapes, "</svg>\n"])


@dataclass(frozen=True)
class Axis:
    """It runs from the first tick to the last. A value beyond an end is drawn at that end."""

    caption: str
    ticks: Sequence[float]
    tick_format: str = "{:g}"
    logarithmic: bool = False
    baseline: Optional[float] = None  # it gets a full line, and bars start there

    def share(self, value: float) -> float:
        low, high = self.ticks[0], self.ticks[-1]
        value = min(max(value, low), high)
        if self.logarithmic:
            return math.log(value / low) / math.log(high / low)
        return (value - low) / (high - low)


@dataclass(frozen=True)
class Mark:
    series: str
    value: float
    note: str  # written at the end of its line


@dataclass(frozen=True)
class Group:
    """Each mark has a line to itself."""

    label: str
    marks: Sequence[Mark]


def _width(texts: Sequence[str]) -> float:
    return CHARACTER_WIDTH * max(map(len, texts), default=0)


@dataclass(frozen=True)
class Chart:
    """Groups of horizontal bars or dots. The series take the palette's colours in order."""

    title: str
    axis: Axis
    series: Sequence[str]
    groups: Sequence[Group]
    style: Literal["dots", "bars"] = "dots"

    def _x(self, value: float) -> float:
        left = 2 * MARGIN + _width([group.label for group in self.groups])
        return left + PLOT_WIDTH * self.axis.share(value)

    def _colour(self, series: str) -> str:
        return PALETTE[self.series.index(series) % len(PALETTE)]

    def _draw_legend(self, canvas: Canvas, y: float) -> float:
        """Returns its right edge."""
        x: float = MARGIN
        for name in self.series:
            canvas.dot(x + DOT_RADIUS, y, self._colour(name))
            canvas.text(x + 3 * DOT_RADIUS, y, name)
            x += 3 * DOT_RADIUS + _width([name]) + MARGIN
        return x

    def _draw_axis(self, canvas: Canvas, top: float, bottom: float) -> None:
        for tick in self.axis.ticks:
            x = self._x(tick)
            canvas.line(x, top, x, bottom, opacity=0.25)
            canvas.text(x, bottom + LINE_HEIGHT / 2, self.axis.tick_format.format(tick), "middle")
        if self.axis.baseline is not None:
            canvas.line(self._x(self.axis.baseline), top, self._x(self.axis.baseline), bottom)
        middle = self._x(self.axis.ticks[0]) + PLOT_WIDTH / 2
        canvas.text(middle, bottom + 1.5 * LINE_HEIGHT, self.axis.caption, "middle")

    def _draw_mark(self, canvas: Canvas, mark: Mark, y: float) -> None:
        left, right = self._x(self.axis.ticks[0]), self._x(self.axis.ticks[-1])
        if self.style == "bars":
            start = left if self.axis.baseline is None else self._x(self.axis.baseline)
            canvas.bar(start, self._x(mark.value), y, self._colour(mark.series))
        else:
            canvas.line(left, y, right, y, opacity=0.15)
            canvas.dot(self._x(mark.value), y, self._colour(mark.series))
        canvas.text(right + MARGIN, y, mark.note)

    def svg(self) -> str:
        canvas = Canvas()
        marks = [mark for group in self.groups for mark in group.marks]
        top = MARGIN + 2.5 * LINE_HEIGHT
        bottom = top + LINE_HEIGHT * len(marks) + GROUP_GAP * len(self.groups)
        canvas.text(MARGIN, MARGIN + LINE_HEIGHT / 2, self.title, weight=600)
        legend_edge = self._draw_legend(canvas, MARGIN + 1.5 * LINE_HEIGHT)
        self._draw_axis(canvas, top, bottom)

        y = top + (GROUP_GAP + LINE_HEIGHT) / 2
        for group in self.groups:
            middle = y + LINE_HEIGHT * (len(group.marks) - 1) / 2
            canvas.text(self._x(self.axis.ticks[0]) - MARGIN, middle, group.label, "end")
            for mark in group.marks:
                self._draw_mark(canvas, mark, y)
                y += LINE_HEIGHT
            y += GROUP_GAP

        notes_edge = self._x(self.axis.ticks[-1]) + MARGIN + _width([mark.note for mark in marks])
        width = max(notes_edge, legend_edge, MARGIN + _width([self.title])) + MARGIN
        return canvas.svg(self.title, width, bottom + 2 * LINE_HEIGHT + MARGIN)
