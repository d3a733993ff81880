"""Lay stretches out in as few rows as hold them without overlap."""

from collections.abc import Iterable
from datetime import datetime
from heapq import heappop, heappush
from typing import TypeVar

T = TypeVar("T", datetime, int)


def pack(stretches: Iterable[tuple[T, T]]) -> list[int]:
    """The row of each, counted from 0: the first that is free. They come in order of start."""
    busy: list[tuple[T, int]] = []
    free: list[int] = []
    rows = []
    for start, end in stretches:
        while busy and busy[0][0] <= start:
            heappush(free, heappop(busy)[1])
        rows.append(heappop(free) if free else len(busy))
        heappush(busy, (end, rows[-1]))
    return rows
