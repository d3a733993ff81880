"""The plain shapes that every picture is made of. Units are pixels, and y runs down."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

from airtime.common.words import printable

PHONE, TABLET, WIDTH = WIDTHS = (310, 560, 860)  # a picture has a layout for each
FONT = 12.5


class Ink(NamedTuple):
    """A colour on paper, and the theme's variable that replaces it in JupyterLab."""

    paper: str
    variable: str | None = None

    @property
    def css(self) -> str:
        return f"var(--jp-{self.variable},{self.paper})" if self.variable else self.paper


TEXT = Ink("#1f2430", "ui-font-color0")
MUTED = Ink("#5b6475", "ui-font-color2")
RULE = Ink("#d5d9e0", "border-color2")
PAPER = Ink("#ffffff", "layout-color0")
BLUE = Ink("#2f7de1")
ORANGE = Ink("#d2600f")
PURPLE = Ink("#a05fd8")
GREY = Ink("#8a93a3")
GREEN = Ink("#1f9d4d")
RED = Ink("#e5382d")
YELLOW = Ink("#f5c518")
WHITE = Ink("#ffffff")
BLACK = Ink("#14171f")

Point = tuple[float, float]


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    fill: Ink | None = None
    edge: Ink | None = None
    opacity: float = 1  # of the fill
    dashed: bool = False
    radius: float = 0
    tip: str = ""
    pick: str = ""  # what a click on it selects


class Path(NamedTuple):
    points: Sequence[Point]
    edge: Ink | None = None
    weight: float = 1
    dashed: bool = False
    fill: Ink | None = None


class Dot(NamedTuple):
    x: float
    y: float
    radius: float
    fill: Ink
    edge: Ink


class Text(NamedTuple):
    """`y` is the middle of the line."""

    x: float
    y: float
    text: str
    ink: Ink = TEXT
    anchor: Literal["start", "middle", "end"] = "start"
    size: float = FONT
    bold: bool = False
    mono: bool = False


Shape = Box | Path | Dot | Text
Layer = tuple[float, Sequence[Shape]]  # with how far down it starts


@dataclass(frozen=True)
class Drawing:
    """A picture, or a part of one, at one width."""

    layers: tuple[Layer, ...]
    height: float
    alt: str = ""
    width: float = 0  # a part leaves it to the whole

    @classmethod
    def of(cls, shapes: Sequence[Shape], height: float, alt: str = "") -> "Drawing":
        return cls(((0, shapes),), height, alt)

    def __add__(self, below: "Drawing") -> "Drawing":
        """One above the other."""
        layers = (*self.layers, *((self.height + top, shapes) for top, shapes in below.layers))
        alt = f"{self.alt} {below.alt}".strip()
        return Drawing(layers, self.height + below.height, alt, self.width)


def upright(
    x: float, top: float, bottom: float, ink: Ink, weight: float = 1, dashed: bool = False
) -> Path:
    return Path(((x, top), (x, bottom)), ink, weight, dashed)


def hatching(x: float, y: float, width: float, height: float, ink: Ink) -> Path:
    """A zigzag that fills a box, so that it needs no pattern with an id of its own."""
    teeth = max(2, round(width / 4))
    return Path([(x + width * n / teeth, y + height * (n % 2)) for n in range(teeth + 1)], ink, 0.7)


@lru_cache(maxsize=4096)
def measure(text: str, size: float = FONT, bold: bool = False) -> float:
    """At least the width in DejaVu Sans, the widest font that a picture is likely to meet."""
    return sum(map(_ems, text)) * size * (1.14 if bold else 1)


def _ems(character: str) -> float:
    if character in " .,:;'|!ijlI·":
        return 0.33
    if character in "frt-()/":
        return 0.42
    if character.isascii() and character not in "mwMW@%#&+<=>^~":
        return 0.78 if character.isupper() else 0.64 if character not in "csz_" else 0.56
    return 0 if unicodedata.combining(character) else 1.0


def fit(text: str, width: float, size: float = FONT, bold: bool = False) -> str:
    """Shorten a text by cutting its middle, since ids tend to differ at their ends."""
    text = " ".join(printable(text).split())
    keep, cut = min(len(text), int(width)), text
    while keep > 1 and measure(cut, size, bold) > width:
        keep -= 1
        cut = f"{text[: keep - keep // 3]}…{text[len(text) - keep // 3 :]}"
    return cut


def wrap(text: str, width: float, size: float = FONT, bold: bool = False) -> list[str]:
    """A word that is wider than a line is broken."""
    lines, used, space = [""], 0.0, measure(" ", size, bold)
    for word in printable(text).split():
        if lines[-1] and used + space + measure(word, size, bold) > width:
            lines.append("")
            used = 0
        elif lines[-1]:
            lines[-1], used = f"{lines[-1]} ", used + space
        for piece in [word] if measure(word, size, bold) <= width else word:
            if used and used + measure(piece, size, bold) > width:
                lines.append("")
                used = 0
            lines[-1], used = lines[-1] + piece, used + measure(piece, size, bold)
    return lines


def spread(wanted: list[tuple[float, float]], left: float, right: float) -> list[float]:
    """Centres for labels, given (centre, width) in order: as near as they can be, yet apart."""
    centres, edge = [], left
    for centre, width in wanted:
        centres.append(max(centre, edge + width / 2))
        edge = centres[-1] + width / 2 + 8
    edge = right
    for index in reversed(range(len(wanted))):
        centres[index] = min(centres[index], edge - wanted[index][1] / 2)
        edge = centres[index] - wanted[index][1] / 2 - 8
    return centres
