"""A finished picture, and the ways to look at it."""

import base64
import os
import pathlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from airtime.common.errors import AirtimeError, one_of
from airtime.common.markup import plain
from airtime.pictures import svg
from airtime.pictures.shapes import (
    GREY,
    MUTED,
    RULE,
    TEXT,
    WIDTH,
    Box,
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
Key = tuple[str, Any]  # a label, and a function that draws its sample 22 pixels wide from (x, y)


@dataclass(frozen=True, repr=False)
class Picture:
    layers: tuple[tuple[float, Sequence[Shape]], ...]  # each with how far down it starts
    height: float
    alt: str
    width: float = WIDTH
    blank: "Picture | None" = None  # the same axes with nothing on them, to sketch on

    @classmethod
    def of(
        cls, shapes: Sequence[Shape], height: float, alt: str, width: float = WIDTH
    ) -> "Picture":
        return cls(((0, shapes),), height, alt, width)

    def __add__(self, below: "Picture") -> "Picture":
        """One above the other."""
        layers = (*self.layers, *((self.height + top, shapes) for top, shapes in below.layers))
        alt = f"{self.alt} {below.alt}".strip()
        width, blank = max(self.width, below.width), below.blank or self.blank
        return Picture(layers, self.height + below.height, alt, width, blank)

    def __repr__(self) -> str:
        return self.alt

    def svg(self) -> str:
        return svg.paint(self.layers, self.width, self.height, self.alt)

    def html(self) -> str:
        """It shrinks with the page, and scrolls rather than become too small to read."""
        size = f"min-width:{self.width * 0.7:.0f}px;max-width:{self.width * 1.3:.0f}px"
        return plain(f'<div style="overflow-x:auto"><div style="{size}">{self.svg()}</div></div>')

    def figure(self) -> "Sheet":
        from airtime.pictures import canvas

        return canvas.paint(self.layers, self.width, self.height)

    def save(self, path: str | os.PathLike[str]) -> None:
        """As .png, .pdf or .svg."""
        file = pathlib.Path(path).expanduser()
        suffix = one_of("picture format", file.suffix.lower(), (".png", ".pdf", ".svg"))
        try:
            if suffix == ".svg":
                file.write_text(self.svg(), encoding="utf-8")
            else:
                self.figure().savefig(file, dpi=192)
        except OSError as error:
            raise AirtimeError(f"Cannot write {file}: {error.strerror}.") from None

    def still(self) -> dict[str, Any]:
        png = base64.b64encode(self.figure()._repr_png_()).decode()
        return {"image/png": png, "text/plain": self.alt}

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        if os.environ.get(STILLS):
            return self.still()
        return {"text/html": self.html(), "text/plain": self.alt}


def paragraph(text: str, ink: Ink = TEXT) -> Picture:
    lines = [line for part in text.splitlines() for line in wrap(part, WIDTH - 8)]
    shapes = [Text(2, 10 + LINE * n, line, ink) for n, line in enumerate(lines)]
    return Picture.of(shapes, LINE * len(lines) + 4, text)


def heading(title: str, sentence: str) -> Picture:
    """The sentence stands beside the title if it fits, and otherwise below it."""
    indent = measure(title, 14, bold=True) + 12
    top = Text(2, 12, wrap(title, WIDTH * 0.85, 14)[0], size=14, bold=True)
    if indent + measure(sentence) > WIDTH:
        return Picture.of([top], 22, f"{title}.") + paragraph(sentence)
    return Picture.of([top, Text(indent, 12.5, sentence)], 23, f"{title}. {sentence}")


def listing(code: str) -> Picture:
    lines = code.splitlines()
    texts = [Text(10, 15 + LINE * n, line, mono=True) for n, line in enumerate(lines)]
    frame = Box(1, 1, WIDTH - 2, LINE * len(lines) + 10, GREY, RULE, 0.08, radius=3)
    return Picture.of([frame, *texts], LINE * len(lines) + 18, code)


def legend(keys: Iterable[Key]) -> Picture:
    shapes: list[Shape] = []
    x, y = 4.0, 12.0
    for label, sample in keys:
        if x + 28 + measure(label, 12) > WIDTH:
            x, y = 4, y + 22
        shapes += [*sample(x, y), Text(x + 27, y, label, MUTED, size=12)]
        x += 27 + measure(label, 12) + 12
    return Picture.of(shapes, y + 12, "")
