"""Paint shapes with matplotlib, for stored outputs, slides and handouts. No pyplot state."""

import io
import warnings
from typing import Any

from matplotlib import colors, patches, text
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from airtime.common.words import printable
from airtime.pictures.shapes import Box, Dot, Drawing, Ink, Path, Shape

DPI = 96
POINTS = 72 / DPI
ALIGN: dict[str, Any] = {"start": "left", "middle": "center", "end": "right"}


class Sheet(Figure):
    """A figure that shows itself in a notebook, with no pyplot backend switched on."""

    def _repr_png_(self) -> bytes:
        buffer = io.BytesIO()
        with warnings.catch_warnings(action="ignore"):  # about letters that the font lacks
            self.savefig(buffer, format="png", dpi=120, metadata={"Software": None})
        return buffer.getvalue()


def paint(drawing: Drawing) -> Sheet:
    width, height = drawing.width, drawing.height
    figure = Sheet((width / DPI, height / DPI), DPI, facecolor="white")
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()
    for top, shapes in drawing.layers:
        for shape in shapes:
            artist = _artist(shape, top)
            artist.set_zorder(1)
            axes.add_artist(artist)
    return figure


def _style(
    fill: Ink | None, edge: Ink | None, weight: float, dashed: bool, opacity: float = 1
) -> Any:
    return {
        "facecolor": colors.to_rgba(fill.paper, opacity) if fill else "none",
        "edgecolor": edge.paper if edge else "none",
        "linewidth": weight * POINTS,
        "linestyle": (0, (4 / weight, 3 / weight)) if dashed else "solid",
    }


def _artist(shape: Shape, top: float) -> Artist:
    if isinstance(shape, Box):
        corners = f"round,pad=0,rounding_size={min(shape.radius, shape.width / 2)}"
        style = _style(shape.fill, shape.edge, 1, shape.dashed, shape.opacity)
        return patches.FancyBboxPatch(
            (shape.x, shape.y + top), shape.width, shape.height, corners, **style
        )
    if isinstance(shape, Path):
        points = [(x, y + top) for x, y in shape.points]
        style = _style(shape.fill, shape.edge, shape.weight, shape.dashed)
        return patches.Polygon(points, closed=bool(shape.fill), **style)
    if isinstance(shape, Dot):
        return patches.Circle(
            (shape.x, shape.y + top), shape.radius, **_style(shape.fill, shape.edge, 1.3, False)
        )
    return text.Text(
        *(shape.x, shape.y + top + shape.size * 0.35, printable(shape.text)),
        color=shape.ink.paper,
        fontsize=shape.size * POINTS,
        fontweight="bold" if shape.bold else "normal",
        fontfamily="monospace" if shape.mono else "sans-serif",
        horizontalalignment=ALIGN[shape.anchor],
        parse_math=False,
    )
