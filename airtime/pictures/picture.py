"""A picture, which is laid out again for each width, and the ways to look at it."""

import base64
import io
import os
import pathlib
import textwrap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from airtime.common.errors import AirtimeError, one_of
from airtime.common.files import write_whole
from airtime.common.markup import plain
from airtime.common.words import printable
from airtime.pictures import svg
from airtime.pictures.shapes import (
    FONT,
    GREY,
    MUTED,
    RULE,
    TEXT,
    WIDTH,
    WIDTHS,
    Box,
    Drawing,
    Ink,
    Shape,
    Text,
    measure,
    wrap,
)

if TYPE_CHECKING:
    from airtime.pictures.canvas import Sheet

STILLS = "AIRTIME_STILLS"  # set while notebooks are executed to be stored
LINE = 18
SHRINK, GROW = 0.9, 1.3  # the limits of a layout's scale, between one of the WIDTHS and the next
Key = tuple[str, Any]  # a label, and a function that draws its sample 22 pixels wide from (x, y)
# The browser shows the widest layout that has room. A notebook that is not trusted loses all SVG
# and this style, and then shows only the line.
STYLE = (
    "<style>.airtime-picture{container-type:inline-size}.airtime-picture>p{display:none}"
    ".jp-RenderedHTMLCommon:has(.airtime-picture){padding-right:0}"  # a phone needs that room
    ".airtime-picture>div:first-of-type{display:block!important}"
    + "".join(
        f"@container (min-width:{width * SHRINK:.0f}px){{"
        f".airtime-picture>div:has(+.airtime-{width}){{display:none!important}}"
        f".airtime-picture>div.airtime-{width}{{display:block!important}}}}"
        for width in WIDTHS[1:]
    )
    + "</style>"
)
NOT_SHOWN = "Run this cell to see its picture."


@dataclass(frozen=True, repr=False)
class Picture:
    parts: tuple[Callable[[int], Drawing], ...]  # from the top down; each takes a width
    blank: "Picture | None" = None  # the same axes with nothing on them, to sketch on

    @classmethod
    def of(cls, draw: Callable[[int], Drawing]) -> "Picture":
        """It is drawn only for the widths that are asked for."""
        return cls((cache(draw),))

    def fixed(self) -> "Picture":
        """Drawn now for every width, so that it shows this moment after a simulation moves on."""
        return Picture(({width: self.at(width) for width in WIDTHS}.__getitem__,), self.blank)

    def at(self, width: int = WIDTH) -> Drawing:
        """`width` is one of WIDTHS."""
        return sum((part(width) for part in self.parts), Drawing((), 0, "", width))

    def __add__(self, below: "Picture") -> "Picture":
        """One above the other."""
        return Picture(self.parts + below.parts, below.blank or self.blank)

    @property
    def alt(self) -> str:
        return printable(self.at().alt)

    def __repr__(self) -> str:
        return self.alt

    def svg(self, width: int = WIDTH) -> str:
        return svg.paint(self.at(width))

    def html(self, widths: Sequence[int] = WIDTHS) -> str:
        """It needs no script. A widget that knows its width can ask for just that layout."""
        layouts = "".join(
            f'<div class="airtime-{width}" style="display:none;max-width:{width * GROW:.0f}px">'
            f"{self.svg(width)}</div>"
            for width in widths
        )
        return plain(f'{STYLE}<div class="airtime-picture"><p>{NOT_SHOWN}</p>{layouts}</div>')

    def figure(self) -> "Sheet":
        from airtime.pictures import canvas

        return canvas.paint(self.at())

    def save(self, path: str | os.PathLike[str]) -> None:
        """As .png, .pdf or .svg."""
        file = pathlib.Path(path).expanduser()
        suffix = one_of("picture format", file.suffix.lower(), (".png", ".pdf", ".svg"))
        content = io.BytesIO()
        if suffix == ".svg":
            content.write(self.svg().encode())
        else:
            self.figure().savefig(content, format=suffix[1:], dpi=192)
        try:
            write_whole(file, content.getvalue())
        except OSError as error:
            raise AirtimeError(f"Cannot write {file}: {error.strerror}.") from None

    def still(self) -> dict[str, Any]:
        png = base64.b64encode(self.figure()._repr_png_()).decode()
        return {"image/png": png, "text/plain": self.alt}

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        if os.environ.get(STILLS):
            return self.still()
        return {"text/html": self.html(), "text/plain": self.alt}


def width_for(room: float) -> int:
    """The layout that a browser shows in this many pixels."""
    return max((width for width in WIDTHS if width * SHRINK <= room), default=WIDTHS[0])


def paragraph(text: str, ink: Ink = TEXT) -> Picture:
    def draw(width: int) -> Drawing:
        lines = [line for part in printable(text).splitlines() for line in wrap(part, width - 8)]
        shapes = [Text(2, 10 + LINE * n, line, ink) for n, line in enumerate(lines)]
        return Drawing.of(shapes, LINE * len(lines) + 4, text)

    return Picture.of(draw)


def heading(title: str, sentence: str) -> Picture:
    """The sentence stands beside the title if it fits, and otherwise below it."""

    def draw(width: int) -> Drawing:
        lines = wrap(title, width - 4, 14, bold=True)
        top = [Text(2, 12 + 20 * n, line, size=14, bold=True) for n, line in enumerate(lines)]
        indent = measure(lines[0], 14, bold=True) + 12
        if len(lines) == 1 and indent + measure(printable(sentence)) <= width:
            return Drawing.of([*top, Text(indent, 12.5, sentence)], 23, f"{title}. {sentence}")
        return Drawing.of(top, 2 + 20 * len(lines), f"{title}.") + paragraph(sentence).at(width)

    return Picture.of(draw)


def listing(code: str) -> Picture:
    """A line that is too long goes on below, further indented."""

    def draw(width: int) -> Drawing:
        columns, lines = int((width - 18) / (FONT * 0.61)), []
        for line in printable(code).splitlines():
            indent = " " * min(16, len(line) - len(line.lstrip()) + 6)
            lines += textwrap.wrap(line, columns, subsequent_indent=indent) or [""]
        texts = [Text(10, 15 + LINE * n, line, mono=True) for n, line in enumerate(lines)]
        frame = Box(1, 1, width - 2, LINE * len(lines) + 10, GREY, RULE, 0.08, radius=3)
        return Drawing.of([frame, *texts], LINE * len(lines) + 18, code)

    return Picture.of(draw)


def legend(keys: Iterable[Key]) -> Picture:
    entries = list(keys)

    def draw(width: int) -> Drawing:
        shapes: list[Shape] = []
        x, y = 4.0, 12.0
        for label, sample in entries:
            if x + 28 + measure(label, 12) > width:
                x, y = 4, y + 22
            shapes += [*sample(x, y), Text(x + 27, y, label, MUTED, size=12)]
            x += 27 + measure(label, 12) + 12
        return Drawing.of(shapes, y + 12)

    return Picture.of(draw)
