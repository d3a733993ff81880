"""A row of a chart over time: a label, marks on the axis, and a note."""

from collections.abc import Sequence
from typing import NamedTuple

from airtime.pictures.axis import Axis
from airtime.pictures.shapes import (
    PAPER,
    RULE,
    TEXT,
    Box,
    Ink,
    Path,
    Shape,
    Text,
    fit,
    measure,
    wrap,
)

LINE = 16


class Lane(NamedTuple):
    label: str
    note: str
    ink: Ink = TEXT
    bold: bool = False

    def words(self, axis: Axis, top: float, row: float) -> tuple[Sequence[Shape], float]:
        """Its words, and the top of its marks, which are `row` tall. The words stand on each side
        of the axis if there is room, and otherwise above the marks."""
        label, note, ink, bold = self
        if axis.has_margin:
            y, left = top + row / 2, axis.right + 20
            return [
                Text(2, y, fit(label, axis.left - 4, bold=bold), ink, bold=bold),
                Text(left, y, fit(note, axis.width - left - 1), ink),
            ], top
        label, y = fit(label, axis.width - 4, bold=bold), top + 3 + LINE / 2
        texts = [Text(2, y, label, ink, bold=bold)]
        if measure(label, bold=bold) + measure(note) + 12 <= axis.width:
            texts.append(Text(axis.width - 2, y, note, ink, "end"))
        else:
            lines = enumerate(wrap(note, axis.width - 4), 1)
            texts += [Text(axis.width - 2, y + LINE * n, line, ink, "end") for n, line in lines]
        rule = Path(((0, top), (axis.width, top)), RULE)
        return [rule, *map(backing, texts), *texts], texts[-1].y + LINE / 2


def backing(text: Text) -> Box:
    """To put behind a text, so that the chart's upright lines do not run through it."""
    width = measure(text.text, text.size, text.bold) * 0.92
    left = text.x - width * (text.anchor == "end")
    return Box(left, text.y - 7, width, 14, PAPER, opacity=0.85, radius=3)
