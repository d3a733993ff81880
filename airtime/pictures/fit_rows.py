"""Fit any number of lines into a few rows, by folding several lines into one row.

A stretch is a series of neighbouring lines of one kind. Its first and last lines keep their own
rows, and its middle is folded.
"""

from collections.abc import Callable, Hashable, Sequence
from itertools import groupby
from typing import TypeVar

T = TypeVar("T")
LONG_STRETCH = 14  # lines
ROWS_FOR_LONG_STRETCH = 7


def fold(
    lines: Sequence[T],
    rows: int,
    kind: Callable[[T], Hashable],
    minor: Callable[[T], bool] = lambda _: False,
) -> list[Sequence[T]]:
    """Each row has one line, or all the lines that it folds. A minor stretch gets one row."""
    stretches = [list(alike) for _, alike in groupby(lines, kind)]
    if len(stretches) > rows:
        head, tail = rows // 2, (rows - 1) // 2
        middle = [line for stretch in stretches[head:-tail] for line in stretch]
        stretches = [*stretches[:head], middle, *stretches[-tail:]]
    shares, spare = [1] * len(stretches), rows - len(stretches)
    wants = [
        ROWS_FOR_LONG_STRETCH if len(stretch) > LONG_STRETCH else len(stretch)
        for stretch in stretches
    ]
    wants = [
        1 if minor(stretch[0]) else want for stretch, want in zip(stretches, wants, strict=True)
    ]
    while spare and (short := [n for n, want in enumerate(wants) if shares[n] < want]):
        shares[min(short, key=lambda n: (shares[n], -n))] += 1
        spare -= 1
    return [
        row
        for stretch, share in zip(stretches, shares, strict=True)
        for row in _rows(stretch, share)
    ]


def _rows(stretch: list[T], share: int) -> list[Sequence[T]]:
    if share >= len(stretch):
        return [[line] for line in stretch]
    head, rest = share // 2, len(stretch) - (share - 1) // 2
    return [
        *([line] for line in stretch[:head]),
        stretch[head:rest],
        *([line] for line in stretch[rest:]),
    ]
